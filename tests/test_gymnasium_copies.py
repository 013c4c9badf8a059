"""Learning from copies of an environment, and from its spaces alone."""

import json
import random
import runpy
import threading

import numpy as np
import pytest
from support import PROJECT, assert_refused, cli

import rrl
from benchmarks.studies.reliability import outcome
from rrl.search import exact
from rrl.search.simulator import RANDOM, Rollouts, Trial, simulator
from rrl.search.stepper import Stepper

gymnasium = pytest.importorskip("gymnasium")
spaces = gymnasium.spaces


class Scales(gymnasium.Env):
    """Say which is heavier: a sack, or four of a bag. The answer is noisy, and ends the episode."""

    action_space, observation_space = spaces.Discrete(2), spaces.Box(-1, 1, (2,))
    steps = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.weights = self.np_random.uniform(-1, 1, 2)
        return self.weights, {}

    def step(self, action):
        Scales.steps += 1
        return (
            self.weights,
            (2 * action - 1) * (self.weights @ [1, -4]) + self.noise(),
            True,
            False,
            {},
        )

    def noise(self):
        return self.np_random.normal()


class Locked(Scales):
    def __init__(self):
        self.lock = threading.Lock()


class Unseeded(Scales):
    def noise(self):
        return random.random()


class Shared(Scales):
    """Its state is where no copy reaches."""

    def noise(self):
        return Scales.steps


class OwnLuck(Scales):
    def __init__(self):
        self.own = np.random.RandomState(0)

    def noise(self):
        return self.own.normal()


class Rebuilt(Scales, gymnasium.utils.EzPickle):
    """A copy is made anew from the arguments, as in Box2D and MuJoCo."""

    def __init__(self):
        gymnasium.utils.EzPickle.__init__(self)


def copied(env, **parameters):
    world = rrl.from_gymnasium(env, **parameters)
    world.try_copying()
    return world


@pytest.mark.parametrize(
    ("env", "rewindable", "deterministic"),
    [
        ("CartPole-v1", True, True),
        ("FrozenLake-v1", True, False),
        (Scales, True, False),
        (Locked, False, False),
        (Unseeded, False, False),
        (Shared, False, False),
        (OwnLuck, False, False),
        (Rebuilt, False, False),
    ],
)
def test_copies_are_used_only_where_they_repeat_the_environment(env, rewindable, deterministic):
    can = copied(env).capabilities
    assert (can.rewindable, can.deterministic) == (rewindable, deterministic)


def test_facts_that_hide_part_of_the_state_are_not_taken_for_it(write_world):
    text = "fluent(leaning). action(left). action(right). legal(left). legal(right)."
    world = rrl.from_gymnasium(
        "CartPole-v1",
        write_world(text),
        facts=lambda x: ["leaning"] * int(x[3] > 0),
        actions=["left", "right"],
    )
    run = rrl.train(world, episodes=1, round_steps=3000, climb_steps=100, seed=1)
    assert [run.policy.best_action(x) for x in ("leaning", "[]")] == ["right", "left"]


def test_a_kept_state_is_reached_again_by_a_world_that_has_no_copy():
    world, other = copied("FrozenLake-v1"), copied("FrozenLake-v1")
    world.start(3)
    stepper = Stepper(world, policy := simulator(world.domain.module, RANDOM))
    stepper.game(Trial(world.kept(), 11, 1), False)
    here, plan, before = stepper.here(), Rollouts(50, 50, 1, 1), other.steps
    rollouts = [
        Stepper(x, policy).returns(here, here.actions, range(1, 30), plan) for x in (world, other)
    ]
    np.testing.assert_array_equal(*rollouts)
    assert len(np.unique(rollouts[0][1])) > 3 and other.steps == before + 1


def test_search_by_copies_finds_the_environments_own_chances():
    world = copied("FrozenLake-v1")
    world.start(0)
    space = exact.search(world, world.kept(), 10_000, seed=1, tries=21)
    table, graph = gymnasium.make("FrozenLake-v1").unwrapped.P, space.graph
    cells = [int(space.state(number).facts[3:-2]) for number in range(len(graph.sizes))]
    endings = [sum(p for p, *_, end in table[cell][a] if end) for cell in cells for a in range(4)]
    assert len(cells) == 11
    assert graph.mean((graph.afters < 0) * 1.0) == pytest.approx(endings, abs=0.05)


