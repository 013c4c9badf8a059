"""TILDE: top-down induction of logical decision trees (Blockeel and De Raedt, 1998)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features import Candidate, Case, FeatureMatrix, Language
from rrl.features.matrix import Columns
from rrl.features.thresholds import exact_thresholds
from rrl.induction.criteria import Criterion, Entropy, Variance
from rrl.induction.grower import Grower
from rrl.induction.tree import Tree
from rrl.logic.complexity import complexity
from rrl.logic.literals import variables
from rrl.logic.scopes import Root, Scope
from rrl.settings import Settings, setting
from rrl.world import State

MAX_SCOPES = 200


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
        self.matrix = FeatureMatrix(language)
        self._listed: dict[tuple[Scope, bytes], _Listed] = {}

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
        matrix, settings, roots = self.matrix, self.settings, self.language.roots
        if matrix.is_full or len(self._listed) > MAX_SCOPES:
            matrix.forget()
            self._listed.clear()
        rows = matrix.rows(Case(state, [subject]) for state, subject, _ in examples)
        kinds = np.array([self.language.kinds(state, [x])[0] for state, x, _ in examples])
        samples: dict[Root, Indices] = {}

        @cache
        def candidates(scope: Scope) -> _Candidates:
            return _Candidates(matrix, rows, self._list(scope, samples[scope.root]))

        limits = settings.minimal_cases, settings.max_depth, settings.literal_cost
        grower = Grower(lambda scope: candidates(self._essence(scope)), criterion, *limits)
        nodes = []
        for kind, root in enumerate(roots):
            at = np.flatnonzero(kinds == kind)
            early = at[at < (sample or len(rows))]
            samples[root] = rows[early if len(early) else at]
            nodes.append(grower.grow(Scope.of(root), at))
        return Tree(roots, tuple(nodes))

    def _essence(self, scope: Scope) -> Scope:
        """Drop what changes no candidate, so that many nodes share one list."""
        fixed = len(scope.root.types)
        held = tuple(x for x in scope.held if any(v >= fixed for v in x.variables))
        limited = any(mode.limit for mode in self.language.bias.modes)
        return Scope(scope.root, held, scope.types, scope.sources if limited else ())

    def _list(self, scope: Scope, sample: Indices) -> "_Listed":
        """Return the candidates in `scope`, with thresholds to suit the examples in `sample`."""
        language, top = self.language, Scope.of(scope.root)
        key = scope, sample.tobytes() if language.bias.derived else b""
        if key not in self._listed:
            cases, branch = self.matrix.cases(sample), range(len(top.types), len(scope.types))
            if branch and language.bias.derived:
                # Chains from every branch's variables would cost many times all the rest.
                found = language.candidates(scope, cases, chains=0)
                own = [c for c in found if any(v in branch for v in variables(c.test))]
                listed = _Listed.of(self.matrix, scope, own).after(self._list(top, sample))
            else:
                listed = _Listed.of(self.matrix, scope, language.candidates(scope, cases))
            self._listed[key] = listed
        return self._listed[key]


class _Listed(NamedTuple):
    """The candidates in a scope, and where their results are kept."""

    candidates: list[Candidate]
    complexities: Floats
    columns: Columns
    inherited: int = 0
    """The first so many are the root's, and their new variables are numbered as they are there."""

    @classmethod
    def of(cls, matrix: FeatureMatrix, scope: Scope, candidates: list[Candidate]) -> "_Listed":
        columns = matrix.columns(scope.root, [scope.closed(c.test) for c in candidates])
        return cls(candidates, np.array([complexity(c.test, scope) for c in candidates]), columns)

    def after(self, top: "_Listed") -> "_Listed":
        both = top.candidates + self.candidates, np.r_[top.complexities, self.complexities]
        return _Listed(*both, top.columns.then(self.columns), len(top.candidates))


@dataclass(frozen=True, eq=False)
class _Candidates:
    matrix: FeatureMatrix
    rows: Indices
    listed: _Listed

    @property
    def complexities(self) -> Floats:
        return self.listed.complexities

    def holds(self, at: Indices) -> Bits:
        return self.matrix.holds(self.listed.columns, self.rows[at])

    def candidate(self, column: int, scope: Scope) -> Candidate:
        chosen = self.listed.candidates[column]
        return (
            chosen._replace(test=scope.opened(chosen.test))
            if column < self.listed.inherited
            else chosen
        )

    def exact_thresholds(
        self, scope: Scope, at: Indices, *how: Any
    ) -> Iterable[tuple[Candidate, Bits]]:
        return exact_thresholds(self.matrix, scope, self.rows[at], *how)
