"""The kinds of array that are passed around, and how one is read from Prolog."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ranks: TypeAlias = NDArray[np.uint8]
Indices: TypeAlias = NDArray[np.intp]

_NO_BRACKETS = str.maketrans("", "", "[]")


def read_rows(lines: Iterable[str], width: int) -> Floats:
    """Return the numbers in Prolog lists of any depth, so many to a row."""
    text = ",".join(lines).translate(_NO_BRACKETS)
    return np.fromstring(text, sep=",").reshape(-1, width) if text else np.zeros((0, width))
