"""A regression tree on a table of results, quick enough to fit again and again."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features import Candidate
from rrl.features.conditions import Conditions
from rrl.features.table import Table, distinct_columns
from rrl.induction.criteria import Variance
from rrl.induction.grower import Grower
from rrl.induction.tree import Leaf, Node, Split, Tree
from rrl.logic.literals import Test, variables
from rrl.logic.scopes import Scope

MAX_DEPTH = 16
COMPLEXITY_COST = 0.03


class TableTree:
    """Sorts every example of a table into a leaf, by the targets of those that are known."""

    def __init__(
        self,
        candidates: Sequence[Conditions],
        table: Table,
        targets: Floats,
        known: Bits,
        significance: float = 0.001,
    ) -> None:
        self._targets, self._known = targets, known
        self._roots = tuple(each.scope.root for each in candidates)
        self.leaves: Indices = np.zeros(len(targets), np.intp)
        """The leaf of each example."""
        self.size = 0
        self._nodes = [
            self._grown(*kind, significance)
            for kind in zip(candidates, table.examples, table.bits, strict=True)
        ]

    def _grown(self, conditions: Conditions, examples: Indices, bits: Bits, level: float) -> Node:
        at = np.flatnonzero(self._known[examples])
        tests = distinct_columns(bits[at], conditions.complexities)[0] if len(at) else at
        columns = _Columns(conditions, bits[:, tests], tests)
        grower = Grower(
            lambda _: columns,
            Variance(self._targets[examples], level),
            1,
            MAX_DEPTH,
            COMPLEXITY_COST,
        )

        def numbered(node: Node, rows: Indices) -> Node:
            if isinstance(node, Split):
                yes = columns.bits[rows, columns.chosen[node.test]]
                return Split(
                    node.test, numbered(node.yes, rows[yes]), numbered(node.no, rows[~yes])
                )
            self.leaves[examples[rows]] = self.size
            self.size += 1
            return Leaf(self.size - 1)

        return numbered(grower.grow(Scope.of(conditions.scope.root), at), np.arange(len(examples)))

    def estimates(self, targets: Floats) -> tuple[Floats, Floats]:
        """For each example: the mean and the spread of the known targets in its leaf.

        A leaf with under three of them has a huge spread.
        """
        means, spreads = self._statistics(targets)
        return means[self.leaves], spreads[self.leaves]

    def _statistics(self, targets: Floats) -> tuple[Floats, Floats]:
        leaves, known = self.leaves[self._known], targets[self._known]
        members = np.bincount(leaves, minlength=self.size)
        means = np.bincount(leaves, known, self.size) / np.maximum(members, 1)
        squares = np.bincount(leaves, (known - means[leaves]) ** 2, self.size)
        return means, np.where(members > 2, np.sqrt(squares / np.maximum(members - 1, 1)), 1e30)

    def tree(self, targets: Floats | None = None) -> Tree:
        """Return the tree, with the mean in each leaf of these targets, or of those it grew on."""
        means = iter(self._statistics(self._targets if targets is None else targets)[0].tolist())

        def valued(node: Node) -> Node:
            if isinstance(node, Leaf):
                return Leaf(next(means))
            return Split(node.test, valued(node.yes), valued(node.no))

        return Tree(self._roots, tuple(map(valued, self._nodes)))


@dataclass(eq=False)
class _Columns:
    """Each test has variables of its own, so it shares none with the yes-branch above."""

    conditions: Conditions
    bits: Bits
    tests: Indices
    chosen: dict[Test, int] = field(default_factory=dict)

    @property
    def complexities(self) -> Floats:
        return self.conditions.complexities[self.tests]

    def holds(self, at: Indices) -> Bits:
        return self.bits[at]

    def candidate(self, column: int, scope: Scope) -> Candidate:
        test = scope.opened(self.conditions.closed[self.tests[column]])
        self.chosen[test] = column
        return Candidate(
            test, ("any",) * len({v for v in variables(test) if v >= len(scope.types)})
        )

    def exact_thresholds(self, *_: object) -> list[tuple[Candidate, Bits]]:
        return []
