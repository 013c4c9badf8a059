:- module(rrl_explanation,
          [ reasons/3,                  % +Policy, +Action, -Reasons
            preferences/3,              % +Policy, +World, -Actions
            defeat/4                    % +Policy, +Chosen, +Action, -Cause
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3, last/2, list_to_set/2, member/2, nth1/3]).
:- use_module(choice, [keys/2, proposal/4, rank/2, ranking/2, score/4]).
:- use_module(declarations, [defines/2]).
:- use_module(goals, [conjunction/2, conjuncts/2]).

/** <module> Why a policy chooses one action, and not another, in the current state
*/

%!  reasons(+Policy, +Action, -Reasons) is det.
%   Reasons are the tests on the way to the legal Action's score, with their
%   bindings; one that failed appears as `\+ Test`. For rules they are
%   rule(Number) and the body of the first rule that proposes Action, or [].

reasons(Policy, Action, Reasons) :-
    (   defines(Policy, policy_rule(_, _))
    ->  (   clause(Policy:policy_rule(Number, Action), Body),
            best_proof(Body, Policy, Tests)
        ->  Reasons = [rule(Number)|Tests]
        ;   Reasons = []
        )
    ;   ranking(Policy, Ranking),
        score(Policy, Ranking, Action, _),
        Head =.. [Ranking, Action, _],
        once(( clause(Policy:Head, Body), phrase(trace(Body, Policy), Reasons) ))
    ).

best_proof(Body, Policy, Tests) :-
    (   conjuncts(Body, Goals), last(Goals, Last), keys(Last, Keys)
    ->  findall(Ranks-Proof, ( phrase(trace(Body, Policy), Proof), maplist(rank, Keys, Ranks) ), Proofs),
        keysort(Proofs, [_-Tests|_])
    ;   phrase(trace(Body, Policy), Tests)
    ).

trace((First, Second), Policy) -->
    !,
    trace(First, Policy),
    trace(Second, Policy).
trace(call(Goal), Policy) -->                   % goals that must run as they are written
    { nonvar(Goal) },
    !,
    trace(Goal, Policy).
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
    { keys(Goal, _) -> true ; call(Policy:Goal) },
    (   { member(Silent, [true, !, _ = _, legal(_)]), subsumes_term(Silent, Goal) }
    ->  []
    ;   [Goal]
    ).

%!  preferences(+Policy, +World, -Actions) is det.
%   Actions are the legal ones, the most preferred first.

preferences(Policy, World, Actions) :-
    findall(Action, proposal(Policy, World, Action, _), Proposed),
    list_to_set(Proposed, Actions).

%!  defeat(+Policy, +Chosen, +Action, -Cause) is det.
%   Cause says why Action lost to the Chosen one. It is one of
%
%     - other_kind(Rule): the rule that decided is for other actions
%     - fails(Rule, Test): Test, with the bindings of those before it, has no solution
%     - key(Rule, N, Own, Best): the Nth key was the first to differ, with these values
%     - value(Own, Best): for a policy with no rules
%     - tie: Chosen comes first in the standard order of terms

defeat(Policy, Chosen, Action, Cause) :-
    (   defines(Policy, policy_rule(_, _))
    ->  reasons(Policy, Chosen, Reasons),
        ( Reasons = [rule(Rule)|Proof] -> rule_defeat(Policy, Rule, Proof, Action, Cause) ; Cause = tie )
    ;   ranking(Policy, Ranking),
        maplist(score(Policy, Ranking), [Action, Chosen], [Own, Best]),
        ( Own =:= Best -> Cause = tie ; Cause = value(Own, Best) )
    ).

rule_defeat(Policy, Rule, Winning, Action, Cause) :-
    (   clause(Policy:policy_rule(Rule, Action), Body)
    ->  (   best_proof(Body, Policy, Proof)
        ->  ( first_difference(Proof, Winning, N, Own, Best) -> Cause = key(Rule, N, Own, Best) ; Cause = tie )
        ;   failing_test(Policy, Body, Test),
            Cause = fails(Rule, Test)
        )
    ;   Cause = other_kind(Rule)
    ).

first_difference(Proof, Winning, N, Own, Best) :-
    maplist(last, [Proof, Winning], Lasts),
    maplist(keys, Lasts, [Keys, BestKeys]),
    nth1(N, Keys, Key),
    nth1(N, BestKeys, BestKey),
    maplist(key_value, [Key, BestKey], [Own, Best]),
    Own =\= Best.

key_value(Key, Value) :- arg(1, Key, Expression), rank(least(Expression), Value).

failing_test(Policy, Body, Test) :-
    conjuncts(Body, Parts),
    maplist(unwrapped, Parts, Lists),
    append(Lists, Goals),
    append(Passed, [Test|_], Goals),
    conjunction(Passed, Before),
    \+ ( Policy:Before, Policy:Test ),
    !,
    once(Policy:Before).

unwrapped(Part, Goals) :- ( Part = call(Goal) -> conjuncts(Goal, Goals) ; Goals = [Part] ).
