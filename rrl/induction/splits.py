"""How much a test explains of a numeric target, and whether that could be chance."""

import numpy as np

from rrl.arrays import Bits, Floats


def variance_explained(
    count: float, total: float, yes_counts: Floats, yes_totals: Floats
) -> Floats:
    """Return the fall in the sum of squares, for each test, from its yes-side's count and sum.

    >>> variance_explained(4, 2, np.array([2.0, 4.0]), np.array([2.0, 2.0])).tolist()
    [1.0, 0.0]
    """
    sizes = yes_counts * (count - yes_counts)
    excess = yes_totals - yes_counts * (total / count)
    return np.divide(count * excess**2, sizes, out=np.zeros(len(sizes)), where=sizes > 0)


def explained_by(holds: Bits, targets: Floats) -> Floats:
    """Return `variance_explained` for each column of a matrix of examples."""
    yes_totals = np.einsum("e,et->t", targets - targets.mean(), holds)
    return variance_explained(
        len(targets), 0, holds.sum(axis=0, dtype=np.int32).astype(float), yes_totals
    )


def is_significant(explained: float, squares: float, count: float, level: float) -> bool:
    """The F-test: is a split's share of the sum of `squares` about the mean more than chance?"""
    from scipy.special import fdtrc  # slow to import

    if explained <= 0 or count <= 2:
        return False
    left = squares - explained
    return left <= 1e-12 * squares or bool(
        fdtrc(1, count - 2, explained * (count - 2) / left) < level
    )
