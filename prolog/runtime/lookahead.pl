:- module(rrl_lookahead,
          [ use_lookahead/1,            % :Options
            foresee/3                   % :Action, -Outcomes, -Value
          ]).
:- use_module(library(apply), [foldl/5, maplist/3, partition/4]).
:- use_module(library(lists), [append/3, max_list/2, member/2, min_list/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module(library(record), [record/1, op(_, _, record)]).
:- use_module(faults, [fault/3]).
:- use_module(model, [model_value/4, changes/5]).
:- use_module(model_objects, [objects/2]).
:- use_module(model_samples, [samples/6, outcomes/6]).
:- use_module(world, [ current_parameters/2, current_state/2, imagining/2, legal_actions/2,
                       policy_world/2, set_state/2, ended/2, draw_effect/4 ]).
:- set_prolog_flag(optimise, true).

/** <module> Looking ahead, in a learned model (section 3.2 of the poster) or in the world

    Q(S, A) = 1/M sum( r(S, A) + gamma 1/N sum( max Q(S', A') ) )

A Policy defines tree_value(+Action, -Q). At depth 1 that is the inner Q; deeper, the
inner Q is the formula again.

With model(learned), the Policy is a Model, as in model.pl, and of the world only legal/1
and the background predicates are called.

With model(world), S' is what the world's own effect gives. That peeks at nothing where
foreseeable/0 holds, which says that what a step draws by chance changes neither the next
legal actions nor their scores. Such scores only compare actions, so r is 0, and if an
action ends the episode there is nothing to compare, and every value is 0.
*/

:- meta_predicate use_lookahead(:), foresee(:, -, -).
:- record search(model=learned, depth=1, rewards=10, states=3, discount=0.9, breadth=30, width=3,
                 share=true, policy, world, limit, memo).
:- dynamic
    search/2,                           % Policy, Search
    searched/2,                         % Policy, Parameters-Facts
    foreseen/4.                         % Action, Policy, Outcomes, Value

%!  use_lookahead(:Options) is det.
%   Say how the calling module looks ahead:
%
%     - model(learned) or model(world), depth(D), discount(Gamma)
%     - rewards(M), states(N)
%     - breadth(B), width(W): follow only the B best actions by tree_value/2 in
%       the current state, and the W best in each imagined one
%     - share(false): work out every sample afresh, which changes no value

use_lookahead(Policy:Options) :-
    make_search([policy(Policy)|Options], Search),
    retractall(search(Policy, _)),
    retractall(searched(Policy, _)),
    assertz(search(Policy, Search)).

%!  foresee(:Action, -Outcomes, -Value) is semidet.
%   Value is the lookahead's Q for a legal Action in the current state, which is
%   left as it was. Outcomes has, for each sampled result,
%   outcome(chance(P), lost(Facts), gained(Facts), reward(R), then(BestQ)).
%   It is `pruned`, `impossible` or `ending` where Value does not come from those.

foresee(Policy:Action, Outcomes, Value) :-
    policy_world(Policy, World),
    current_parameters(World, Parameters),
    current_state(World, Facts),
    (   searched(Policy, Parameters-Facts)
    ->  true
    ;   retractall(searched(Policy, _)),
        retractall(foreseen(_, Policy, _, _)),
        setup_call_cleanup(trie_new(Memo),
                           imagining(World, search_root(Policy, World, Facts, Memo, Results)),
                           trie_destroy(Memo)),
        forall(member(result(A, O, V), Results), assertz(foreseen(A, Policy, O, V))),
        assertz(searched(Policy, Parameters-Facts))
    ),
    once(foreseen(Action, Policy, Outcomes, Value)).

% All the actions are searched together, so that they share the states that they reach.
search_root(Policy, World, Facts, Memo, Results) :-
    search(Policy, Search),
    search_world(Search, World),
    search_memo(Search, Memo),
    search_breadth(Search, Breadth),
    statistics(inferences, Before),
    ranked(Search, Ranked),
    plans(Search, Facts, Breadth, Ranked, Plans, Pruned),
    statistics(inferences, After),
    Limit is 200_000 + 20 * (After - Before),
    search_limit(Search, Limit),
    catch(maplist(root_result(Search, Facts), Plans, Followed), ending, fail),
    !,
    findall(Value, member(result(_, _, Value), Followed), Values),
    findall(result(Action, pruned, Value),
            ( member(Q-Action, Pruned), pruned_value(Search, Q, Values, Value) ),
            Others),
    append(Followed, Others, Results).
search_root(_, World, Facts, _, Results) :-
    set_state(World, Facts),
    legal_actions(World, Actions),
    findall(result(Action, ending, 0), member(Action, Actions), Results).

% An action that is not followed cannot overtake one that is.
pruned_value(Search, Q, Values, Value) :-
    ( search_model(Search, world) -> min_list(Values, Value) ; min_list([Q|Values], Value) ).

root_result(Search, Facts, Plan, result(Action, Outcomes, Value)) :-
    Plan = plan(Action, Q, _, _),
    search_depth(Search, Depth),
    catch(plan_value(Search, Depth, Facts, Plan, Outcomes, Value),
          impossible,
          ( Outcomes = impossible, Value = Q )).

% Q-Action for each legal action, the best first.
ranked(Search, Ranked) :-
    search_policy(Search, Policy),
    search_world(Search, World),
    legal_actions(World, Actions),
    maplist(valued(Policy), Actions, Pairs),
    sort(1, @>=, Pairs, Ranked).

valued(Policy, Action, Q-Action) :-
    (   Policy:tree_value(Action, Q)
    ->  true
    ;   fault([], "the policy has no value for ~p", [Action])
    ).

% Sample the first Count actions while their state is the current one.
plans(Search, Facts, Count, Ranked, Plans, Pruned) :-
    (   length(Ranked, Length), Length > Count
    ->  length(Kept, Count),
        append(Kept, Pruned, Ranked)
    ;   Kept = Ranked, Pruned = []
    ),
    search_world(Search, World),
    (   search_model(Search, world)
    ->  maplist(real_plan(World), Kept, Plans)
    ;   objects(World, Objects),
        term_hash(Facts, Seed),
        maplist(plan(Search, Objects, Seed), Kept, Plans)
    ).

real_plan(World, Q-Action, plan(Action, Q, 0, [sample(Lost, Gained, 0, 1)])) :-
    draw_effect(World, Action, Flips, _),
    partition(holds(World), Flips, Lost, Gained).

holds(World, Fact) :- World:Fact.

plan(Search, Objects, Seed, Q-Action, plan(Action, Q, Reward, Samples)) :-
    search_policy(Search, Policy),
    search_world(Search, World),
    search_rewards(Search, M),
    search_states(Search, N),
    model_value(Policy, model_reward, Action, Reward),
    model_value(Policy, model_acts, Action, Acts),
    changes(Policy, World, Objects, Action, Changes),
    (   search_share(Search, true)
    ->  outcomes(Acts, Changes, M, N, Seed, Samples)
    ;   samples(Acts, Changes, M, N, Seed, Samples)
    ).

plan_value(Search, Depth, Facts, plan(Action, _, Reward, Samples), Outcomes, Value) :-
    foldl(follow(Search, Depth, Facts, Action, Reward), Samples, Outcomes, Reward, Value).

follow(Search, Depth, Facts, Action, Reward, sample(Lost, Gained, ForReward, ForState),
       outcome(chance(ForState), lost(Lost), gained(Gained), reward(Earned), then(Best)),
       Sum0, Sum) :-
    search_policy(Search, Policy),
    search_world(Search, World),
    search_discount(Search, Discount),
    ord_subtract(Facts, Lost, Kept),
    ord_union(Kept, Gained, Next),
    set_state(World, Next),
    (   search_model(Search, world)
    ->  Bonus = 0
    ;   possibly(Search, model_value(Policy, model_bonus, Action, Bonus))
    ),
    Left is Depth - 1,
    shared_value(Search, Left, Next, Best),
    Earned is Reward + Bonus,
    Sum is Sum0 + ForReward * Bonus + ForState * Discount * Best.

shared_value(Search, Depth, Facts, Value) :-
    search_memo(Search, Memo),
    (   search_share(Search, false)
    ->  state_value(Search, Depth, Facts, Value)
    ;   trie_lookup(Memo, Depth-Facts, Known)
    ->  Value = Known
    ;   state_value(Search, Depth, Facts, Value),
        trie_insert(Memo, Depth-Facts, Value)
    ).

% The best Q in the current state, which is Facts, or 0 once the episode has ended.
state_value(Search, Depth, Facts, Value) :-
    search_policy(Search, Policy),
    (   search_model(Search, world)
    ->  search_world(Search, World),
        ( \+ ended(World, _), ranked(Search, Ranked), Ranked \== [] -> End = 0 ; throw(ending) )
    ;   possibly(Search, ( model_value(Policy, model_end, state, End),
                           ( End < 1 -> ranked(Search, Ranked) ; Ranked = [] )
                         ))
    ),
    (   Ranked == []
    ->  Best = 0
    ;   Depth =:= 0
    ->  Ranked = [Best-_|_]
    ;   search_width(Search, Width),
        possibly(Search, plans(Search, Facts, Width, Ranked, Plans, _)),
        findall(Q, ( member(Plan, Plans), plan_value(Search, Depth, Facts, Plan, _, Q) ), Qs),
        max_list(Qs, Best)
    ),
    Value is float((1 - End) * Best).

% A model may imagine what the world never allows, such as two blocks on each
% other, where sound background predicates loop or throw. That is the model's
% mistake, so the action gets no lookahead. The real state is never shielded.
possibly(Search, Goal) :-
    search_limit(Search, Limit),
    (   catch(call_with_inference_limit(Goal, Limit, Result), error(_, _), fail),
        Result \== inference_limit_exceeded
    ->  true
    ;   throw(impossible)
    ).
