"""TG: a relational regression tree that grows one example at a time (Table 2 of the overview).

Create an empty leaf
While data available do
    Sort data down to leaves
    Update statistics in leaves
    If a split is needed in a leaf, then grow two empty leaves
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rrl.arrays import Bits, Floats
from rrl.features import Candidate, Case, FeatureMatrix, Language
from rrl.features.thresholds import exact_thresholds
from rrl.formats.records import typed
from rrl.induction.splits import explained_by, is_significant, variance_explained
from rrl.induction.tg_candidates import PRICES, CandidateSet, completed, inherited
from rrl.induction.tree import Leaf, Node, Split, Tree
from rrl.logic.complexity import complexity
from rrl.logic.scopes import Scope
from rrl.settings import Settings, setting
from rrl.world import Program, State

KEPT_PER_COMPLEXITY = 0.85
"""The share of a test's score that is left for each unit of its complexity."""
_REMEMBERED_STATES = 2000


@dataclass(frozen=True, kw_only=True)
class TGSettings(Settings):
    min_examples: int = setting(100, "examples in a leaf between tries at a split", low=3)
    significance: float = setting(1e-6, "level of the F-test, for the best of many tests", high=1)
    min_rate: float = setting(0.05, "least weight of a new example in its leaf's value", high=1)
    tolerance: float = setting(0.01, "a spread of targets, relative to their size, to ignore")
    max_leaves: int = setting(500, "the tree stops growing here", low=1)


@dataclass
class _Leaf:
    """A value, and statistics. Examples wait to be counted together, and are then dropped."""

    scope: Scope
    depth: int = 0
    value: float = 0.0
    candidates: list[CandidateSet] = field(default_factory=list)
    seen: int = 0
    waiting: list[tuple[State, str, float]] = field(default_factory=list)
    moments: Floats = field(default_factory=lambda: np.zeros(3))
    """Of the counted targets: their number, sum, and sum of squares."""
    yes: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    """For each candidate, the number and the sum of the targets where it holds."""


_Found: TypeAlias = tuple[Candidate, float, float]
"""A test to split on, and the value on its yes-side and on its no-side."""


