"""Confidence intervals for a mean."""

import math
import statistics
from collections.abc import Sequence

TAIL = 0.025
"""The chance left on each side of a 95% interval."""


def score_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Return a 95% interval for a mean return or share; none for one value.

    Student's interval trusts the sample's spread, and so fails when a rare outcome is missing
    from it. This one allows for one more value, at either end of the range. On zeros and ones
    that is Clopper and Pearson's exact interval.

    >>> [round(end, 3) for end in score_interval([1] * 19 + [0])]
    [0.751, 0.999]
    """
    if len(values) < 2:
        return None
    low, high, is_bounded = _range(values)
    shares = [(value - low) / (high - low) for value in values]
    ends = _quantile([*shares, 0], TAIL), _quantile([*shares, 1], 1 - TAIL)
    first, last = (low + (high - low) * end for end in ends)
    if is_bounded:
        return first, last
    student = student_interval(values)
    return min(first, student[0]), max(last, student[1])


def difference_interval(differences: Sequence[float]) -> tuple[float, float] | None:
    """The same for paired differences, where the missing outcome may favour either side.

    >>> [round(end, 3) for end in difference_interval([1] + [0] * 19)]
    [-0.129, 0.217]
    """
    if len(differences) < 2:
        return None
    most = max(map(abs, differences)) or 1
    shares = [(value / most + 1) / 2 for value in differences]
    low, high = _quantile([*shares, 0], TAIL), _quantile([*shares, 1], 1 - TAIL)
    return most * (2 * low - 1), most * (2 * high - 1)


def student_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return Student's 95% interval, cut off at zero if all the values lie on one side of it."""
    from scipy.special import stdtrit  # slow to import

    mean, error = statistics.fmean(values), statistics.stdev(values) / math.sqrt(len(values))
    half = error * float(stdtrit(len(values) - 1, 1 - TAIL))
    floor, ceiling = 0 if min(values) >= 0 else -math.inf, 0 if max(values) <= 0 else math.inf
    return max(mean - half, floor), min(mean + half, ceiling)


def _range(values: Sequence[float]) -> tuple[float, float, bool]:
    """Guess the least and the greatest possible value, and whether the guess can be trusted."""
    low, high = min(values), max(values)
    for unit in (0, -1):
        if unit <= low and high <= unit + 1:
            return unit, unit + 1, True
    if low == high:  # a gain may be missed, and a cost may be spared or doubled
        return min(0, 2 * low), max(0, high), True
    return low, high, len(set(values)) <= min(3, len(values) // 2)  # as for win, draw and loss


def _quantile(shares: Sequence[float], chance: float) -> float:
    """Of the mean under random weights (Gaffke's bound), by a beta of the same two moments."""
    from scipy.special import betaincinv  # slow to import

    mean, variance = statistics.fmean(shares), statistics.pvariance(shares) / (len(shares) + 1)
    if variance < 1e-24:
        return mean
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, chance))
