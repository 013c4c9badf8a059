"""The expert and random play, and scoring one policy against another or at several sizes."""

import json

import numpy as np
import pytest
from support import LAMPS, ON, assert_refused, cli

import rrl
from rrl.intervals import difference_interval

COINS = """\
fluent(tosses(number)).  action(call(side)).
start([tosses(0)]).
legal(call(heads)).  legal(call(tails)).
effect(call(Side), [tosses(N)], [tosses(M)], Paid) :-
    tosses(N), M is N + 1, random_member(Face, [heads, tails]), {paid}.
terminal :- tosses(20).
"""


def test_the_baselines_are_policies(write_world):
    assert "optimal      100.0%" in cli("eval", "expert", "--world", "blocks").stdout
    first, again, other = (rrl.evaluate("random", "blocks", episodes=9, seed=n) for n in (0, 0, 1))
    assert first == again != other
    assert first.mean_steps > 10
    assert_refused(cli("eval", "expert", "--world", write_world(LAMPS)), "no expert/1")


def test_random_play_meets_the_same_luck_and_cannot_foresee_it(write_world):
    heads = write_world("call(heads).", "heads.pl")
    weather = write_world(
        COINS.format(paid="nonvar(Side), ( Face == heads -> Paid = 1 ; Paid = 0 )")
    )
    contrast = rrl.evaluate_against("random", heads, weather, episodes=10)
    assert (contrast.return_difference.mean, contrast.worst) == (0, None)
    guessing = write_world(COINS.format(paid="( Face == Side -> Paid = 1 ; Paid = 0 )"))
    assert rrl.evaluate("random", guessing, episodes=30).mean_return == pytest.approx(10, abs=1.5)


def test_against_gives_the_difference_and_the_worst_start(write_world, tmp_path, blocks):
    rules = write_world(ON.split("\n", 1)[1], "short.pl")
    options = "--world", "blocks", "--episodes", 30, "--max-steps", 20
    data = json.loads(cli("eval", rules, *options, "--against", "expert", "--json").stdout)
    against = data.pop("against")
    assert data == json.loads(cli("eval", rules, *options, "--json").stdout)
    low, high = against["return_difference"]["interval"]
    assert low < data["mean_return"] - against["mean_return"] < high < 0
    assert against["worst"]["returns"] == [0, 1]
    assert against["worst"]["facts"] in cli("eval", rules, *options, "--against", "expert").stdout


@pytest.mark.parametrize("chances", [(0.03, 0.97, 0), (0.02, 0.96, 0.02), (0.3, 0.3, 0.4)])
def test_the_interval_of_a_difference_keeps_its_coverage(chances):
    samples = np.random.default_rng(0).choice([-1, 0, 1], (300, 20), p=chances).tolist()
    truth = chances[2] - chances[0]
    assert (
        np.mean([low <= truth <= high for low, high in map(difference_interval, samples)]) >= 0.95
    )


def test_several_sizes_give_a_row_each_and_a_plot(write_world, tmp_path):
    command = "eval", write_world(ON, "on.pl"), "--world", "blocks", "--episodes", 5
    command += "--sizes", "blocks=4,9", "--against", "expert"
    rows = json.loads(cli(*command, "--json").stdout)["sizes"]
    alone = rrl.evaluate(command[1], "blocks", parameters={"blocks": 9}, episodes=5)
    assert [row["parameters"] for row in rows] == [{"blocks": 4}, {"blocks": 9}]
    assert rows[1]["mean_steps"] == alone.mean_steps
    plot = tmp_path / "plot.svg"
    assert len(cli(*command, "--plot", plot).stdout.splitlines()) == 5
    assert "expert" in plot.read_text()
    assert_refused(cli(*command, "--plot", plot), "--overwrite")
