"""The actions of one kind, boiled down for the rule search: no row or column twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rrl.arrays import Bits, Floats, Indices, Ranks
from rrl.features.conditions import Candidates
from rrl.features.ranks import UNRANKED, firsts, reversed_ranks
from rrl.features.table import Table, distinct_columns
from rrl.logic.rules import NEGATION_PRICE

_BEAM, _PAIRS = 8, 3


@dataclass(frozen=True)
class RuleTable:
    """Its columns are tests and then keys. `~column` is a test's negation, or a key's reverse."""

    examples: Indices
    """One that each row stands for."""
    owners: Indices
    """The class of states of each row, in order."""
    shares: Floats
    """How many of a state's actions each row stands for."""
    regrets: Floats
    """Of each row, beyond the least that its states allow."""
    bits: Bits
    ranks: Ranks
    tests: Indices
    """For each column, the simplest of the candidates that split the rows so."""
    complexities: Floats
    columns: list[int | None]
    """For each of the candidates, its column, `~column` if reversed, or none if constant."""
    focus: Indices | None = None
    """The columns that are worth trying as refinements, if not all."""

    @classmethod
    def of(
        cls,
        candidates: Sequence[Candidates],
        table: Table,
        regrets: Floats,
        trust: Floats,
        noise: float,
    ) -> tuple[list["RuleTable"], Floats]:
        """Also return the regret of each class of states that no test can avoid."""
        groups, classes = table.example_classes, table.state_classes[table.owners]
        regrets, floors = cls.merged(table, regrets, trust, noise)
        shares = np.bincount(groups)[groups] / np.bincount(table.state_classes)[classes]
        kinds = []
        for each, examples, bits, ranks in zip(
            candidates, table.examples, table.bits, table.ranks, strict=True
        ):
            rows = np.unique(groups[examples], return_index=True)[1]
            kept, bits, keys = examples[rows], bits[rows], np.arange(ranks.shape[1])
            tests, columns = distinct_columns(bits, each.complexities[: bits.shape[1]])
            columns += (keys + len(tests)).tolist()
            cells, tests = (
                (np.ascontiguousarray(bits[:, tests]), ranks[rows]),
                np.r_[tests, keys + bits.shape[1]],
            )
            kinds.append(
                cls(
                    kept,
                    classes[kept],
                    shares[kept],
                    regrets[kept],
                    *cells,
                    tests,
                    each.complexities[tests],
                    columns,
                )
            )
        return kinds, floors

    @staticmethod
    def merged(table: Table, regrets: Floats, trust: Floats, noise: float) -> tuple[Floats, Floats]:
        groups, classes = table.example_classes, table.state_classes[table.owners]
        regrets = (np.bincount(groups, regrets * trust) / np.bincount(groups, trust))[groups]
        least = np.full(classes.max() + 1, np.inf)
        np.minimum.at(least, classes, regrets)
        return np.maximum(regrets - least[classes] - noise, 0), np.maximum(least - noise, 0)

    @cached_property
    def prices(self) -> Floats:
        """Of each column, and then of each one's negation."""
        return np.concatenate([self.complexities, self.complexities + NEGATION_PRICE])

    def is_key(self, column: int) -> bool:
        return bool(max(column, ~column) >= self.bits.shape[1])

    def focused(self, columns: Iterable[int]) -> "RuleTable":
        """Return the same table, with these in its `focus` too."""
        known = [] if self.focus is None else self.focus.tolist()
        return replace(self, focus=np.unique([*known, *columns]).astype(np.intp))

    def rows(self, columns: Iterable[int]) -> Indices:
        """Return the rows that a rule would choose among."""
        rows, ranks = self._ranked(columns)
        return rows if ranks is None else rows[ranks == 0]

    def _ranked(self, columns: Iterable[int]) -> tuple[Indices, Ranks | None]:
        """Return the rows that a rule proposes and, if it has keys, the order of each state's."""
        kept, keys = np.ones(len(self.bits), np.bool_), []
        for column in columns:
            if self.is_key(column):
                ranks = self.ranks[:, max(column, ~column) - self.bits.shape[1]]
                keys.append(ranks if column >= 0 else reversed_ranks(ranks))
                kept &= ranks != UNRANKED
            else:
                kept &= self.bits[:, column] if column >= 0 else ~self.bits[:, ~column]
        rows = np.flatnonzero(kept)
        if not keys or not rows.size:
            return rows, None
        cells = np.array([self.owners[rows], *(key[rows] for key in keys)])
        cells = cells[:, order := np.lexsort(cells[::-1])]
        changes = np.diff(cells, prepend=-1) != 0
        levels = np.cumsum(changes.any(axis=0))
        ranks = np.zeros(len(rows), np.uint8)
        ranks[order] = np.minimum(levels - np.maximum.accumulate(levels * changes[0]), UNRANKED - 1)
        return rows, ranks

    def totals(self, rows: Indices, size: int) -> Floats:
        """For each of `size` classes of states: the total regret of some rows, and their count."""
        owners, shares = self.owners[rows], self.shares[rows]
        sums = [
            np.bincount(owners, values, size) for values in (shares * self.regrets[rows], shares)
        ]
        return np.array(sums, np.float64)

    @cached_property
    def _in_focus(self) -> tuple[Indices, Bits, Ranks]:
        if self.focus is None:
            return np.arange(len(self.tests)), self.bits, self.ranks
        tests, keys = np.split(self.focus, [np.searchsorted(self.focus, self.bits.shape[1])])
        return self.focus, self.bits.take(tests, 1), self.ranks.take(keys - self.bits.shape[1], 1)

    def refinements(
        self, columns: Iterable[int], weights: Floats, otherwise: Floats
    ) -> tuple[Floats, Floats]:
        """Return a rule's gain with each column added, and then with each one's negation.

        Also return a hope for each: the gain if more tests could remove all the harmful rows.
        """
        (rows, order), (tried, bits, ranks) = self._ranked(columns), self._in_focus
        counted = weights[self.owners[rows]] > 0
        rows, order = rows[counted], None if order is None else order[counted]
        found = np.zeros((2, 2, len(self.tests)))  # gains or hopes; as it is or negated; column
        if rows.size:
            tests, keys, bits = tried[: bits.shape[1]], tried[bits.shape[1] :], bits[rows]
            means = _Means(self, rows, weights, otherwise)
            if order is None:
                found[:, :, tests] = means.of_both_sides(bits)
            else:
                for side, holds in enumerate((bits, ~bits)):
                    passing = np.where(holds, order[:, None], np.uint8(UNRANKED))
                    found[:, side, tests] = means.of(firsts(passing, self.owners[rows]))
                means = _Means(self, rows := rows[order == 0], weights, otherwise)
            found[:, :, tests] *= bits.any(axis=0) & ~bits.all(axis=0)
            for side, each in enumerate(
                (ranks := ranks[rows], reversed_ranks(ranks)) if keys.size else ()
            ):
                found[:, side, keys] = means.of(firsts(each, self.owners[rows]))
        return found[0].ravel(), found[1].ravel()

    def harmful_pairs(
        self, weights: Floats, otherwise: Floats, charge: float
    ) -> list[tuple[int, int]]:
        """Return a few pairs of tests whose rows do worse than `otherwise`, the worst first."""
        numbers = np.arange(len(self.tests))
        columns = np.r_[numbers, ~numbers].tolist()
        charges = np.where(np.tile(numbers < self.bits.shape[1], 2), charge * self.prices, np.inf)
        gains, hopes = self.refinements((), weights, otherwise)
        harms = hopes - gains
        promise = harms**2 / (harms + hopes + 1e-12)  # much harm, and little gain to sort from it
        merits = (np.where(gains != 0, x - charges, -np.inf) for x in (-gains, promise))
        losses = {}
        for first in (i for x in merits for i in np.argsort(-x, kind="stable")[:_BEAM].tolist()):
            gains, _ = self.refinements([columns[first]], weights, otherwise)
            net = np.where(gains < 0, -gains - charges - charges[first], -np.inf)
            if net.max() > -np.inf:
                pair = columns[first], columns[net.argmax()]
                losses[min(pair), max(pair)] = net.max()
        return sorted(losses, key=lambda pair: -losses[pair])[:_PAIRS]


