"""The actions of one kind, boiled down for the rule search: no row or column twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rrl.arrays import Bits, Floats, Indices
from rrl.features.conditions import Conditions
from rrl.features.table import Table, distinct_columns
from rrl.logic.rules import NEGATION_PRICE


@dataclass(frozen=True)
class RuleTable:
    owners: Indices
    """The class of states of each row, in order."""
    shares: Floats
    """How many of a state's actions each row stands for."""
    regrets: Floats
    """Of each row, beyond the least that its states allow."""
    bits: Bits
    tests: Indices
    """For each column, the simplest of the candidates that split the rows so."""
    complexities: Floats
    columns: list[int | None]
    """For each of the candidates, its column, `~column` if reversed, or none if constant."""

    @classmethod
    def of(
        cls,
        candidates: Sequence[Conditions],
        table: Table,
        regrets: Floats,
        trust: Floats,
        noise: float,
    ) -> tuple[list["RuleTable"], Floats]:
        """Also return the regret of each class of states that no test can avoid."""
        groups, classes = table.example_classes, table.state_classes[table.owners]
        regrets = (np.bincount(groups, regrets * trust) / np.bincount(groups, trust))[groups]
        least = np.full(classes.max() + 1, np.inf)
        np.minimum.at(least, classes, regrets)
        floors = np.maximum(least - noise, 0)
        regrets = np.maximum(regrets - least[classes] - noise, 0)
        shares = np.bincount(groups)[groups] / np.bincount(table.state_classes)[classes]

        kinds = []
        for each, examples, bits in zip(candidates, table.examples, table.bits, strict=True):
            rows = np.unique(groups[examples], return_index=True)[1]
            kept, bits, complexities = examples[rows], bits[rows], each.complexities
            tests, columns = distinct_columns(bits, complexities)
            bits = np.ascontiguousarray(bits[:, tests])
            kinds.append(
                cls(
                    classes[kept],
                    shares[kept],
                    regrets[kept],
                    bits,
                    tests,
                    complexities[tests],
                    columns,
                )
            )
        return kinds, floors

    @property
    def prices(self) -> Floats:
        """Of each column, and then of each one's negation."""
        return np.concatenate([self.complexities, self.complexities + NEGATION_PRICE])

    def rows(self, columns: Iterable[int]) -> Indices:
        kept = np.ones(len(self.bits), np.bool_)
        for column in columns:
            kept &= self.bits[:, column] if column >= 0 else ~self.bits[:, ~column]
        return np.flatnonzero(kept)

    def totals(self, rows: Indices, size: int) -> Floats:
        """For each of `size` classes of states: the total regret of some rows, and their count."""
        owners, shares = self.owners[rows], self.shares[rows]
        sums = [
            np.bincount(owners, values, size) for values in (shares * self.regrets[rows], shares)
        ]
        return np.array(sums, np.float64)

    def refinements(
        self, columns: Iterable[int], weights: Floats, otherwise: Floats
    ) -> tuple[Floats, Floats]:
        """Return a rule's gain with each test added, and then with each negation.

        Also return a hope for each: the gain if more tests could remove all the harmful rows.
        """
        from scipy.sparse import csr_array  # slow to import

        rows = self.rows(columns)
        rows = rows[weights[self.owners[rows]] > 0]
        owners, bits = self.owners[rows], self.bits[rows]
        gains = weights[owners] * (otherwise[owners] - self.regrets[rows])
        bounds = np.append(np.unique(owners, return_index=True)[1], len(rows))
        numbers = bits.astype(np.float32)

        def mean_gains(shares: Floats) -> Floats:
            def sums(values: Floats) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
                """For each class and test, the sum over the rows where it holds, and fails."""
                data = values.astype(np.float32), np.arange(len(rows)), bounds
                yes = csr_array(data, (len(bounds) - 1, len(rows))) @ numbers
                return yes, np.add.reduceat(data[0], bounds[:-1])[:, None] - yes

            sides = zip(sums(shares * gains), sums(shares), strict=True)
            # A count is a whole number, and the total is 0 where the count is.
            means = [(total / np.maximum(count, 1)).sum(axis=0) for total, count in sides]
            return np.concatenate(means).astype(np.float64)

        if not rows.size:
            return np.zeros(2 * len(self.complexities)), np.zeros(2 * len(self.complexities))
        varies = np.tile(bits.any(axis=0) & ~bits.all(axis=0), 2)
        return mean_gains(self.shares[rows]) * varies, mean_gains(
            self.shares[rows] * (gains > 0)
        ) * varies
