"""The model learner: its model, its lookahead, and its run folder."""

import random
import re
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, assert_refused, cli, swipl

import rrl
from rrl import engine
from rrl.errors import RRLError
from rrl.logic.terms import parse, show
from rrl.policy.lookahead import load_model
from rrl.policy.model.accuracy import STATE
from rrl.policy.network import grounded_network
from rrl.world import Program, play

FACTS = "on(a,b), on(b,floor), on(c,floor), clear(a), clear(c), goal(on(b,c))"
# Pressing a lamp breaks each other one with chance 0.3.
FRAGILE = LAMPS.replace(
    "effect(press(L), [off(L)], []) :- working(L).",
    "effect(press(L), [off(L)], Broken) :- working(L),\n"
    "    findall(broken(M), (off(M), M \\== L, maybe(0.3)), Broken).",
)


def wander(world, seed, steps=20):
    rng = random.Random(seed)
    return play(world, lambda state: rng.choice(state.actions), steps, seed).transitions


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("model") / "run"


@pytest.fixture(scope="module")
def policy(folder):
    world = rrl.load_world("blocks", blocks=4, slip=0.2)
    return rrl.train(world, "model", episodes=120, seed=0, out=folder).policy


@pytest.fixture(scope="module")
def larger(policy):
    return policy.world.with_parameters(blocks=9, slip=0)


def test_it_solves_what_it_was_trained_on(policy):
    assert policy.trust == 0.9
    steady = policy.world.with_parameters(slip=0)
    assert rrl.evaluate(policy, steady, episodes=30, max_steps=8).optimal >= 0.85


def test_the_chance_of_a_slip_is_learned(policy):
    chances = policy.model.chances(FACTS, "move(a, floor)")
    assert chances["clear(b)"] == pytest.approx(0.8, abs=0.05)
    assert chances["on(a,b)"] == pytest.approx(1 - chances["on(a,floor)"])
    assert policy.model.chance(FACTS, "move(a,floor)", "clear(b)") == chances["clear(b)"]
    assert policy.model.chance(FACTS, "move(a,floor)", "on(b,floor)") == 1
    assert policy.model.chance(FACTS, "move(a,floor)", "on(c,a)") == 0


@given(seed=st.integers(0, 10**6))
def test_the_model_carries_to_a_larger_world(policy, larger, seed):
    scores = policy.model.check(wander(larger, seed, 6)).scores
    assert scores[STATE].cases > 0
    assert {score.share for score in scores.values()} == {1}


def test_a_wrong_model_is_found_out(policy, larger):
    blind = replace(policy.model, reach=tuple(x for x in policy.model.reach if "clear" not in x))
    scores = blind.check(wander(larger, 0)).scores
    assert (scores["on/2"].share, scores["clear/1"].share) == (1, 0)


@given(seed=st.integers(0, 10**6))
def test_visiting_the_suspects_agrees_with_asking_every_tree(policy, larger, seed):
    model = policy.model
    state, action, _, _ = wander(larger, seed, 1)[0]
    module = larger.domain.module
    where = *model.place(state), action, state.facts, ["on/2", "clear/1"]
    items = engine.lines("model/dynamics:examples", *where)
    subjects, held = items[::2], map(int, items[1::2])
    plain = Program(module, model.trees["fact"].clauses()).values(state, subjects)
    (acts,) = Program(module, model.trees["acts"].clauses()).values(state, [action])
    chances = model.chances(state, action)
    for subject, now, holds in zip(subjects, held, plain, strict=True):
        fact = show(parse(subject).args[1])
        assert chances.get(fact, 0) == pytest.approx(acts * holds + (1 - acts) * now)
    everything, visited = engine.ask("model/dynamics:visits", *model.place(state), action)
    assert visited < len(subjects) < everything


def test_sharing_changes_no_value(policy):
    small = {"rewards": 3, "states": 2}
    plain = policy.with_settings(share=False, **small).values(FACTS)
    assert policy.with_settings(**small).values(FACTS) == pytest.approx(plain)
    assert policy.with_settings(depth=0).values(FACTS) != pytest.approx(plain)


def test_lookahead_takes_no_simulator_step_and_no_random_number(policy):
    world = policy.world
    before = world.steps, world.random_state
    policy.with_settings(depth=3).best_action(FACTS)
    assert (world.steps, world.random_state) == before


def test_why_shows_what_was_foreseen_and_the_tree(policy):
    reasons = policy.why(FACTS, "move(a,floor)")
    assert "lost([on(a,b)]),gained([clear(b),on(a,floor)])" in reasons[0]
    assert "goal(on(b,c))" in reasons


def test_the_saved_policy_looks_ahead_in_plain_prolog_without_the_effects(policy, folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "moved")
    source = moved / "world" / "blocks.pl"
    traps = "effect(_, _, _) :- throw(x).\nreward(_, _) :- throw(x).\nterminal :- throw(x).\n"
    source.write_text(traps + source.read_text())
    goal = (
        f"S = [{FACTS}], reverse(S, R), forall(value(R, _, V), writeln(V)), "
        "policy:next_chance(S, move(a,floor), clear(b), P), writeln(P)"
    )
    expected = [
        *policy.values(FACTS).values(),
        policy.model.chance(FACTS, "move(a,floor)", "clear(b)"),
    ]
    assert list(map(float, swipl(goal, moved / "policy.pl").split())) == pytest.approx(expected)


