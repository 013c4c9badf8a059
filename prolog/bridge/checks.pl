:- module(rrl_checks,
          [ reading/2,                  % +World, -Findings
            unused/2,                   % +World, -Predicates
            contract_names/1,           % -Names
            types/2,                    % +World, -Types
            objects/5,                  % +World, +Parameters, +Facts, +Actions, -Objects
            must_have_numbers/3,        % +World, +Facts, -Nothing
            is_terminal/4,              % +World, +Parameters, +Facts, -Truth
            place/3                     % +World, +Heads, -Text
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../runtime/declarations', [contract/2, declaration/3, defines/2, shape/3]).
:- use_module('../runtime/faults', [fault/3, place_text/2]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/world', [current_state/2, without_chance/1]).
:- use_module('../runtime/types', [marked_type/2, slots/3]).
:- use_module(clauses, [calls/4, draws/2, own_clause/4, reached/3]).
:- use_module(serve, [text_term/2]).
:- use_module(worlds, [enter/3]).

/** <module> What `rrl check` reads in a world's clauses, and in its states

A _where_ is the text "FILE:LINE: ".
*/

%!  reading(+World, -Findings) is det.
%   Findings has a [Kind, Message] for each fault that shows without playing, in
%   code that play may never reach. Kind is `error`, `warning` or `chance`.

reading(World, Findings) :-
    findall([Kind, Message],
            ( finding(World, Kind, Place, Format, Arguments),
              message(fault(Place, Format, Arguments), Message)
            ; undefined(World, Goal),
              Kind = error,
              message(guarded(World:Goal), Message)
            ),
            Findings).

message(Goal, Message) :-
    catch(( Goal, fail ), error(rrl(Where, Cause), _), atom_concat(Where, Cause, Message)).

undefined(World, Goal) :-
    calls(World, _, _, Goal),
    \+ predicate_property(World:Goal, defined).

finding(World, error, clause(Clause), "in ~q: halt would end the program", [Name/Arity]) :-
    calls(World, Head, Clause, '$halt'),
    functor(Head, Name, Arity).
finding(World, warning, clause(Clause),
        "a cut in legal/1 hides the actions that come after it; every solution should count", []) :-
    own_clause(World, legal(_), Body, Clause),
    once(cuts(Body)).
finding(World, Kind, clause(Clause),
        "~q draws a random number~w; only start/1, effect and expert/1 may", [Name/Arity, Through]) :-
    findall(Root, must_be_certain(World, Root), Roots),
    reached(World, Roots, Reached),
    member(Name/Arity, Reached),
    functor(Head, Name, Arity),
    calls(World, Head, Clause, Goal),
    draws(World, Goal),
    (   memberchk(Name/Arity, Roots)
    ->  Kind = error, Through = ''
    ;   Kind = chance, Through = ', and legal/1, terminal/0, reward/2 or a background predicate calls it'
    ).
finding(World, error, clause(Clause), "~p is not a declared ~w; those are ~p", [Term, Kind, Declared]) :-
    written(World, Clause, Kind, Term),
    nonvar(Term),
    \+ shape(Term, World, Kind),
    findall(Known, declaration(World, Kind, Known), Declared).
finding(World, error, clause(Clause), "the legal action ~p has no effect", [Action]) :-
    ( defines(World, effect(_, _, _)) -> true ; defines(World, start(_)) ),
    own_clause(World, legal(Action), _, Clause),
    \+ own_clause(World, effect(Action, _, _), _, _),
    \+ own_clause(World, effect(Action, _, _, _), _, _).

written(World, Clause, action, Action) :- own_clause(World, legal(Action), _, Clause).
written(World, Clause, Kind, Term) :-
    member(Head, [effect(Action, Deleted, Added), effect(Action, Deleted, Added, _)]),
    own_clause(World, Head, _, Clause),
    (   Kind = action, Term = Action
    ;   Kind = fluent, ( item(Term, Deleted) ; item(Term, Added) )
    ).

item(Item, List) :- nonvar(List), List = [First|Rest], ( Item = First ; item(Item, Rest) ).

cuts(Body) :- var(Body), !, fail.
cuts(!).
cuts((First, Second)) :- ( cuts(First) ; cuts(Second) ).
cuts((First ; Second)) :- ( cuts(First) ; cuts(Second) ).
cuts((_ -> Then)) :- cuts(Then).

must_be_certain(_, Root) :- member(Root, [legal/1, terminal/0, solved/0, reward/2]).
must_be_certain(World, Name/Arity) :-
    declaration(World, background, Declaration),
    functor(Declaration, Name, Arity).

%!  unused(+World, -Predicates) is det.
%   Predicates has a [Name, Arity, Where, Used] for each predicate of the world.
%   Used is `false` if neither rrl nor another predicate's clause has that name in it.

unused(World, Predicates) :-
    findall(Name-Owner/OwnerArity,
            ( own_clause(World, Head, Body, _),
              functor(Head, Owner, OwnerArity),
              ( Body \== true -> true ; memberchk(Owner, [background, rmode, root, lookahead]) ),
              Head =.. [_|Arguments],
              sub_term(Term, Arguments-Body),
              callable(Term),
              functor(Term, Name, _, _)
            ),
            Found),
    sort(Found, Mentions),
    findall([Name, Arity, Where, Used],
            ( current_predicate(Name, World:Head),
              once(own_clause(World, Head, _, Clause)),
              functor(Head, Name, Arity),
              place_text(clause(Clause), Text),
              atom_string(Where, Text),
              (   ( contract(Head, _) ; member(Name-User, Mentions), User \== Name/Arity )
              ->  Used = true
              ;   Used = false
              )
            ),
            Predicates).

%!  contract_names(-Names) is det.
%   Names has a [Name, Arity] for each predicate of the contract whose name is reserved.

contract_names(Names) :-
    findall([Name, Arity], ( contract(Head, Use), Use \== free, functor(Head, Name, Arity) ), Names).

%!  types(+World, -Types) is det.
%   Types has a [Kind, Type, Where] for each type in each declaration.

types(World, Types) :-
    findall([Kind, Type, Where],
            ( declaration(World, Kind, Declaration),
              typed(Declaration, _, Type, _),
              Clause =.. [Kind, Declaration],
              place(World, [Clause], Where)
            ),
            Types).

% Term matches Declaration, and has Object where that says Type.
typed(Declaration, Term, Type, Object) :-
    slots(Declaration, Term, Slots),
    member(Marked-Object, Slots),
    marked_type(Marked, Type).

%!  objects(+World, +Parameters, +Facts, +Actions, -Objects) is det.
%   Objects has an [Object, IsNumber, Types, Term, Where] for each argument of a
%   fact, legal action or answer of a background predicate, all as text. Types are
%   those that Term's declarations give that argument. Where is the declaration's.

objects(World, Parameters, Facts, ActionsText, Objects) :-
    enter(World, Parameters, Facts),
    text_term(ActionsText, Actions),
    current_state(World, State),
    guarded(without_chance(findall(Answer, answer(World, Answer), Answers))),
    findall([Shown, IsNumber, Types, Example, Where],
            ( member(Kind-Terms, [fluent-State, action-Actions, background-Answers]),
              member(Term, Terms),
              findall(Declaration, declares(World, Kind, Declaration, Term), [First|Others]),
              typed(First, Term, _, Object),
              findall(Type, ( member(Each, [First|Others]), typed(Each, Term, Type, Same), Same == Object ), Types),
              ( number(Object) -> IsNumber = true ; IsNumber = false ),
              maplist(term_to_atom, [Object, Term], [Shown, Example]),
              Clause =.. [Kind, First],
              place(World, [Clause], Where)
            ),
            Objects).

declares(World, Kind, Declaration, Term) :-
    functor(Term, Name, Arity),
    functor(Declaration, Name, Arity),
    declaration(World, Kind, Declaration),
    slots(Declaration, Term, _).

answer(World, Answer) :-
    declaration(World, background, Declaration),
    \+ sub_term(+_, Declaration),
    slots(Declaration, Answer, _),
    limit(50, World:Answer),
    (   ground(Answer)
    ->  true
    ;   fault(head(World:Answer),
              "the background predicate gives ~p, which is not ground; bind each argument, \c
               or declare it as an input, as in background(near(+place, place))", [Answer])
    ).

%!  must_have_numbers(+World, +Facts, -Nothing) is det.
%   Each of Facts, given as text, has a number wherever its declaration says so.

must_have_numbers(World, Text, '') :-
    text_term(Text, Facts),
    forall(( World:fluent(Declaration), typed(Declaration, Fact, number, Value), member(Fact, Facts),
             \+ number(Value), findall(Each, declares(World, fluent, Each, Fact), [_]) ),
           fault([], "in ~q, ~q is not a number", [Fact, Value])).

%!  is_terminal(+World, +Parameters, +Facts, -Truth) is det.
%   Truth is `true` or `false`.

is_terminal(World, Parameters, Facts, Truth) :-
    enter(World, Parameters, Facts),
    ( guarded(World:terminal) -> Truth = true ; Truth = false ).

%!  place(+World, +Heads, -Where) is det.
%   Where is that of the first clause that matches one of Heads, or ''.

place(World, Heads, Where) :-
    findall(head(World:Head), member(Head, Heads), Places),
    place_text(Places, Text),
    atom_string(Where, Text).
