"""`rrl verify`, against a plain exhaustive check."""

import itertools
import json
import re

import pytest
from support import LAMPS, ON, assert_refused, cli

import rrl
from rrl.world import transitions

PLANKS = """\
fluent(at(number)).  action(walk).  action(leap).
start([at(0)]).
legal(walk).  legal(leap).
effect(walk, [at(X)], [at(Y)]) :- at(X), ( maybe({luck}) -> Y is X + 1 ; Y = X ).
effect(leap, [at(X)], [at(Y)]) :- at(X), Y is X + 2.
terminal :- at(X), X >= 3.
solved :- at(3).
reward(_, -1).
"""


def every_start(world, names="abc"):
    for supports in itertools.product([*names, "floor"], repeat=len(names)):
        on = dict(zip(names, supports, strict=True))
        grounded = {"floor"}
        for _ in names:
            grounded |= {block for block in names if on[block] in grounded}
        if len(grounded) > len(names) and all(supports.count(block) < 2 for block in names):
            clear = [block for block in names if block not in supports]
            for upper, lower in itertools.permutations(names, 2):
                facts = {"on": on, "clear": clear, "goal": [("on", upper, lower)]}
                if on[upper] != lower:
                    yield world.domain.read_state(facts, world.parameters)


def variants():
    """The right list, and it with each rule or test left out."""
    lines = ON.splitlines(keepends=True)
    yield ON
    yield from (ON.replace(line, "") for line in lines)
    for pattern in r" goal\S*\),", r", above\S*\)", r" if goal\S*\)(?=\.)":
        yield from (ON[: test.start()] + ON[test.end() :] for test in re.finditer(pattern, ON))


@pytest.mark.filterwarnings("ignore:.*used only once")
@pytest.mark.parametrize("text", list(variants()), ids=lambda text: len(text))
def test_it_agrees_with_playing_every_start(write_world, blocks, text):
    world = blocks.with_parameters(blocks=3)
    policy, starts = rrl.load_policy(write_world(text, "rules.pl"), world), list(every_start(world))
    games = [list(transitions(world, policy.act, start, 14)) for start in starts]
    result = rrl.verify(policy)
    assert sorted(result.starts) == sorted(start.facts for start in starts)
    assert result.failing == sum(not game[-1].after.solved for game in games)
    if result.ok:
        assert result.is_proof
        wasted = (len(game) - world.domain.optimal_steps(game[0].state) for game in games)
        assert result.regret.amount == max(wasted)
        return
    found, failed = result.counterexample, [x for x in games if not x[-1].after.solved]
    assert len(found.steps) == min(len({step.state for step in game}) for game in failed)
    game = next(game for game in failed if game[0].state.facts == found.start)
    assert [(x.state.facts, x.action) for x in game[: len(found.steps)]] == [
        x[:2] for x in found.steps
    ]
    state, action, *_ = game[found.blamed]
    left = (world.domain.optimal_steps(world.step(state, x)[1]) for x in (found.better, action))
    assert next(left) < next(left)


def test_a_dead_end_is_shown_with_its_rule_and_a_better_action(write_world, tmp_path):
    (
        write_world(PLANKS.replace("maybe({luck})", "true"), "planks.pl"),
        write_world("leap.", "leap.pl"),
    )
    result = cli("verify", "leap.pl", "--world", "planks.pl", cwd=tmp_path)
    assert result.returncode == 1
    assert result.stdout.endswith(
        "  step 2: leap, by rule 1\nThis is a dead end:\n  [at(4)]\n"
        "At step 2, walk is better than leap.\n  The facts: [at(2)]\n  The rule: 1. leap.\n"
    )


def test_regret_is_found_by_search_where_there_is_no_oracle(write_world, tmp_path):
    (
        write_world(PLANKS.replace("maybe({luck})", "true"), "planks.pl"),
        write_world("walk.", "walk.pl"),
    )
    result = cli("verify", "walk.pl", "--world", "planks.pl", "--json", cwd=tmp_path)
    data = json.loads(result.stdout)
    assert (result.returncode, data["is_proof"], data["starts"]) == (0, True, ["[at(0)]"])
    assert data["regret"] == {"amount": 1, "unit": "return", "start": "[at(0)]", "starts": 1}


@pytest.mark.parametrize("luck", [0.5, 0.002])
def test_chance_gives_no_proof_and_no_false_loop(write_world, luck):
    result = rrl.verify(write_world("walk.", "walk.pl"), write_world(PLANKS.format(luck=luck)))
    assert (result.ok, result.is_proof, result.states) == (True, False, 4)
    assert "not a proof" in str(result)


def test_past_its_limit_it_claims_no_proof(write_world, blocks):
    result = rrl.verify(write_world(ON, "on.pl"), blocks, max_states=50)
    assert (result.ok, result.is_proof, result.states) == (True, False, 50)
    assert "the limit on states was reached" in str(result)


def test_an_error_in_a_rule_is_no_counterexample(write_world):
    rules = write_world("press(L) if working(L), 1 // 0 > 2.", "rules.pl")
    assert_refused(cli("verify", rules, "--world", write_world(LAMPS)), "zero_divisor")
    assert_refused(cli("verify", "random", "--world", "tetris"), "no goal")


def test_a_rare_dead_end_is_found(write_world):
    world = write_world(PLANKS.format(luck=0.995).replace("; Y = X )", "; Y = 9 )"))
    assert rrl.verify(write_world("walk.", "walk.pl"), world).counterexample.end == "[at(9)]"


def test_a_policy_that_wanders_off_for_ever_does_not_pass(write_world):
    world = write_world(PLANKS.format(luck=1).replace("X >= 3", "X =:= 3"))
    result = cli("verify", write_world("leap.", "leap.pl"), "--world", world, "--max-states", 99)
    assert (result.returncode, "never reached the goal" in result.stdout) == (1, True)
    assert cli("verify", "missing.pl", "--world", world).returncode == 2
