:- module(rrl_rollouts,
          [ foresees/2,                 % +World, -Boolean
            walk/8,                     % +Program, +World, +Parameters, +Facts, +Seed, +Limit, +Count, -Text
            probe/8,                    % +Program, +World, +Parameters, +Facts, +Seed, +Shown, +Plan, -Text
            game/8                      % +Program, +World, +Parameters, +Facts, +Seed, +Limit, +Discount, -Text
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(lists), [append/2, append/3, last/2, member/2, memberchk/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(random), [maybe/1, random_permutation/2]).
:- use_module(library(solution_sequences), [distinct/2, limit/2]).
:- use_module('../../runtime/choice', [action_value/3]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/world').
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).
:- set_prolog_flag(optimise, true).

/** <module> Playing a program from a given state, without leaving Prolog

Each call draws from its own Seed, so its answer is the same in any process.
Besides q_value/2, a Program defines features(+Action, -Kind, -Numbers).

The result of a rollout is [Discounted, Total, Steps, Lost]: the sum of its rewards
with and without discount, its length, and 1 if it ended unsolved, else 0.
*/

%!  foresees(+World, -Boolean) is det.
%   Whether World says where looking ahead is possible; see foresight.pl.

foresees(World, Boolean) :-
    (   defines(World, foreseeable)
    ->  Boolean = true
    ;   Boolean = false
    ).

%!  walk(+Program, +World, +Parameters, +Facts, +Seed, +Limit, +Count, -Text) is det.
%   Play for up to Limit steps, with more and more random actions, so that even a
%   policy that never loses meets danger. Text has a line for the number of steps,
%   and one for each of up to Count states that offered a choice. Those near the end
%   are the likeliest, since that is where a game is won or lost.

walk(Program, World, Parameters, Facts, Seed, Limit, Count, Text) :-
    enter(World, Parameters, Facts),
    set_random(seed(Seed)),
    wander(player(Program, World, Seed), 0, Limit, [], Steps, Visited),
    maplist(lot(Steps), Visited, Lots),
    keysort(Lots, Drawn),
    findall(State, limit(Count, distinct(State, member(_-State, Drawn))), States),
    Text = [Steps|States].

wander(Player, Step, Limit, Seen0, Steps, Visited) :-
    Player = player(_, World, _),
    current_state(World, State),
    (   random(4000) < Step
    ->  Manner = random
    ;   Manner = best
    ),
    guarded(turn(Player, Manner, Step, Limit, Seen0, Outcome)),
    (   Outcome = moved(Actions, _, Seen)
    ->  (   Actions = [_]
        ->  Visited = Later
        ;   Visited = [Step-State|Later]
        ),
        Next is Step + 1,
        wander(Player, Next, Limit, Seen, Steps, Later)
    ;   Steps = Step,
        Visited = []
    ).

% The smallest keys are a sample in which a state weighs 1 / (20 + steps to the end).
lot(Steps, Step-State, Key-State) :-
    Key is -log(random_float) * (20 + Steps - Step).

%!  probe(+Program, +World, +Parameters, +Facts, +Seed, +Shown, +Plan, -Text) is det.
%   Try the most promising actions in a state. Plan is [Count, Repeats, Horizon,
%   Discount], and Shown is the text of a list of actions that must be among them.
%   Text has lines for each: the action, its kind and features, and then Repeats
%   results. One that was cut off goes on with the kind and features of the action
%   that would have come next. The Nth rollouts of all the actions draw the same
%   random numbers, so luck largely cancels out of their differences.

probe(Program, World, Parameters, Facts, Seed, ShownText, [Count, Repeats|Plan], Text) :-
    enter(World, Parameters, Facts),
    current_state(World, State),
    text_term(ShownText, Shown),
    set_random(seed(Seed)),
    guarded(promising(Program, World, Shown, Count, Actions)),
    guarded(maplist(features(Program), Actions, Features)),
    findall(Salt-Random, ( between(1, Repeats, _), luck(Salt, Random) ), Lucks),
    maplist(tried(Program, World, State, Plan, Lucks), Actions, Features, Reports),
    append(Reports, Lines),
    Text = Lines.

luck(Salt, Random) :-
    Salt is random(1 << 62),
    random_property(state(Own)),
    set_random(seed(Salt)),
    random_property(state(Random)),
    set_random(state(Own)).

% Now and then the last place goes to any action, in case the scores wrong it.
promising(Program, World, Shown, Count, Actions) :-
    legal_actions(World, Legal),
    random_permutation(Legal, Shuffled),
    without_chance(maplist(scored(Program), Shuffled, Pairs)),
    sort(1, @>=, Pairs, Sorted),
    pairs_values(Sorted, Ranked),
    (   maybe(0.25)
    ->  Most is Count - 1
    ;   Most = Count
    ),
    append(Shown, Ranked, Wanted),
    first_distinct(Most, Wanted, Best),
    append(Best, Shuffled, Any),
    first_distinct(Count, Any, Actions).

first_distinct(Count, List, First) :-
    findall(Item, limit(Count, distinct(Item, member(Item, List))), First).

scored(Program, Action, Score-Action) :-
    action_value(Program, Action, Score).

features(Program, Action, [Kind|Numbers]) :-
    without_chance(Program:features(Action, Kind, Found)),
    maplist(finite(Action), Found, Numbers).

finite(Action, Value, Number) :-
    (   number(Value),
        abs(Value) < 1.0e100
    ->  Number is float(Value)
    ;   fault([], "a predicate declared with a number gives ~p for the action ~p, \c
                   where a score needs a finite number", [Value, Action])
    ).

tried(Program, World, State, Plan, Lucks, Action, Features, [Action, Features|Results]) :-
    maplist(try(Program, World, State, Plan, Action), Lucks, Results).

try(Program, World, State, [Horizon, Discount], Action, Salt-Random, Line) :-
    set_state(World, State),
    set_random(state(Random)),
    guarded(take_action(World, Action, Reward)),
    rollout(player(Program, World, Salt), 1, Horizon, Discount, [], Reward, Reward, Result, Open),
    (   Open == []
    ->  Line = Result
    ;   guarded(( best_actions(Program, Open, [Next|_]), features(Program, Next, Features) )),
        append(Result, Features, Line)
    ).

%!  game(+Program, +World, +Parameters, +Facts, +Seed, +Limit, +Discount, -Text) is det.
%   Text is the result of playing as a saved policy does, for up to Limit steps.

game(Program, World, Parameters, Facts, Seed, Limit, Discount, Text) :-
    enter(World, Parameters, Facts),
    set_random(seed(Seed)),
    rollout(player(Program, World, saved), 0, Limit, Discount, [], 0, 0, Result, _),
    Text = [Result].

% Open has the legal actions at the end.
rollout(Player, Step, Limit, Discount, Seen0, Discounted0, Total0, Result, Open) :-
    guarded(turn(Player, best, Step, Limit, Seen0, Outcome)),
    (   Outcome = moved(_, Reward, Seen)
    ->  Discounted is Discounted0 + Discount ** Step * Reward,
        Total is Total0 + Reward,
        Next is Step + 1,
        rollout(Player, Next, Limit, Discount, Seen, Discounted, Total, Result, Open)
    ;   Outcome = stopped(Open, Lost),
        Discounted is float(Discounted0),
        Total is float(Total0),
        Result = [Discounted, Total, Step, Lost]
    ).

% Seen has a hash of each state since the last gain.
turn(Player, Manner, Step, Limit, Seen0, Outcome) :-
    Player = player(_, World, _),
    status(World, Actions, Solved),
    (   Actions == [], Solved == false
    ->  Outcome = stopped([], 1)
    ;   ( Actions == [] ; Step >= Limit )
    ->  Outcome = stopped(Actions, 0)
    ;   current_state(World, State),
        term_hash(State, Here),
        pick(Player, Manner, Step, [Here|Seen0], Actions, Action),
        take_action(World, Action, Reward),
        (   Reward > 0
        ->  Seen = []
        ;   Seen = [Here|Seen0]
        ),
        Outcome = moved(Actions, Reward, Seen)
    ).

% A policy that goes in circles would never meet a reward, so half of its returns
% to a state are followed by any action. Chance here comes from a hash: a draw would
% put rollouts that share their luck out of step.
pick(player(Program, _, saved), _, _, _, Actions, Action) :-
    !,
    best_actions(Program, Actions, Best),
    last(Best, Action).
pick(player(Program, _, Salt), Manner, Step, [Here|Seen], Actions, Action) :-
    term_hash(Salt-Step, Hash),
    (   ( Manner == random ; Hash /\ 1 =:= 1, memberchk(Here, Seen) )
    ->  Open = Actions
    ;   best_actions(Program, Actions, Open)
    ),
    length(Open, Count),
    Index is (Hash >> 1) mod Count,
    nth0(Index, Open, Action).

% Those that tie for the best score, the last first.
best_actions(Program, [First|Actions], Best) :-
    without_chance(( action_value(Program, First, Score),
                     tied(Actions, Program, Score, [First], Best)
                   )).

tied([], _, _, Tied, Tied).
tied([Action|Actions], Program, Best, Tied0, Tied) :-
    action_value(Program, Action, Score),
    (   Score < Best
    ->  tied(Actions, Program, Best, Tied0, Tied)
    ;   Score > Best
    ->  tied(Actions, Program, Score, [Action], Tied)
    ;   tied(Actions, Program, Best, [Action|Tied0], Tied)
    ).
