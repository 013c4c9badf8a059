"""G-RRL: every learner profits from traces, which come when they are due."""

import pytest
from support import assert_refused, cli

import rrl
from rrl.agents import EXPLORERS
from rrl.agents.guidance import Guidance
from rrl.runs.recording import record

# One wrong key ends the episode, so random play opens the lock once in 5^6 tries.
LOCK = """
fluent(pins(term)).  fluent(jammed).  action(turn(key)).
background(fits(key)).  background(depth(+key, number)).
start([pins([c, e, b, d, e, c])]).
legal(turn(Key)) :- member(Key, [a, b, c, d, e]).
fits(Key) :- pins([Key|_]).
depth(Key, Depth) :- ( fits(Key) -> Depth = 1 ; Depth = 0 ).
effect(turn(Key), [pins([Key|Pins])], [pins(Pins)]) :- pins([Key|Pins]).
effect(_, [], [jammed]).
solved :- pins([]).
terminal :- solved ; jammed.
reward(_, 1) :- solved.
expert(turn(Key)) :- fits(Key).
"""
OPTIONS = {
    "tg": {"episodes": 100, "min_examples": 20},
    "model": {"episodes": 100, "min_examples": 20},
    "rollout": {"episodes": 6, "walks": 2, "workers": 1, "guide_every": 1},
}


@pytest.mark.parametrize("learner", sorted(set(EXPLORERS) - {"auto", "pddl"}))  # those search
def test_a_trace_teaches_what_exploring_does_not_find(learner, write_world, tmp_path):
    world = rrl.load_world(write_world(LOCK))
    record(world, episodes=1, out=tmp_path / "open.trace")

    def solved(**guide):
        run = rrl.train(world, learner, **{"episodes": 15} | OPTIONS.get(learner, {}), **guide)
        return rrl.evaluate(run.policy, episodes=1).solved

    assert solved() == 0
    assert solved(guide=tmp_path / "open.trace") == 1


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "abc,,,b,,,c,,,a"),
        ({"guide_first": False}, "a,,,b,,,c,,,a"),
        ({"guide_every": 1, "guide_first": False}, "a,b,c,a,b,c,a,b,c,a"),
        ({"guide_every": 0}, "abc,,,,,,,,,"),
        ({"guide_every": 0, "guide_first": False}, "abc,,,,,,,,,"),
    ],
)
def test_traces_come_in_turn(settings, expected):
    guidance = Guidance(**settings)
    assert ",".join("".join(guidance.due("abc", n)) for n in range(10)) == expected
    assert not any(guidance.due([], n) for n in range(10))


def test_traces_of_other_sizes_guide_a_run(blocks):
    traces = record(blocks.with_parameters(blocks=8), episodes=2)
    small = blocks.with_parameters(blocks=3)
    policy = rrl.train(small, "table", episodes=1, guide=traces).policy
    steps = [step for trace in traces for step in trace.transitions]
    assert [policy.act(step.state) for step in steps] == [step.action for step in steps]


def test_a_wrong_trace_is_refused_before_a_run_folder_is_made(tmp_path):
    result = cli("train", "blocks", "--guide", "digger", "--out", tmp_path / "run")
    assert_refused(result, "digger.trace:4:", "world digger, not of blocks")
    assert not (tmp_path / "run").exists()


def test_a_run_of_no_episodes_learns_from_its_guidance_alone(blocks):
    world = blocks.with_parameters(goal="unstack")
    traces = [rrl.play(world, world.expert, 20, seed) for seed in range(20)]
    run = rrl.train(world, episodes=0, guide=traces)
    assert (run.steps, rrl.evaluate(run.policy).optimal) == (0, 1)
