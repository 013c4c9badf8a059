"""Keys and tests with weights, fitted to the regrets: for a choice that no one number settles."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rrl.arrays import Floats, Indices
from rrl.features.derived.expressions import Operation, Reading, operation
from rrl.logic.numeric import rounded

MAX_TERMS = 4
LARGEST = 1e20
"""Beyond it, a number stands for infinity."""
Columns = Mapping[Reading, Floats]


def weighted_keys(numbers: Columns, owners: Indices, regrets: Floats) -> list[Operation]:
    """`numbers` has a column for each, with a row for each example."""
    states = np.unique(owners, return_inverse=True)[1]

    def centred(column: Floats) -> Floats:
        """What sets the actions of a state apart."""
        return np.asarray(column - (np.bincount(states, column) / np.bincount(states))[states])

    finite = {f: column for f, column in numbers.items() if (np.abs(column) < LARGEST).all()}
    varying = {f: x for f, column in finite.items() if np.abs(x := centred(column)).max() > 1e-9}
    keys = []
    for (first, unit), *others in _regressions(varying, centred(regrets)):
        if others and unit:
            keys.append(_sum(first, [(f, weight / unit) for f, weight in others]))
    # An amount, such as how much to order, is often best near a level that the state sets.
    is_best = regrets == 0
    of_state = {f: column[is_best] for f, column in finite.items() if f not in varying}
    for amount in (f for f in varying if not f.cost and is_best.any()):
        for terms in _regressions(of_state, finite[amount][is_best]):
            gap = _sum(amount, [(f, -weight) for f, weight in terms])
            keys.append(operation("abs", gap, extra=0.5))
    return keys


def weighted_tests(numbers: Columns, gains: Floats) -> list[Operation]:
    """Return tests that a weighted sum is above a bound, for the examples that gain."""
    varying = {f: x for f, x in numbers.items() if (np.abs(x) < LARGEST).all() and np.ptp(x)}
    means, tests = {f: x.mean() for f, x in varying.items()}, []
    for terms in _regressions({f: x - means[f] for f, x in varying.items()}, gains - gains.mean()):
        (first, unit), *others = terms
        if others and unit:
            total = _sum(first, [(f, weight / unit) for f, weight in others])
            bound = (sum(weight * means[f] for f, weight in terms) - gains.mean()) / unit
            tests += [
                operation(">", total, 0, extra=0),
                operation(">", total, rounded(bound), extra=0.5),
            ]
    return tests


def _regressions(columns: Columns, target: Floats) -> Iterator[list[tuple[Reading, float]]]:
    """Yield least-squares weights for one column, two, and so on, adding the best each time."""
    chosen: list[Reading] = []

    def fit(terms: list[Reading]) -> tuple[float, Any]:
        design = np.column_stack([columns[f] for f in terms])
        weights = np.linalg.lstsq(design, target)[0]
        return float(((design @ weights - target) ** 2).sum() * 1.01 ** terms[-1].cost), weights

    while len(chosen) < min(MAX_TERMS, len(columns)):
        others = (f for f in columns if f not in chosen)
        chosen.append(min(others, key=lambda f: fit([*chosen, f])[0]))
        yield list(zip(chosen, fit(chosen)[1].tolist(), strict=True))


def _sum(first: Reading, terms: list[tuple[Reading, float]]) -> Operation:
    total: Any = first
    for f, weight in terms:
        size = rounded(abs(weight))
        term = f if size == 1 else operation("*", size, f, extra=0.5)
        total = operation("+" if weight > 0 else "-", total, term)
    return total  # type: ignore[no-any-return]