class _Means:
    """Sums, over classes of states, the mean gain of whichever of some rows a column chooses."""

    def __init__(self, table: RuleTable, rows: Indices, weights: Floats, otherwise: Floats) -> None:
        from scipy.sparse import csr_array  # slow to import

        owners, shares = table.owners[rows], table.shares[rows]
        gains = weights[owners] * (otherwise[owners] - table.regrets[rows])
        good, size = shares * (gains > 0), len(rows)
        cells = np.concatenate([shares * gains, good * gains, shares, good], dtype=np.float32)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        bounds = np.append((starts + size * np.arange(4)[:, None]).ravel(), 4 * size)
        self._sums = csr_array((cells, np.arange(4 * size) % size, bounds), (len(bounds) - 1, size))

    def of(self, chosen: Bits) -> Floats:
        """Return the gain and the hope of each column."""
        return self._means(self._sums @ chosen.astype(np.float32))

    def of_both_sides(self, holds: Bits) -> Floats:
        yes = self._sums @ holds.astype(np.float32)
        return np.stack(
            [self._means(yes), self._means(self._sums.sum(axis=1)[:, None] - yes)], axis=1
        )

    @staticmethod
    def _means(sums: NDArray[np.float32]) -> Floats:
        # A count is a whole number, and the total is 0 where the count is.
        totals, counts = sums.reshape(2, 2, len(sums) // 4, -1)
        return np.asarray((totals / np.maximum(counts, 1)).sum(axis=1), np.float64)
