"""What users of Gymnasium expect, in both directions."""

import gymnasium
import pytest

import rrl

WORLD_ID = "rrl.world.gym_env:rrl/World-v0"
TERMS = ["gear(low)", "gear(high)"]


class Gearbox(gymnasium.Env):
    """It pays 1 a step in gear 6, and never ends."""

    action_space = observation_space = gymnasium.spaces.Discrete(2, start=5)

    def __init__(self, log, size=1):
        self.log = log
        log.append("made")

    def reset(self, *, seed=None, options=None):
        return 5, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return 5, float(action == 6), False, False, {}

    def close(self):
        self.log.append("closed")


@pytest.fixture
def gearbox(write_world):
    path = write_world(
        "parameter(size, 1, ''). constant(gear, high). fluent(on). action(gear(gear)).\n"
        "legal(gear(low)). legal(gear(high))."
    )

    def world(log, actions=TERMS, limit=3, **parameters):
        def make(size):
            return gymnasium.wrappers.TimeLimit(Gearbox(log), limit)

        return rrl.from_gymnasium(make, path, facts=lambda _: ["on"], actions=actions, **parameters)

    return world


def test_a_discrete_space_counts_from_its_start(gearbox):
    assert rrl.play(gearbox([]), lambda state: "gear(high)", 9).total_reward == 3


@pytest.mark.parametrize(
    "actions", [TERMS[:1], [*TERMS, "gear(back)"], TERMS[:1] * 2, dict.fromkeys(TERMS, 0)]
)
def test_actions_that_do_not_fit_the_space_are_refused(gearbox, actions):
    with pytest.raises(rrl.RRLError, match=r"the space Discrete\(2, start=5\)"):
        gearbox([], actions)


def test_every_environment_is_closed(gearbox):
    world = gearbox(log := [], size=[1, 2, 3])
    rrl.evaluate(rrl.train(world, "table", episodes=20).policy, world, episodes=20)
    assert log.count("closed") == log.count("made") > 10


def test_training_keeps_to_the_limit_of_the_environment(gearbox):
    assert rrl.train(gearbox([], limit=250), "table", episodes=1).steps == 250


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, 100),
        ({"max_episode_steps": 300}, 300),
        ({"max_episode_steps": 7}, 7),
        ({"max_steps": 150}, 150),
    ],
)
def test_a_world_keeps_to_the_limit_that_is_given(options, steps):
    env = gymnasium.make(WORLD_ID, world="blocks", blocks=3, **options)
    illegal = int(env.reset(seed=0)[1]["action_mask"].argmin())
    assert [env.step(illegal)[3] for _ in range(steps)] == [False] * (steps - 1) + [True]


def test_a_render_mode_that_is_not_offered_is_refused():
    with pytest.raises(rrl.RRLError, match=r"unknown render_mode 'human'.*ansi"):
        rrl.WorldEnv("blocks", render_mode="human")
