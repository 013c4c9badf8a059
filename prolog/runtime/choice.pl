:- module(rrl_choice,
          [ choose/3,                   % +Policy, +World, -Action
            action_value/3,             % +Policy, +Action, -Value
            reasons/3                   % +Policy, +Action, -Reasons
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(declarations, [defines/2]).
:- use_module(faults, [fault/3]).
:- use_module(world, [legal_actions/2]).
:- set_prolog_flag(optimise, true).

/** <module> What a policy does in the current state

A Policy is a module that sees the predicates of its world, and defines

  - q_value(+Action, -Value), the worth of a legal action

and at most one of these, which then choose in its place:

  - p_value(+Action, -Chance), the chance that a legal action is optimal
  - policy_rule(-Number, -Action), a clause for each rule, in order. Its
    solutions are the legal actions that the rule proposes.

Ties, and states where no rule fires, go to the first legal action in the
standard order of terms.
*/

%!  choose(+Policy, +World, -Action) is semidet.
%   Action is the policy's choice. Fails if no action is legal.

choose(Policy, World, Action) :-
    (   defines(Policy, policy_rule(_, _))
    ->  (   fired(Policy, Fired)
        ->  Action = Fired
        ;   legal_actions(World, [Action|_])
        )
    ;   ranking(Policy, Ranking),
        legal_actions(World, [First|Others]),
        score(Policy, Ranking, First, Score),
        best(Others, Policy, Ranking, First, Score, Action)
    ).

ranking(Policy, Ranking) :-
    (   defines(Policy, p_value(_, _))
    ->  Ranking = p_value
    ;   Ranking = q_value
    ).

best([], _, _, Best, _, Best).
best([Action|Actions], Policy, Ranking, Best0, Score0, Best) :-
    score(Policy, Ranking, Action, Score),
    (   Score > Score0
    ->  best(Actions, Policy, Ranking, Action, Score, Best)
    ;   best(Actions, Policy, Ranking, Best0, Score0, Best)
    ).

% The tests that follow legal/1 in a rule run on one proposal at a time, in order.
fired(Policy, Action) :-
    clause(Policy:policy_rule(_, Proposed), Body),
    up_to_legal(Body, Proposer, Tests),
    findall(Proposed-Tests, Policy:Proposer, Found),
    keysort(Found, Proposals),
    member(Action-Test, Proposals),
    call(Policy:Test),
    !.

up_to_legal((Goal, Rest), Proposer, Tests) :-
    !,
    (   Goal = legal(_)
    ->  Proposer = Goal,
        Tests = Rest
    ;   Proposer = (Goal, More),
        up_to_legal(Rest, More, Tests)
    ).
up_to_legal(Goal, Goal, true).

%!  action_value(+Policy, +Action, -Value) is det.
%   Value is the policy's estimate of the return after the legal Action.

action_value(Policy, Action, Value) :-
    score(Policy, q_value, Action, Value).

score(Policy, Ranking, Action, Score) :-
    (   call(Policy:Ranking, Action, Score)
    ->  true
    ;   fault([], "the policy has no value for ~p: its root query fails in this state. \c
                   Was it trained for another kind of goal?", [Action])
    ).

%!  reasons(+Policy, +Action, -Reasons) is det.
%   Reasons are the tests on the way to the legal Action's score, with their
%   bindings; one that failed appears as `\+ Test`. For rules they are
%   rule(Number) and the body of the first rule that proposes Action, or [].

reasons(Policy, Action, Reasons) :-
    (   defines(Policy, policy_rule(_, _))
    ->  (   clause(Policy:policy_rule(Number, Action), Body),
            phrase(trace(Body, Policy), Tests)
        ->  Reasons = [rule(Number)|Tests]
        ;   Reasons = []
        )
    ;   ranking(Policy, Ranking),
        score(Policy, Ranking, Action, _),
        Head =.. [Ranking, Action, _],
        once(( clause(Policy:Head, Body), phrase(trace(Body, Policy), Reasons) ))
    ).

trace((First, Second), Policy) -->
    !,
    trace(First, Policy),
    trace(Second, Policy).
trace((Test -> Yes ; No), Policy) -->
    !,
    (   trace(Test, Policy)
    ->  trace(Yes, Policy)
    ;   [\+ Test],
        trace(No, Policy)
    ).
trace(tree_value(Action, Value), Policy) -->     % the Q-tree of a policy that looks ahead
    { clause(Policy:tree_value(Action, Value), Body) },
    trace(Body, Policy),
    !,
    [tree_value(Action, Value)].
trace(Goal, Policy) -->
    { call(Policy:Goal) },
    (   { member(Silent, [true, !, _ = _, legal(_)]), subsumes_term(Silent, Goal) }
    ->  []
    ;   [Goal]
    ).
