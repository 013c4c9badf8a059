:- module(rrl_paired,
          [ paired_returns/8,           % +Policy, +World, +Parameters, +Facts, +Firsts, +Seeds, +Plan, -Reply
            last_choice/4               % +Policy, +World, +Seed, -Count
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [member/2, memberchk/2, reverse/2]).
:- use_module(library(random), [random_permutation/2]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module('../../runtime/choice', [choose/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [current_state/2, flip_facts/2, set_state/2]).
:- use_module('../../runtime/world', [draw_effect/4, ended/2, legal_actions/2]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(episodes, [duration/3, episode/8, pooled_luck/3, timer/2, use_luck/1]).
:- set_prolog_flag(optimise, true).

/** <module> Rollouts on common random numbers

The rollouts of one seed meet the same luck at the same time. So once one comes to a state
where another has been at that time, the rest of it is known, and is not played again.
*/

%!  paired_returns(+Policy, +World, +Parameters, +Facts, +Firsts, +Seeds, +Plan, -Reply) is det.
%   For each of Seeds, take each of Firsts in a state, and let Policy go on. Firsts is the text
%   of a list of Actions, each of which is a list of one action or none. Plan is [Horizon, Limit, Discount,
%   Epsilon]: the time and the moves after which a rollout stops, and the chance of a random move.
%   Reply has, for each rollout, its return and the moves that were played.

paired_returns(Policy, World, Parameters, Facts, FirstsText, Seeds, Plan, Reply) :-
    enter(World, Parameters, Facts),
    current_state(World, Start),
    text_term(FirstsText, Firsts),
    timer(World, Timer),
    findall(Number,
            ( member(Seed, Seeds),
              setup_call_cleanup(trie_new(Known),
                                 ( member(First, Firsts),
                                   set_state(World, Start),
                                   rollout(with(Policy, World, Timer, Seed, Plan, Known), First, Result) ),
                                 trie_destroy(Known)),
              member(Number, Result) ),
            Reply).

% Between moves it remembers at(Time, Changes), where Changes are the facts that differ from the start's.
rollout(With, First, [Return, Count]) :-
    With = with(_, World, _, _, [_, Limit, Discount, _], Known),
    episode(World, move(With, First), 0, Limit, at(0, []), End, Moves, _),
    ( trie_lookup(Known, End, Rest) -> true ; Rest = 0 ),
    reverse(Moves, Backwards),
    foldl(noted(Known, Discount), Backwards, Rest, Return),
    length(Moves, Count).

noted(Known, Discount, move(_, Reward, Here-Took), Rest, Return) :-
    Return is Reward + Discount ** Took * Rest,
    ( Here = at(0, []) -> true ; trie_update(Known, Here, Return) ).

move(With, First, Step, Here, There, Choice) :-
    With = with(_, World, Timer, Seed, [Horizon|_], Known),
    Here = at(Time, Changes),
    (   Time < Horizon,
        \+ trie_lookup(Known, Here, _),
        ( Step =:= 0, First = [Action] -> true ; chosen(With, Time, Action) )
    ->  pooled_luck(Seed, Time, Luck),
        use_luck(Luck),
        draw_effect(World, Action, Flips, Earned),
        duration(Timer, Flips, Took),
        Later is Time + Took,
        ord_symdiff(Changes, Flips, More),
        There = at(Later, More),
        Choice = choice(Action, Flips, Earned, Here-Took)
    ;   There = Here, Choice = none
    ).

% A random move is the same in each rollout where it is legal, and leaves the world's luck alone.
chosen(with(Policy, World, _, Seed, [_, _, _, Epsilon], _), Time, Action) :-
    (   Epsilon > 0, term_hash(Seed-Time, Hash), Hash mod 1000 < 1000 * Epsilon
    ->  legal_actions(World, Actions),
        findall(Rank-Each, ( member(Each, Actions), term_hash(Seed-Time-Each, Rank) ), Ranked),
        keysort(Ranked, [_-Action|_])
    ;   choose(Policy, World, Action)
    ).

%!  last_choice(+Policy, +World, +Seed, -Count) is det.
%   Where a turn has several moves, make all that Policy would but one, which is drawn at
%   random. Until then their order makes no difference, and rollouts could not judge any of them.
%   Count is that of the effects worked out.

last_choice(Policy, World, Seed, Count) :-
    timer(World, Timer),
    (   Timer \== none
    ->  current_state(World, Start),
        pooled_luck(Seed, 0, Luck),
        use_luck(Luck),
        guarded(turn(Policy, World, Timer, [], Moves)),
        set_state(World, Start),
        ( random_permutation(Moves, [_|Others]) -> true ; Others = [] ),
        guarded(forall(( member(Move, Others), once(World:legal(Move)) ), ignore(instant(World, Timer, Move)))),
        length(Moves, Length),
        Count is max(2 * Length - 1, 0)
    ;   Count = 0
    ).

% A policy that repeats a move within a turn may never end it.
turn(Policy, World, Timer, Made, Moves) :-
    (   \+ ended(World, _), choose(Policy, World, Move), \+ memberchk(Move, Made)
    ->  ( instant(World, Timer, Move) -> turn(Policy, World, Timer, [Move|Made], Moves) ; Moves = [Move|Made] )
    ;   Moves = Made
    ).

instant(World, Timer, Move) :-
    draw_effect(World, Move, Flips, _),
    duration(Timer, Flips, 0),
    flip_facts(World, Flips).
