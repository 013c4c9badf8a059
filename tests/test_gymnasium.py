"""Worlds as Gymnasium environments, and environments as worlds."""

import runpy
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LAMPS, PROJECT

import rrl
from benchmarks.studies.reliability import outcome
from benchmarks.studies.taxi import exact_returns
from rrl.experiments import compare
from rrl.world.gym_world import from_gymnasium

gymnasium = pytest.importorskip("gymnasium")
check_env = pytest.importorskip("gymnasium.utils.env_checker").check_env
WorldEnv = pytest.importorskip("rrl.world.gym_env").WorldEnv

EXAMPLE = runpy.run_path(str(PROJECT / "examples" / "taxi.py"))
CORRIDOR = """\
parameter(length, 3, 'Cells').
fluent(at(number)).
action(left).
action(right).
legal(left).
legal(right).
"""


class Corridor(gymnasium.Env):
    """Reaching the right end earns 1. It cuts an episode off after 6 steps."""

    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, length=3):
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell, self.steps = self.np_random.integers(self.length), 0
        return self.cell, {}

    def step(self, action):
        self.cell, self.steps = max(self.cell + 2 * action - 1, 0), self.steps + 1
        ended = self.cell == self.length
        return self.cell, float(ended), ended, self.steps == 6, {}


@pytest.fixture
def corridor(write_world):
    def make(env=Corridor, text=CORRIDOR, **changes):
        options = {"facts": lambda cell: [f"at({cell})"], "actions": ["left", "right"]}
        return from_gymnasium(env, write_world(text), **options | changes)

    return make


@pytest.fixture(scope="module")
def env():
    return WorldEnv("blocks", blocks=range(3, 5), goal=["on", "stack"], slip=0.2, max_steps=8)


@pytest.mark.parametrize("world", ["blocks", "logistics", "tetris", "digger"])
def test_worlds_pass_check_env_with_no_warning(world):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("rrl.world.gym_env:rrl/World-v0", world=world).unwrapped)


@given(st.integers(0, 2**32))
def test_bits_and_masks_say_what_the_state_says(env, seed):
    bits, info = env.reset(seed=seed)
    env.action_space.seed(seed)
    for step in range(1, 9):
        facts = ",".join(np.array(env.facts)[bits == 1])
        assert f"[{facts}]" == env.state.facts
        assert tuple(np.array(env.actions)[info["action_mask"] == 1]) == env.state.actions != ()
        bits, reward, ended, cut_off, info = env.step(env.action_space.sample(info["action_mask"]))
        assert reward == ended == info["is_success"]
        assert cut_off == (step == 8 and not ended)
        if ended:
            break


def test_an_illegal_action_changes_nothing():
    env = WorldEnv("blocks", blocks=3, illegal_reward=-2)
    bits, info = env.reset(seed=0)
    after, reward, *_ = env.step(np.argmin(info["action_mask"]))
    assert (after.tolist(), reward, env.world.steps) == (bits.tolist(), -2, 0)
    with pytest.raises(rrl.RRLError, match="an action is a number below"):
        env.step(-1)


def test_an_object_that_play_did_not_show_can_be_listed(write_world):
    counter = write_world(
        "fluent(n(number)). action(up). start([n(0)]). legal(up).\n"
        "effect(up, [n(N)], [n(M)]) :- n(N), M is N + 150.\n"
    )

    def count(**options):
        env = WorldEnv(counter, max_steps=200, **options)
        env.reset()
        return [env.step(0)[0].argmax() for _ in range(101)][-1]

    with pytest.raises(rrl.RRLError, match=r"n\(15150\) has an object that random play"):
        count()
    assert count(objects={"number": [15150]}) == 101


def test_too_large_a_world_is_refused(write_world):
    world = write_world(LAMPS + "fluent(wire(lamp, lamp, lamp, lamp)).")
    with pytest.raises(rrl.RRLError, match="more than 1,000,000 ground fluents"):
        WorldEnv(world, objects={"lamp": range(50)})


def test_truncation_is_not_termination(corridor):
    world = corridor()
    cut_off = rrl.play(world, lambda state: "left", 100)
    assert (len(cut_off.transitions), cut_off.end.terminal) == (6, False)
    ended = rrl.play(world, lambda state: "right", 100)
    assert (ended.end.terminal, ended.total_reward) == (True, 1)


def test_it_cannot_restart_from_a_state(corridor):
    world = corridor(length=50)
    world.step(start := world.start(0), "right")
    with pytest.raises(rrl.RRLError, match="cannot restart from a state"):
        world.step(start, "right")
    with pytest.raises(rrl.RRLError, match="cannot restart from a state"):
        world.step(rrl.play(world, lambda state: "left", 100).end, "left")


def test_rollouts_refuse_it(corridor):
    with pytest.raises(rrl.RRLError, match="rollout"):
        rrl.train(corridor(), "rollout")


@pytest.mark.parametrize("kind", [Corridor, Corridor()], ids=["maker", "instance"])
def test_it_is_learned_saved_and_resumed(corridor, tmp_path, kind):
    world = corridor(kind, length=range(2, 4))
    rrl.train(world, "table", episodes=40, out=tmp_path / "whole")
    for episodes in (15, 40):
        rrl.train(world, "table", episodes=episodes, out=tmp_path / "parts", resume=True)
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")
    policy = rrl.load_policy(tmp_path / "whole")
    assert rrl.evaluate(policy, world).mean_return == 1
    with pytest.raises(rrl.RRLError, match="dynamics are in Python"):
        rrl.evaluate(policy)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"facts": lambda cell: [f"on({cell})"]}, "not a declared fluent"),
        ({"facts": lambda cell: ["at(X)"]}, "not ground"),
        ({"facts": lambda cell: [cell]}, "facts must be texts"),
        ({"actions": ["up", "right"]}, "legal/1 gives left"),
        ({"env": "Nowhere-v0"}, "cannot make the environment"),
        ({"text": CORRIDOR + "solved :- at(3)."}, "define both"),
    ],
)
def test_a_mistaken_adapter_is_refused(corridor, changes, cause):
    with pytest.raises(rrl.RRLError, match=cause):
        rrl.play(corridor(**changes), lambda state: "left", 1)


def test_taxis_facts_and_map_agree_with_the_environment():
    world, env = EXAMPLE["taxi"](), gymnasium.make(EXAMPLE["TAXI"]).unwrapped
    for observation in range(0, 500, 7):
        row, column, _, destination = env.decode(observation)
        expected = {f"taxi({row},{column})", f"destination({EXAMPLE['STOPS'][destination]})"}
        assert expected < {*EXAMPLE["facts"](observation)}

    class Driver(rrl.TreePolicy):
        def clauses(self):
            return """
                policy_rule(1, pickup) :- waiting(S), at(S).
                policy_rule(2, move(D)) :- waiting(S), nearer(D, S).
                policy_rule(3, move(D)) :- destination(S), nearer(D, S).
                policy_rule(4, dropoff).
            """

    returns = exact_returns(Driver(world, None), world)
    assert returns["expected_return"] == pytest.approx(returns["optimal_return"])
    assert returns["optimal_return"] == pytest.approx(7.93)


def test_a_comparison_takes_a_gymnasium_world(corridor):
    options = {"test_on": {"length": [2, 3]}, "episodes": 40, "seeds": 1, "jobs": 1}
    assert [row["mean_return"] for row in compare(corridor(), "table", **options).rows] == [1, 1]
