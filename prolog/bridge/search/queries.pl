:- module(rrl_queries,
          [ actions_query/4,            % +World, +Action, +Goals, -Query
            in_good_order/4             % +World, +Goals, +Bound, -Ordered
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, member/2, nth1/3, nth1/4]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../../runtime/declarations', [declaration/3]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2]).
:- use_module(schemas, [changes/2]).

/** <module> A rule as a query that finds its first action without listing the rest

Three sandwich arguments with 70 values each make 343,000 actions. So the query
binds one argument at a time, to each value in the standard order for which the
rest of the rule has a solution. The goals are ordered as a database would order
a join, and those that share no open variable are solved apart.

A goal is held as goal(Goal, Needs, Shares, Rank): the variables that must be bound
before it runs, those that it shares with other goals, and a guess at its size.
*/

%!  actions_query(+World, +Action, +Goals, -Query) is det.
%   Query gives each Action for which Goals have a solution, once, in the standard
%   order of terms. Goals bind every variable of Action.

actions_query(World, Action, Goals, Query) :-
    term_variables(Action, Arguments),
    described(World, Goals, Arguments, Described),
    phrase(( solved(Described, World, [], _), arguments(Arguments, Described, World, []) ), Steps),
    conjunction(Steps, Query).

arguments([], _, _, _) --> [].
arguments([Argument|Arguments], Goals, World, Bound) -->
    { parts(Goals, Bound, Parts),
      include(mentions(Argument), Parts, [Part]),
      phrase(joined(Part, World, Bound, Argument), Steps),
      conjunction(Steps, Query)
    },
    [ findall(Argument, Query, Found), sort(Found, Values), lists:member(Argument, Values) ],
    arguments(Arguments, Goals, World, [Argument|Bound]).

% Solve independent parts apart. Only that which binds Wanted is asked for every solution.
solved(Goals, World, Bound, Wanted) -->
    { parts(Goals, Bound, Parts),
      (   among(Bound, Wanted)
      ->  Open = [], Closed = Parts
      ;   partition(mentions(Wanted), Parts, Open, Closed)
      )
    },
    foldl(checked(World, Bound), Closed),
    (   { Open = [Part] }
    ->  joined(Part, World, Bound, Wanted)
    ;   []
    ).

checked(World, Bound, Part) -->
    { phrase(joined(Part, World, Bound, _), Steps),
      conjunction(Steps, Query)
    },
    [ \+ \+ Query ].

joined(Goals, World, Bound, Wanted) -->
    { cheapest(Goals, Bound, goal(Goal, _, Shares, _), Others),
      append(Shares, Bound, Known)
    },
    (   { Goal = (\+ Inner) }
    ->  { conjuncts(Inner, InnerGoals),
          described(World, InnerGoals, Bound, Described),
          phrase(solved(Described, World, Bound, _), Steps),
          conjunction(Steps, Query)
        },
        [ \+ Query ]
    ;   [ Goal ]
    ),
    solved(Others, World, Known, Wanted).

%!  in_good_order(+World, +Goals, +Bound, -Ordered) is det.
%   Ordered has the same Goals, in an order that is quick once Bound are bound.

in_good_order(World, Goals, Bound, Ordered) :-
    described(World, Goals, Bound, Described),
    ordered(Described, Bound, Ordered).

ordered([], _, []) :- !.
ordered(Goals, Bound, [Goal|Ordered]) :-
    cheapest(Goals, Bound, goal(Goal, _, Shares, _), Others),
    append(Shares, Bound, Known),
    ordered(Others, Known, Ordered).

% Checks first, then goals that follow from what is bound, then small relations.
cheapest(Goals, Bound, Goal, Others) :-
    findall(key(Waits, Opens, Apart, Rank, Count)-Index,
            ( nth1(Index, Goals, goal(_, Needs, Shares, Rank)),
              exclude(among(Bound), Needs, Missing),
              length(Missing, Waits),
              partition(among(Bound), Shares, Known, Open),
              length(Open, Count),
              Opens is min(Count, 1),
              ( Known == [] -> Apart = 1 ; Apart = 0 )
            ),
            Keyed),
    keysort(Keyed, [_-Best|_]),
    nth1(Best, Goals, Goal, Others).

described(World, Goals, Outside, Described) :-
    include(binds(World), Goals, Binders),
    term_variables(Outside-Binders, Shared),
    maplist(describe(World, Shared), Goals, Described).

describe(World, Shared, Goal, goal(Goal, Needs, Shares, Rank)) :-
    term_variables(Goal, Variables),
    include(among(Shared), Variables, Shares),
    (   declared(World, Goal, Declaration)
    ->  include(is_input(Declaration, Goal), Variables, Needs),
        ( changes(World, Goal) -> Rank = 0 ; Rank = 1 )
    ;   Needs = Shares,
        Rank = 2
    ).

binds(World, Goal) :- declared(World, Goal, _).

declared(World, Goal, Declaration) :-
    functor(Goal, Name, Arity),
    functor(Declaration, Name, Arity),
    member(Kind, [fluent, background]),
    declaration(World, Kind, Declaration),
    !.

is_input(Declaration, Goal, Variable) :-
    arg(N, Declaration, Type),
    once(sub_term(+_, Type)),
    arg(N, Goal, Argument),
    term_variables(Argument, Variables),
    among(Variables, Variable),
    !.

% Parts are the groups of Goals that open variables link.
parts([], _, []).
parts([Goal|Goals], Bound, [Part|Parts]) :-
    linked([Goal], Goals, Bound, Part, Rest),
    parts(Rest, Bound, Parts).

linked([], Rest, _, [], Rest).
linked([Goal|Queue0], Goals, Bound, [Goal|Part], Rest) :-
    Goal = goal(_, _, Shares, _),
    exclude(among(Bound), Shares, Open),
    partition(shares_any(Open), Goals, Near, Far),
    append(Queue0, Near, Queue),
    linked(Queue, Far, Bound, Part, Rest).

shares_any(Variables, goal(_, _, Shares, _)) :-
    member(Variable, Variables),
    among(Shares, Variable),
    !.

mentions(Variable, Part) :-
    member(Goal, Part),
    shares_any([Variable], Goal),
    !.

among([First|Rest], Variable) :- ( First == Variable -> true ; among(Rest, Variable) ).
