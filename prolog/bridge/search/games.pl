:- module(rrl_games,
          [ begin/6,                    % +World, +Parameters, +Facts, +Seed, +Actions, -Reply
            play/7,                     % +Policy, +World, +Manner, +From, +To, +Discount, -Reply
            here/3,                     % +World, +Listing, -Reply
            unmet_goals/4               % +World, +Parameters, +Facts, -Goals
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [member/2]).
:- use_module('../../runtime/choice', [choose/3]).
:- use_module('../../runtime/execution', [unvisited_choice/6, visit/2, visited_states/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/schemas', [unmet_goal/2]).
:- use_module('../../runtime/world', [apply_effect/5, draw_effect/4]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [describe/3, describe/5, enter/3]).
:- use_module(episodes, [episode/8, returns/5, use_luck/1]).
:- set_prolog_flag(optimise, true).

/** <module> Playing a policy from a given state, without listing the legal actions

One game runs at a time, in as many calls as it needs, so that Ctrl-C is answered. Between
them a global variable holds memory(Visited, Offset, Skipped), as in execution.pl.
*/

%!  begin(+World, +Parameters, +Facts, +Seed, +Actions, -Reply) is det.
%   Start a game. Actions is the text of a list with one action to take first, or none.
%   Reply lists the number of unmet goals before it, and its reward.

begin(World, Parameters, Facts, Seed, ActionsText, [Unmet, Reward]) :-
    enter(World, Parameters, Facts),
    unmet_count(World, Unmet),
    use_luck(Seed),
    (   text_term(ActionsText, [Action])
    ->  guarded(( draw_effect(World, Action, Flips, Earned),
                  apply_effect(World, Action, Flips, Earned, Reward) ))
    ;   Reward = 0
    ),
    ( nb_current(rrl_game, memory(Old, _, _)), is_trie(Old) -> trie_destroy(Old) ; true ),
    visited_states([[]], Visited),
    nb_setval(rrl_game, memory(Visited, [], 0)).

%!  play(+Policy, +World, +Manner, +From, +To, +Discount, -Reply) is det.
%   Go on with the game. Manner is `greedy` or `skipping`. Reply lists the ending, both returns,
%   the steps that skipped a proposal, those where no rule fired, the proposals skipped,
%   the goals still unmet, and then the actions.

play(Policy, World, Manner, From, To, Discount,
     [Ending, Total, Discounted, Revisits, Defaults, Skipped, Unmet|Actions]) :-
    nb_getval(rrl_game, Memory0),
    Choose =.. [Manner, Policy, World],
    episode(World, Choose, From, To, Memory0, memory(Visited, Offset, Skipped), Moves, Ending),
    nb_setval(rrl_game, memory(Visited, Offset, 0)),
    returns(Moves, From, Discount, Total, Discounted),
    aggregate_all(count, member(move(_, _, revisit), Moves), Revisits),
    aggregate_all(count, member(move(_, _, default), Moves), Defaults),
    ( Ending == solved -> Unmet = 0 ; unmet_count(World, Unmet) ),
    findall(Action, member(move(Action, _, _), Moves), Actions).

:- public greedy/6, skipping/6.

greedy(Policy, World, _, Memory, Memory, Choice) :-
    (   choose(Policy, World, Action)
    ->  draw_effect(World, Action, Flips, Earned),
        Choice = choice(Action, Flips, Earned, policy)
    ;   Choice = none
    ).

% Once chance has had a part, coming back to a state is no proof of a loop.
skipping(Policy, World, _, memory(Visited0, Offset0, Count0), memory(Visited, Offset, Count), Choice) :-
    unvisited_choice(Policy, World, Visited0, Offset0, Found, Reached),
    (   Found = choice(Action, Flips, Earned, Source, Skipped)
    ->  ( Skipped > 0 -> Note = revisit ; Note = Source ),
        Choice = choice(Action, Flips, Earned, Note)
    ;   Found = none(Skipped),
        Choice = none
    ),
    Count is Count0 + Skipped,
    (   Reached == chance
    ->  trie_destroy(Visited0), visited_states([], Visited), Offset = []
    ;   Visited = Visited0, Offset = Reached
    ),
    visit(Visited, Offset).

unmet_count(World, Count) :-
    guarded(aggregate_all(count, ( unmet_goal(World, Goal), World:Goal ), Count)).

%!  here(+World, +Listing, -Reply) is det.
%   Describe the state where the game is. Unless Listing is `true`, leave out its actions.

here(World, true, Reply) :- guarded(describe(World, 0, Reply)).
here(World, false, Reply) :- describe(World, 0, false, [], Reply).

%!  unmet_goals(+World, +Parameters, +Facts, -Goals) is det.
%   Goals are the solutions of unmet_goal/2 in a state.

unmet_goals(World, Parameters, Facts, Goals) :-
    enter(World, Parameters, Facts),
    guarded(findall(Goal, ( unmet_goal(World, Goal), World:Goal ), Goals)).
