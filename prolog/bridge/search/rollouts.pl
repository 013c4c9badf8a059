:- module(rrl_rollouts,
          [ walk/8,                     % +Policy, +World, +Parameters, +Facts, +Seed, +Limit, +Count, -Reply
            estimate/8                  % +Policy, +World, +Parameters, +Facts, +Seed, +Shown, +Plan, -Reply
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [append/2, append/3, member/2, memberchk/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(random), [maybe/1, random_permutation/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../../runtime/choice', [action_value/3, best_actions/3, choose/3, proposal/4]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/world').
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(episodes, [episode/8, returns/5, use_luck/1]).
:- set_prolog_flag(optimise, true).

/** <module> Estimating what actions are worth, by following each with a policy

Each call draws from its own Seed, so its answer is the same in any process. The Policy
also defines '$features'(+Action, -Kind, -Numbers), for a critic.
*/

%!  walk(+Policy, +World, +Parameters, +Facts, +Seed, +Limit, +Count, -Reply) is det.
%   Play for up to Limit steps, with more and more random actions, so that even a policy
%   that never loses meets danger. Reply lists the number of steps, and then up to Count
%   states that offered a choice. Those near the end are the likeliest, since that is where
%   a game is won or lost.

walk(Policy, World, Parameters, Facts, Seed, Limit, Count, [Steps|States]) :-
    enter(World, Parameters, Facts),
    set_random(seed(Seed)),
    episode(World, walking(Policy, World, Seed), 0, Limit, [], _, Moves, _),
    length(Moves, Steps),
    % The smallest keys are a sample in which a state weighs 1 / (20 + steps to the end).
    findall(Key-State, ( nth0(Step, Moves, move(_, _, State)), State \== forced,
                         Key is -log(random_float) * (20 + Steps - Step) ), Keyed),
    keysort(Keyed, Drawn),
    findall(State, limit(Count, distinct(State, member(_-State, Drawn))), States).

walking(Policy, World, Salt, Step, Seen0, Seen, Choice) :-
    legal_actions(World, Legal),
    ( Legal = [_] -> Note = forced ; current_state(World, Note) ),
    (   random(4000) < Step
    ->  Seen = Seen0, any_of(Legal, World, Salt-Step, Note, Choice)
    ;   exploring(Policy, World, Salt, Note, Step, Seen0, Seen, Choice)
    ).

% A policy that goes in circles would never meet a reward, so half of its returns to a
% state are followed by any action. Chance here comes from a hash: a draw would put rollouts
% that share their luck out of step.
exploring(Policy, World, Salt, Note, Step, Seen, [Here|Seen], Choice) :-
    current_state(World, State),
    term_hash(State, Here),
    (   term_hash(Step-Salt, Coin), Coin /\ 1 =:= 1, memberchk(Here, Seen)
    ->  legal_actions(World, Actions)
    ;   without_chance(best_actions(Policy, World, Actions))
    ),
    any_of(Actions, World, Salt-Step, Note, Choice).

any_of([], _, _, _, none) :- !.
any_of(Actions, World, Salt, Note, choice(Action, Flips, Earned, Note)) :-
    term_hash(Salt, Hash),
    length(Actions, Count),
    Index is Hash mod Count,
    nth0(Index, Actions, Action),
    draw_effect(World, Action, Flips, Earned).

%!  estimate(+Policy, +World, +Parameters, +Facts, +Seed, +Shown, +Plan, -Reply) is det.
%   Try the most promising actions in a state. Plan is [Count, Repeats, Horizon, Discount],
%   and Shown is the text of a list of actions that must be among them. For each, Reply lists
%   the action, its kind and features, and then Repeats results [Discounted, Total, Steps,
%   Lost]. One that was cut off goes on with the kind and features of the action that would
%   have come next. The Nth rollouts of all the actions draw the same random numbers, so
%   luck largely cancels out of their differences.

estimate(Policy, World, Parameters, Facts, Seed, ShownText, [Count, Repeats|Plan], Reply) :-
    enter(World, Parameters, Facts),
    current_state(World, State),
    text_term(ShownText, Shown),
    set_random(seed(Seed)),
    guarded(promising(Policy, World, Shown, Count, Actions)),
    findall(Salt, ( between(1, Repeats, _), Salt is random(1 << 62) ), Salts),
    findall([Action, Features|Results],
            ( member(Action, Actions),
              set_state(World, State),
              guarded(features(Policy, Action, Features)),
              maplist(rollout(Policy, World, State, Plan, Action), Salts, Results)
            ),
            Reports),
    append(Reports, Reply).

% Now and then the last place goes to any action, in case the policy wrongs it.
promising(Policy, World, Shown, Count, Actions) :-
    legal_actions(World, Legal),
    random_permutation(Legal, Shuffled),
    without_chance(preferred(Policy, World, Shuffled, Ranked)),
    ( maybe(0.25) -> Most is Count - 1 ; Most = Count ),
    append(Shown, Ranked, Wanted),
    first_distinct(Most, Wanted, Best),
    append(Best, Shuffled, Any),
    first_distinct(Count, Any, Actions).

preferred(Policy, World, Shuffled, Ranked) :-
    (   defines(Policy, policy_rule(_, _))
    ->  findall(Action, once(proposal(Policy, World, Action, policy)), Ranked)
    ;   findall(Score-Action, ( member(Action, Shuffled), action_value(Policy, Action, Score) ), Pairs),
        sort(1, @>=, Pairs, Sorted),
        pairs_values(Sorted, Ranked)
    ).

first_distinct(Count, List, First) :-
    findall(Item, limit(Count, distinct(Item, member(Item, List))), First).

features(Policy, Action, [Kind|Numbers]) :-
    without_chance(Policy:'$features'(Action, Kind, Found)),
    maplist(finite(Action), Found, Numbers).

finite(Action, Value, Number) :-
    (   number(Value), abs(Value) < 1.0e100
    ->  Number is float(Value)
    ;   fault([], "a predicate declared with a number gives ~p for the action ~p, \c
                   where a score needs a finite number", [Value, Action])
    ).

rollout(Policy, World, State, [Horizon, Discount], Action, Salt, [Discounted, Total, Steps, Lost|Next]) :-
    set_state(World, State),
    use_luck(Salt),
    guarded(take_action(World, Action, Reward)),
    episode(World, exploring(Policy, World, Salt, none), 1, Horizon, [], _, Moves, Ending),
    returns([move(Action, Reward, none)|Moves], 0, Discount, Total, Discounted),
    length([Action|Moves], Steps),
    (   Ending == stopped, guarded(( choose(Policy, World, Best), features(Policy, Best, Next) ))
    ->  Lost = 0
    ;   Next = [],
        ( Ending == solved -> Lost = 0 ; Lost = 1 )
    ).
