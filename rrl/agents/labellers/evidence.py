"""Noisy labels, gathered over many rounds and under several policies."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from msgspec import Struct

from rrl.arrays import Bits, Floats
from rrl.world import State

Visit: TypeAlias = tuple[State, Floats]
"""A state, and one estimate of each of its actions' values."""

MAX_EXAMPLES = 12_000
FADE = 0.7
"""What is left of a visit's weight once the policy behind it has changed."""
LEAST_UNIT = 0.05
"""As a share of the mean regret."""


class Row(Struct, array_like=True):
    """The mean of the visits to a state."""

    state: State
    values: list[float]
    regrets: list[float]
    weight: float = 1


class Evidence(Struct):
    rows: list[Row] = []
    """The oldest first."""
    unit: float = 0
    """Of regret: that of the policy's own choices at one visit, most of which is noise."""

    def fade(self) -> None:
        self.unit = 0
        for row in self.rows:
            row.weight *= FADE

    def add(self, visits: Sequence[Visit], is_chosen: Callable[[State], Bits]) -> None:
        gaps = [values.max() - values for _, values in visits]
        if visits and not self.unit:
            pairs = zip(visits, gaps, strict=True)
            own = np.mean([gap[is_chosen(state)].mean() for (state, _), gap in pairs])
            self.unit = float(max(own, LEAST_UNIT * np.mean([gap.mean() for gap in gaps])))
        pairs = zip(visits, gaps, strict=True)
        self.merge(
            [Row(x, values.tolist(), (gap / self.unit).tolist()) for (x, values), gap in pairs]
        )

    def merge(self, rows: Sequence[Row]) -> None:
        known = {row.state: row for row in self.rows}
        for row in rows:
            if old := known.pop(row.state, None):
                weights = old.weight, row.weight
                pairs = (old.values, row.values), (old.regrets, row.regrets)
                values, regrets = (np.average(x, axis=0, weights=weights).tolist() for x in pairs)
                row = Row(row.state, values, regrets, sum(weights))
            known[row.state] = row
        sizes = np.cumsum([len(state.actions) for state in reversed(known)])
        self.rows = list(known.values())[-max(int((sizes <= MAX_EXAMPLES).sum()), 1) :]
