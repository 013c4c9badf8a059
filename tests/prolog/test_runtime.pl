:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').
:- use_module('../../prolog/runtime/state').
:- use_module('../../prolog/runtime/declarations').
:- use_module('../../prolog/runtime/guard').
:- use_module('../../prolog/runtime/faults').
:- use_module('../../prolog/runtime/choice').
:- use_module('../../prolog/runtime/execution').
:- use_module('../../prolog/runtime/explanation').
:- use_module('../../prolog/runtime/queries').
:- use_module('../../prolog/bridge/packs/pack_compiler').

counter(World) :-
    load_world('counter.pl', "parameter(top, 2, 'The goal').
        fluent(at(number)). fluent(seen(number)). action(by(number)).
        start([at(0)]).
        legal(by(2)). legal(by(1)). legal(by(1)).
        effect(by(D), [at(N)], [at(M), seen(N)]) :- at(N), M is N + D.
        terminal :- at(N), parameter_value(top, Top), N >= Top.
        solved :- at(Top), parameter_value(top, Top).
        reward(_, 5) :- solved.", World, []),
    start_state(World).

policy(World, Clauses, Policy) :-
    gensym(policy, Policy),
    set_module(Policy:base(World)),
    forall(member(Clause, Clauses), assertz(Policy:Clause)).

:- begin_tests(runtime).

test(actions_are_a_sorted_set, Actions == [by(1), by(2)]) :-
    counter(W), legal_actions(W, Actions).
test(a_step, R-Facts == 5-[at(2), seen(0)]) :-
    counter(W), take_action(W, by(2), R), current_state(W, Facts).
test(an_end_short_of_the_goal, Actions-Solved == []-false) :-
    counter(W), set_parameters(W, [top=1]), take_action(W, by(2), _), status(W, Actions, Solved).
test(parameters, Parameters == [top=2]) :-
    counter(W), current_parameters(W, Parameters).
test(facts_keep_the_standard_order, all(N == [1, 2, 3])) :-
    counter(W), set_state(W, [seen(3), seen(1)]), flips(W, [at(7)], [seen(2)], Flips), flip_facts(W, Flips), W:seen(N).
test(order_comes_back_with_the_state, all(Facts-N == [[seen(1), seen(3)]-1, [seen(1), seen(3)]-3])) :-
    counter(W), set_state(W, [seen(2), seen(3)]),
    in_any_order(W, ==([seen(1), seen(2)]), flip_facts(W, [seen(1), seen(2)])),
    current_state(W, Facts), W:seen(N).
test(an_offset_depends_on_the_state_alone, Back-Same == 0-There) :-
    offset([at(0), at(1)], 0, There), offset([at(1), at(0)], There, Back),
    offset([at(0), at(2)], 0, Other), Other =\= There, offset([at(1), at(2)], Other, Same).
test(rules_run_as_rewritten, Action == by(2)) :-
    counter(W), policy(W, [(policy_rule(1, by(N)) :- legal(by(N)))], P), has_plain_rules(P, W),
    compile_rules(P, W, [Query, call_nth(Query, 2)]>>true), choose(P, W, Action).
test(a_small_relation_is_joined_first, First-Plain =@= seen(_)-at(_)) :-
    counter(W), set_state(W, [at(1), at(2), at(3), at(4), seen(1)]),
    by_sizes(W, in_good_order(W, [at(X), seen(X)], [], [First|_])),
    in_good_order(W, [at(Y), seen(Y)], [], [Plain|_]).
test(a_label_lasts_until_a_change, fail) :-
    counter(W), label_state(W, here), flips(W, [], [seen(1)], Flips), flip_facts(W, Flips), state_label(W, here).
test(an_undeclared_fact, error(rrl(_, _))) :-
    counter(W), must_be_declared([att(1)], W, fluent, input).
test(declarations, all(D == [at(number), seen(number)])) :-
    counter(W), declaration(W, fluent, D).
test(a_stray_draw, error(rrl(_, _))) :-
    without_chance(random(_)).
test(guarded_failure_is_failure, fail) :-
    guarded(fail).
test(a_fault_has_its_line, error(rrl("counter.pl:5: ", "bad"))) :-
    counter(W), fault(head(W:effect(_, _, _)), "bad", []).
test(a_tie_goes_to_the_first_action, Action == by(1)) :-
    counter(W), policy(W, [q_value(_, 0)], P), choose(P, W, Action).
test(reasons_of_a_tree, Action-Reasons == by(2)-[\+ seen(2), at(0), 2 > 1]) :-
    counter(W),
    policy(W, [( q_value(by(D), V) :- ( seen(D) -> V = 0 ; at(_), D > 1 -> V = 2 ; V = 1 ) )], P),
    choose(P, W, Action), reasons(P, Action, Reasons).
test(the_first_rule_that_fires, Action-Reasons == by(2)-[rule(2), at(0), 2 > 1]) :-
    counter(W),
    policy(W, [ ( policy_rule(1, by(D)) :- legal(by(D)), seen(_) ),
                ( policy_rule(2, by(E)) :- at(_), legal(by(E)), E > 1 ) ], P),
    choose(P, W, Action), reasons(P, Action, Reasons).
test(a_pack_marks_the_tests_that_hold, [Numbers == [1, 3, 4], nondet]) :-
    Values = [1, 4],
    pack_goals([A], [], [ [member(X, Values), X >= 4], [member(X, Values), X >= 5],
                          [member(X, Values), X < A], [member(X, Values), X \== A] ],
               _-Prologue, Groups),
    A = 2,
    call(Prologue),
    findall(N, ( member(group(_, Mark, Goals), Groups), member(Goal, Goals), call(Goal),
                 atom_codes(Mark, Codes), member(N, Codes) ), Found),
    sort(Found, Numbers).

:- end_tests(runtime).
