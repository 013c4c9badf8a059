"""TG, RRL-TG and exploration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway
from support import LAMPS

import rrl
from benchmarks.baseline import PlainTGAgent
from rrl.agents import Budget
from rrl.agents.exploration import Exploration
from rrl.agents.tg import TGAgent, TGAgentSettings
from rrl.induction.splits import is_significant, variance_explained
from rrl.induction.tg import TG, TGSettings
from rrl.world import Episode, Transition


@given(st.integers(0, 10**6), st.floats(0.001, 0.5))
def test_the_split_statistics_agree_with_an_analysis_of_variance(seed, level):
    rng = np.random.default_rng(seed)
    holds = np.arange(30) < rng.integers(2, 28)
    targets = rng.normal(size=30) + holds * rng.random()
    yes = np.array([holds.sum()], float), np.array([targets[holds].sum()])
    (explained,) = variance_explained(30, targets.sum(), *yes)
    within = sum(side.var() * len(side) for side in (targets[holds], targets[~holds]))
    assert explained == pytest.approx(targets.var() * 30 - within)
    expected = f_oneway(targets[holds], targets[~holds]).pvalue < level
    assert is_significant(explained, targets.var() * 30, 30, level) == expected


def examples(world, count):
    states = [world.start(seed) for seed in range(count)]
    return [(state, action) for state in states for action in state.actions]


def test_tg_finds_a_chain_whose_first_literal_alone_gains_little(blocks):
    def target(state, action):
        """Whether the moved block lies on one that lies on the floor."""
        below = dict(pair.split(")")[0].split(",") for pair in state.facts.split(",on(")[1:])
        return float(below.get(below[action[5]]) == "floor")

    tree, data = TG(rrl.Language.of(blocks)), examples(blocks, 200)
    for state, action in data:
        tree.learn(state, action, target(state, action))
    assert all(tree.predict(s, [a]) == pytest.approx([target(s, a)], abs=0.01) for s, a in data)
    assert tree.tree().inner_nodes <= 2


def test_tg_rarely_splits_on_noise_and_keeps_few_examples(blocks):
    tree, rng = TG(rrl.Language.of(blocks), TGSettings()), np.random.default_rng(0)
    for state, action in examples(blocks, 150):
        tree.learn(state, action, rng.normal())
    assert tree.tree().inner_nodes == 0
    assert len(tree.snapshot()["leaves"][0][4]) < 100


def test_tg_ends_in_the_tree_of_its_plain_baseline(write_world):

    world = rrl.load_world(
        write_world(
            LAMPS.replace("action(repair(lamp)).", "").replace("legal(repair(L)) :- off(L).", "")
        )
    )
    policies = []
    for kind in (TGAgent, PlainTGAgent):
        agent = kind(
            world.with_parameters(),
            TGAgentSettings(max_steps=6, min_examples=30),
            np.random.default_rng(0),
        )
        for _ in range(60):
            agent.train(Budget())
        policies.append(agent.policy())
    assert policies[0].clauses() == policies[1].clauses()
    assert policies[0].size > 1


@pytest.mark.parametrize("goal", ["stack", "unstack"])
def test_rrl_tg_learns_a_goal(blocks, goal):
    run = rrl.train(blocks.with_parameters(goal=goal, blocks=4), "tg", episodes=400)
    assert rrl.evaluate(run.policy).optimal >= 0.95


def test_an_episode_cut_off_still_has_a_future(blocks):
    agent = TGAgent(blocks, TGAgentSettings(), np.random.default_rng(0))
    start = blocks.start(0)
    agent.q.learn(start, start.actions[0], 1.0)
    going_on, ended = start, start._replace(actions=())
    steps = [Transition(start, start.actions[0], 0.0, after) for after in (going_on, ended)]
    targets = [next(agent.examples(Episode(start, [step])))[2] for step in steps]
    assert targets == [0.9, 0.0]


@pytest.mark.parametrize(
    ("settings", "episode", "shares"),
    [
        ({"temperature": 1, "final_temperature": 0}, 0, [0.155, 0.422, 0.422]),
        ({"temperature": 1, "final_temperature": 0}, 5000, [0, 0.5, 0.5]),
        ({"exploration": "epsilon", "epsilon": 0.9, "final_epsilon": 0.3}, 1250, [0.2, 0.4, 0.4]),
    ],
)
def test_exploration_follows_its_schedule(settings, episode, shares):
    rng, exploration = np.random.default_rng(0), Exploration(**settings)
    picks = [exploration.explore([1000.0, 1001.0, 1001.0], episode, rng) for _ in range(4000)]
    assert np.bincount(picks) / 4000 == pytest.approx(shares, abs=0.025)