def test_weights_are_learned_and_every_step_is_counted(tmp_path):
    Scales.steps, options = 0, {"round_steps": 3000, "seed": 1}
    run = rrl.train(rrl.from_gymnasium(Scales), episodes=2, out=tmp_path / "whole", **options)
    assert run.steps == Scales.steps
    assert run.policy.best_action("x0(0.9), x1(0.15)") == "action_1"
    assert run.policy.best_action("x0(0.9), x1(0.3)") == "action_0"
    for episodes in (1, 2):
        parts = {"episodes": episodes, "out": tmp_path / "parts", "resume": True}
        rrl.train(rrl.from_gymnasium(Scales), **parts | options)
    assert outcome(tmp_path / "parts") == outcome(tmp_path / "whole")


def test_an_environment_that_cannot_be_copied_gets_derived_features_from_experience(write_world):
    class Crates(Locked):
        observation_space = None

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.counts = self.np_random.choice(6, 2, replace=False)
            return self.counts, {}

        def step(self, action):
            return self.counts, float(self.counts[action] == self.counts.max()), True, False, {}

    def facts(counts):
        return [
            f"in(apple({c},{i}),{c})" for c, n in zip("ab", counts, strict=True) for i in range(n)
        ]

    text = "fluent(in(apple, crate)). action(ship(crate)). legal(ship(a)). legal(ship(b))."
    world = rrl.from_gymnasium(
        Crates, write_world(text), facts=facts, actions=["ship(a)", "ship(b)"]
    )
    run = rrl.train(world, episodes=300, seed=1)
    assert run.agent.labeller_name == "fitted_q"
    assert [run.policy.best_action(facts(x)) for x in ([30, 31], [31, 30])] == [
        "ship(b)",
        "ship(a)",
    ]


def with_spaces(observations, actions=None):
    own = {"observation_space": observations, "action_space": actions or spaces.Discrete(2)}
    return type("Env", (Scales,), own)


def test_each_number_of_an_observation_is_a_fact():
    parts = spaces.Tuple([spaces.Discrete(9), spaces.MultiBinary(2)])
    space = spaces.Dict(
        {"Top speed": spaces.Box(0, 9, (1,)), "atom": spaces.Discrete(3), "p": parts}
    )
    observation = {"Top speed": np.float32([0.1]), "atom": 2, "p": (7, np.int8([0, 1]))}
    world = rrl.from_gymnasium(with_spaces(space))
    state = world.domain.read_state(world.adapter.text(observation), {})
    assert state.facts == "['Top speed'(0.1),atom_(2),p_0(7),p_1_0(0),p_1_1(1)]"


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (with_spaces(spaces.Box(0, 1, (84, 84))), "more than 200 numbers"),
        (with_spaces(spaces.Text(5)), "no facts of its own for a Text"),
        (with_spaces(spaces.Discrete(2), spaces.Box(0, 1)), "not Discrete"),
    ],
)
def test_spaces_that_need_the_users_words_are_refused(env, cause):
    with pytest.raises(rrl.RRLError, match=cause):
        rrl.from_gymnasium(env)


def test_an_id_trains_from_the_command_line_and_its_run_plays(tmp_path):
    done = cli("train", "gym:FrozenLake-v1", "-p", "is_slippery=false", "--out", tmp_path / "run")
    assert done.returncode == 0, done.stderr
    assert json.loads(cli("eval", tmp_path / "run", "--json").stdout)["mean_return"] == 1
    again = cli("train", "gym:FrozenLake-v1", "--resume", "--out", tmp_path / "run")
    assert_refused(again, "the parameters that it was given")
    assert_refused(cli("train", "gym:FrozenPond-v1"), "FrozenPond")
    assert_refused(cli("train", "gym:FrozenLake-v1", "-p", "map_name=5x5"), "map_name=5x5")


def test_doorkeys_rules_can_be_said_in_its_vocabulary(tmp_path):
    pytest.importorskip("minigrid")
    world = runpy.run_path(str(PROJECT / "examples" / "doorkey.py"))["doorkey"]()
    (rules := tmp_path / "doorkey.rules").write_text(
        "pickup.\ntoggle if has_key.\n"
        "go(Side) if next(Side,Cell), steps_to(key,beside,Cell,Steps), by least Steps.\n"
        "go(Side) if next(Side,Cell), steps_to(goal,beside,Cell,Steps), by least Steps.\n"
    )
    policy = rrl.load_policy(rules, world)
    assert rrl.evaluate(policy, parameters={"size": 8}, episodes=5).solved == 1
