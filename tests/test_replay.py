"""Rules, by search and from experience alone, and the parts that learn them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, PROJECT

import rrl
from rrl.agents.labellers.fitted_q import FittedQ
from rrl.agents.labellers.memory import Memory
from rrl.agents.policy_iteration import PolicyIterationSettings
from rrl.features import FeatureMatrix
from rrl.features.conditions import conditions
from rrl.features.table import Table
from rrl.induction.rule_search import RuleSearch
from rrl.logic.rules import Rule, rule_clauses
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.graph import Graph
from rrl.search.simulator import Game, Trial
from rrl.world import Program, Transition

ICE = """\
% Stepping stones in pairs. A thin one may break, unless it has been planked; any jump may fail.
parameter(length, 3, 'Pairs of stones').
fluent(on(stone)).  fluent(link(stone, stone)).  fluent(thin(stone)).  fluent(drowned).
action(jump(stone)).  action(plank(stone)).
start([on(s(0, 0))|Facts]) :-
    parameter_value(length, N),
    findall(F, ( between(1, N, L), K is L - 1, between(0, 1, I),
                 ( between(0, 1, J), F = link(s(K, J), s(L, I)) ; maybe(0.6), F = thin(s(L, I)) ) ),
            Facts).
legal(jump(S)) :- on(Here), link(Here, S).
legal(plank(S)) :- on(Here), link(Here, S).
effect(jump(_), [], []) :- maybe(0.1).
effect(jump(S), [], [drowned]) :- thin(S), maybe(0.4).
effect(jump(S), [on(Here)], [on(S)]) :- on(Here).
effect(plank(S), [thin(S)], []).
solved :- on(S), \\+ link(S, _).
terminal :- solved ; drowned.
reward(_, -1).
"""


@pytest.fixture(params=["auto", "replay"])
def learner(request):
    return request.param


@pytest.mark.parametrize(("goal", "episodes"), [("on", 200), ("stack", 50), ("unstack", 50)])
def test_a_few_rules_from_small_worlds_are_optimal_in_large_ones(blocks, learner, goal, episodes):
    world = blocks.with_parameters(goal=goal, blocks=range(3, 6))
    run = rrl.train(world, learner, episodes=episodes)
    assert run.policy.size <= 4
    assert learner == "auto" or run.steps == sum(point.length for point in run.curve)
    assert rrl.evaluate(run.policy, world.with_parameters(blocks=30), episodes=20).optimal == 1


def test_it_copes_with_chance_step_costs_and_dead_ends(write_world, learner):
    world = rrl.load_world(write_world(ICE))
    policy = rrl.train(world, learner, episodes=2 if learner == "auto" else 250).policy
    assert rrl.evaluate(policy, world.with_parameters(length=30), episodes=20).solved == 1


def test_it_stops_once_the_rules_hold_and_explains_itself(write_world, learner):
    run = rrl.train(rrl.load_world(write_world(LAMPS)), learner)
    assert run.episodes < 200
    assert "Lamp" in str(run.policy)
    assert run.policy.best_action("off(1), broken(1)") == "repair(1)"
    assert run.policy.why("off(1), broken(1)")[0].startswith("rule(")
    assert 0.5 < run.policy.values("off(1)")["press(1)"] <= 1


def test_it_never_asks_the_oracle_or_the_expert(write_world, learner):
    traps = "optimal_steps(_) :- throw(asked).\nexpert(_) :- throw(asked).\n"
    assert rrl.train(rrl.load_world(write_world(LAMPS + traps)), learner, episodes=40).policy.size


@pytest.mark.parametrize("rest", ["terminal.", "legal(wait)."])
def test_a_world_with_nothing_to_learn_gives_no_rules(write_world, learner, rest):
    text = "fluent(here).\naction(wait).\nstart([here]).\n"
    text += f"effect(wait, [], []).\nlegal(wait) :- fail.\n{rest}"
    assert rrl.train(rrl.load_world(write_world(text)), learner, episodes=20).policy.size == 0


def test_sorting_wastes_no_swap_with_more_crates(learner):
    policy = rrl.train(rrl.load_world("sorting"), learner, episodes=80).policy
    oracle = rrl.load_world(PROJECT / "prolog/worlds/oracles/sorting.pl", crates=20)
    assert rrl.evaluate(policy, oracle, episodes=5).optimal == 1


def table_of(world, states, depth):
    language = rrl.Language.of(world)
    candidates = conditions(language, states, depth)
    return candidates, Table.of(FeatureMatrix(language), candidates, states)


def test_regrets_count_wasted_steps(blocks):
    world = blocks.with_parameters(goal="unstack", blocks=3)
    starts = dict.fromkeys(world.start() for _ in range(200))
    graph, states = Graph.of(Transition(s, a, *world.step(s, a)) for s in starts for a in s.actions)
    distance = world.domain.optimal_steps
    wasted = [1 + distance(world.step(s, a)[1]) - distance(s) for s in states for a in s.actions]
    fit = FittedQ(graph, *table_of(world, list(states), 1), 0.97)
    assert fit.regrets == pytest.approx(wasted, abs=0.05)


@pytest.fixture(scope="module")
def search(blocks):
    states = list(dict.fromkeys(blocks.start(seed) for seed in range(25)))
    candidates, table = table_of(blocks, states, 2)
    regrets = np.random.default_rng(0).random(len(table.owners)) * 3
    return states, RuleSearch(candidates, table, regrets, np.ones(len(states)))


@given(st.randoms())
def test_a_rule_in_prolog_chooses_as_its_columns_say(blocks, search, rng):
    states, search = search
    (each,) = search.candidates
    picked = rng.choice(each.items[:40]), rng.choice(each.items)
    rule = Rule(each.scope, tuple(rng.choice([c, c.negated()]) for c in picked))
    program = Program(blocks.domain.module, rule_clauses((rule,)))
    _, proposed = search.proposed(rule)
    for number, state in enumerate(states):
        first = proposed[search.table.owners == number].argmax()
        assert program.choice(state) == state.actions[first]


VENTS = """\
fluent(vent(vent)).  fluent(cold(vent)).  fluent(windy(vent)).
fluent(old(vent)).  fluent(wet(vent)).
action(wait).  action(open(vent)).
start([vent(v)|Facts]) :- include([_]>>maybe, [cold(v), windy(v), old(v), wet(v)], Facts).
legal(wait).
legal(open(Vent)) :- vent(Vent).
effect(_, [], []).
terminal :- fail.
"""


def test_an_exception_of_two_tests_is_found_where_either_alone_loses(write_world):
    world = rrl.load_world(write_world(VENTS))
    states = list(dict.fromkeys(world.start(seed) for seed in range(200)))
    best = ["wait" if "cold" in x.facts and "windy" in x.facts else "open(v)" for x in states]
    losses = [{"wait": 1, "open(v)": 2}[each] for each in best]
    regrets = [
        n * (a != b) for x, b, n in zip(states, best, losses, strict=True) for a in x.actions
    ]
    candidates, table = table_of(world, states, 1)
    search = RuleSearch(candidates, table, np.array(regrets, float), np.ones(len(states)))
    always = (Rule(candidates[0].scope),)
    assert min(map(search.regret, search.edits(always, 3, new_rules=True))) >= search.regret(always)
    program = Program(world.domain.module, rule_clauses(search.excepted(always)[0]))
    assert list(map(program.choice, states)) == best


@given(st.randoms())
def test_gains_of_all_refinements_at_once_agree_with_one_at_a_time(search, rng):
    _, search = search
    kind, size = search._kinds[0], len(search.weights)
    first, second = rng.sample(range(len(kind.tests)), 2)
    gains, _ = kind.refinements([first], search.weights, np.ones(size))
    for index, column in ((second, second), (second + len(kind.tests), ~second)):
        if len(rows := kind.rows([first, column])) < len(kind.rows([first])):
            regrets, counts = kind.totals(rows, size)
            gain = search.weights @ ((counts - regrets) / np.maximum(counts, 1))
            assert gains[index] == pytest.approx(gain, abs=1e-5)


def test_memory_is_bounded_and_keeps_guidance(blocks):
    memory, episodes = Memory(300), [rrl.play(blocks, blocks.expert, 9, seed) for seed in range(60)]
    memory.add_trace(episodes[0])
    memory.add_trace(episodes[0])
    for episode in episodes[1:]:
        memory.add(episode)
    kept = list(memory)
    assert kept[0] == episodes[0].transitions[0]
    assert kept[-1] == episodes[-1].transitions[-1]
    assert sum(memory.tries.values()) == len(kept) < 100


def test_evaluation_prefers_what_works_and_then_the_least_handicap():
    def play(candidate, trials):
        return [Game(1, 1, 5, (trial.start, candidate) != (0, "c"), False) for trial in trials]

    evaluation = PairedEvaluation({"a": 0.3, "b": 0.2, "c": 0.1}, Objective(has_goal=True), play)
    evaluation.run(Trial(number, 0, 9) for number in range(5))
    assert evaluation.leader() == "b"


MAIL = """\
parameter(letters, 3, 'Letters').
fluent(at(house)).  fluent(house(house)).  fluent(bag(letter)).  fluent(address(letter, house)).
action(go(house)).  action(drop(letter)).
start([at(h(0))|Facts]) :-
    parameter_value(letters, N),
    findall(F, ( between(0, N, I), F = house(h(I))
               ; between(1, N, I), random_between(1, N, H), member(F, [bag(I), address(I, h(H))]) ),
            Facts).
