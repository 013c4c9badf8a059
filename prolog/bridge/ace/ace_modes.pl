:- module(rrl_ace_modes,
          [ modes/6,                    % +Data, +Target, +File, +Terms, -Modes, -Notes
            root_mode/6                 % +Module, +Target, +Head, +File, +Terms, -Mode
          ]).
:- use_module(library(apply), [maplist/2, partition/4]).
:- use_module(library(lists), [append/3, member/2, nextto/3, nth0/3, nth1/3, same_length/2, selectchk/3]).
:- use_module(library(occurs), [free_of_var/2, sub_term/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [set_state/2]).
:- use_module(ace_examples, [is_label/2]).
:- use_module(ace_settings, [note/4, setting/2]).
:- use_module('../bias', [mark/3, rmode_modes/4]).
:- op(200, fy, +-).
:- op(200, fy, #).

/** <module> The language of a .s file, with the constants that it takes from the data

Data is Module-States: where the tests run, and the states of the examples.
*/

max_thresholds(200).

%!  modes(+Data, +Target, +File, +Terms, -Modes, -Notes) is det.
%   Modes are as `bias.pl` describes them. Those that would read the answer are
%   left out, and named in Notes.

modes(Data, Target, File, Terms, Modes, Notes) :-
    bias_options(File, Terms, Options),
    findall(First-Next, ( member(lookahead(First, Marked)-Line, Terms),
                          all_at(File:Line, First-Next, filled(Data, Marked, Next), Own),
                          member(First-Next, Own) ), Lookaheads),
    findall(Line-Mode, ( nth1(Source, Terms, rmode(Rmode)-Line),
                         all_at(File:Line, Mode, mode(Data, Lookaheads, Options, Source, Rmode, Mode), Own),
                         member(Mode, Own) ), Found),
    (   member(rmode(_)-_, Terms)
    ->  true
    ;   fault([], "~w: there is no rmode/1, so there are no tests to choose from", [File])
    ),
    partition(reads_answer(Target), Found, Hidden, Kept),
    pairs_values(Kept, Modes),
    sort(1, @<, Hidden, Firsts),
    findall(Note, ( member(Line-_, Firsts),
                    note(File:Line, "a test of what is to be predicted is left out", [], Note)
                  ), Notes).

bias_options(File, Terms, [types(Types), max_lookahead(Depth)]) :-
    (   setting(Terms, typed_language(Typed)-_), Typed == yes
    ->  findall(Type, member(type(Type)-_, Terms), Types)
    ;   Types = []
    ),
    (   setting(Terms, max_lookahead(Depth)-Line)
    ->  (   integer(Depth), between(0, 10, Depth)
        ->  true
        ;   fault(File:Line, "max_lookahead must be a whole number from 0 to 10", [])
        )
    ;   Depth = 1
    ).

% All answers to Goal. A fault with no place of its own gets this one.
all_at(Place, Template, Goal, Answers) :-
    catch(guarded(findall(Template, Goal, Answers)), error(rrl("", Cause), _),
          fault(Place, "~w", [Cause])).

mode(Data, Lookaheads, Options, Source, Rmode, mode(Literals, Slots, Source, Limit)) :-
    ( nonvar(Rmode), Rmode = Limit:Marked -> true ; Limit = 0, Marked = Rmode ),
    (   integer(Limit), Limit >= 0, callable(Marked), \+ ( sub_term(Part, Marked), odd(Part) )
    ->  true
    ;   fault([], "write an rmode as Test or Count:Test, marking variables with +, - or +-", [])
    ),
    forall(( sub_term(-Name, Marked), atom(Name), sub_term(Other, Marked), Other == +Name ),
           fault([], "to link -~q and +~q, write them as a variable, with a capital letter", [Name, Name])),
    filled(Data, Marked, Filled),
    rmode_modes([Filled], Lookaheads, Options, Modes),
    member(mode(Literals, Slots, _, _), Modes),
    Data = Module-_,
    must_be_defined(Module, Literals).

must_be_defined(Module, Literals) :-
    forall(( member(Literal, Literals), \+ predicate_property(Module:Literal, defined) ),
           ( functor(Literal, Name, Arity),
             fault([], "~q is neither in the examples nor in the background", [Name/Arity]) )).

%!  root_mode(+Module, +Target, +Head, +File, +Terms, -Mode) is det.
%   Mode has the example's subject, and then what root/1 adds: literals that every test
%   may share variables with.

root_mode(Module, Target, Head, File, Terms, Mode) :-
    (   setting(Terms, root(Query)-Line)
    ->  bias_options(File, Terms, Options),
        all_at(File:Line, Found, rooted(Module, Target, Head, Options, Query, Found), [Mode])
    ;   Mode = Head
    ).

rooted(Module, Target, mode([Subject], Keys, _, _), Options, Query, mode([Subject|Literals], Slots, 0, 0)) :-
    conjuncts(Query, Written),
    Target = target(Goal, Subject, Value, _),
    ( nonvar(Goal), selectchk(Goal, Written, Rest) -> true ; Rest = Written ),
    (   maplist(callable, Rest), free_of_var(Value, Rest), \+ reads_answer(Target, _-mode(Rest, _, _, _))
    ->  true
    ;   fault([], "root/1 needs goals that do not read what is to be predicted", [])
    ),
    must_be_defined(Module, Rest),
    conjunction([Subject|Rest], Whole),
    rmode_modes([Whole], [], Options, [mode(Copy, Typed, _, _)|_]),
    Copy = [Subject|Literals],
    same_length(Keys, Own),
    append(Own, Others, Typed),
    append(Keys, Others, Slots).

odd(Part) :- nonvar(Part), ( Part = \(X), var(X) ; Part = (A, B), ( var(A) ; var(B) ) ).

reads_answer(Target, _-mode(Literals, _, _, _)) :-
    member(Literal, Literals),
    ( Literal = (\+ Goal) -> true ; Goal = Literal ),
    is_label(Target, Goal),
    !.

% On backtracking, Marked with each choice of the constants that the data decide.
filled(Data, Marked, Filled) :-
    (   subsumes_term(#(_:_, _), Marked)
    ->  Marked = #(Wanted:Generator, Rest),
        ( nonvar(Wanted), Wanted = Examples*Each*Constant -> Most is Examples*Each
        ; Constant = Wanted, Most = inf
        ),
        constants(Data, Generator, Constant, Most, Constants),
        member(Constant, Constants),
        filled(Data, Rest, Filled)
    ;   phrase(holes(Marked, Filled, Plain), Holes),
        (   Holes == []
        ->  true
        ;   constants(Data, Plain, Holes, inf, Constants),
            member(Holes, Constants)
        )
    ).

% Filled has a variable for each bare #. Plain is the same, with no marks.
holes(Term, Hole, Hole) --> { Term == (#) }, !, [Hole].
holes(Term, Term, _) --> { subsumes_term(#(_), Term) ; mark(Term, _, _) }, !.
holes(Term, Term, Term) --> { \+ compound(Term) }, !.
holes(Term, Filled, Plain) -->
    { compound_name_arguments(Term, Name, Arguments) },
    holes_(Arguments, Filleds, Plains),
    { compound_name_arguments(Filled, Name, Filleds), compound_name_arguments(Plain, Name, Plains) }.

holes_([], [], []) --> [].
holes_([Term|Terms], [Filled|Filleds], [Plain|Plains]) -->
    holes(Term, Filled, Plain),
    holes_(Terms, Filleds, Plains).

constants(Data, Generator, Constant, Most, Constants) :-
    (   subsumes_term(threshold(_, [_], _), Generator)
    ->  Generator = threshold(Query, [Number], Constant),
        values(Data, Number, ( Query, number(Number) ), Numbers),
        findall(Between, ( nextto(Low, High, Numbers), halfway(Low, High, Between) ), All),
        max_thresholds(Limit)
    ;   values(Data, Constant, ( Generator, ground(Constant) ), All),
        Limit = Most
    ),
    spread(All, Limit, Constants).

values(Module-States, Template, Goal, Values) :-
    findall(Template, ( member(State, States), set_state(Module, State), Module:Goal ), Found),
    sort(Found, Values).

halfway(Low, High, Between) :-
    format(atom(Text), "~14e", [(Low + High) / 2]),
    atom_number(Text, Between).

spread(All, Most, Some) :-
    length(All, Count),
    (   Count =< Most
    ->  Some = All
    ;   findall(X, ( nth0(I, All, X), (I + 1) * Most // Count > I * Most // Count ), Some)
    ).
