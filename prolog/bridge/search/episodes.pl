:- module(rrl_episodes,
          [ episode/8,                  % +World, :Manner, +From, +To, +Memory0, -Memory, -Moves, -Ending
            returns/5,                  % +Moves, +From, +Discount, -Total, -Discounted
            timer/2,                    % +World, -Timer
            duration/3,                 % +Timer, +Flips, -Turns
            pooled_luck/3,              % +Seed, +Step, -Luck
            use_luck/1                  % +Seed
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [memberchk/2]).
:- use_module('../../runtime/declarations', [offers/2, shape/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/world', [apply_effect/5, ended/2]).
:- set_prolog_flag(optimise, true).

/** <module> The episode loop, for play that need not leave Prolog
*/

:- meta_predicate episode(+, 4, +, +, +, -, -, -).
:- dynamic luck/2.                      % Seed, the state of the random generator

%!  episode(+World, :Manner, +From, +To, +Memory0, -Memory, -Moves, -Ending) is det.
%   Play from the current state, counting steps From one number To another at most.
%   Manner(Step, Memory0, Memory, Choice) gives choice(Action, Flips, Earned, Note), with the
%   effect that it drew, or `none`. Moves has a move(Action, Reward, Note) for each step.
%   Ending is `solved`, `lost`, `stuck` if there was no choice, or `stopped` at the limit.

episode(World, Manner, Step, To, Memory0, Memory, Moves, Ending) :-
    guarded(turn(World, Manner, Step, To, Memory0, Memory1, Turn)),
    (   Turn = move(_, _, _)
    ->  Moves = [Turn|Later],
        Next is Step + 1,
        episode(World, Manner, Next, To, Memory1, Memory, Later, Ending)
    ;   Moves = [], Memory = Memory1, Ending = Turn
    ).

turn(World, Manner, Step, To, Memory0, Memory, Turn) :-
    (   ended(World, Solved)
    ->  Memory = Memory0,
        ( Solved == true -> Turn = solved ; Turn = lost )
    ;   Step >= To
    ->  Memory = Memory0, Turn = stopped
    ;   call(Manner, Step, Memory0, Memory, Choice),
        (   Choice = choice(Action, Flips, Earned, Note)
        ->  apply_effect(World, Action, Flips, Earned, Reward),
            Turn = move(Action, Reward, Note)
        ;   Turn = stuck
        )
    ).

%!  returns(+Moves, +From, +Discount, -Total, -Discounted) is det.
%   The sum of the rewards, without and with discount. The first move is step number From.

returns(Moves, From, Discount, Total, Discounted) :-
    Weight is Discount ** From,
    foldl(earn(Discount), Moves, sums(Weight, 0.0, 0.0), sums(_, Total, Discounted)).

earn(Discount, move(_, Reward, _), sums(W0, T0, D0), sums(W, T, D)) :-
    W is W0 * Discount, T is T0 + Reward, D is D0 + W0 * Reward.

%!  timer(+World, -Timer) is det.
%!  duration(+Timer, +Flips, -Turns) is det.
%   Timer is the pattern of the fluent that counts World's turns, or `none`. Where there is
%   one, a move whose Flips leave it alone is only part of a turn, and takes no time.

timer(World, Timer) :-
    (   offers(World, timer(_)), World:timer(Fact), compound(Fact), functor(Fact, _, 1),
        shape(Fact, World, fluent)
    ->  Timer = Fact
    ;   Timer = none
    ).

duration(Timer, Flips, Turns) :- ( Timer \== none, \+ memberchk(Timer, Flips) -> Turns = 0 ; Turns = 1 ).

%!  pooled_luck(+Seed, +Step, -Luck) is det.
%   Luck is one of 1,021 seeds, few enough for use_luck/1 to remember. Each Seed goes through
%   them in an order of its own. The seed 0 is for a world with no chance.

pooled_luck(Seed, Step, Luck) :-
    ( Seed =:= 0 -> Luck = 0 ; Luck is (Seed + Step * (1 + Seed // 1021 mod 1020)) mod 1021 ).

%!  use_luck(+Seed) is det.
%   As set_random(seed(Seed)), which takes as long as ten steps, but quick the second time.

use_luck(Seed) :-
    (   luck(Seed, State)
    ->  set_random(state(State))
    ;   set_random(seed(Seed)),
        random_property(state(State)),
        ( predicate_property(luck(_, _), number_of_clauses(2000)) -> retractall(luck(_, _)) ; true ),
        assertz(luck(Seed, State))
    ).
