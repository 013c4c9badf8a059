"""What TILDE does differently for classes and for numbers: score tests, stop, and prune."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.induction.splits import is_significant, variance_explained
from rrl.induction.tree import Leaf, Node, Split, Tree

_DEVIATIONS = {0: 4, 0.001: 3.09, 0.005: 2.58, 0.01: 2.33, 0.05: 1.65, 0.1: 1.28, 0.2: 0.84}
_DEVIATIONS |= {0.4: 0.25, 1: 0}
"""C4.5's table of z for each confidence level. It takes a straight line between them."""


class Criterion(Protocol):
    """`at` always holds the positions of the examples at a node."""

    def is_pure(self, at: Indices) -> bool: ...

    def scores(self, at: Indices, holds: Bits, yes_counts: Floats) -> Floats:
        """Return the worth of each test, none of which has an empty side. 0 is no use."""

    def accepts(self, at: Indices, score: float) -> bool: ...

    def leaf(self, at: Indices) -> Leaf: ...

    def pruned(self, at: Indices, split: Split) -> Node: ...


class Variance:
    """Regression: the largest fall in variance, if it passes the F-test. A leaf is a mean."""

    def __init__(self, targets: Sequence[float] | Floats, level: float) -> None:
        self.targets = np.array(targets, np.float64)
        self.level = level

    def is_pure(self, at: Indices) -> bool:
        targets = self.targets[at]
        return bool(np.ptp(targets) <= 1e-12 * np.abs(targets).max())

    def scores(self, at: Indices, holds: Bits, yes_counts: Floats) -> Floats:
        yes_totals = np.einsum("e,et->t", self._deviations(at), holds)
        return variance_explained(len(at), 0, yes_counts, yes_totals)

    def accepts(self, at: Indices, score: float) -> bool:
        squares = float((self._deviations(at) ** 2).sum())
        if score <= 1e-12 * squares:
            return False
        return self.level >= 1 or is_significant(score, squares, len(at), self.level)

    def leaf(self, at: Indices) -> Leaf:
        # Rounded, so that the means of equal targets tie.
        return Leaf(float(f"{self.targets[at].mean():.12g}") if len(at) else 0.0)

    def pruned(self, at: Indices, split: Split) -> Node:
        return split

    def _deviations(self, at: Indices) -> Floats:
        targets = self.targets[at]
        return targets - float(targets.mean())


class Entropy:
    """Classification: gain or gain ratio, and C4.5's pruning. A leaf counts each class in it."""

    def __init__(self, labels: Sequence[str], *, ratio: bool, confidence: float | None) -> None:
        self.classes = sorted(set(labels))
        index = {name: i for i, name in enumerate(self.classes)}
        self.labels = np.array([index[label] for label in labels], np.intp)
        self.ratio, self.confidence = ratio, confidence

    def is_pure(self, at: Indices) -> bool:
        return bool(np.ptp(self.labels[at]) == 0)

    def scores(self, at: Indices, holds: Bits, yes_counts: Floats) -> Floats:
        labels, size = self.labels[at], np.float64(len(at))
        split_information = _information(size, yes_counts)
        gain = split_information.copy()
        for label in np.flatnonzero(np.bincount(labels)):
            own = holds[labels == label]
            gain -= _information(np.float64(len(own)), own.sum(axis=0))
        gain[gain < 1e-9 * size] = 0
        return gain / split_information if self.ratio else gain / size

    def accepts(self, at: Indices, score: float) -> bool:
        return score > 0

    def leaf(self, at: Indices) -> Leaf:
        return Leaf(self._counts(at))

    def _counts(self, at: Indices) -> dict[str, int]:
        counts = np.bincount(self.labels[at]).tolist()
        return {name: n for name, n in zip(self.classes, counts, strict=False) if n}

    def pruned(self, at: Indices, split: Split) -> Node:
        leaf, own = self.leaf(at), self._counts(at)
        below = Tree((), (split,)).leaves()
        if len(set(map(majority, below))) == 1:
            return leaf
        if self.confidence is None:
            return split
        kept = sum(expected_errors(counts, self.confidence) for counts in below)
        return leaf if expected_errors(own, self.confidence) <= kept + 0.1 else split


def majority(counts: dict[str, int]) -> str:
    """Return the class that a leaf predicts; of equals, the first."""
    return max(counts, key=counts.__getitem__)


def expected_errors(counts: dict[str, int], confidence: float) -> float:
    """Return C4.5's pessimistic count of a leaf's errors: a binomial upper limit.

    >>> round(expected_errors({"fix": 6}, 0.25), 3)
    1.238
    """
    size = sum(counts.values())
    errors = size - max(counts.values())
    if errors == 0:
        return size * (1 - math.pow(confidence, 1 / size))
    z, e = float(np.interp(confidence, [*_DEVIATIONS], [*_DEVIATIONS.values()])), errors + 0.5
    return size * (e + z**2 / 2 + z * math.sqrt(e * (1 - e / size) + z**2 / 4)) / (size + z**2)


def _information(size: np.float64, yes: Floats) -> Floats:
    """Return the entropy of dividing `size` examples into `yes` and the rest, times `size`."""

    def n_log_n(n: Any) -> Floats:
        return np.asarray(n * np.log2(np.maximum(n, 1)))

    return n_log_n(size) - n_log_n(yes) - n_log_n(size - yes)
