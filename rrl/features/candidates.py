"""The candidate tests at a place in a tree.

With `rmode/1`, they are just what the modes say. A derived bias offers, simplest first:

- a literal, such as `above(C,A)`, or an equality, `C == floor`
- a literal that gives a number, and a threshold on it: `height(C,H), H >= 2`
- a chain of two through a new variable: `on(C,X), above(X,A)`
- a comparison of two numbers: `height(C,H), height(D,G), H > G`
"""

import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrl.errors import RRLError
from rrl.features.bias import NUMBER, Bias, Mode
from rrl.features.packs import MAX_TESTS, Case, Pack, numbers
from rrl.logic.literals import (
    Atom,
    Comparison,
    Equality,
    Literal,
    Test,
    renumbered,
    terms_of,
    variables,
)
from rrl.logic.numeric import NumericFeature
from rrl.logic.scopes import Scope
from rrl.logic.terms import Variable
from rrl.world import Program, State, World

MAX_THRESHOLDS = 8
"""On one number, to begin with. Learners then move the best one; see `thresholds.py`."""
MAX_CHAINS = 10_000
_SAMPLE, _LARGE_SAMPLE = 30, 500
_REMEMBERED = 100


class Candidate(NamedTuple):
    test: Test
    types: tuple[str, ...] = ()
    """The types of its new variables, which are numbered after those in scope."""
    source: int = 0

    def then(self, other: "Candidate") -> "Candidate":
        return Candidate(self.test + other.test, self.types + other.types)


