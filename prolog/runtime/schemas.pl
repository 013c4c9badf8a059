:- module(rrl_schemas,
          [ precondition/3,             % +World, ?Action, -Conditions
            schema/5,                   % +World, ?Action, -Conditions, -Deleted, -Added
            is_static/2,                % +World, +Literal
            unmet_goal/2,               % +World, -Goal
            goal_literals/3,            % +World, ?Goal, -Literals
            is_strips/1,                % +World
            declared/4                  % +World, ?Kind, +Goal, -Declaration
          ]).
:- use_module(library(apply), [foldl/4, include/3, maplist/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(declarations, [declaration/3, defines/2]).
:- use_module(goals, [conjuncts/2, free/3, used/3]).
:- use_module(world, [goal_test/2]).

/** <module> What a world's clauses say of its actions and its goal

Any world may be read in this way. The plainer its clauses, the more is found, and
nothing depends on it but speed, and which tests are proposed. A _literal_ is a call of
a declared predicate, its negation, `==` or `\==`.
*/

:- dynamic static/4.                    % Name, Arity, World, Truth

%!  declared(+World, ?Kind, +Goal, -Declaration) is semidet.
%   Goal calls a `fluent` or a `background` predicate.

declared(World, Kind, Goal, Declaration) :-
    callable(Goal),
    functor(Goal, Name, Arity),
    functor(Declaration, Name, Arity),
    member(Kind, [fluent, background]),
    declaration(World, Kind, Declaration),
    !.

literal(World, Kind, Goal) :-
    nonvar(Goal),
    (   Goal = (\+ Inner)
    ->  declared(World, Kind, Inner, _)
    ;   once(( Goal = (_ == _) ; Goal = (_ \== _) ; declared(World, Kind, Goal, _) ))
    ).

%!  precondition(+World, ?Action, -Conditions) is semidet.
%   Action is legal just where Conditions hold: literals of fluents, in any order that
%   binds a variable before it is tested.

precondition(World, Action, Conditions) :-
    findall(Action-Body, clause(World:legal(Action), Body), [Action-Body]),
    conjuncts(Body, Conditions),
    maplist(literal(World, fluent), Conditions),
    include(binds(World), Conditions, Binders),
    term_variables(Binders, All),
    free(Action, All, []),
    foldl(bound_in_time(World, All), Conditions, [], _).

binds(World, Goal) :- declared(World, _, Goal, _).

bound_in_time(World, All, Goal, Bound0, Bound) :-
    (   binds(World, Goal)
    ->  term_variables(Bound0-Goal, Bound)
    ;   used(All, Goal, Needed),
        free(Needed, Bound0, []),
        Bound = Bound0
    ).

%!  schema(+World, ?Action, -Conditions, -Deleted, -Added) is nondet.
%   Action may delete and add these facts, and only where the literals Conditions hold.

schema(World, Action, Conditions, Deleted, Added) :-
    clause(World:legal(Action), Legal),
    effect_clause(World, Action, Deleted, Added, Body),
    are_facts(Deleted), are_facts(Added),
    conjuncts((Legal, Body), Goals),
    include(literal(World, _), Goals, Conditions).

effect_clause(World, Action, Deleted, Added, Body) :-
    member(Head, [effect(Action, Deleted, Added), effect(Action, Deleted, Added, _)]),
    clause(World:Head, Body).

are_facts(Facts) :- is_list(Facts), maplist(callable, Facts).

%!  is_static(+World, +Literal) is semidet.
%   No action can change whether Literal holds.

is_static(World, \+ Fact) :- !, is_static(World, Fact).
is_static(World, Fact) :-
    functor(Fact, Name, Arity),
    (   static(Name, Arity, World, Truth)
    ->  true
    ;   functor(Any, Name, Arity),
        ( may_change(World, Any) -> Truth = false ; Truth = true ),
        assertz(static(Name, Arity, World, Truth))
    ),
    Truth == true.

may_change(World, Fact) :- declared(World, background, Fact, _).
may_change(World, Fact) :-
    declared(World, fluent, Fact, _),
    effect_clause(World, _, Deleted, Added, _),
    member(Facts, [Deleted, Added]),
    ( are_facts(Facts) -> member(Fact, Facts) ; true ).

%!  unmet_goal(+World, -Goal) is nondet.
%   The world is solved only once Goal has no solution, as in `terminal :- \+ dirty(_).`

unmet_goal(World, Goal) :-
    goal_test(World, Test),
    findall(Body, clause(World:Test, Body), [Body]),
    conjuncts(Body, Goals),
    member(Negation, Goals),
    (   Negation = (\+ Goal)
    ;   Negation = forall(Each, Met),
        Goal = (Each, \+ Met)
    ),
    % It must not lean on a variable that another part binds.
    term_variables(Negation, Own),
    \+ ( member(Other, Goals), Other \== Negation, used(Own, Other, [_|_]) ).

%!  goal_literals(+World, ?Goal, -Literals) is nondet.
%   An unmet_goal/2 holds where all these Literals of fluents do.

goal_literals(World, Goal, Literals) :-
    unmet_goal(World, Goal),
    unfolded(World, Goal, Literals),
    maplist(literal(World, fluent), Literals).

unfolded(World, Goal, Literals) :-
    (   Goal \= (_, _), \+ declared(World, fluent, Goal, _), defines(World, Goal)
    ->  clause(World:Goal, Body)
    ;   Body = Goal
    ),
    conjuncts(Body, Literals).

%!  is_strips(+World) is semidet.
%   Schemas and goal_literals/3 say all that there is to say, and only the goal is worth an action.

is_strips(World) :-
    forall(( declaration(World, action, Declared), functor(Declared, Name, Arity) ),
           ( functor(Action, Name, Arity),
             precondition(World, Action, _),
             findall(Body, effect_clause(World, Action, _, _, Body), [Only]),
             ( Only == true -> true ; is_cost(World, Only) ),
             once(schema(World, Action, _, _, _))
           )),
    goal_test(World, terminal),
    findall(Body, clause(World:terminal, Body), [\+ Goal]),
    forall(unfolded(World, Goal, Literals), maplist(literal(World, fluent), Literals)),
    findall(reward(Action, Reward)-Body, clause(World:reward(Action, Reward), Body), Rewards),
    (   defines(World, effect(_, _, _, _))
    ->  Rewards == [],
        forall(clause(World:effect(_, _, _, _), Body), is_cost(World, Body))
    ;   Rewards = [reward(Any, Reward)-Where],
        var(Any), number(Reward),
        ( Reward > 0 -> Where == terminal ; Where == true )
    ).

% It looks costs up in facts, and subtracts them from nothing.
is_cost(World, Body) :-
    conjuncts(Body, Goals),
    append(Facts, [Last], Goals),
    subsumes_term(_ is 0 - _, Last),
    maplist(binds(World), Facts),
    !.
