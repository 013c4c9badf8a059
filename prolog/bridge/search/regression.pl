:- module(rrl_regression,
          [ goal_tests/2,               % +World, -Tests
            regressions/3               % +World, +Rule, -Tests
          ]).
:- use_module(library(apply), [exclude/3, foldl/6, include/3]).
:- use_module(library(lists), [append/3, member/2, nth1/4, select/3]).
:- use_module(library(occurs), [free_of_var/2]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module(library(ugraphs), [neighbours/3, vertices_edges_to_ugraph/3]).
:- use_module(following, [rule_goals/5]).
:- use_module(queries, [in_good_order/4]).
:- use_module('../../runtime/goals', [conjunction/2]).
:- use_module(schemas, [changes/2, schema/5]).

:- table has_detours/2.

/** <module> Tests that say: this action prepares for that rule

If a rule says when to unload a parcel, and unloading needs the truck to be there,
then the rest of that rule says where to drive. Such a test may be far longer than
any that a blind search could reach. Regressing a rule through an action that gives
it one of its preconditions makes three:

  - `last`: all else that the rule needs holds already
  - `first`: the same, but heedless of the other preconditions that actions change
  - `toward`: the action moves along a fixed relation, such as road/2, towards the
    nearest place where it would be `last`
*/

%!  goal_tests(+World, -Tests) is det.
%   Where regression begins: a [Head, Goals] for each way for an action to meet a goal.

goal_tests(World, Tests) :-
    findall([Head, Goals],
            ( schema(World, Action, _, Deleted, Added),
              ( member(Goal, Added) ; member(Fact, Deleted), Goal = not(Fact) ),
              once(( World:background(unmet(Declared)), same_predicate(Declared, Goal) )),
              general(Action, Head, Equalities),
              append(Equalities, [unmet(Goal)], Goals)
            ),
            Tests).

same_predicate(not(First), not(Second)) :- !, same_predicate(First, Second).
same_predicate(First, Second) :- functor(First, Name, Arity), functor(Second, Name, Arity).

%!  regressions(+World, +Rule, -Tests) is det.
%   Rule is the text of a clause. Tests has a [Head, Goals] for each regression of it.
%   Head is an action with a variable for each argument.

regressions(World, Rule, Tests) :-
    findall([Head, Goals], regression(World, Rule, Head, Goals), Tests).

regression(World, Rule, Head, Goals) :-
    rule_goals(World, Rule, Target, Conditions, Tests),
    select(Missing, Conditions, Others),
    schema(World, Action, Needs, Deleted, Added),
    Effects = effects(Needs, Deleted, Added),
    (   gives(Effects, Missing),
        (   Kept = Others
        ;   include(is_static(World), Others, Kept),
            Kept \== Others
        ),
        remainder(World, Target, Action, Effects, Kept, Tests, Body)
    ;   travels(World, Effects, Missing, Link, From, To, Place),
        remainder(World, Target, Action-Place, Effects, Others, Tests, Rest),
        \+ free_of_var(Place, Rest),
        term_variables(Action, Bound),
        exclude(==(Place), Bound, Known),
        in_good_order(World, Rest, Known, Ordered),
        conjunction(Ordered, Wanted),
        Body = [toward(Link, From, To, Place, Wanted)]
    ),
    general(Action, Head, Equalities),
    append(Equalities, Body, All),
    All \== [],
    All \= [\+ _],                      % the pool has what it negates
    term_variables(Head, Arguments),
    in_good_order(World, All, Arguments, Goals).

% Leaving a place in order to be able to go there prepares for nothing.
gives(effects(_, Deleted, Added), \+ Fact) :- !, \+ memberchk(Fact, Added), member(Fact, Deleted).
gives(effects(_, _, Added), Fact) :- member(Fact, Added).

is_static(World, \+ Fact) :- !, \+ changes(World, Fact).
is_static(World, Fact) :- \+ changes(World, Fact).

% What is left to test: the action spoils none of it, and binds all that it reads.
remainder(World, Target, Bound, Effects, Conditions, Tests, Goals) :-
    append(Conditions, Tests, All),
    \+ ( member(Goal, Conditions), spoils(Effects, Goal) ),
    exclude(ensures(Effects), All, Open),
    exclude(is_implied_type(World, Bound-Open), Open, Goals),
    include(binds(World), Goals, Binders),
    term_variables(Target, Arguments),
    forall(member(Argument, Arguments),
           ( free_of_var(Argument, Goals) ; \+ free_of_var(Argument, Bound-Binders) )).

is_implied_type(World, Bound-Goals, Goal) :-
    Goal =.. [Type, Object],
    Declared =.. [Type, term],
    World:fluent(Declared),
    exclude(==(Goal), Goals, Others),
    include(binds(World), Others, Binders),
    \+ free_of_var(Object, Bound-Binders).

binds(_, unmet(_)) :- !.
binds(World, Goal) :-
    functor(Goal, Name, Arity),
    functor(Declared, Name, Arity),
    \+ \+ World:fluent(Declared).

spoils(effects(_, _, Added), \+ Fact) :- !, identical(Fact, Added).
spoils(effects(_, Deleted, Added), Fact) :- identical(Fact, Deleted), \+ identical(Fact, Added).

ensures(effects(Needs, _, _), Goal) :- identical(Goal, Needs), !.
ensures(effects(_, Deleted, _), \+ Fact) :- !, identical(Fact, Deleted).
ensures(effects(_, _, Added), Fact) :- identical(Fact, Added).

identical(Term, Terms) :- member(Other, Terms), Other == Term, !.

% The action changes one argument of a fact from From to To, where Link(From, To) holds.
travels(World, effects(Needs, Deleted, Added), Missing, Link, From, To, Place) :-
    member(Edge, Needs),
    Edge =.. [Link, From, To],
    binds(World, Edge),
    is_static(World, Edge),
    has_detours(World, Link),
    member(Old, Deleted),
    member(New, Added),
    Old =.. [Name|OldArguments],
    New =.. [Name|NewArguments],
    nth1(N, OldArguments, Left, Same),
    nth1(N, NewArguments, Reached, AlsoSame),
    Left-Reached-Same == From-To-AlsoSame,
    nth1(N, Arguments, Place, Same),
    Missing =.. [Name|Arguments],
    var(Place).

% Where every path has a short cut, as for above/2, `toward` says nothing new, and is slow.
has_detours(World, Link) :-
    Edge =.. [Link, A, B],
    World:problem(_, Facts),
    findall(A-B, member(Edge, Facts), Edges),
    vertices_edges_to_ugraph([], Edges, Graph),
    member(Start-Near, Graph),
    member(Middle, Near),
    neighbours(Middle, Graph, Far),
    ord_subtract(Far, Near, Beyond),
    member(End, Beyond),
    End \== Start,
    !.

% Unifying may have made an argument a constant, or the same as another.
general(Action, Head, Equalities) :-
    Action =.. [Name|Arguments],
    foldl(general_argument, Arguments, Variables, Found, [], _),
    exclude(==(true), Found, Equalities),
    Head =.. [Name|Variables].

general_argument(Argument, Variable, Equality, Seen, [Argument|Seen]) :-
    (   var(Argument), \+ identical(Argument, Seen)
    ->  Variable = Argument, Equality = true
    ;   Equality = (Variable == Argument)
    ).