legal(go(H)) :- house(H), \\+ at(H).
legal(drop(L)) :- bag(L), at(H), address(L, H).
effect(go(H), [at(Here)], [at(H)]) :- at(Here).
effect(drop(L), [bag(L)], []).
terminal :- \\+ bag(_).
reward(_, -1).
"""


def test_short_tests_that_cannot_see_a_mistake_do_not_pass_for_exact(write_world, learner):
    world = rrl.load_world(write_world(MAIL))
    policy = rrl.train(world, learner, episodes=150).policy
    assert rrl.evaluate(policy, world.with_parameters(letters=20), episodes=5).solved == 1


def test_each_stage_of_a_curriculum_is_searched_and_then_left(write_world):
    run = rrl.train(write_world(LAMPS), curriculum={"lamps": [1, 2, 5]})
    assert run.episodes < 20
    assert any("off(5)" in label.state.facts for label in run.agent.labeller.state.labels)


def test_a_warm_start_keeps_the_kind_of_policy(write_world, tmp_path):
    path, out = write_world(LAMPS), tmp_path / "run"
    rrl.train(path, policy_class="scores", episodes=1, out=out)
    assert rrl.train(path, start_from=out, episodes=1).policy.kind == "linear"
    with pytest.raises(rrl.RRLError, match="use its policy_class, which is scores"):
        rrl.train(path, start_from=out, policy_class="rules")


def test_no_two_parts_of_the_loop_share_the_name_of_a_setting():
    names = [name for part in PolicyIterationSettings.__bases__ for name in part.names()]
    assert len(names) == len(set(names))
