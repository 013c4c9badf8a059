"""Growing a tree from all its examples at once, from the top down."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features import Candidate
from rrl.induction.criteria import Criterion
from rrl.induction.tree import Node, Split
from rrl.logic.complexity import complexity
from rrl.logic.scopes import Scope


class NodeCandidates(Protocol):
    """The tests to try at a node. `at` holds the positions of the examples there."""

    @property
    def complexities(self) -> Floats: ...

    def holds(self, at: Indices) -> Bits: ...

    def candidate(self, column: int, scope: Scope) -> Candidate: ...

    def exact_thresholds(
        self,
        scope: Scope,
        at: Indices,
        leader: Candidate | None,
        merit: Callable[[Bits], Floats],
        to_beat: float,
    ) -> Iterable[tuple[Candidate, Bits]]: ...


@dataclass(frozen=True)
class Grower:
    candidates: Callable[[Scope], NodeCandidates]
    criterion: Criterion
    minimal_cases: int
    max_depth: int
    literal_cost: float
    """The share of a test's score that is lost for each unit of its complexity."""

    def grow(
        self,
        scope: Scope,
        at: Indices,
        depth: int = 0,
        known: tuple[NodeCandidates, Bits] | None = None,
    ) -> Node:
        """`known` has the parent's candidates and their results, which may serve again."""
        criterion = self.criterion
        if len(at) < 2 * self.minimal_cases or depth >= self.max_depth or criterion.is_pure(at):
            return criterion.leaf(at)
        candidates = self.candidates(scope)
        holds = known[1] if known and known[0] is candidates else candidates.holds(at)
        if not (best := self._best(scope, at, candidates, holds)):
            return criterion.leaf(at)
        candidate, yes = best
        left = self.grow(scope.extended(*candidate), at[yes], depth + 1, (candidates, holds[yes]))
        right = self.grow(scope, at[~yes], depth + 1, (candidates, holds[~yes]))
        return criterion.pruned(at, Split(candidate.test, left, right))

    def _best(
        self, scope: Scope, at: Indices, candidates: NodeCandidates, holds: Bits
    ) -> tuple[Candidate, Bits] | None:
        """Return the test to split on, and where it holds. Of equals, the first of the simplest."""
        best, score, merit, kept = None, 0.0, 0.0, 1 - self.literal_cost
        scores = self._scores(at, holds)
        if (merits := scores * kept**candidates.complexities).any():
            tied = np.flatnonzero(merits >= merits.max() * (1 - 1e-9))
            column = int(tied[np.argmin(candidates.complexities[tied])])
            best = candidates.candidate(column, scope), holds[:, column]
            score, merit = scores[column], merits[column]
        leader = best[0] if best else None
        for exact, yes in candidates.exact_thresholds(
            scope, at, leader, lambda x: self._scores(at, x), merit
        ):
            (own,) = self._scores(at, yes[:, None])
            if (own_merit := own * kept ** complexity(exact.test, scope)) > merit * (1 + 1e-9):
                best, score, merit = (exact, yes), own, own_merit
        return best if self.criterion.accepts(at, score) else None

    def _scores(self, at: Indices, holds: Bits) -> Floats:
        """A test that leaves too few examples on one side scores 0."""
        yes_counts, scores = holds.sum(axis=0, dtype=np.int32), np.zeros(holds.shape[1])
        allowed = np.flatnonzero(np.minimum(yes_counts, len(at) - yes_counts) >= self.minimal_cases)
        if allowed.size:
            counts = yes_counts[allowed].astype(float)
            scores[allowed] = self.criterion.scores(at, holds.take(allowed, 1), counts)
        return scores
