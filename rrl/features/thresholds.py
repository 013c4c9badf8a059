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
) -> Iterator[tuple[Candidate, Bits]]:
    """Yield the threshold with most `merit` on some numbers, and which of `rows` it covers.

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
    for (giver, feature, home), least, most in zip(found, leasts.T, mosts.T, strict=True):
        # Some value is at most a bound just where the least, negated, is at least its negation.
        for relation, sign, values in (">=", 1, most), ("=<", -1, -least):
            is_new = sign > 0 or not np.array_equal(least, most)
            if is_new and (bound := _best_bound(values, merit)) is not None:
                test = feature.bounded(relation, sign * bound)
                test = test if home is scope else scope.opened(test)
                yield Candidate(test, giver.types), values >= bound


def spaced(values: Floats) -> Floats:
    """Return up to `CUTS_AT_ONCE` of some sorted values, evenly spaced."""
    return values[:: math.ceil(len(values) / CUTS_AT_ONCE) or 1]


def _best_bound(values: Floats, merit: Callable[[Bits], Floats]) -> float | None:
    bounds = np.unique(values[np.isfinite(values)])[1:]
    while len(bounds):
        tried = spaced(bounds)
        best = int(np.argmax(merit(values[:, None] >= tried)))
        if len(tried) == len(bounds):
            return float(tried[best])
        ends = np.r_[bounds[0], tried, bounds[-1]]
        bounds = bounds[(ends[best] <= bounds) & (bounds <= ends[best + 2])]
    return None
