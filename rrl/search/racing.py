"""Racing: spending rollouts on the actions that may yet be best."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from rrl.arrays import Floats

T = TypeVar("T")

FIRST_HEAT = 2
ERRORS = 2
"""The standard errors by which an action must trail the best to be dropped."""


def raced(actions: Sequence[T], sample: Callable[[Sequence[T], int], Floats], most: int) -> Floats:
    """Estimate each action's value, from at `most` so many lucks.

    `sample` gives the returns of some actions on so many new lucks, with a row for each luck.

    >>> raced([1.0, 3.0], lambda actions, count: np.tile(actions, (count, 1)), 8).tolist()
    [1.0, 3.0]
    """
    alive, values = np.arange(len(actions)), np.zeros(len(actions))
    returns = np.zeros((0, len(actions)))
    while len(returns) < most:
        count = min(max(len(returns), FIRST_HEAT), most - len(returns))
        returns = np.vstack([returns, sample([actions[i] for i in alive.tolist()], count)])
        means = returns.mean(axis=0)
        # Those that were dropped missed the later luck, so they keep their distance.
        values += means.mean() - values[alive].mean()
        values[alive] = means
        gaps = returns[:, [means.argmax()]] - returns
        errors = gaps.std(axis=0, ddof=1) / len(gaps) ** 0.5
        doubt = 1 + 1 / (len(gaps) - 1)  # a few lucks say little of the error
        is_close = gaps.mean(axis=0) <= ERRORS * doubt * errors
        if not gaps[:, is_close].any():
            break
        alive, returns = alive[is_close], returns[:, is_close]
    return values
