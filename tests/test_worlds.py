"""The contract of a world, and the blocks world."""

import re
from collections import Counter, deque

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from support import LAMPS

import rrl
from rrl import engine
from rrl.logic.terms import parse

COUNTER = """\
fluent(at(number)).
fluent(flag).
action(up).
start([at(0)]).
legal(up).
"""
UP = "effect(up, [at(N)], [at(M)]) :- at(N), M is N + 1.\n"


def first_step(path):
    world = rrl.load_world(path)
    return world.step(world.start(0), "up")


@pytest.mark.parametrize(
    ("rest", "reward", "facts"),
    [
        ("effect(up, [flag, at(0)], [at(0), at(0)]).", 0, "[at(0)]"),
        ("effect(up, [], [flag]).\neffect(up, [], [at(9)]).", 0, "[flag,at(0)]"),
        ("effect(up, [], [], 2).\nreward(_, 0.5).\nreward(_, 7).", 2.5, "[at(0)]"),
        (UP + "reward(up, N) :- at(N).", 1, "[at(1)]"),
        (
            ":- table now/1.\nnow(N) :- at(N).\nlegal(up) :- now(_).\n"
            + UP
            + "reward(_, N) :- now(N).",
            1,
            "[at(1)]",
        ),
        (
            ":- use_module(library(clpfd)).\neffect(up, [], [at(M)]) :- M #= 2 + 1.",
            0,
            "[at(0),at(3)]",
        ),
        ("fluent(member(a, b)).\neffect(up, [], [member(x, y)]).", 0, "[at(0),member(x,y)]"),
    ],
)
def test_steps_follow_the_contract(write_world, rest, reward, facts):
    got, state = first_step(write_world(COUNTER + rest))
    assert (got, state.facts, state.actions) == (reward, facts, ("up",))


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (
            "effect(up, [], [att(1)]).",
            r":6: effect/3 gives att\(1\), which is not a declared fluent",
        ),
        ("effect(up, [att(0)], []).", r":6: .*att\(0\)"),
        ("effect(up, [], [at(_)]).", r":6: .*not ground"),
        ("effect(up, [], flag).", r":6: .*a list is needed"),
        ("effect(down, [], []).", r":5: the legal action up has no effect"),
        ("legal(down).", r":6: .*down, which is not a declared action"),
        ("flag.", r":6: the fluent flag/0 may not have clauses"),
        ("fluent(length(a, b)).", r":6: .*length/2 is taken"),
        ("background(expert(a)).\nexpert(up).", r":6: .*expert/1 is taken"),
        ("background(near(a)).", r":6: .*near/1 is not defined"),
        ("fluent(on(_, a)).", r":6: .*types of its arguments"),
        (UP + "reward(_, much).", r":7: the reward much is not a finite number"),
        (
            "effect(up, [], []) :- parameter_value(size, _).",
            r":6: the parameter size is not declared",
        ),
    ],
)
def test_a_broken_contract_is_an_error_with_its_line(write_world, rest, message):
    with pytest.raises(rrl.RRLError, match=message):
        first_step(write_world(COUNTER + rest))


@pytest.mark.parametrize(
    ("rest", "solved"),
    [("terminal.", True), ("terminal.\nsolved :- flag.", False), ("", False)],
)
def test_endings(write_world, rest, solved):
    text = COUNTER if rest else COUNTER.replace("legal(up).", "legal(up) :- flag.")
    state = rrl.load_world(write_world(text + rest)).start(0)
    assert (state.terminal, state.solved) == (True, solved)


def test_a_world_may_have_a_header_and_helper_files(write_world):
    write_world(UP, "helper.pl")
    path = write_world(":- module(mine, []).\n:- ensure_loaded(helper).\n" + COUNTER)
    assert first_step(path) == first_step(path)
    assert list(rrl.load_world(path).domain.sources) == ["world.pl", "helper.pl"]


def test_a_range_is_drawn_for_each_episode(write_world):
    world = rrl.load_world(write_world(LAMPS), lamps=range(2, 5))
    assert {len(world.start().actions) for _ in range(40)} == {4, 6, 8}


def test_an_illegal_action_is_refused(blocks):
    with pytest.raises(rrl.RRLError, match="not legal"):
        blocks.step(blocks.start(0), "move(a,a)")


@pytest.mark.parametrize(("goal", "states"), [("on", 73), ("unstack", 72), ("stack", 49)])
def test_blocks_starts_are_uniform_over_the_unsolved_states(blocks, goal, states):
    world = blocks.with_parameters(blocks=4, goal=goal)
    counts = Counter(re.sub(r"goal\(.*?\)+", "", world.start().facts) for _ in range(2000))
    assert len(counts) == states
    assert chisquare(list(counts.values())).pvalue > 0.001


def shortest(world, start):
    distances, queue = {start: 0}, deque([start])
    while not (state := queue.popleft()).solved:
        for action in state.actions:
            if (after := world.step(state, action)[1]) not in distances:
                distances[after] = distances[state] + 1
                queue.append(after)
    return distances[state]


@pytest.mark.parametrize("goal", ["on", "stack", "unstack"])
def test_the_oracle_and_the_expert_agree_with_search(blocks, goal):
    world = blocks.with_parameters(goal=goal)
    for seed in range(10):
        episode = rrl.play(world, world.expert, 20, seed)
        steps = shortest(world, episode.start)
        assert world.domain.optimal_steps(episode.start) == len(episode.transitions) == steps
        assert episode.total_reward == 1


def test_paper_limit_ends_a_slow_episode_with_nothing(blocks):
    world = blocks.with_parameters(goal="unstack", paper_limit=True)
    slow = rrl.play(world, lambda state: min(state.actions, key=lambda a: "floor" in a), 20, seed=1)
    assert len(slow.transitions) == world.domain.optimal_steps(slow.start)
    assert (slow.end.terminal, slow.end.solved, slow.total_reward) == (True, False, 0)
    assert rrl.play(world, world.expert, 20, seed=1).total_reward == 1


ODD = "1", "1.0", "-1", "'A b'", '"s"', "-(a,b)", ":-(a,b)", "[]"
FACTS = st.sampled_from(["flag", *(f"at({x})" for x in ODD)])


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    path = tmp_path_factory.mktemp("counter") / "counter.pl"
    path.write_text(COUNTER + UP)
    return rrl.load_world(path)


@given(states=st.lists(st.lists(FACTS, max_size=4), max_size=6))
def test_a_state_is_written_the_same_whichever_came_before(counter, states):
    for facts in states:
        text = f"[{','.join(facts)}]"
        plain = engine.call("serve:quoted", engine.ask("serve:sort", parse(text)))
        assert counter.domain.read_state(text, {}).facts == plain
