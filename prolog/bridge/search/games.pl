:- module(rrl_games,
          [ begin/7,                    % +World, +Parameters, +Facts, +Seed, +Pooled, +Actions, -Reply
            play/8,                     % +Policy, +World, +Manner, +Seed, +From, +To, +Discount, -Reply
            unmet_count/2,              % +World, -Count
            replayed/5,                 % +World, +Parameters, +Facts, +Actions, -Total
            here/3,                     % +World, +Listing, -Reply
            unmet_goals/4               % +World, +Parameters, +Facts, -Goals
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2]).
:- use_module(library(random), [random_member/2]).
:- use_module('../../runtime/choice', [choose/3, has_plain_rules/2, proposal/4]).
:- use_module('../../runtime/execution', [unvisited_choice/6, visit/2, visited_states/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/moves', [forget_map/0]).
:- use_module('../../runtime/schemas', [unmet_goal/2]).
:- use_module('../../runtime/state', [flip_facts/2]).
:- use_module('../../runtime/world', [apply_effect/5, draw_effect/4, ended/2, legal_actions/2]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [describe/3, describe/5, enter/3]).
:- use_module(episodes, [episode/8, pooled_luck/3, returns/5, timer/2, use_luck/1]).
:- use_module(views, [quickly/2]).
:- set_prolog_flag(optimise, true).

/** <module> Playing a policy from a given state, without listing the legal actions

One game runs at a time, in as many calls as it needs, so that Ctrl-C is answered. Between
them a global variable holds memory(Visited, Offset, Skipped), as in execution.pl.
*/

%!  begin(+World, +Parameters, +Facts, +Seed, +Pooled, +Actions, -Reply) is det.
%   Start a game. Actions is the text of a list with one action to take first, or none.
%   Reply lists the number of unmet goals before it, and its reward.

begin(World, Parameters, Facts, Seed, Pooled, ActionsText, [Unmet, Reward]) :-
    enter(World, Parameters, Facts),
    unmet_count(World, Unmet),
    ( Pooled == true -> pooled_luck(Seed, 0, Luck), use_luck(Luck) ; use_luck(Seed) ),
    forget_map,                         % so that a game's steps do not depend on earlier ones
    (   text_term(ActionsText, [Action])
    ->  guarded(( draw_effect(World, Action, Flips, Earned),
                  apply_effect(World, Action, Flips, Earned, Reward) ))
    ;   Reward = 0
    ),
    ( nb_current(rrl_game, memory(Old, _, _)), is_trie(Old) -> trie_destroy(Old) ; true ),
    visited_states([0], Visited),
    nb_setval(rrl_game, memory(Visited, 0, 0)).

%!  play(+Policy, +World, +Manner, +Seed, +From, +To, +Discount, -Reply) is det.
%   Go on with the game. Manner is the text `greedy`, `random`, `strict` or skipping(Most). That gives up
%   after so many skips unless Most is 0, and `strict` at a skip or where no rule fires.
%   With a Seed above 0, each step has its own luck, so
%   that two policies share it even once they have parted.
%   Reply lists the ending, both returns,
%   the steps that skipped a proposal, those where no rule made a choice, the effects worked out
%   but not taken, and then the actions.

play(Policy, World, MannerText, Seed, From, To, Discount,
     [Ending, Total, Discounted, Revisits, Defaults, Untaken|Actions]) :-
    nb_getval(rrl_game, Memory0),
    flag(rrl_imagined, Before, 0),
    text_term(MannerText, Manner),
    timer(World, Timer),
    Episode = episode(World, lucky(Seed-Timer, Manner, Policy, World), From, To, Memory0,
                      memory(Visited, Offset, Skipped), Moves, Ending),
    ( ( Manner == random ; has_plain_rules(Policy, World) ) -> quickly(World, Episode) ; call(Episode) ),
    nb_setval(rrl_game, memory(Visited, Offset, 0)),
    flag(rrl_imagined, Imagined, Before),
    Untaken is Skipped + Imagined,
    returns(Moves, From, Discount, Total, Discounted),
    aggregate_all(count, member(move(_, _, revisit), Moves), Revisits),
    aggregate_all(count, member(move(_, _, default), Moves), Defaults),
    findall(Action, member(move(Action, _, _), Moves), Actions).

:- public greedy/6, random/6, skipping/7, strict/6.

lucky(Seed-Timer, Manner, Policy, World, Step, Memory0, Memory, Choice) :-
    (   Timer \== none, Manner \== random, copy_term(Timer, Now), World:Now, arg(1, Now, Time), integer(Time)
    ->  true
    ;   Time = Step
    ),
    ( Seed > 0 -> pooled_luck(Seed, Time, Luck), use_luck(Luck) ; true ),
    call(Manner, Policy, World, Step, Memory0, Memory, Choice).

random(_, World, _, Memory, Memory, Choice) :-
    legal_actions(World, Actions),
    (   random_member(Action, Actions)
    ->  draw_effect(World, Action, Flips, Earned),
        Choice = choice(Action, Flips, Earned, policy)
    ;   Choice = none
    ).

greedy(Policy, World, _, Memory, Memory, Choice) :-
    (   choose(Policy, World, Action)
    ->  draw_effect(World, Action, Flips, Earned),
        Choice = choice(Action, Flips, Earned, policy)
    ;   Choice = none
    ).

% Once chance has had a part, coming back to a state is no proof of a loop.
skipping(Most, _, _, _, Memory, Memory, none) :- Memory = memory(_, _, Count), Most > 0, Count > Most, !.
skipping(_, Policy, World, _, memory(Visited0, Offset0, Count0), memory(Visited, Offset, Count), Choice) :-
    unvisited_choice(Policy, World, Visited0, Offset0, Found, Reached),
    (   Found = choice(Action, Flips, Earned, Source, Skipped)
    ->  (   Skipped > 0 -> Note = revisit
        ;   Source == default, \+ ( proposal(Policy, World, Other, _), Other \== Action )
        ->  Note = policy                % no rule was needed
        ;   Note = Source
        ),
        Choice = choice(Action, Flips, Earned, Note)
    ;   Found = none(Skipped),
        Choice = none
    ),
    Count is Count0 + Skipped,
    (   Reached == chance
    ->  trie_destroy(Visited0), visited_states([], Visited), Offset = 0
    ;   Visited = Visited0, Offset = Reached
    ),
    visit(Visited, Offset).

strict(Policy, World, Step, Memory0, Memory, Choice) :-
    (   once(proposal(Policy, World, _, Source)), Source == policy,
        skipping(0, Policy, World, Step, Memory0, Memory, Choice), Choice = choice(_, _, _, policy)
    ->  true
    ;   Memory = Memory0, Choice = none
    ).

%!  unmet_count(+World, -Count) is det.
%   Count is that of the goals that are unmet where the game is.

unmet_count(World, Count) :-
    guarded(aggregate_all(count, ( unmet_goal(World, Goal), World:Goal ), Count)).

%!  replayed(+World, +Parameters, +Facts, +Actions, -Total) is det.
%   Actions is the text of a list of legal steps to the goal, whose effects earn Total.

replayed(World, Parameters, Facts, Text, Total) :-
    enter(World, Parameters, Facts),
    text_term(Text, Actions),
    (   quickly(World, foldl(taken(World), Actions, 0, Total)), guarded(ended(World, true))
    ->  true
    ;   fault([], "the plan that was found does not work. This is a fault in rrl", [])
    ).

taken(World, Action, Total0, Total) :-
    guarded(( once(World:legal(Action)), draw_effect(World, Action, Flips, Earned), flip_facts(World, Flips) )),
    Total is Total0 + Earned.

%!  here(+World, +Listing, -Reply) is det.
%   Describe the state where the game is. Unless Listing is `true`, leave out its actions.

here(World, true, Reply) :- guarded(describe(World, 0, Reply)).
here(World, false, Reply) :- describe(World, 0, false, [], Reply).

%!  unmet_goals(+World, +Parameters, +Facts, -Goals) is det.
%   Goals are the solutions of unmet_goal/2 in a state.

unmet_goals(World, Parameters, Facts, Goals) :-
    enter(World, Parameters, Facts),
    guarded(findall(Goal, ( unmet_goal(World, Goal), World:Goal ), Goals)).
