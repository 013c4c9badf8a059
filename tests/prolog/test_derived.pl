:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').
:- use_module('../../prolog/runtime/state').
:- use_module('../../prolog/runtime/choice').
:- use_module('../../prolog/runtime/explanation').
:- use_module('../../prolog/runtime/concepts').
:- use_module('../../prolog/runtime/moves').
:- use_module('../../prolog/bridge/derived/columns', []).

% a -> b -> d -> e, and a -> c -> d. Only f and g make a circle.
road(a, b, 1). road(a, c, 2). road(b, d, 9). road(c, d, 3). road(d, e, 1). road(f, g, 1). road(g, f, 1).
road(From, To) :- road(From, To, _).
weight(a, 1). weight(b, 5). weight(c, 2). weight(e, 2).

on(a, b). on(b, floor). on(c, d). on(d, e). on(e, floor).
wanted(a, b). wanted(b, floor). wanted(c, d). wanted(d, floor).

:- begin_tests(concepts).

test(a_count_is_of_distinct_objects, Count == 6) :- number_of(X, road(X, _), Count).
test(a_total_keeps_equal_values_of_other_objects, Total == 10) :- total_of(W, X, weight(X, W), Total).
test(extremes, Least-Greatest == 1-5) :-
    least_of(W, weight(_, W), Least), greatest_of(W, weight(_, W), Greatest).
test(extremes_of_nothing, Least-Greatest == 1.0e30-(-1.0e30)) :-
    least_of(W, weight(z, W), Least), greatest_of(W, weight(z, W), Greatest).
test(steps_from, set(X-N == [a-0, b-1, c-1, d-2, e-3])) :- steps_from(=(a), road, X, N).
test(steps_to, set(X-N == [a-2, b-1, c-1, d-0])) :- steps_to(=(d), road, X, N).
test(steps_from_through, set(X == [a, b, c])) :- steps_from(=(a), road, \==(d), X, _).
test(steps_to_through, set(X == [a, c, d])) :- steps_to(=(d), road, \==(b), X, _).
test(the_cheapest_way_from, Cost == 6) :- cost_from(=(a), road, e, Cost).
test(the_cheapest_way_to, Cost == 9) :- cost_to(=(d), road, b, Cost).
test(the_longest_path, Length == 8) :- longest_path(road, weight, a, Length).
test(a_wrong_guess_at_the_length_spoils_nothing, Length == 4) :-
    \+ longest_path(road, weight, c, 99), longest_path(road, weight, c, Length).
test(a_circle_has_no_longest_path, fail) :- longest_path(road, weight, f, _).
test(agreement_goes_all_the_way_down, all(X == [a, b, e])) :- on(X, _), agree_below(on, wanted, X).
test(toward) :- toward(road, b, d, Place, Place = e).
test(steps_toward, all(To-N == [b-3, c-3])) :- road(a, To), steps_toward(road, a, To, Place, Place = e, N).
test(toward_the_nearest, all(To == [c])) :- road(a, To), toward(road, a, To, Place, member(Place, [c, d])).
test(toward_one_of_many) :- toward(road, b, d, Place, ( between(1, 300, N), Place = N ; Place = e )).
test(not_toward, fail) :- toward(road, d, b, Place, Place = e).

:- end_tests(concepts).

% A corridor, with the way out at 4 and a pit at 0. A jump lands anywhere.
corridor(World) :-
    load_world('corridor.pl', "fluent(at(number)). fluent(lit). action(by(number)). action(jump). action(light).
        start([at(1)]).
        legal(by(1)). legal(by(-1)). legal(jump). legal(light) :- at(3).
        effect(by(D), [at(N)], [at(M)]) :- at(N), M is N + D.
        effect(jump, [at(N)], [at(M)]) :- at(N), random_between(1, 3, M).
        effect(light, [], [lit]).
        terminal :- at(0) ; at(4).
        solved :- at(4).
        reward(_, -7) :- at(0).
        ranked_by(_) :- fail.", World, []),
    start_state(World).

rules(World, Clauses, Policy) :-
    gensym(policy, Policy),
    set_module(Policy:base(World)),
    forall(member(Clause, Clauses), assertz(Policy:Clause)).

:- begin_tests(moves).

test(the_reward_of_a_move, Reward == -7) :- corridor(W), move_reward(W:by(-1), Reward).
test(a_look_ahead_leaves_the_state, N-Facts == 2-[at(1)]) :-
    corridor(W), after_move(W:by(1), W:at(N)), current_state(W, Facts).
test(a_losing_move, all(D == [-1])) :- corridor(W), member(D, [-1, 1]), move_loses(W:by(D)).
test(a_winning_move, all(D == [1])) :-
    corridor(W), set_state(W, [at(3)]), member(D, [-1, 1]), move_wins(W:by(D)).
test(nothing_peeks_at_chance, After == Before) :-
    corridor(W), random_property(state(Before)), \+ after_move(W:jump, true), random_property(state(After)).
test(moves_until_the_goal_or_an_action, Goal-Light-Facts == 2-1-[at(1)]) :-
    corridor(W), moves_until(W:by(1), at/1, solved, Goal), moves_until(W:by(1), at/1, light, Light),
    current_state(W, Facts).
test(the_size_of_a_map, Places == 5) :- corridor(W), forget_map, map_size(W, at/1, Places).

:- end_tests(moves).

:- begin_tests(ranking).

test(a_rule_proposes_in_the_order_of_its_keys, all(Action == [by(1), by(-1)])) :-
    corridor(W),
    rules(W, [( policy_rule(1, by(D)) :- legal(by(D)), ranked_by([least(D * D), greatest(D)]) )], P),
    proposal(P, W, Action, policy).
test(an_action_ranks_by_its_best_solution, Action == by(1)) :-
    corridor(W),
    rules(W, [( policy_rule(1, by(D)) :- member(T, [-3, 2]), legal(by(D)), ranked_by([least(abs(T - D))]) )], P),
    choose(P, W, Action).
test(equal_keys_tie, Actions == [by(-1), by(1)]) :-
    corridor(W), rules(W, [( policy_rule(1, by(D)) :- legal(by(D)), ranked_by([least(abs(D))]) )], P),
    best_actions(P, W, Actions).
test(a_ratio_over_nothing_is_greatest, Action-Reasons == by(1)-[rule(1), ranked_by([greatest(1/(1-1))])]) :-
    corridor(W),
    rules(W, [( policy_rule(1, by(D)) :- legal(by(D)), ranked_by([greatest(1 / (1 - D))]) )], P),
    choose(P, W, Action), reasons(P, Action, Reasons).

:- end_tests(ranking).

:- begin_tests(columns).

many_columns :-
    numlist(1, 4000, Entries),
    forall(between(1, 1000, Number), rrl_columns:store(Number, Entries)),
    rrl_columns:columns([1, 1000], [Entries, Entries]).

test(they_need_not_fit_on_the_stack, [cleanup(rrl_columns:forget(_)), Status == true]) :-
    thread_create(many_columns, Thread, [stack_limit(4_000_000)]),
    thread_join(Thread, Status).

:- end_tests(columns).
