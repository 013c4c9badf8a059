:- module(rrl_reach,
          [ begin/2,                    % +Seed, -Nothing
            draw_starts/4,              % +World, +Choices, +Count, -Rows
            explore/5,                  % +Program, +World, +Tries, +Most, -Rows
            reopen/3,                   % +Numbers, +Tries, -Nothing
            reached/2,                  % +Numbers, -Texts
            action_between/3            % +From, +To, -Text
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module('../../runtime/choice', [choose/3]).
:- use_module('../../runtime/declarations', [defines/2]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/world', [current_state/2, draw_effect/4, ended/2, set_state/2]).
:- use_module('../serve', [quoted/2, text_term/2]).
:- use_module('../worlds', [draw_start/3, enter_parameters/2]).
:- set_prolog_flag(optimise, true).

/** <module> The states that a policy can reach, from the starts that are drawn

States are numbered from 0 as they are found. The search is depth first, so that one which is
cut short has still followed some episodes to their end.
*/

:- dynamic
    node/3,                             % Number, Parameters, Facts
    pending/2,                          % Number, the next to explore first; its own Tries, or 0
    is_start/1,                         % Number
    took/3.                             % From, To, Action

%!  begin(+Seed, -Nothing) is det.
%   Forget every state, and seed the random numbers.

begin(Seed, '') :-
    forall(member(Head, [node(_, _, _), pending(_, _), is_start(_), took(_, _, _)]), retractall(Head)),
    ( nb_current(rrl_reached, Old) -> trie_destroy(Old) ; true ),
    trie_new(Numbers),
    nb_setval(rrl_reached, Numbers),
    flag(rrl_reached, _, 0),
    set_random(seed(Seed)).

%!  draw_starts(+World, +Choices, +Count, -Rows) is det.
%   Draw Count starts, as worlds.pl does. For each new one, Rows has the draw's number, the
%   state's number, and its optimal_steps/1, or -1 if the world has none.

draw_starts(World, Choices, Count, Rows) :-
    text_term(Choices, Options),
    ( defines(World, optimal_steps(_)) -> Oracle = World:optimal_steps ; Oracle = =(-1) ),
    findall([Draw, Number, Steps],
            ( between(1, Count, Draw),
              guarded(( draw_start(World, Options, Parameters) -> current_state(World, Facts) )),
              numbered(Parameters, Facts, Number),
              \+ is_start(Number),
              assertz(is_start(Number)),
              ( guarded(call(Oracle, Steps)), number(Steps) -> true ; Steps = -1 )
            ),
            Rows).

%!  explore(+Program, +World, +Tries, +Most, -Rows) is det.
%   Take the policy's step from up to Most states. A step that draws a random number is taken
%   Tries times. Rows has, for each outcome, the two states' numbers and 1 if chance had a part,
%   else 0. In a state that has ended the second number is -2 if it is solved, else -1.

explore(Program, World, Tries, Most, Rows) :-
    findall(Row, ( between(1, Most, _), once(retract(pending(From, More))), Count is max(Tries, More),
                   guarded(rows(Program, World, Count, From, Own)), member(Row, Own) ), Rows).

rows(Program, World, Tries, From, Rows) :-
    node(From, Parameters, Facts),
    enter_parameters(World, Parameters),
    set_state(World, Facts),
    random_property(state(Before)),
    (   ended(World, Solved)
    ->  ( Solved == true -> Rows = [[From, -2, 0]] ; Rows = [[From, -1, 0]] )
    ;   step(Program, World, First)
    ->  (   random_property(state(After)), After == Before
        ->  Steps = [First], Chance = 0
        ;   findall(Step, ( between(2, Tries, _), step(Program, World, Step) ), Others),
            sort([First|Others], Steps),
            Chance = 1
        ),
        findall([From, To, Chance],
                ( member(Action-Flips, Steps), ord_symdiff(Facts, Flips, Next),
                  numbered(Parameters, Next, To), assertz(took(From, To, Action)) ),
                Rows)
    ;   Rows = [[From, -1, 0]]
    ).

step(Program, World, Action-Flips) :- choose(Program, World, Action), draw_effect(World, Action, Flips, _).

% A hash is a far smaller key than the facts, and SHA-1 does not collide by accident.
numbered(Parameters, Facts, Number) :-
    nb_getval(rrl_reached, Numbers),
    variant_sha1(Parameters-Facts, Key),
    (   trie_lookup(Numbers, Key, Known)
    ->  Number = Known
    ;   flag(rrl_reached, Number, Number + 1),
        trie_insert(Numbers, Key, Number),
        assertz(node(Number, Parameters, Facts)),
        asserta(pending(Number, 0))
    ).

%!  reopen(+Numbers, +Tries, -Nothing) is det.
%   Explore these states again, with more Tries.

reopen(Numbers, Tries, '') :- forall(member(Number, Numbers), asserta(pending(Number, Tries))).

%!  reached(+Numbers, -Texts) is det.
%!  action_between(+From, +To, -Text) is det.
%   The parameters and then the facts of each state; an action that led from one state to another.

reached(Numbers, Texts) :-
    findall(Text, ( member(Number, Numbers), node(Number, Parameters, Facts),
                    ( atom_string(Parameters, Text) ; quoted(Facts, Text) ) ), Texts).

action_between(From, To, Text) :- once(took(From, To, Action)), quoted(Action, Text).
