:- module(rrl_spaces,
          [ open_space/6,               % +World, +Parameters, +Facts, +How, +Pruning, -Nothing
            expand/3,                   % +From, +To, -Rows
            node_state/2                % +Number, -Reply
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/2]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(occurs), [free_of_var/2]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/schemas', [declared/4, goal_literals/3, is_static/2, schema/5]).
:- use_module('../../runtime/state', [flip_facts/2]).
:- use_module('../../runtime/world', [apply_effect/5, draw_effect/4, status/3]).
:- use_module('../worlds', [describe/3, enter/3]).
:- use_module(episodes, [duration/3, pooled_luck/3, timer/2, use_luck/1]).
:- use_module(views, [quickly/2]).
:- set_prolog_flag(optimise, true).

/** <module> All the states that a start can reach

One space is open at a time, and its world must be left alone meanwhile. States are numbered
from 0 as they are found, and kept as their _offset_: the facts in which they differ from the start.

An effect that draws a random number is tried several times, with luck from a pool of seeds. It
is the same for all of a state's actions, so that it favours none of them.
*/

:- dynamic
    space/5,                            % World, Luck, Pruning, Paid, Timer
    node/3,                             % Number, the hash of its offset, Offset
    relevant/1,                         % Action, which may have variables
    wanted/1.                           % Literal, which may too

%!  open_space(+World, +Parameters, +Facts, +How, +Pruning, -Nothing) is det.
%   Begin with a state as number 0. How is [Seed, Tries, Timeless]. If the last is `true`,
%   the timer of World stands still.
%   If Pruning is `true`, which needs a STRIPS world, actions
%   that regressing the goal never reaches are not taken, since no shortest plan has one.

open_space(World, Parameters, Facts, [Seed, Tries, Timeless], Pruning, '') :-
    maplist(retractall, [space(_, _, _, _, _), node(_, _, _), relevant(_), wanted(_)]),
    enter(World, Parameters, Facts),
    nb_setval(rrl_offset, []),
    flag(rrl_nodes, _, 0),
    ( reward_reads_action(World) -> Paid = by_action ; Paid = by_state ),
    ( Timeless == true -> timer(World, Timer) ; Timer = none ),
    assertz(space(World, [Seed, Tries], Pruning, Paid, Timer)),
    number_of([], _),
    guarded(forall(( Pruning == true, goal_literals(World, _, Literals), possible(World, Literals),
                     member(Literal, Literals), opposite(Literal, Wanted) ),
                   regress(World, Wanted))).

% Where it does not, a reward is worked out once for each state, and not for each way there.
reward_reads_action(World) :-
    clause(World:reward(Action, Reward), Body),
    \+ ( var(Action), free_of_var(Action, Reward-Body) ),
    !.

opposite(\+ Fact, Fact) :- !.
opposite(Fact, \+ Fact).

regress(World, Literal) :-
    (   ( is_static(World, Literal) ; \+ \+ ( numbervars(Literal, 0, _), wanted(Literal) ) )
    ->  true
    ;   assertz(wanted(Literal)),
        forall(( schema(World, Action, Conditions, Deleted, Added),
                 ( Literal = (\+ Fact) -> member(Fact, Deleted) ; member(Literal, Added) ),
                 possible(World, Conditions)
               ),
               ( assertz(relevant(Action)), maplist(regress(World), Conditions) ))
    ).

% Where the fixed facts allow too many bindings to list, the variables stay free, which prunes less.
possible(World, Literals) :-
    include(is_static_fact(World), Literals, Facts),
    once(findnsols(10_000, Facts, maplist(holds(World), Facts), Bindings)),
    ( length(Bindings, 10_000) -> true ; member(Facts, Bindings) ).

is_static_fact(World, Literal) :- declared(World, fluent, Literal, _), is_static(World, Literal).

holds(World, Fact) :- World:Fact.

%!  expand(+From, +To, -Rows) is det.
%   Rows has five numbers for each state From one number To another that has been found by its
%   turn: its number, -1 if it is solved or else -2, the number of its actions, what is paid
%   for reaching it, and 0. Five follow for each outcome: the state's number, the action's index, the
%   number of the state reached, the reward and the duration. An action that is not taken reaches -1.

expand(From, To, Rows) :-
    space(World, _, _, _, _),
    quickly(World, findall(Own, ( between(From, To, Node), once(node(Node, _, Offset)),
                                  guarded(rows(Node, Offset, Own)) ), Rows)).

rows(Node, Offset, [[Node, Mark, Count, Bonus, 0]|Outcomes]) :-
    space(World, [Seed, Tries], Pruning, Paid, Timer),
    findall(Luck, ( between(1, Tries, Try), pooled_luck(Seed, Node * Tries + Try, Luck) ), Seeds),
    go_to(World, Offset),
    status(World, Actions, Solved),
    ( Solved == true -> Mark = -1 ; Mark = -2 ),
    length(Actions, Count),
    (   Paid == by_state, Node > 0
    ->  apply_effect(World, _, [], 0.0, Bonus)
    ;   Bonus = 0
    ),
    findall([Node, Index, Target, Reward, Turns],
            ( nth0(Index, Actions, Action),
              (   Pruning == true, \+ relevant(Action)
              ->  Target = -1, Reward = 0, Turns = 1
              ;   outcome(World, Action, Seeds, Timed, Earned),
                  duration(Timer, Timed, Turns),
                  ( Timer == none -> Flips = Timed ; exclude(subsumes_term(Timer), Timed, Flips) ),
                  ord_symdiff(Offset, Flips, Next),
                  number_of(Next, Target),
                  paid(Paid, Target, World, Action, Flips, Earned, Reward)
              )
            ),
            Outcomes).

outcome(World, Action, [First|Others], Flips, Earned) :-
    use_luck(First),
    random_property(state(Before)),
    (   draw_effect(World, Action, Flips, Earned)
    ;   random_property(state(After)), After \== Before,
        member(Seed, Others),
        use_luck(Seed),
        draw_effect(World, Action, Flips, Earned)
    ).

% No step need lead to the start, so its reward is asked for only when one does.
paid(Paid, Target, World, Action, Flips, Earned, Reward) :-
    (   Paid == by_state, Target > 0
    ->  Reward is float(Earned)
    ;   apply_effect(World, Action, Flips, Earned, Sum),
        flip_facts(World, Flips),
        Reward is float(Sum)
    ).

go_to(World, Offset) :-
    nb_getval(rrl_offset, Here),
    ord_symdiff(Here, Offset, Flips),
    flip_facts(World, Flips),
    nb_setval(rrl_offset, Offset).

number_of(Offset, Number) :-
    term_hash(Offset, Hash),
    (   node(Known, Hash, Same), Same == Offset
    ->  Number = Known
    ;   flag(rrl_nodes, Number, Number + 1),
        assertz(node(Number, Hash, Offset))
    ).

%!  node_state(+Number, -Reply) is det.
%   Describe the state that has this Number.

node_state(Number, Reply) :-
    space(World, _, _, _, _),
    once(node(Number, _, Offset)),
    go_to(World, Offset),
    guarded(describe(World, 0, Reply)).
