:- module(rrl_choice,
          [ choose/3,                   % +Policy, +World, -Action
            proposal/4,                 % +Policy, +World, -Action, -Source
            best_actions/3,             % +Policy, +World, -Actions
            action_value/3,             % +Policy, +Action, -Value
            compile_rules/3,            % +Policy, +World, :Rewrite
            has_plain_rules/2,          % +Policy, +World
            ranking/2,                  % +Policy, -Ranking
            score/4,                    % +Policy, +Ranking, +Action, -Score
            keys/2,                     % +Goal, -Keys
            rank/2                      % +Key, -Rank
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(concepts, []).
:- use_module(declarations, [declaration/3, defines/2]).
:- use_module(faults, [fault/3]).
:- use_module(goals, [conjuncts/2]).
:- use_module(queries, [is_plain/2, ranking_query/5, rule_query/4]).
:- use_module(world, [legal_actions/2]).
:- set_prolog_flag(optimise, true).

/** <module> What a policy does in the current state

A Policy is a module that sees the predicates of its world, and defines

  - q_value(+Action, -Value), the worth of a legal action

and at most one of these, which then choose in its place:

  - p_value(+Action, -Chance), the chance that a legal action is optimal
  - policy_rule(-Number, -Action), a clause for each rule, in order. Its
    solutions are the legal actions that the rule proposes. If it ends in
    ranked_by(Keys), they are proposed in the order of Keys, each of which is
    least(Expression) or greatest(Expression). An action ranks by its best solution.

Ties, and states where no rule fires, go to the first legal action in the
standard order of terms.
*/

:- meta_predicate compile_rules(+, +, 2).
:- dynamic
    compiled/3,                         % Hash of a rule, the Module that runs it, Number
    proposes/3,                         % Number, Action, its Rank
    kinds/2.                            % World, a Number for each kind of action, in order

%!  choose(+Policy, +World, -Action) is semidet.
%   Action is the policy's choice. Fails if no action is legal.

choose(Policy, World, Action) :- once(proposal(Policy, World, Action, _)).

%!  proposal(+Policy, +World, -Action, -Source) is nondet.
%   Each legal Action, perhaps more than once, in the order that Policy prefers. Source is
%   `default` if no rule proposed it, and otherwise `policy`.

proposal(Policy, World, Action, Source) :-
    method(Policy, World, Method),
    (   Method = rules(Rules)
    ->  (   Source = policy, member(Number, Rules)
        ;   Source = default, any_action(World, Kinds), member(Number, Kinds)
        ),
        proposes(Number, Action, _)
    ;   Source = policy,
        ranked(Policy, World, Method, Ranked),
        member(_-Action, Ranked)
    ).

%!  best_actions(+Policy, +World, -Actions) is det.
%   Actions are those that only the standard order of terms would choose among.

best_actions(Policy, World, Actions) :-
    method(Policy, World, Method),
    (   Method = rules(Rules)
    ->  (   member(Number, Rules), findall(Rank-Action, proposes(Number, Action, Rank), Ranked),
            Ranked = [Best-_|_]
        ->  tied(Ranked, Best, Actions)
        ;   legal_actions(World, Actions)
        )
    ;   ranked(Policy, World, Method, Ranked),
        ( Ranked = [Best-_|_] -> tied(Ranked, Best, Actions) ; Actions = [] )
    ).

tied([Score-Action|Ranked], Best, [Action|Actions]) :- Score == Best, !, tied(Ranked, Best, Actions).
tied(_, _, []).

ranked(Policy, World, Ranking, Ranked) :-
    legal_actions(World, Actions),
    maplist(scored(Policy, Ranking), Actions, Pairs),
    sort(1, @>=, Pairs, Ranked).

% Adding 0.0 makes 0, 0.0 and -0.0 tie in the standard order too.
scored(Policy, Ranking, Action, Key-Action) :- score(Policy, Ranking, Action, Score), Key is Score + 0.0.

% Method is rules(Numbers), p_value or q_value. The policy's module remembers it.
method(Policy, World, Method) :-
    (   current_predicate(Policy:'$method'/1), Policy:'$method'(Known)
    ->  Method = Known
    ;   compile_rules(Policy, World, =),
        Policy:'$method'(Method)
    ).

%!  compile_rules(+Policy, +World, :Rewrite) is det.
%   From now on, run each rule of Policy as Rewrite(Query, Rewritten) has it.

compile_rules(Policy, World, Rewrite) :-
    (   defines(Policy, policy_rule(_, _))
    ->  findall(N, ( clause(Policy:policy_rule(_, Action), Body), rule(Policy, World, Rewrite, Action, Body, N) ),
                Rules),
        Method = rules(Rules)
    ;   ranking(Policy, Method)
    ),
    retractall(Policy:'$method'(_)),
    assertz(Policy:'$method'(Method)).

%!  has_plain_rules(+Policy, +World) is semidet.
%   Policy has rules, and each is_plain/2.

has_plain_rules(Policy, World) :-
    method(Policy, World, rules(Rules)),
    forall(member(Number, Rules), compiled(_, World, Number)).

%!  ranking(+Policy, -Ranking) is det.
%   Ranking is `p_value` or `q_value`: what a policy with no rules chooses by.

ranking(Policy, Ranking) :-
    ( defines(Policy, p_value(_, _)) -> Ranking = p_value ; Ranking = q_value ).

% A plain rule means the same in every policy, so it is compiled once for them all.
rule(Policy, World, Rewrite, Action, Body, Number) :-
    ( is_plain(World, Body) -> Module = World ; Module = Policy ),
    variant_sha1(Rewrite-Action-Body, Hash),
    (   compiled(Hash, Module, Number)
    ->  true
    ;   flag(rrl_rules, Number, Number + 1),
        (   conjuncts(Body, Goals), append(Tests, [Last], Goals), keys(Last, Keys)
        ->  ranking_query(World, Action, Tests, rrl_concepts:Last, Planned),
            call(Rewrite, Planned, Query),
            assertz(( proposes(Number, Best, Rank) :- in_order(Keys, Action, Module:Query, Rank-Best) ))
        ;   rule_query(World, Action, Body, Planned),
            call(Rewrite, Planned, Query),
            assertz(( proposes(Number, Action, []) :- Module:Query ))
        ),
        assertz(compiled(Hash, Module, Number))
    ).

%!  keys(+Goal, -Keys) is semidet.
%   Goal ends a rule that ranks. It is told by its form, since a world may have a ranked_by/1 of its own.

keys(ranked_by(Keys), Keys) :-
    member(Form, [[least(_)|_], [greatest(_)|_]]),
    subsumes_term(Form, Keys),
    !.

:- public in_order/4.
in_order(Keys, Action, Query, Proposal) :-
    findall(Rank-Action, ( call(Query), maplist(rank, Keys, Rank) ), Pairs),
    sort(Pairs, Sorted),
    member(Proposal, Sorted).

%!  rank(+Key, -Rank) is det.
%   The action with the least Rank is proposed first.

rank(least(Expression), Rank) :- key_value(Expression, Value), Rank is Value + 0.0.
rank(greatest(Expression), Rank) :- key_value(Expression, Value), Rank is 0.0 - Value.

% A ratio with nothing below the line ranks as if a billionth were there.
key_value(Expression, Value) :-
    (   Expression = Above / Below, Below =:= 0
    ->  Value is Above * 1.0e9
    ;   float(Expression), float_class(Expression, infinite)      % which arithmetic refuses
    ->  ( Expression > 0 -> Value = 1.0e300 ; Value = -1.0e300 )
    ;   Value is Expression
    ).

% Terms are ordered by arity, then by name.
any_action(World, Kinds) :-
    (   kinds(World, Kinds)
    ->  true
    ;   setof(Arity-Name, Type^( declaration(World, action, Type), functor(Type, Name, Arity) ), Keys),
        findall(N, ( member(Arity-Name, Keys), functor(Action, Name, Arity),
                     rule(World, World, =, Action, legal(Action), N) ), Kinds),
        assertz(kinds(World, Kinds))
    ).

%!  action_value(+Policy, +Action, -Value) is det.
%!  score(+Policy, +Ranking, +Action, -Score) is det.
%   Value is the policy's estimate of the return after the legal Action. Score is by a ranking/2.

action_value(Policy, Action, Value) :-
    score(Policy, q_value, Action, Value).

score(Policy, Ranking, Action, Score) :-
    (   call(Policy:Ranking, Action, Score)
    ->  true
    ;   fault([], "the policy has no value for ~p: its root query fails in this state. \c
                   Was it trained for another kind of goal?", [Action])
    ).
