"""What a rollout would have earned had it not been cut off, as in CBMPI (Scherrer et al., 2015)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rrl.arrays import Floats
from rrl.induction.preferences import solve

MAX_PAIRED = 20
"""With more numeric features than this, their products are left out."""


class Critic:
    """For each kind of action, a least-squares fit of its return, quadratic in its features.

    Rows of `features` hold a kind and then numbers. The kind -1 stands for no action, worth 0.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self._pairs = [np.triu_indices(1 + size) for size in sizes]
        for kind, size in enumerate(sizes):
            if size > MAX_PAIRED:
                self._pairs[kind] = np.zeros(1 + size, np.intp), np.arange(1 + size)
        self._sums = [np.zeros((len(left), len(left) + 1)) for left, _ in self._pairs]
        """The normal equations, with their right side as the last column."""
        self._range = [0.0, 0.0]

    def predict(self, features: Floats) -> Floats:
        values, (low, high) = np.zeros(features.shape[:-1]), self._range
        for kind, sums in enumerate(self._sums):
            rows = features[..., 0] == kind
            found = self._basis(kind, features[rows]) @ solve(sums[:, :-1], sums[:, -1])
            values[rows] = found.clip(low, high)  # a quadratic is wild where it has no data
        return values

    def learn(self, features: Floats, returns: Floats, keep: float) -> None:
        """Fit these returns as well; all earlier ones now count `keep` times what they did."""
        seen = [*self._range, *returns[features[..., 0] >= 0].tolist()]
        self._range = [min(seen), max(seen)]
        for kind, sums in enumerate(self._sums):
            rows = features[..., 0] == kind
            basis = self._basis(kind, features[rows])
            self._sums[kind] = keep * sums + basis.T @ np.column_stack([basis, returns[rows]])

    def _basis(self, kind: int, rows: Floats) -> Floats:
        numbers = np.column_stack([np.ones(len(rows)), rows[:, 1:]])
        left, right = self._pairs[kind]
        return np.asarray(numbers[:, left] * numbers[:, right])

    def snapshot(self) -> dict[str, Any]:
        return {"sums": list(self._sums), "range": self._range}

    def restore(self, data: dict[str, Any]) -> None:
        self._sums, self._range = data["sums"], data["range"]
