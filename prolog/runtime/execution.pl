:- module(rrl_execution,
          [ offset/3,                   % +Flips, +Offset0, -Offset
            visited_states/2,           % +Offsets, -Visited
            unvisited_choice/6,         % +Policy, +World, +Visited, +Offset0, -Choice, -Offset
            visit/2                     % +Visited, +Offset
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(choice, [proposal/4]).
:- use_module(world, [draw_effect/4]).
:- set_prolog_flag(optimise, true).

/** <module> Executing a policy so that it skips the states it has visited

This is the same for every policy, and no part of any. A state is known by its _offset_:
a hash of the facts in which it differs from some first state, whose own offset is 0.
*/

%!  offset(+Flips, +Offset0, -Offset) is det.
%   Each fact has 60 bits of its own, so a step takes the same time in a state of any size.

offset([], Offset, Offset).
offset([Fact|Facts], Offset0, Offset) :-
    variant_sha1(Fact, Hash),
    sub_string(Hash, 0, 15, _, Digits),
    string_concat("0x", Digits, Text),
    number_string(Bits, Text),
    Offset1 is Offset0 xor Bits,
    offset(Facts, Offset1, Offset).

%!  visited_states(+Offsets, -Visited) is det.
%!  visit(+Visited, +Offset) is det.
%   Make a set of states; add one to it.

visited_states(Offsets, Visited) :-
    trie_new(Visited),
    forall(member(Offset, Offsets), visit(Visited, Offset)).

visit(Visited, Offset) :- trie_update(Visited, Offset, true).

%!  unvisited_choice(+Policy, +World, +Visited, +Offset0, -Choice, -Offset) is det.
%   Choice is choice(Action, Flips, Earned, Source, Skipped): the first proposal that leads
%   from the current state, at Offset0, to one that is not Visited, and its drawn effect.
%   An action whose effect draws a random number is never skipped; its Offset is `chance`.
%   Choice is none(Skipped) if every action leads back.

unvisited_choice(Policy, World, Visited, Offset0, Choice, Offset) :-
    Count = skipped(0),
    random_property(state(Before)),
    (   proposal(Policy, World, Action, Source),
        draw_effect(World, Action, Flips, Earned),
        arg(1, Count, Skipped),
        (   random_property(state(After)), After \== Before
        ->  Offset = chance
        ;   offset(Flips, Offset0, Offset),
            \+ trie_lookup(Visited, Offset, _)
        ->  true
        ;   More is Skipped + 1,
            nb_setarg(1, Count, More),
            fail
        )
    ->  Choice = choice(Action, Flips, Earned, Source, Skipped)
    ;   arg(1, Count, Skipped),
        Choice = none(Skipped),
        Offset = Offset0
    ).
