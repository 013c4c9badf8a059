"""Moving a threshold to where the labels change.

Candidates have a few thresholds on each number, which cost little and show where to look.
A learner then tries the exact values, judged by its own measure.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features.candidates import Candidate
from rrl.features.matrix import FeatureMatrix
from rrl.logic.numeric import NumericFeature
from rrl.logic.scopes import Scope

CUTS_AT_ONCE = 64


def exact_thresholds(
    matrix: FeatureMatrix,
    scope: Scope,
    rows: Indices,
    leader: Candidate | None,
    merit: Callable[[Bits], Floats],
    to_beat: float,
) -> Iterator[tuple[Candidate, Bits]]:
    """Yield each number's best threshold, and the `rows` that it covers, if it has the `merit`.

    The numbers are those that one literal gives of the root, and any that `leader` bounds.
    """
    language, top = matrix.language, Scope.of(scope.root)
    if not language.bias.derived:
        return
    found = [(giver, feature, top) for giver, feature in language.numeric_features(top)]
    if leader and (bounded := NumericFeature.bounded_by(leader.test)):
        found.insert(0, (leader, bounded, scope))
    closed = [language.closed(home, feature) for _, feature, home in found]
    _, leasts, mosts = matrix.ranges(scope.root, closed, rows)
    # Some value is at most a bound just where the least, negated, is at least its negation.
    sides = [(*each, 1, most) for each, most in zip(found, mosts.T, strict=True)]
    for each, least, most in zip(found, leasts.T, mosts.T, strict=True):
        sides += [] if np.array_equal(least, most) else [(*each, -1, -least)]
    bests = _best_bounds([values for *_, values in sides], merit)
    for (giver, feature, home, sign, values), (bound, own) in zip(sides, bests, strict=True):
        if own > to_beat * (1 + 1e-9):
            test = feature.bounded(">=" if sign > 0 else "=<", sign * bound)
            yield (
                Candidate(test if home is scope else scope.opened(test), giver.types),
                values >= bound,
            )


def spaced(values: Floats) -> Floats:
    """Return up to `CUTS_AT_ONCE` of some sorted values, evenly spaced."""
    return values[:: math.ceil(len(values) / CUTS_AT_ONCE) or 1]


def _best_bounds(
    columns: list[Floats], merit: Callable[[Bits], Floats]
) -> list[tuple[float, float]]:
    """Try a few bounds on every column at once, and then those around each one's best."""
    bests = [(0.0, 0.0)] * len(columns)
    open_ = {i: np.unique(values[np.isfinite(values)])[1:] for i, values in enumerate(columns)}
    while tried := {i: spaced(bounds) for i, bounds in open_.items() if len(bounds)}:
        merits = merit(np.hstack([columns[i][:, None] >= cuts for i, cuts in tried.items()]))
        parts = np.split(merits, np.cumsum(list(map(len, tried.values())))[:-1])
        for (i, cuts), own in zip(tried.items(), parts, strict=True):
            best, bounds = int(own.argmax()), open_.pop(i)
            bests[i] = float(cuts[best]), float(own[best])
            if len(cuts) < len(bounds):
                ends = np.r_[bounds[0], cuts, bounds[-1]]
                open_[i] = bounds[(ends[best] <= bounds) & (bounds <= ends[best + 2])]
    return bests
