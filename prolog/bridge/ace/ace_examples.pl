:- module(rrl_ace_examples,
          [ load_examples/7,            % +Module, +Target, +File, +Terms, ?Schema, -Examples, -Notes
            is_label/2                  % +Target, +Fact
          ]).
:- use_module(library(apply), [exclude/3, maplist/3, partition/4]).
:- use_module(library(assoc), [get_assoc/3, ord_list_to_assoc/2]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, memberchk/2]).
:- use_module(library(pairs), [group_pairs_by_key/2, pairs_keys/2]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/faults', [fault/3, place_text/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [declare_fluents/2, set_state/2]).
:- use_module('../../runtime/world', [set_parameters/2]).
:- use_module(ace_sections, [sections/4]).

/** <module> The examples of a .kb file

A Target is target(Goal, Subject, Value, Kind). Each solution of Goal is an example,
whether it is a fact or the background works it out. Kind is `number`, classes(Names),
or `class` for any name. For the bare class facts of model format, Goal is Value.
Facts that match Goal are never asserted, so no test can read them.

A Schema is what new examples take over from those of training:
schema(Format, Predicates, Keyed, Shared). Format is `models` or `keys`. Keyed are the
predicates whose first argument is a key, and Shared the facts of no one example.
*/

%!  load_examples(+Module, +Target, +File, +Terms, ?Schema, -Examples, -Notes) is det.
%   Put the facts of Terms, a list of Fact-Line, where the tests of Module find them.
%   If Schema is given the examples are new, and may lack a value. An example is
%   example(Name, State, Subject, Value), with the Value `?` if it is not known.

load_examples(Module, Target, File, Terms, Schema, Examples, Notes) :-
    sections(Terms, File, Models, Common),
    ( var(Schema) -> Use = training ; Use = new ),
    ( Models == [] -> Format = keys ; Format = models ),
    (   Schema = schema(Format, Predicates, Keyed, Shared)
    ->  true
    ;   fault([], "~w: new examples must be in the same format as those of training", [File])
    ),
    findall(Fact, ( member(model(_, _, Own), Models), member(Fact, Own) ), Changing),
    install(Module, Target, File, Changing, Common, Present),
    (   Use == training
    ->  Predicates = Present
    ;   inherit(Module, Present, Predicates, Shared)
    ),
    Reading = reading(Module, Target, File, Use),
    (   Format == keys
    ->  key_examples(Reading, Common, Keyed, Examples, Notes)
    ;   maplist(model_examples(Reading), Models, Groups),
        append(Groups, Examples),
        Keyed = [], Notes = []
    ),
    (   Examples == []
    ->  fault([], "~w: there are no examples", [File])
    ;   Use == training
    ->  findall(Fact, ( member(Fact-_, Common), \+ is_label(Target, Fact), \+ is_of(Keyed, Fact) ),
                Shared)
    ;   true
    ).

%!  is_label(+Target, +Fact) is semidet.
%   Fact gives the class or the number of an example.

is_label(target(Goal, _, _, Kind), Fact) :-
    (   var(Goal)
    ->  Kind = classes(Classes),
        \+ \+ memberchk(Fact, Classes)
    ;   \+ Goal \= Fact
    ).

labels(Target, Fact-_) :- is_label(Target, Fact).

is_of(Predicates, Fact) :- functor(Fact, Name, Arity), memberchk(Name/Arity, Predicates).

install(Module, Target, File, Changing0, Common0, Predicates) :-
    exclude(labels(Target), Changing0, Changing),
    exclude(labels(Target), Common0, Common),
    predicates(Common, Module, File, Fixed),
    forall(member(Fact-_, Common), assertz(Module:Fact)),
    predicates(Changing, Module, File, Fluents),
    forall(member(Fluent, Fluents), must_be_local(Module, Fluent, Changing, File)),
    declare_fluents(Module, Fluents),
    dynamic(Module:parameter/3),
    set_parameters(Module, []),
    findall(Name/Arity, ( label_goal(Target, Goal), callable(Goal), functor(Goal, Name, Arity),
                          \+ defines(Module, Goal), declared(Module, Name/Arity) ), Hidden),
    append([Fluents, Fixed, Hidden], Predicates).

label_goal(target(Goal, _, _, Kind), Goal) :-
    ( var(Goal) -> Kind = classes(Classes), member(Goal, Classes) ; true ).

predicates(Facts, Module, File, Predicates) :-
    findall(Name/Arity-Line, ( member(Fact-Line, Facts), functor(Fact, Name, Arity) ), Found),
    sort(1, @<, Found, Firsts),
    forall(( member(Predicate-Line, Firsts), \+ declared(Module, Predicate) ),
           fault(File:Line, "the name ~q is taken by Prolog or by rrl; choose another", [Predicate])),
    pairs_keys(Firsts, Predicates).

declared(Module, Name/Arity) :-
    functor(Head, Name, Arity),
    \+ current_predicate(_, system:Head),
    \+ memberchk(Head, [parameter(_, _, _), q_value(_, _), prediction(_, _), classify(_, _, _)]),
    catch(dynamic(Module:Name/Arity), error(permission_error(_, _, _), _), fail).

must_be_local(Module, Name/Arity, Facts, File) :-
    functor(Head, Name, Arity),
    (   defines(Module, Head)
    ->  memberchk(Head-Line, Facts),
        fault(File:Line, "~q is in the background as well as in a model; keep it to one",
              [Name/Arity])
    ;   true
    ).

inherit(Module, Present, Predicates, Shared) :-
    forall(member(Predicate, Predicates), dynamic(Module:Predicate)),
    forall(( member(Fact, Shared), \+ is_of(Present, Fact) ), assertz(Module:Fact)).

model_examples(Reading, model(Name, Line, Facts), Examples) :-
    Reading = reading(Module, Target, File, Use),
    Target = target(Goal, Subject, _, Kind),
    partition(labels(Target), Facts, Labels, Others),
    pairs_keys(Others, Listed),
    sort(Listed, State),
    set_state(Module, State),
    labelled(Module, Target, Labels, Found),
    (   Found \== []
    ->  maplist(example(Reading, Labels, Line, Name, State), Found, Examples)
    ;   Use == new, ground(Subject)
    ->  Examples = [example(Name, State, Subject, ?)]
    ;   var(Goal)
    ->  Kind = classes(Classes),
        fault(File:Line, "model(~p) has no class; it needs one of the facts ~p", [Name, Classes])
    ;   fault(File:Line, "model(~p) has no fact like ~p", [Name, Goal])
    ).

key_examples(Reading, Facts, Keyed, Examples, Notes) :-
    Reading = reading(Module, Target, File, Use),
    Target = target(Goal, Subject, _, _),
    (   nonvar(Goal), compound(Subject)
    ->  true
    ;   fault([], "~w: there is no begin(model(Name)) here, and no key in a predict/1", [File])
    ),
    partition(labels(Target), Facts, Labels, Others),
    labelled(Module, Target, Labels, Found),
    maplist(key_example(Reading, Facts), Found, Labelled),
    findall(Key-true, ( member(Each-_, Found), key(Each, Key) ), Pairs),
    sort(Pairs, Sorted),
    ord_list_to_assoc(Sorted, Keys),
    (   Use == training
    ->  findall(Name/Arity, ( member(Fact-_, Others), key(Fact, Key), get_assoc(Key, Keys, _),
                              functor(Fact, Name, Arity) ), Repeated),
        sort(Repeated, Keyed)
    ;   true
    ),
    findall(Key-Line, ( member(Fact-Line, Others), key(Fact, Key), \+ get_assoc(Key, Keys, _),
                        is_of(Keyed, Fact) ), Mentions),
    sort(1, @<, Mentions, Strays),
    unlabelled(Use, Strays, Subject, File, Unlabelled, Notes),
    append(Labelled, Unlabelled, Unsorted),
    msort(Unsorted, Examples).

key(Term, Key) :- compound(Term), arg(1, Term, Key).

key_example(Reading, Facts, Subject-Values, Example) :-
    ( Subject =.. [_, Name] -> true ; Name = Subject ),
    example(Reading, Facts, 1, Name, [], Subject-Values, Example).

unlabelled(training, Strays, _, File, [], Notes) :-
    (   Strays = [Key-Line|_]
    ->  length(Strays, Count),
        place_text(File:Line, Where),
        format(string(Note), "~wthe key ~q has facts but nothing to predict, so it is left out \c
                              (~D such in all)", [Where, Key, Count]),
        Notes = [Note]
    ;   Notes = []
    ).
unlabelled(new, Strays, Subject, _, Examples, []) :-
    findall(example(Key, [], Subject, ?), ( member(Key-_, Strays), Subject =.. [_, Key] ), Examples).

% Found has a Subject-Values for each example in the current state.
labelled(Module, Target, Labels, Found) :-
    Target = target(Goal, Subject, Value, _),
    guarded(findall(Subject-Value,
                    (   member(Goal-_, Labels)
                    ;   label_goal(Target, Goal), callable(Goal), defines(Module, Goal), Module:Goal
                    ),
                    Pairs)),
    (   ground(Pairs)
    ->  true
    ;   fault(head(Module:Goal), "~p leaves its key or its value unbound", [Goal])
    ),
    sort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Found).

example(reading(_, Target, File, Use), Facts, Start, Name, State, Subject-Values,
        example(Name, State, Subject, Value)) :-
    Target = target(_, _, _, Kind),
    (   problem(Values, Kind, Use, Format, Arguments)
    ->  ( example_line(Target, Subject, Facts, Line) -> true ; Line = Start ),
        string_concat("the example ~p ", Format, Message),
        fault(File:Line, Message, [Name|Arguments])
    ;   Values = [Value]
    ).

problem([First, Second|_], _, _, "is both ~p and ~p", [First, Second]).
problem([?], _, training, "has no value to learn from", []).
problem([Value], number, _, "has ~p, where regression needs a number below 1e100", [Value]) :-
    Value \== ?,
    \+ ( number(Value), abs(Value) < 1.0e100 ).
problem([Value], classes(Classes), _, "has the class ~p, which is not among ~p", [Value, Classes]) :-
    \+ memberchk(Value, [?|Classes]).

% The last fact that gives the value or, if the background works it out, the first with the key.
example_line(target(Goal, Pattern, _, _), Subject, Facts, Line) :-
    findall(At, ( Pattern = Subject, member(Goal-At, Facts) ), Lines),
    last(Lines, Line).
example_line(_, Subject, Facts, Line) :-
    key(Subject, Key),
    member(Fact-Line, Facts),
    key(Fact, Key).
