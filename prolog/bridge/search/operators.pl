:- module(rrl_operators,
          [ operators/3                 % +World, +IsStrips, -Operators
          ]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/schemas', [declared/4, precondition/3, schema/5]).

/** <module> A world's actions as STRIPS operators

An operator is operator(Action, Conditions, Added, Deleted, Cost, Pricing), where the goal
Pricing binds Cost.

The actions of any other world are _relaxed_: only positive conditions and added facts are
kept. Each conditional effect, each branch of a choice and each clause of a derived predicate
makes an operator. That is enough to estimate how far the goal is, but not to act by.
*/

%!  operators(+World, +IsStrips, -Operators) is det.

operators(World, true, Operators) :- findall(Operator, exact(World, Operator), Operators).
operators(World, false, Operators) :- findall(Operator, limit(2000, relaxed(World, Operator)), Operators).

exact(World, operator(Action, Conditions, Added, Deleted, Cost, Pricing)) :-
    schema(World, Action, _, Deleted, Added),
    precondition(World, Action, Conditions),
    (   clause(World:effect(Action, _, _, Reward), Body)
    ->  Pricing = ( World:Body, Cost is -Reward )
    ;   Cost = 1, Pricing = true
    ).

relaxed(World, operator(Action, Conditions, Added, [], 1, true)) :-
    clause(World:legal(Action), Legal),
    phrase(( needed(World, Legal), adding(World, Action, Added) ), Conditions).
relaxed(World, operator(derived, Conditions, [Fact], [], 0, true)) :-
    is_derived(World, Fact),
    clause(World:Fact, Body),
    phrase(needed(World, Body), Conditions).

% Beyond plain lists, a world lists its effects as the solutions of change/2.
adding(World, Action, Added) --> { schema(World, Action, _, _, Added) }.
adding(World, Action, [Fact]) -->
    { defines(World, change(_, _)), \+ declared(World, _, change(_, _), _), clause(World:change(Action, Change), Body) },
    needed(World, Body),
    { nonvar(Change), Change = add(Fact) }.

is_derived(World, Fact) :-
    World:background(Declared),
    functor(Declared, Name, Arity),
    functor(Fact, Name, Arity),
    predicate_property(World:Fact, tabled).

needed(World, ( First, Rest )) --> !, needed(World, First), needed(World, Rest).
needed(World, ( Either ; Or )) --> !, ( needed(World, Either) ; needed(World, Or) ).
needed(World, once(Goal)) --> !, needed(World, Goal).
needed(World, findall(_, Goal, _)) --> !, needed(World, Goal).
needed(_, fail) --> !, { fail }.
needed(_, Goal) --> { Goal = ( X = Y ) ; Goal = ( X == Y ) }, !, { X = Y }.
needed(World, Goal) --> ( { declared(World, fluent, Goal, _) ; \+ \+ is_derived(World, Goal) } -> [Goal] ; [] ).
