"""Trees with linear scores in their leaves, grown to rank the options of each state.

The score is a sum of *terms*: a numeric feature, or a constant, that counts within one node of the
tree. So a leaf inherits the weights above it, and differs from its neighbour only where the data
say so. Terms are added one at a time, with a split if they need one. Then those that do not lead to
better choices are taken out again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features import Candidate, FeatureMatrix
from rrl.features.numeric import ScoreFeatures
from rrl.features.table import distinct_columns
from rrl.features.thresholds import exact_thresholds
from rrl.induction.preferences import Fit, Options, Regression, mean_and_error
from rrl.induction.tree import Leaf, Node, Split, Tree
from rrl.logic.complexity import Prices, complexity
from rrl.logic.literals import variables
from rrl.logic.scopes import Scope

# Of two tests that gain nearly the same, the shorter and the one with no number carry best.
PRICES, KEPT_PER_COMPLEXITY = Prices(threshold=2, comparison=2), 0.95
SAMPLE = 120, 500
"""A leaf's candidate tests are screened on a twentieth of the states, within these bounds."""
SHORTLIST = 3
MAX_TERMS = 60
ROOT_EVIDENCE, EVIDENCE = 3.0, 12.0
"""The t squared that a term needs: in a root, and elsewhere, where it is the best of many."""

Path: TypeAlias = tuple[int, ...]
"""The index of a root, then 1 for each yes and 0 for each no."""
Term: TypeAlias = tuple[Path, int]


class Step(NamedTuple):
    """Terms to add. If there is a `test`, it splits the node above them."""

    terms: list[Term]
    columns: Floats
    test: Candidate | None = None


def linear_tree(
    matrix: FeatureMatrix,
    options: Options,
    features: ScoreFeatures,
    splits: int,
    late: Callable[[], bool] = lambda: False,
) -> Tree:
    """Return a tree with up to `splits` tests, or what there is once it is `late`."""
    terms = _Terms(matrix, options, features)
    while len(terms.terms) < MAX_TERMS and not late():
        if not terms.grow(terms.feature_steps()) and (
            len(terms.tests) >= splits or not terms.grow(terms.split_steps())
        ):
            break
    while not late() and terms.prune():
        pass
    return terms.tree()


