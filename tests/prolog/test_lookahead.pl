:- module(test_lookahead, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/lookahead').
:- use_module('../../prolog/runtime/model').
:- use_module('../../prolog/runtime/model_objects').
:- use_module('../../prolog/runtime/model_samples').
:- use_module('../../prolog/runtime/world').

% A corridor 1 - 2 - 3 - 4. Its own dynamics throw, so only the model below can be in use.
:- dynamic corridor/1.
:- load_world('corridor.pl',
              "fluent(at(cell)). fluent(wet). action(go(cell)). background(next(cell, cell)).
               next(X, Y) :- between(1, 4, X), between(1, 4, Y), abs(X - Y) =:= 1.
               legal(go(Y)) :- at(X), next(X, Y).
               effect(_, _, _) :- throw(asked).
               reward(_, _) :- throw(asked).
               terminal :- throw(asked).",
              World, []),
   assertz(corridor(World)).

% A step works 8 times in 10 and costs 0.1. Cell 4 pays 1, and ends the episode.
written(model_acts(go(_), 0.8)).
written(model_may_go(after(_, at(_)))).
written(model_may_come(after(go(Y), at(Y)))).
written((model_fact(after(go(Y), at(X)), P) :- ( X == Y -> P = 1 ; P = 0 ))).
written(model_reward(_, -0.1)).
written((model_bonus(_, 1) :- at(4))).
written((model_end(state, 1) :- at(4))).
written((tree_value(go(Y), Q) :- Q is Y / 10)).

policy(Options, Extra, Facts, Policy) :-
    corridor(World),
    gensym(policy, Policy),
    set_module(Policy:base(World)),
    use_model(Policy:[]),
    forall(( member(Clause, Extra) ; written(Clause) ), assertz(Policy:Clause)),
    use_lookahead(Policy:Options),
    set_state(World, Facts).

ahead(Options, Extra, Cell, Action, Outcomes, Value) :-
    policy(Options, Extra, [at(Cell)], Policy),
    foresee(Policy:Action, Outcomes, Value).

% The poster's formula with exact chances, written out apart from the search.
formula(0, _, To, Q) :- !, Q is To / 10.
formula(Depth, From, To, Q) :-
    Less is Depth - 1,
    best(Less, From, Stay),
    ( To =:= 4 -> Reward = 1, Move = 0 ; Reward = 0, best(Less, To, Move) ),
    Q is -0.1 + 0.8 * (Reward + 0.9 * Move) + 0.2 * 0.9 * Stay.

best(Depth, At, Best) :-
    aggregate_all(max(Q), ( between(1, 4, To), abs(At - To) =:= 1, formula(Depth, At, To, Q) ), Best).

near(X, Y) :- abs(X - Y) < 1.0e-9.

:- begin_tests(lookahead).

test(one_step, true(near(Value, -0.1 + 0.8 * 1 + 0.2 * 0.9 * 0.4))) :-
    ahead([], [], 3, go(4), _, Value).

test(formula, [ forall(( member(Depth-Share, [1-true, 2-true, 3-true, 1-false, 2-false]),
                         member(From-To, [1-2, 2-1, 2-3, 3-2, 3-4]) )),
                true(near(Value, Expected)) ]) :-
    ahead([depth(Depth), rewards(5), states(2), share(Share)], [], From, go(To), _, Value),
    formula(Depth, From, To, Expected).

test(m_times_n_samples, Count == 12) :-
    ahead([rewards(4), states(3), share(false)], [], 2, go(3), Outcomes, _),
    length(Outcomes, Count).

test(equal_samples_are_one, Chances == [0.2, 0.8]) :-
    ahead([], [], 2, go(3), Outcomes, _),
    findall(P, member(outcome(chance(P), _, _, _, _), Outcomes), Chances).

test(sharing_changes_no_value, [forall(between(1, 3, From)), true(near(Shared, Plain))]) :-
    Rain = [model_may_come(after(_, wet)), model_fact(after(_, wet), 0.4), (model_bonus(_, -1) :- wet)],
    To is From + 1,
    ahead([depth(2), rewards(3), states(2)], Rain, From, go(To), _, Shared),
    ahead([depth(2), rewards(3), states(2), share(false)], Rain, From, go(To), _, Plain).

test(samples_follow_their_chances, true(abs(Share - 0.8 * 0.3) < 0.02)) :-
    outcomes(0.8, [gain(wet)-0.3], 100, 50, 7, Samples),
    memberchk(sample([], [wet], _, Share), Samples).

test(one_sample_where_sure, Samples == [sample([a], [b], 1.0, 1.0)]) :-
    outcomes(1.0, [gain(b)-1.0, lose(a)-1.0], 1000, 100, 7, Samples).

test(weak_actions_are_pruned, Outcomes-Value == pruned-0.1) :-
    ahead([breadth(1)], [], 2, go(1), Outcomes, Value).

test(a_narrow_search_misses_what_the_tree_undervalues, true(Narrow < Wide)) :-
    Prize = [(model_bonus(_, 5) :- at(1))],
    ahead([depth(2), width(1)], Prize, 3, go(2), _, Narrow),
    ahead([depth(2), width(2)], Prize, 3, go(2), _, Wide).

test(an_impossible_state_leaves_the_tree_value,
     [ forall(member(Trouble, [(repeat, fail), atom_length(_, _)])), Outcomes-Value == impossible-0.3 ]) :-
    ahead([], [(tree_value(_, _) :- at(3), Trouble)], 2, go(3), Outcomes, Value).

test(an_error_in_the_real_state_is_thrown, error(instantiation_error)) :-
    ahead([], [(tree_value(_, _) :- atom_length(_, _))], 2, go(3), _, _).

test(state_and_generator_are_left_alone, Facts-After == [at(2)]-Before) :-
    policy([depth(3)], [], [at(2)], Policy),
    random_property(state(Before)),
    foresee(Policy:go(3), _, _),
    random_property(state(After)),
    corridor(World),
    current_state(World, Facts).

test(chances, all(Fact-Chance == [at(2)-0.2, at(3)-0.8])) :-
    policy([], [], [], Policy),
    next_chance(Policy:[at(2)], go(3), Fact, Exact),
    Chance is round(Exact * 100) / 100.

test(objects_come_from_the_background_too, Objects == [cell-[1, 2, 3, 4]]) :-
    corridor(World),
    set_state(World, [at(2)]),
    objects(World, Objects).

:- end_tests(lookahead).