class TG:
    """Predicts a number for a subject in a state; 0 before it has seen an example."""

    def __init__(self, language: Language, settings: TGSettings | None = None) -> None:
        self.language = language
        self.settings = settings or TGSettings()
        self._leaves = {i: _Leaf(Scope.of(root)) for i, root in enumerate(language.roots)}
        self._splits: dict[int, tuple[Candidate, int]] = {}  # the test and the yes-child, by node
        self._sorter: Program | None = None
        self._sorted: dict[State, dict[str, int]] = {}

    def predict(self, state: State, subjects: Sequence[str]) -> list[float]:
        return [self._leaves[node].value for node in self._sort(state, subjects)]

    def learn(self, state: State, subject: str, target: float) -> None:
        (node,) = self._sort(state, [subject])
        leaf = self._leaves[node]
        leaf.seen += 1
        leaf.value += max(1 / leaf.seen, self.settings.min_rate) * (target - leaf.value)
        if len(self._leaves) < self.settings.max_leaves:
            leaf.waiting.append((state, subject, target))
            is_due = len(leaf.waiting) >= self.settings.min_examples
            if is_due and (split := self._split_if_needed(leaf)):
                self._grow(node, *split)

    def tree(self) -> Tree:
        return self._tree({node: leaf.value for node, leaf in self._leaves.items()})

    def _tree(self, values: dict[int, float]) -> Tree:
        def build(node: int) -> Node:
            if node in values:
                return Leaf(values[node])
            candidate, yes = self._splits[node]
            return Split(candidate.test, build(yes), build(yes + 1))

        roots = self.language.roots
        return Tree(roots, tuple(map(build, range(len(roots)))))

    def _sort(self, state: State, subjects: Sequence[str]) -> list[int]:
        """Return the leaf that each subject reaches, asking Prolog once for each state."""
        if self._sorter is None or len(self._sorted) > _REMEMBERED_STATES:
            self._sorted.clear()
        if self._sorter is None:
            self._sorter = self._compiled(self._tree({node: node for node in self._leaves}))
        known = self._sorted.setdefault(state, {})
        if new := [subject for subject in subjects if subject not in known]:
            known.update(zip(new, map(int, self._sorter.values(state, new)), strict=True))
        return [known[subject] for subject in subjects]

    def _compiled(self, tree: Tree) -> Program:
        return Program(self.language.module, tree.clauses())

    def _split_if_needed(self, leaf: _Leaf) -> _Found | None:
        """Count the examples that wait. Then return the best test, if the F-test agrees."""
        cases = [Case(state, [subject]) for state, subject, _ in leaf.waiting]
        targets = np.array([target for _, _, target in leaf.waiting])
        leaf.waiting = []
        if targets.std() <= self.settings.tolerance * np.abs(targets).max():
            return None  # nothing to explain
        if not leaf.moments[0]:
            leaf.candidates = completed(leaf.candidates, self.language, leaf.scope, cases)
            leaf.yes = np.zeros((2, sum(len(each.complexities) for each in leaf.candidates)))
        holds = np.hstack([each.pack.cover(cases) for each in leaf.candidates])
        leaf.moments += len(targets), targets.sum(), (targets**2).sum()
        leaf.yes += holds.sum(axis=0), np.einsum("e,et->t", targets, holds)
        if not leaf.yes.size:
            return None
        kept = KEPT_PER_COMPLEXITY ** np.concatenate([x.complexities for x in leaf.candidates])
        best = int(np.argmax(variance_explained(*leaf.moments[:2], *leaf.yes) * kept))
        found = None
        if means := self._means(leaf.moments, *leaf.yes[:, best]):
            first, last = leaf.candidates[0], leaf.candidates[-1]
            size = len(first.complexities)
            owner, index = (first, best) if best < size else (last, best - size)
            found = owner.candidate(index, leaf.scope), *means
        batches = round(leaf.moments[0] / len(targets))
        if (
            found or batches.bit_count() == 1
        ):  # a leaf that does not split is looked at less and less
            merit = float((explained_by(holds, targets) * kept).max())
            return self._exact(leaf.scope, cases, targets, found and found[0], merit) or found
        return None

    def _means(
        self, moments: Floats, yes_count: float, yes_total: float
    ) -> tuple[float, float] | None:
        """Return the mean on each side of a test, if they differ by more than chance."""
        count, total, squares = moments.tolist()
        spread = squares - total**2 / count
        (explained,) = variance_explained(
            count, total, np.array([yes_count]), np.array([yes_total])
        )
        if spread > 1e-9 * squares and is_significant(
            explained, spread, count, self.settings.significance
        ):
            return float(yes_total / yes_count), float((total - yes_total) / (count - yes_count))
        return None

    def _exact(
        self,
        scope: Scope,
        cases: list[Case],
        targets: Floats,
        leader: Candidate | None,
        merit: float,
    ) -> _Found | None:
        """Return a threshold that is no candidate, if on this batch it beats all those that are."""
        matrix, found = FeatureMatrix(self.language), None
        moments = np.array([len(targets), targets.sum(), (targets**2).sum()])

        def explained(holds: Bits) -> Floats:
            return explained_by(holds, targets)

        for exact, yes in exact_thresholds(
            matrix, scope, matrix.rows(cases), leader, explained, merit
        ):
            own = explained(yes[:, None])[0] * KEPT_PER_COMPLEXITY ** complexity(
                exact.test, scope, PRICES
            )
            if own > merit * (1 + 1e-9) and (
                means := self._means(moments, yes.sum(), targets[yes].sum())
            ):
                found, merit = (exact, *means), own
        return found

    def _grow(self, node: int, candidate: Candidate, yes_value: float, no_value: float) -> None:
        yes = len(self._leaves) + len(self._splits)
        parent = self._leaves.pop(node)
        self._splits[node] = candidate, yes
        sides = (parent.scope.extended(*candidate), yes_value), (parent.scope, no_value)
        for child, (scope, value) in enumerate(sides, yes):
            candidates = inherited(parent.candidates, scope, parent.depth + 1)
            self._leaves[child] = _Leaf(scope, parent.depth + 1, value, candidates)
        self._sorter = None

    def snapshot(self) -> dict[str, Any]:
        """Return all that `restore` needs, as data for a checkpoint."""
        sets = list(dict.fromkeys(x for leaf in self._leaves.values() for x in leaf.candidates))
        leaves = [
            _SavedLeaf(
                node,
                x.value,
                list(map(sets.index, x.candidates)),
                x.seen,
                x.waiting,
                x.moments,
                x.yes,
            )
            for node, x in self._leaves.items()
        ]
        splits = [(node, candidate) for node, (candidate, _) in self._splits.items()]
        return {"splits": splits, "candidates": [x.snapshot() for x in sets], "leaves": leaves}

    def restore(self, data: dict[str, Any]) -> None:
        """Continue from a snapshot. The tree must be new."""
        for node, candidate in typed(data["splits"], list[tuple[int, Candidate]]):
            self._grow(node, candidate, 0, 0)
        sets = [
            CandidateSet.restored(self.language, *x)
            for x in typed(data["candidates"], list[tuple[Scope, Any]])
        ]
        for node, value, numbers, *counts in typed(data["leaves"], list[_SavedLeaf]):
            leaf = self._leaves[node]
            self._leaves[node] = _Leaf(
                leaf.scope, leaf.depth, value, [sets[n] for n in numbers], *counts
            )


class _SavedLeaf(NamedTuple):
    node: int
    value: float
    candidates: list[int]
    seen: int
    waiting: list[tuple[State, str, float]]
    moments: Any
    yes: Any