def test_the_model_is_saved_with_the_run(policy, folder):
    assert rrl.load_policy(folder).clauses() == policy.clauses()
    assert str(load_model(folder)) == str(policy.model)


def test_the_network_links_what_the_trees_ask(policy):
    graph = grounded_network(policy.model, FACTS, "move(a,c)")
    nodes = re.findall(r'(now|next)(\d+) \[label="([^"\\]*)', graph)
    name = {(side, fact): side + number for side, number, fact in nodes}
    assert f"do -> {name['next', 'on(a,c)']} " in graph
    assert f"{name['now', 'on(b,floor)']} -> {name['next', 'on(b,floor)']} [color=grey]" in graph
    assert f"do -> {name['next', 'on(b,floor)']} " not in graph


def test_the_command(policy, folder):
    ask = "model", folder, "--state", FACTS, "--action"
    chance = policy.model.chance(FACTS, "move(a,floor)", "clear(b)")
    printed = cli(*ask, "move(a,floor)", "--fact", "clear(b)").stdout
    assert float(printed) == pytest.approx(chance, abs=1e-3)
    assert_refused(cli(*ask, "move(b,c)"), "move(b,c) is not legal")


@pytest.mark.parametrize(
    ("fact", "cause"), [("lit(a)", "not a declared fluent"), ("clear(X)", "variable")]
)
def test_a_bad_fact_is_refused(policy, fact, cause):
    with pytest.raises(RRLError, match=cause):
        policy.model.chance(FACTS, "move(a,floor)", fact)


def test_another_learner_has_no_model(blocks, tmp_path):
    rrl.train(blocks, "tg", episodes=0, out=tmp_path)
    with pytest.raises(RRLError, match="has no model"):
        load_model(tmp_path)


def test_a_model_that_cannot_be_right_leaves_plain_tg():
    world = rrl.load_world("blocks", blocks=3, goal="stack", paper_limit=True)
    model, tg = (rrl.train(world, name, episodes=120, seed=1) for name in ("model", "tg"))
    assert model.policy.model.accuracy.scores["moves_left/1"].right == 0
    assert model.policy.size > 1
    assert (model.policy.q_tree, model.steps) == (tg.policy.q_tree, tg.steps)
    assert "foresee" not in model.policy.clauses()


def test_lamps_have_conditional_effects(write_world):
    policy = rrl.train(rrl.load_world(write_world(LAMPS)), "model", episodes=400).policy
    facts = "off(1), off(2), broken(2)"
    assert [policy.model.chance(facts, f"press({x})", f"off({x})") for x in (1, 2)] == [0, 1]
    assert rrl.evaluate(policy, episodes=20, max_steps=12).solved == 1


def test_each_fact_may_have_a_chance_of_its_own(write_world):
    world = rrl.load_world(write_world(FRAGILE), lamps=5)
    model = rrl.train(world, "model", episodes=100, depth=0).policy.model
    chances = model.chances("off(1), off(2)", "press(1)")
    assert chances["broken(2)"] == pytest.approx(0.3, abs=0.06)
    assert "broken(1)" not in chances


def test_a_reward_may_depend_on_the_state_before(write_world):
    text = LAMPS.replace(
        "effect(repair(L), [broken(L)], []).",
        "effect(repair(L), [broken(L)], [], R) :- ( broken(L) -> R = -0.1 ; R = -0.3 ).",
    )
    world = rrl.load_world(write_world(text))
    model = rrl.train(world, "model", episodes=80, depth=0).policy.model
    assert "reward" in model.trees
    moves = [move for seed in range(10) for move in wander(world, seed)]
    assert model.check(moves).scores["reward"].share == 1


def test_a_resumed_run_ends_as_an_unbroken_one(write_world, tmp_path):
    world = rrl.load_world(write_world(FRAGILE))
    settings = {"seed": 2, "min_accuracy": 0.3}
    whole = rrl.train(world, "model", episodes=60, **settings).policy
    rrl.train(world, "model", episodes=25, out=tmp_path / "run", **settings)
    resumed = rrl.train(world, episodes=60, out=tmp_path / "run", resume=True).policy
    assert whole.trust > 0
    assert (str(resumed), resumed.clauses()) == (str(whole), whole.clauses())


def test_the_model_learns_from_guidance():
    world = rrl.load_world("logistics")
    traces = [play(world, world.expert, 20, seed) for seed in range(60)]
    run = rrl.train(world, "model", episodes=1, max_steps=1, guide=traces, guide_first=True)
    moves = play(world, world.expert, 20, 99).transitions
    assert {score.share for score in run.policy.model.check(moves).scores.values()} == {1}
