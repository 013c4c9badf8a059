"""TILDE: top-down induction of logical decision trees (Blockeel and De Raedt, 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.induction.coverage import Bits, Coverage, Menu, Rows
from rrl.induction.criteria import Criterion, Entropy, Variance
from rrl.induction.tree import Node, Split, Tree
from rrl.language import Language, Root, Scope
from rrl.settings import Settings, setting
from rrl.world import State


@dataclass(frozen=True, kw_only=True)
class TildeSettings(Settings):
    """The defaults are those of ACE, the original system."""

    minimal_cases: int = setting(2, "fewest examples in a leaf", low=1)
    heuristic: str = setting("gainratio", "for classes", among=("gainratio", "gain"))
    pruning: str = setting("c45", "for classes", among=("c45", "none"))
    confidence_level: float = setting(0.25, "lower prunes more", low=1e-9, high=1)
    ftest: float = setting(0.05, "level of the F-test for numbers; 1 takes any gain", high=1)
    literal_cost: float = setting(0.0, "share of a test's score lost for each literal", high=0.99)
    max_depth: int = setting(100, "most tests on the way to a leaf", high=200)


class Tilde:
    """Builds a tree from all its examples at once. An example is `(state, subject, target)`.

    Keep one `Tilde` for many trees: it remembers what each test gave on each example.
    Thresholds on numbers are drawn from the first `sample` examples, by default all. While those
    stay the same, so do the candidates, and a rebuild is quickest.
    """

    def __init__(self, language: Language, settings: TildeSettings | None = None) -> None:
        self.language = language
        self.settings = settings or TildeSettings()
        self.coverage = Coverage(language)

    def regress(
        self, examples: Sequence[tuple[State, str, float]], sample: int | None = None
    ) -> Tree:
        """Return a tree with a mean in each leaf, or 0 under a root that has no example."""
        targets = [target for _, _, target in examples]
        return self._tree(examples, sample, Variance(targets, self.settings.ftest))

    def classify(
        self, examples: Sequence[tuple[State, str, str]], sample: int | None = None
    ) -> Tree:
        """Return a tree whose leaves count their examples by class, as in `{"pos": 3}`."""
        settings = self.settings
        criterion = Entropy(
            [label for _, _, label in examples],
            ratio=settings.heuristic == "gainratio",
            confidence=settings.confidence_level if settings.pruning == "c45" else None,
        )
        return self._tree(examples, sample, criterion)

    def _tree(
        self, examples: Sequence[tuple[State, str, Any]], sample: int | None, criterion: Criterion
    ) -> Tree:
        coverage, settings, roots = self.coverage, self.settings, self.language.roots
        rows = coverage.rows([(state, subject) for state, subject, _ in examples])
        kinds = np.array([self.language.kinds(state, [x])[0] for state, x, _ in examples])
        samples: dict[Root, Rows] = {}

        def grow(scope: Scope, at: Rows, depth: int, known: tuple[Menu, Bits] | None) -> Node:
            small = len(at) < 2 * settings.minimal_cases
            if small or depth >= settings.max_depth or criterion.is_pure(at):
                return criterion.leaf(at)
            menu = coverage.menu(scope, samples[scope.root])
            holds = known[1] if known and known[0] is menu else coverage.holds(menu, rows[at])
            best = self._best(criterion, at, holds, menu.lengths)
            if best is None:
                return criterion.leaf(at)
            candidate, yes = menu.candidate(best, scope), holds[:, best]
            left = grow(scope.extended(*candidate), at[yes], depth + 1, (menu, holds[yes]))
            right = grow(scope, at[~yes], depth + 1, (menu, holds[~yes]))
            return criterion.pruned(at, Split(candidate.test, left, right))

        nodes = []
        for kind, root in enumerate(roots):
            at = np.flatnonzero(kinds == kind)
            early = at[at < (sample or len(rows))]
            samples[root] = rows[early if len(early) else at]
            nodes.append(grow(Scope.of(root), at, 0, None))
        return Tree(roots, tuple(nodes))

    def _best(self, criterion: Criterion, at: Rows, holds: Bits, lengths: Rows) -> int | None:
        """Return the column of the test to split on. Of equals, the first of the shortest."""
        yes_counts = holds.sum(axis=0, dtype=np.int32)
        allowed = np.flatnonzero(
            np.minimum(yes_counts, len(at) - yes_counts) >= self.settings.minimal_cases
        )
        if not allowed.size:
            return None
        scores = criterion.scores(at, holds.take(allowed, 1), yes_counts[allowed].astype(float))
        merits = scores * (1 - self.settings.literal_cost) ** lengths[allowed]
        tied = np.flatnonzero(merits >= merits.max() * (1 - 1e-9))
        best = tied[np.argmin(lengths[allowed[tied]])]
        return int(allowed[best]) if criterion.accepts(at, scores[best]) else None
