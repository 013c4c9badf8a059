:- module(test_world_lookahead, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/lookahead').
:- use_module('../../prolog/runtime/world').

% A token jumps by 1, 2 or 3. The cell 9 ends the game, and a die is rolled that nothing reads.
:- dynamic jumps/1.
:- load_world('jumps.pl',
              "fluent(at(number)). fluent(die(term)). action(jump(number)).
               legal(jump(N)) :- between(1, 3, N).
               effect(jump(N), [at(X), die(D)], [at(Y), die(E)]) :-
                   at(X), die(D), Y is X + N, E is random(6).
               terminal :- at(9).",
              World, _),
   set_module(jumper:base(World)),
   assertz(jumps(World)).

jumper:(tree_value(jump(N), Value) :- at(X), Value is (X + N) mod 5).

scores(Breadth, Cell, Scores) :-
    jumps(World),
    use_lookahead(jumper:[model(world), discount(1), breadth(Breadth)]),
    set_state(World, [at(Cell), die(0)]),
    findall(Score, ( between(1, 3, N), foresee(jumper:jump(N), _, Value), Score is round(Value) ), Scores).

:- begin_tests(world_lookahead).

test(best_score_after_each_action, Scores == [4, 2, 3]) :-
    scores(3, 2, Scores).

test(an_action_not_followed_gets_the_least, Scores == [4, 2, 2]) :-
    scores(2, 2, Scores).

test(an_ending_leaves_nothing_to_compare, Scores == [0, 0, 0]) :-
    scores(3, 7, Scores).

test(state_is_kept, Facts == [at(2), die(0)]) :-
    scores(3, 2, _),
    jumps(World),
    current_state(World, Facts).

test(random_numbers_are_kept, Drawn == Expected) :-
    set_random(seed(5)),
    Expected is random(1 << 60),
    set_random(seed(5)),
    scores(3, 2, _),
    Drawn is random(1 << 60).

:- end_tests(world_lookahead).
