"""How keys order the examples of each state. Rows are examples, in the order of their states."""

import numpy as np
from numpy.typing import NDArray

from rrl.arrays import Bits, Indices, Ranks

UNRANKED = 255
"""The rank of an example for which a key has no value."""


def ranked(values: NDArray[np.floating], owners: Indices) -> Ranks:
    """Return, for each example and key, how many of its state's examples have a lower value."""
    ranks = np.zeros(values.shape, np.uint8)
    _, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
    for size in np.unique(sizes).tolist():
        rows = firsts[sizes == size, None] + np.arange(size)
        group = values[rows]
        lower = np.zeros(group.shape, np.uint8 if size < UNRANKED else np.uint32)
        for other in range(size):
            lower += group[:, other : other + 1] < group
        ranks[rows] = np.where(np.isnan(group), UNRANKED, np.minimum(lower, UNRANKED - 1))
    return ranks


def reversed_ranks(ranks: Ranks) -> Ranks:
    """The greatest first. Subtraction wraps round, and so leaves `UNRANKED` as it is."""
    return np.uint8(UNRANKED - 1) - ranks


def firsts(ranks: Ranks, owners: Indices) -> Bits:
    """Return which examples no other of their state comes before."""
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    sizes = np.diff(starts, append=len(owners))
    least = np.minimum(ranks[starts], UNRANKED - 1)
    for other in range(1, sizes.max(initial=0)):
        has_more = np.flatnonzero(sizes > other)
        least[has_more] = np.minimum(least[has_more], ranks[starts[has_more] + other])
    return np.asarray(ranks == np.repeat(least, sizes, axis=0))