class _Region:
    """The options that reach a node, and the tests that could split them."""

    def __init__(self, matrix: FeatureMatrix, options: Options, scope: Scope, mask: Bits) -> None:
        self.matrix, self.options, self.scope, self.mask = matrix, options, scope, mask
        self._screened: tuple[Bits, list[Candidate], Bits] | None = None

    def child(self, test: Candidate, side: int) -> "_Region":
        scope = self.scope.extended(*test) if side else self.scope
        return _Region(self.matrix, self.options, scope, self.mask & (self.holds(test) == side))

    def holds(self, test: Candidate) -> Bits:
        holds = np.zeros_like(self.mask)
        holds[self.mask] = self._cover([test], self._rows(self.mask))[:, 0]
        return holds

    def promising(
        self, slopes: Floats, weights: Floats, errors: Floats
    ) -> Iterator[tuple[float, Candidate, int]]:
        """Yield roughly what the best tests would gain, each with the number that it matters to."""
        sample, tests, cover = self._screened = self._screened or self._screen()
        if not tests:
            return
        pulls, masses = slopes[:, sample] * errors[sample], slopes[:, sample] ** 2 * weights[sample]
        pull, mass = pulls.sum(1, keepdims=True), masses.sum(1, keepdims=True)

        def gains_of(holds: Bits) -> Floats:
            yes_pull, yes_mass = np.split(
                np.array([*pulls, *masses], np.float32) @ holds.astype(np.float32), 2
            )
            tiny = 1e-4 * mass + 1e-30
            gains = yes_pull**2 / (yes_mass + tiny) - pull**2 / (mass + tiny)
            gains += (pull - yes_pull) ** 2 / (mass - yes_mass + tiny)
            return np.asarray(gains * self.mask.sum() / sample.sum())

        gains = gains_of(cover) * KEPT_PER_COMPLEXITY ** self._complexities(tests)
        leader, tests = tests[gains.max(axis=0).argmax()], list(tests)
        for exact, yes in exact_thresholds(
            self.matrix,
            self.scope,
            self._rows(sample),
            leader,
            lambda x: gains_of(x).max(axis=0),
            gains.max(),
        ):
            own = gains_of(yes[:, None]) * KEPT_PER_COMPLEXITY ** self._complexities([exact])
            if own.max() > gains.max() * (1 + 1e-4):
                gains, tests = np.hstack([gains, own]), [*tests, exact]
        for best in np.argsort(-gains.max(axis=0), kind="stable")[:SHORTLIST]:
            yield float(gains[:, best].max()), tests[best], int(gains[:, best].argmax())

    def _screen(self) -> tuple[Bits, list[Candidate], Bits]:
        """Cover a sample, and keep the simplest of the tests that split it alike."""
        sample = self.mask & self.options.matters[:, None]
        states = np.flatnonzero(sample.any(axis=1))
        sample[states[: -np.clip(len(sample) // 20, *SAMPLE)]] = False
        cases, language = self.matrix.cases(self._rows(sample)), self.matrix.language
        if not (tests := language.candidates(self.scope, cases) if cases else []):
            return sample, [], sample
        cover = language.pack(self.scope, tests).cover(cases)  # each is asked for only this once
        kept, _ = distinct_columns(cover, self._complexities(tests))
        return sample, [tests[index] for index in kept], cover[:, kept]

    def _complexities(self, tests: Sequence[Candidate]) -> Floats:
        return np.array([complexity(each.test, self.scope, PRICES) for each in tests])

    def _cover(self, tests: Sequence[Candidate], rows: Indices) -> Bits:
        closed = [self.scope.closed(each.test) for each in tests]
        return self.matrix.holds(self.matrix.columns(self.scope.root, closed), rows)

    def _rows(self, mask: Bits) -> Indices:
        return self.options.rows[mask]


class _Terms:
    """The terms so far, and their fit."""

    def __init__(self, matrix: FeatureMatrix, options: Options, features: ScoreFeatures) -> None:
        self.options, self.features = options, features
        self.numbers = np.moveaxis(options.numbers, 2, 0).copy()
        self.regions: dict[Path, _Region] = {
            (kind,): _Region(matrix, options, Scope.of(root), options.kinds == kind)
            for kind, root in enumerate(matrix.language.roots)
        }
        self.roots = matrix.language.roots
        self.tests: dict[Path, Candidate] = {}
        self.terms: list[Term] = []
        self.regression, self.fit = self._settled(self.terms, np.zeros_like(options.values))

    def _columns(self, terms: Sequence[Term]) -> Floats:
        columns = [self.regions[path].mask * self.numbers[number] for path, number in terms]
        return np.array(columns).reshape(len(terms), *self.options.values.shape)

    def _settled(self, terms: Sequence[Term], scores: Floats) -> tuple[Regression, Fit]:
        """The weights of the options depend on the scores, so fit more than once."""
        columns = self._columns(terms)
        for _ in range(3):
            regression = Regression(self.options, self.options.weights(scores))
            fit = regression.fit(columns)
            scores = fit.scores
        return regression, fit

    def grow(self, steps: Iterable[Step]) -> bool:
        """Take the step that explains most, among those that chance would not explain."""
        columns = self._columns(self.terms)
        best, least = None, np.inf
        for step in steps:
            fit = self.regression.fit(np.concatenate([columns, step.columns]))
            needed = ROOT_EVIDENCE if len(step.terms[0][0]) == 1 else EVIDENCE
            left = float(fit.residuals @ fit.residuals)
            if left < least and self.regression.evidence(self.fit, fit) > needed:
                best, least = step, left
        if best is None:
            return False
        if best.test:
            path = best.terms[0][0][:-1]
            self.tests[path] = best.test
            for side in (0, 1):
                self.regions[*path, side] = self.regions[path].child(best.test, side)
        self.terms += best.terms
        self.regression, self.fit = self._settled(self.terms, self.fit.scores)
        return True

    def feature_steps(self) -> Iterator[Step]:
        columns = self._columns(self.terms)
        for path, region in self.regions.items():
            extra = region.mask * self.numbers
            gains = self.regression.gains(columns, self.fit, extra)
            if gains.any():
                yield Step([(path, int(gains.argmax()))], extra[[gains.argmax()]])

    def split_steps(self) -> Iterator[Step]:
        weights = self.regression.weights
        errors = self.fit.residuals.reshape(weights.shape) * np.sqrt(weights)
        slopes = self.regression.differences(self.numbers)
        slopes[0] = 1
        found = [
            (gain, path, test, number)
            for path, region in self.regions.items()
            if path not in self.tests
            for gain, test, number in region.promising(slopes, weights, errors)
        ]
        for _, path, test, number in sorted(found, key=lambda each: -each[0])[:SHORTLIST]:
            region, numbers = self.regions[path], sorted({0, number})
            for side in (1, 0) if number else (1,):
                mask = region.mask & (region.holds(test) == side)
                yield Step(
                    [((*path, side), n) for n in numbers], mask * self.numbers[numbers], test
                )

    def prune(self) -> bool:
        """Take out one split or term that does not earn its place by the choices that it makes.

        Splits, and features that see only a part of the action, must be shown to pay. Other terms
        stay unless shown not to: a gain too small to measure in one move adds up over a game.
        """
        value = self.options.value_of(self.fit.scores)
        twigs = [path for path in self.tests if not {(*path, 0), (*path, 1)} & self.tests.keys()]
        cuts = [(twig, [t for t in self.terms if t[0][:-1] != twig], True) for twig in twigs[::-1]]
        for path, number in self.terms[::-1]:
            if number or len(path) == 1:
                partial = number and not self._reads_action(path[0], number - 1)
                cuts.append(((), [t for t in self.terms if t != (path, number)], bool(partial)))
        for twig, terms, must_pay in cuts:
            regression, fit = self._settled(terms, self.fit.scores)
            loss, error = mean_and_error(value - self.options.value_of(fit.scores))
            if loss <= (2 * error if must_pay else -2 * error):
                self.terms, self.regression, self.fit = terms, regression, fit
                self.tests.pop(twig, None)
                return True
        return False

    def _reads_action(self, kind: int, number: int) -> bool:
        """Whether a feature depends on every argument of the action."""
        feature = self.features[kind][number]
        return {feature.variable, *variables(feature.test)}.issuperset(
            self.roots[kind].head.variables
        )

    def tree(self) -> Tree:
        def node(path: Path) -> Node:
            if path in self.tests:
                return Split(self.tests[path].test, node((*path, 1)), node((*path, 0)))
            weights = [0.0] * (1 + len(self.features[path[0]]))
            for (above, number), weight in zip(self.terms, self.fit.coefficients, strict=True):
                if weight and path[: len(above)] == above:
                    weights[number] += weight
            return Leaf(tuple(float(f"{weight:.4g}") for weight in weights))

        return Tree(self.roots, tuple(node((kind,)) for kind in range(len(self.roots))))
