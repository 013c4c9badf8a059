"""Names for the kinds of array that are passed around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Ranks: TypeAlias = NDArray[np.uint8]
Indices: TypeAlias = NDArray[np.intp]
