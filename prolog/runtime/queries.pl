:- module(rrl_queries,
          [ rule_query/4,               % +World, +Action, +Body, -Query
            ranking_query/5,            % +World, +Action, +Goals, +Check, -Query
            goal_query/5,               % +World, +Goal, +Bound, ?Wanted, -Query
            by_sizes/2,                 % +World, :Goal
            is_plain/2,                 % +World, +Body
            in_good_order/4             % +World, +Goals, +Bound, -Ordered
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [exclude/3, foldl/4, foldl/5, include/3, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, memberchk/2, nth1/3, nth1/4]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(declarations, [defines/2]).
:- use_module(goals, [conjunction/2, conjuncts/2, used/3]).
:- use_module(schemas, [declared/4, is_static/2, precondition/3]).

/** <module> A rule as a query that finds its first action without listing the rest

Three sandwich arguments with 70 values each make 343,000 actions. So the query
binds one argument at a time, to each value in the standard order for which the
rest of the rule has a solution. The goals are ordered as a database would order
a join, and those that share no open variable are solved apart.

A goal is held as goal(Goal, Needs, Shares, Rank): the variables that must be bound
before it runs, those that it shares with other goals, and a guess at its size.
*/

:- meta_predicate by_sizes(+, 0).

%!  rule_query(+World, +Action, +Body, -Query) is det.
%   Body is that of a rule: legal(Action), among tests. Query gives each Action for which
%   it has a solution, once, in the standard order of terms. Unless both it and the
%   precondition are plain, the tests that follow legal/1 run on one legal action at a time.

rule_query(World, Action, Body, Query) :-
    conjuncts(Body, Written),
    (   around_legal(Action, Written, Before, After)
    ->  (   is_plain(World, Body),
            precondition(World, Action, Conditions)
        ->  append([Before, Conditions, After], Goals),
            term_variables(Action, Arguments),
            described(World, Goals, [], Described),
            phrase(( solved(Described, World, [], _), arguments(Arguments, Described, World, []) ),
                   Steps)
        ;   conjunction(Before, Early),
            conjunction(After, Tests),
            term_variables(Action-Tests, Later),
            used(Later, Early, Given),
            Steps = [ findall(Given, Early, Ways), sort(Ways, [First|Others]),
                      findall(Action, legal(Action), Found), sort(Found, Actions),
                      lists:member(Action, Actions),
                      once(( lists:member(Given, [First|Others]), Tests )) ]
        ),
        conjunction(Steps, Query)
    ;   Query = Body
    ).

% A rule may also ask whether some other action is legal.
around_legal(Action, Goals, Before, After) :-
    append(Before, [Goal|After], Goals),
    Goal == legal(Action),
    !.

%!  ranking_query(+World, +Action, +Goals, +Check, -Query) is det.
%   As rule_query/4, for the body Goals and then Check, which has the keys of a rule that
%   ranks. But Query gives each Action once for each way to bind those keys.

ranking_query(World, Action, Goals, Check, Query) :-
    term_variables(Action, Arguments),
    maplist(sharing_all, [Check|Goals], [First|Described]),
    linked([First], Described, Arguments, Linked, _),
    around_legal(Action, Goals, Before, After),
    partition(in_part(Linked), Before, EarlyKeys, EarlyTests),
    partition(in_part(Linked), After, LateKeys, LateTests),
    append(EarlyTests, [legal(Action)|LateTests], Tests),
    maplist(conjunction, [Tests, EarlyKeys], [Body, Early]),
    rule_query(World, Action, Body, Proposing),
    term_variables(LateKeys-Check, Later),
    used(Later, Early, Given),
    append([ [findall(Given, Early, Found), sort(Found, Ways), Proposing, lists:member(Given, Ways)],
             LateKeys, [Check] ], Steps),
    conjunction(Steps, Query).

sharing_all(Goal, goal(Goal, [], Variables, 0)) :- term_variables(Goal, Variables).

in_part(Part, Goal) :- member(goal(Other, _, _, _), Part), Other == Goal, !.

%!  is_plain(+World, +Body) is semidet.
%   Only declared predicates bind Body's variables, and it calls nothing of a policy's own.

is_plain(World, Body) :-
    conjuncts(Body, Goals),
    forall(member(Goal, Goals),
           (   Goal = (\+ Inner)
           ->  is_plain(World, Inner)
           ;   declared(World, _, Goal, _)
           ;   functor(Goal, Name, Arity),
               memberchk(Name/Arity, [ legal/1, toward/5, (==)/2, (\==)/2, (<)/2, (>)/2, (=<)/2,
                                       (>=)/2, (=:=)/2 ])
           ;   subsumes_term(ranked_by(_), Goal), \+ defines(World, Goal)
           ;   member(Goal-Inner, [number_of(_, Inner, _)-Inner, steps_toward(_, _, _, _, _, _)-true]),
               \+ defines(World, Goal), is_plain(World, Inner)
           )),
    \+ defines(World, rmode(_)).        % whose tests may need any order

%!  goal_query(+World, +Goal, +Bound, ?Wanted, -Query) is det.
%   Once Bound are bound, Query gives the variable Wanted the same values as the plain Goal does.

goal_query(World, Goal, Bound, Wanted, Query) :-
    conjuncts(Goal, Goals),
    described(World, Goals, Bound, Described),
    phrase(solved(Described, World, Bound, Wanted), Steps),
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
    ->  { goal_query(World, Inner, Bound, _, Query) },
        [ \+ Query ]
    ;   [ Goal ]
    ),
    solved(Others, World, Known, Wanted).

%!  in_good_order(+World, +Goals, +Bound, -Ordered) is semidet.
%   Ordered has the same Goals, in an order that is quick once Bound are bound. Fails if
%   no order binds all that a goal needs.

in_good_order(World, Goals, Bound, Ordered) :-
    shared_variables(World, Goals, Bound, Shared),
    maplist(describe(World, Shared, []), Goals, Described),
    ordered(Described, Bound, Ordered).

ordered([], _, []) :- !.
ordered(Goals, Bound, [Goal|Ordered]) :-
    cheapest(Goals, Bound, goal(Goal, Needs, Shares, _), Others),
    exclude(among(Bound), Needs, []),
    append(Shares, Bound, Known),
    ordered(Others, Known, Ordered).

%!  by_sizes(+World, :Goal) is semidet.
%   Run Goal once. The queries that it plans suit the sizes of the relations in World's current state.

by_sizes(World, Goal) :- setup_call_cleanup(nb_setval(rrl_sized, World), once(Goal), nb_delete(rrl_sized)).

% The logarithm of a goal's solutions, for one way to bind what is Known. A guess, if it has none.
size(Goal, Known, Size) :-
    (   nb_current(rrl_sized, World),
        declared(World, fluent, Goal, _),
        findall(Known, once(World:Goal), [Values])
    ->  aggregate_all(count, ( Known = Values, limit(256, World:Goal) ), Count),
        Size is msb(Count)
    ;   Size = 1
    ).

% Checks first, then goals that follow from what is bound, then small relations.
cheapest(Goals, Bound, Goal, Others) :-
    findall(key(Waits, Opens, Apart, Size, Rank, Count)-Index,
            ( nth1(Index, Goals, goal(Each, Needs, Shares, Rank)),
              exclude(among(Bound), Needs, Missing),
              length(Missing, Waits),
              partition(among(Bound), Shares, Known, Open),
              length(Open, Count),
              Opens is min(Count, 1),
              ( Known == [] -> Apart = 1 ; Apart = 0 ),
              size(Each, Known, Size)
            ),
            Keyed),
    keysort(Keyed, [_-Best|_]),
    nth1(Best, Goals, Goal, Others).

% A background predicate is the user's code, so it gets all that the written order gave it.
described(World, Goals, Outside, Described) :-
    shared_variables(World, Goals, Outside, Shared),
    foldl(describe_in_order(World, Shared), Goals, Described, Outside, _).

describe_in_order(World, Shared, Goal, Described, Earlier, Later) :-
    describe(World, Shared, Earlier, Goal, Described),
    shared_variables(World, [Goal], Earlier, Later).

shared_variables(World, Goals, Outside, Shared) :-
    include(binds(World), Goals, Binders),
    term_variables(Outside-Binders, Shared).

binds(World, Goal) :- declared(World, _, Goal, _).

describe(World, Shared, Earlier, Goal, goal(Goal, Needs, Shares, Rank)) :-
    term_variables(Goal, Variables),
    used(Shared, Goal, Shares),
    (   declared(World, fluent, Goal, _)
    ->  Needs = [],
        ( is_static(World, Goal) -> Rank = 1 ; Rank = 0 )
    ;   declared(World, background, Goal, Declaration)
    ->  include(is_input(Declaration, Goal), Variables, Inputs),
        used(Earlier, Goal, Given),
        append(Inputs, Given, Needs),
        Rank = 1
    ;   Goal =.. [Relation, _, _], memberchk(Relation, [==, \==, <, >, =<, >=, =:=])
    ->  Needs = Variables, Rank = 2
    ;   Needs = Shares, Rank = 2
    ).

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