class Language:
    """A bias, in the Prolog module where its tests run."""

    def __init__(self, module: str, bias: Bias) -> None:
        self.module = module
        self.bias = bias
        self.roots = bias.roots
        self._free = bias.free_forms()
        self._literals: dict[object, list[Candidate]] = {}
        self._kinds: dict[str, int] = {}
        self._sorter: Program | None = None

    @classmethod
    def of(cls, world: World) -> "Language":
        return cls(world.domain.module, Bias.of(world))

    def kinds(self, state: State, subjects: Sequence[str]) -> list[int]:
        """Return the index of the root that each subject belongs to."""
        if len(self.roots) == 1:
            return [0] * len(subjects)
        if self._sorter is None:
            heads = [root.head.text() for root in self.roots]
            clauses = (f"q_value({head}, {kind})." for kind, head in enumerate(heads))
            self._sorter = Program(self.module, "\n".join(clauses))
        new = [subject for subject in subjects if subject not in self._kinds]
        self._kinds.update(zip(new, map(int, self._sorter.values(state, new)), strict=True))
        return [self._kinds[subject] for subject in subjects]

    def cases(self, states: Iterable[State], kind: int) -> list[Case]:
        """Return the legal actions that belong to one root."""
        found = (
            Case(
                state,
                [
                    a
                    for a, k in zip(state.actions, self.kinds(state, state.actions), strict=True)
                    if k == kind
                ],
            )
            for state in states
        )
        return [case for case in found if case.subjects]

    def pack(self, scope: Scope, candidates: Sequence[Candidate]) -> Pack:
        """Compile candidates, each with the meaning that it has in `scope`."""
        return Pack(self.module, scope.root, [scope.closed(c.test) for c in candidates])

    def candidates(
        self,
        scope: Scope,
        cases: Sequence[Case],
        *,
        chains: int = MAX_CHAINS,
        local: bool = False,
    ) -> list[Candidate]:
        """Return the tests to try in `scope`, with thresholds to suit `cases`, which reach it.

        A derived bias gives up to so many `chains`. It can keep just the tests that are `local`:
        that use a variable from the yes-branch.
        """
        if self.bias.derived:
            own = range(len(scope.root.types), len(scope.types))

            def wanted(candidate: Candidate) -> bool:
                return not local or any(v in own for v in variables(candidate.test))

            found: Iterable[Candidate] = filter(wanted, self._derived(scope, cases, chains, wanted))
        else:
            found = (
                candidate
                for mode in self.bias.modes
                if not mode.limit or scope.sources.count(mode.source) < mode.limit
                for candidate in self.instances(mode, scope.types)
            )
        known = {*scope.held, *scope.root.query}
        unique: dict[Test, Candidate] = {}
        for candidate in _within_limit(found):
            if not known.issuperset(candidate.test):
                unique.setdefault(candidate.test, candidate)
        return sorted(unique.values(), key=lambda candidate: len(candidate.test))

    def instances(self, mode: Mode, types: Sequence[str]) -> Iterator[Candidate]:
        """Fill a mode's slots in every way, from variables of these types and new ones."""
        options = []
        for direction, type_ in mode.slots:
            old = [
                v for v, t in enumerate(types) if direction != "new" and self.bias.fits(t, type_)
            ]
            options.append(old if direction == "old" else [*old, -1])
        for choice in _fillings(options, distinct=self.bias.derived):
            fresh = itertools.count(len(types))
            chosen = [v if v >= 0 else next(fresh) for v in choice]
            new = tuple(slot.type for slot, v in zip(mode.slots, choice, strict=True) if v < 0)
            test = tuple(x.over(tuple(chosen[i] for i in x.variables)) for x in mode.literals)
            yield Candidate(test, new, mode.source)

    def literals(
        self, scope: Scope, types: Sequence[str], using: range | None = None
    ) -> list[Candidate]:
        """Return the single literals over `types`, or just those `using` some variables."""
        key = scope.root, tuple(types), using
        if key not in self._literals:
            if len(self._literals) > _REMEMBERED:
                self._literals.clear()
            # The root query has one solution, so asking it again adds nothing.
            asked = {literal.form for literal in scope.root.query if len(scope.root.query) == 1}
            modes = (mode for mode in self.bias.modes if mode.literals[0].form not in asked)
            found = _within_limit(c for mode in modes for c in self.instances(mode, types))
            self._literals[key] = [
                c for c in found if using is None or any(v in using for v in c.test[0].variables)
            ]
        return self._literals[key]

    def numeric_features(self, scope: Scope) -> list[tuple[Candidate, NumericFeature]]:
        """Return the numbers in scope, and those that a single literal gives, with that literal."""
        return _numbers([Candidate(()), *self.literals(scope, scope.types)], scope)

    def closed(self, scope: Scope, feature: NumericFeature) -> NumericFeature:
        """Return a feature that means the same in `scope`, and needs only its root."""
        *test, last = scope.closed((*feature.test, Atom("nonvar", terms_of(feature.variable))))
        return NumericFeature((*test, last), last.variables[0])

    def _derived(
        self, scope: Scope, cases: Sequence[Case], chains: int, wanted: Callable[[Candidate], bool]
    ) -> Iterator[Candidate]:
        size, singles = len(scope.types), self.literals(scope, scope.types)
        pairs = self._chains(scope, cases, chains, wanted) if chains else []
        yield from self._equalities(scope.types)
        yield from singles
        yield from (pair for pair in pairs if NUMBER not in pair.types)
        features = self.numeric_features(scope) + _numbers(pairs, scope)
        closed = [self.closed(scope, feature) for _, feature in features]
        samples = numbers(self.module, scope.root, closed, _spread(cases, _SAMPLE))
        direct = []
        for (giver, feature), sample in zip(features, samples, strict=True):
            for bound in _bounds(sample):
                yield Candidate(feature.bounded(*bound), giver.types)
            if len(giver.test) <= 1 and any(sample):
                direct.append((giver, feature.variable, max(map(len, sample)) == 1))
        for (first, x, x_single), (second, y, y_single) in itertools.combinations(direct, 2):
            if x_single or y_single:
                if not x_single:
                    (first, x), (second, y) = (second, y), (first, x)
                both = first
                if second is not first:
                    shifted = renumbered(second.test, size, size + len(first.types))
                    both = first.then(Candidate(shifted, second.types))
                    y += len(first.types) if y >= size else 0
                for relation in (">", "<", "=:="):
                    yield both.then(Candidate((Comparison(relation, terms_of(x, y)),)))

    def _chains(
        self, scope: Scope, cases: Sequence[Case], most: int, wanted: Callable[[Candidate], bool]
    ) -> list[Candidate]:
        """If there are too many, drop those that cannot hold, and then the same share of all."""
        firsts = self.literals(scope, scope.types)
        every = (pair for first in firsts for pair in self.chained(scope, first) if wanted(pair))
        if len(pairs := list(itertools.islice(every, most + 1))) <= most:
            return pairs
        holds = self.pack(scope, firsts).cover(_spread(cases, _LARGE_SAMPLE)).any(axis=0)
        live = [firsts[i] for i in np.flatnonzero(holds)]
        unused = {x.test[0].name for x in firsts} - {x.test[0].name for x in live}
        groups = [
            (x for x in self.chained(scope, first) if x.test[-1].name not in unused and wanted(x))
            for first in live
        ]
        in_turn = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*groups)))
        pairs = list(itertools.islice(in_turn, most + 1))
        left_out = "some" if len(pairs) > most else "those through predicates that never held"
        warnings.warn(
            f"the bias gives more than {most:,} chains of two literals, so {left_out} are left "
            "out; give objects distinct types, or declare fewer predicates",
            stacklevel=1,
        )
        return pairs[:most]

    def chained(self, scope: Scope, first: Candidate) -> Iterator[Candidate]:
        """Add to `first` each literal that says more about an object that it introduces."""
        size, types = len(scope.types), scope.types + first.types
        if NUMBER in first.types:
            return
        new = range(size, len(types))
        for second in self.literals(scope, types, new):
            literal = second.test[0]
            if literal in first.test or isinstance(literal, Equality):
                continue
            # Of a chain and its reverse, keep the one that starts from more known variables.
            reversible = len(first.test) == 1 and literal.form in self._free
            reversible &= NUMBER not in second.types
            if not (reversible and _rank(literal, size) > _rank(first.test[-1], size)):
                yield first.then(second)
        for x, y in itertools.product(new, range(size)):
            if self.bias.fits(types[x], types[y]) and y not in variables(first.test):
                yield first.then(Candidate((Comparison("\\==", terms_of(x, y)),)))

    def _equalities(self, types: Sequence[str]) -> Iterator[Candidate]:
        """Between objects in scope, and with constants."""
        if self.bias.has_equality:
            return
        objects = [(v, type_) for v, type_ in enumerate(types) if type_ not in (NUMBER, "term")]
        for (x, first), (y, second) in itertools.combinations(objects, 2):
            if self.bias.fits(first, second):
                yield Candidate((Equality("==", terms_of(x, y)),))
        for (x, type_), (kind, value) in itertools.product(objects, self.bias.constants):
            if self.bias.fits(type_, kind):
                yield Candidate((Equality("==", (Variable(x), value)),))


