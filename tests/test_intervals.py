"""Intervals keep their coverage, and stay within what is possible."""

import numpy as np
import pytest
from scipy.stats import binom, binomtest

import rrl
from rrl.experiments.tables import estimate
from rrl.intervals import score_interval


@pytest.mark.parametrize("size", [3, 20, 100])
def test_on_zeros_and_ones_it_is_the_exact_interval(size):
    ends = np.array([score_interval([1] * k + [0] * (size - k)) for k in range(size + 1)])
    exact = [binomtest(k, size).proportion_ci() for k in range(size + 1)]
    assert ends == pytest.approx(np.array(exact), abs=1e-9)
    for truth in (0.01, 0.1, 0.5, 0.9, 0.99):
        covered = (ends[:, 0] <= truth) & (truth <= ends[:, 1])
        assert binom.pmf(np.arange(size + 1), size, truth) @ covered >= 0.95


DRAWS = {
    "a rare failure, paid in tens": (9.8, 0, 10, lambda rng, n: 10.0 * (rng.random(n) < 0.98)),
    "a rare prize": (0.03, 0, 1, lambda rng, n: 1.0 * (rng.random(n) < 0.03)),
    "a rare slip": (-12.1, -np.inf, 0, lambda rng, n: -12.0 - 2 * (rng.random(n) < 0.05)),
    "shares of 30 starts": (0.99, 0, 1, lambda rng, n: rng.binomial(30, 0.99, n) / 30),
    "seeds that mostly work": (0.92, 0, 1, lambda rng, n: np.where(rng.random(n) < 0.9, 1, 0.2)),
    "normal": (5, -np.inf, np.inf, lambda rng, n: rng.normal(5, 3, n)),
}


@pytest.mark.parametrize("size", [5, 20])
@pytest.mark.parametrize("name", DRAWS)
def test_tables_keep_their_coverage(name, size):
    truth, least, most, draw = DRAWS[name]
    rng = np.random.default_rng(0)
    samples = ([{"mean_return": x} for x in draw(rng, size).tolist()] for _ in range(400))
    _, low, high = np.array([estimate(rows, "mean_return") for rows in samples]).T
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert least <= low.min() and high.max() <= most


def test_costs_get_students_interval():
    found = estimate([{"seconds": x} for x in (11, 12, 13)], "seconds")
    assert found == pytest.approx((12, 12 - 4.3027 / 3**0.5, 12 + 4.3027 / 3**0.5), 1e-4)


def test_twenty_wins_do_not_prove_a_certain_win(blocks):
    class Expert:
        act = staticmethod(blocks.expert)

    result = rrl.evaluate(Expert(), blocks, episodes=20)
    assert result.return_interval == pytest.approx((0.8316, 1), abs=1e-4)
