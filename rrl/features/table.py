"""Which tests hold for which examples, and which examples no test tells apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rrl.arrays import Bits, Floats, Indices, Ranks
from rrl.features.conditions import Conditions
from rrl.features.matrix import FeatureMatrix
from rrl.features.packs import Case
from rrl.world import State


@dataclass(frozen=True)
class Table:
    """An example is a state and a legal action. They are numbered in that order."""

    owners: Indices
    """The state of each example."""
    examples: list[Indices]
    """For each root, its examples."""
    bits: list[Bits]
    """For each root, whether each test (a column) holds for each of its examples (a row)."""
    rows: list[Indices]
    """For each root, the rows of its examples in the feature matrix."""
    ranks: list[Ranks]
    """For each root, where each key (a column) puts each of its examples within its state."""

    @classmethod
    def of(
        cls, matrix: FeatureMatrix, candidates: Sequence[Conditions], states: Sequence[State]
    ) -> "Table":
        kinds = np.array([k for x in states for k in matrix.language.kinds(x, x.actions)])
        rows = matrix.rows(Case(state, state.actions) for state in states)
        examples = [np.flatnonzero(kinds == kind) for kind in range(len(candidates))]
        bits = [
            matrix.holds(matrix.columns(each.scope.root, each.closed), rows[at])
            for each, at in zip(candidates, examples, strict=True)
        ]
        owners = np.repeat(np.arange(len(states)), [len(state.actions) for state in states])
        ranks = [np.zeros((len(at), 0), np.uint8) for at in examples]
        return cls(owners, examples, bits, [rows[at] for at in examples], ranks)

    @cached_property
    def state_classes(self) -> Indices:
        """Number the states; two are alike if their actions give the same rows."""
        signatures = np.zeros(self.owners.max(initial=-1) + 1, np.uint64)
        np.add.at(signatures, self.owners, self._row_hashes)
        return np.unique(signatures, return_inverse=True)[1]

    @cached_property
    def example_classes(self) -> Indices:
        """Number the examples, by the class of their state and then by their row."""
        rows = np.unique(self._row_hashes, return_inverse=True)[1]
        keys = self.state_classes[self.owners] * len(rows) + rows
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def _row_hashes(self) -> NDArray[np.uint64]:
        hashes = np.zeros(len(self.owners), np.uint64)
        for kind, (examples, bits) in enumerate(zip(self.examples, self.bits, strict=True)):
            hashes[examples] = row_hashes(bits, kind) + row_hashes(self.ranks[kind], kind + 1)
        return hashes


def distinct_columns(bits: Bits, complexities: Floats) -> tuple[Indices, list[int | None]]:
    """Return the simplest of the tests that split the rows alike, for each way to split them.

    Also return each test's index among those, or `~index` if it is reversed; `None` if constant.
    """
    order = np.argsort(complexities, kind="stable")
    differences = np.ascontiguousarray((bits ^ bits[:1]).T)
    hashes, varies = row_hashes(differences).tolist(), np.asarray(differences.any(axis=1))
    tests: list[int] = []
    by_hash: dict[int, int] = {}
    columns: list[int | None] = [None] * len(complexities)
    for test in order[varies[order]].tolist():
        column = by_hash.setdefault(hashes[test], len(tests))
        if column == len(tests):
            tests.append(test)
        columns[test] = column if bits[0, test] == bits[0, tests[column]] else ~column
    return np.array(tests, np.intp), columns


def row_hashes(cells: Bits | Ranks, salt: int = 0) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each row."""
    packed = np.packbits(cells, axis=1) if cells.dtype == np.bool_ else cells
    padded = np.ascontiguousarray(np.pad(packed, ((0, 0), (0, 8 - packed.shape[1] % 8))))
    words = padded.view(np.uint64)
    mixed = words + np.random.default_rng(salt).integers(
        2**63, size=words.shape[1], dtype=np.uint64
    )
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    hashes: NDArray[np.uint64] = (mixed ^ (mixed >> np.uint64(29))).sum(axis=1, dtype=np.uint64)
    return hashes