def _fillings(
    options: list[list[int]], *, distinct: bool, taken: tuple[int, ...] = ()
) -> Iterator[tuple[int, ...]]:
    """Choose an option for each slot. The option -1, a new variable, may always recur."""
    if len(taken) == len(options):
        yield taken
        return
    for option in options[len(taken)]:
        if option < 0 or not (distinct and option in taken):
            yield from _fillings(options, distinct=distinct, taken=(*taken, option))


def _within_limit(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    for count, candidate in enumerate(candidates):
        if count == MAX_TESTS:
            raise RRLError(
                f"the bias gives more than {MAX_TESTS:,} candidate tests, which is the limit; "
                "give objects distinct types, or state the bias with rmode/1"
            )
        yield candidate


def _rank(literal: Literal, size: int) -> tuple[int, str, list[int]]:
    """Order literals by the known variables that they use, whatever their new ones are called."""
    known = [v if v < size else -1 for v in literal.variables]
    return len(known) - known.count(-1), literal.form, known


def _numbers(givers: Iterable[Candidate], scope: Scope) -> list[tuple[Candidate, NumericFeature]]:
    """Return the numeric variables that each test introduces or, for no test, those in scope."""
    return [
        (giver, NumericFeature(giver.test, v))
        for giver in givers
        for v, type_ in (
            enumerate(giver.types, len(scope.types)) if giver.test else enumerate(scope.types)
        )
        if type_ == NUMBER
    ]


def _bounds(sample: list[list[float]]) -> Iterator[tuple[str, float]]:
    """Thresholds between the values seen. `=<` says something new only if `>=` can fail twice."""
    seen = [value for values in sample for value in values if not math.isnan(value)]
    values = np.unique(seen)
    if len(values) > MAX_THRESHOLDS + 1:
        levels = np.linspace(0, 1, MAX_THRESHOLDS + 1)
        ends = values[[1, -1]]  # the lowest value is often a case of its own
        values = np.union1d(np.quantile(seen, levels, method="lower"), ends)
    yield from ((">=", value) for value in values[1:].tolist())
    if any(len(each) != 1 for each in sample):
        yield from (("=<", value) for value in values[:-1].tolist())


def _spread(cases: Sequence[Case], count: int) -> list[Case]:
    """Return a few examples, evenly spaced."""
    examples = [(state, subject) for state, subjects in cases for subject in subjects]
    picks = np.unique(np.linspace(0, len(examples) - 1, min(count, len(examples))).astype(int))
    return [Case(examples[i][0], [examples[i][1]]) for i in picks]
