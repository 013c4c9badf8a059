"""The derived tests and keys of each kind of action, and their values on any states."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from rrl import engine
from rrl.arrays import Bits, Floats, Indices, Ranks
from rrl.features.candidates import Language
from rrl.features.derived import expressions, lookahead
from rrl.features.derived.constructors import home
from rrl.features.derived.expressions import Expression, Operation, Reading
from rrl.features.derived.feature import STATE, Feature
from rrl.features.derived.grammar import Grammar
from rrl.features.derived.scores import weighted_keys, weighted_tests
from rrl.features.derived.sheet import Sheet, action_type
from rrl.features.ranks import UNRANKED, ranked
from rrl.features.table import distinct_columns, row_hashes
from rrl.logic.literals import Atom
from rrl.logic.scopes import pair_type
from rrl.logic.terms import ANONYMOUS, Compound, Term, Variable
from rrl.world import State

MAX_TESTS, MAX_KEYS = 2500, 2000
MAX_AFTERS = 12


class Values(NamedTuple):
    """For one kind of action: a row for each example, and a column for each reading."""

    readings: Floats
    owners: Indices
    wholes: Collection[Feature] = ()


class ActionFeatures:
    """Those of one kind of action. `tests` and `keys` have the cheapest of each that differ."""

    def __init__(self, readings: list[Reading], values: Values) -> None:
        known = _by_reading(readings, values)
        numbers = [x for x in readings if x.feature.is_number]
        varied = (x for x in numbers if x.cost <= 1 or len(np.unique(known[x])) > 1)
        numbers = list({known[x].tobytes(): x for x in reversed(list(varied))}.values())
        numbers.sort(key={x: i for i, x in enumerate(readings)}.__getitem__)
        sizes = np.bincount(values.owners)
        with np.errstate(all="ignore"):
            self.operands = expressions.operands(
                [x for x in numbers if not _is_partial(x)], known, values.wholes
            )
            singles = list(dict.fromkeys([*numbers, *self.operands]))
            tests: list[Reading | Operation] = [x for x in readings if not x.feature.is_number]
            tests += expressions.comparisons(self.operands)
            tests += [
                x
                for f in singles
                if f.cost <= 5
                for x in expressions.bounds(f, expressions.value(f, known))
            ]
            keys = [*singles, *expressions.keys(self.operands)] if sizes.max() > 1 else []
        self.tests, self.keys, self.readings = (
            tests,
            sorted(keys, key=lambda key: key.cost),
            readings,
        )
        bits, ranks = self.table(values)
        self.tests = [
            tests[i]
            for i in distinct_columns(bits, np.array([x.cost for x in tests]))[0][:MAX_TESTS]
        ]
        self.keys = [self.keys[i] for i in _distinct_keys(ranks, values.owners)[:MAX_KEYS]]
        used = {x for each in (*self.tests, *self.keys, *self.operands) for x in _readings_in(each)}
        self.readings = [x for x in readings if x in used]

    def table(
        self, values: Values, more: Sequence[Operation] = (), tests: Sequence[Operation] = ()
    ) -> tuple[Bits, Ranks]:
        """Return which tests hold, and how each key ranks the examples of each state."""
        known, size = _by_reading(self.readings, values), len(values.owners)
        with np.errstate(all="ignore"):
            holds = [expressions.value(test, known) == 1 for test in (*self.tests, *tests)]
            numbers = np.array([expressions.value(key, known) for key in (*self.keys, *more)])
        bits = np.array(holds, np.bool_).reshape(len(holds), size)
        return np.ascontiguousarray(bits.T), ranked(
            numbers.reshape(len(numbers), size).T, values.owners
        )

    def scores(self, values: Values, regrets: Floats) -> list[Operation]:
        """Return weighted sums of a few numbers, fitted to the regrets."""
        return weighted_keys(self._numbers(values), values.owners, regrets) if self.keys else []

    def bounds(self, values: Values, gains: Floats) -> list[Operation]:
        """Return tests on such sums, fitted to what each example gains on its state's others."""
        return weighted_tests(self._numbers(values), gains)

    def _numbers(self, values: Values) -> dict[Reading, Floats]:
        known = _by_reading(self.readings, values)
        return {x: known[x] for x in self.operands if isinstance(x, Reading)}


class DerivedFeatures:
    def __init__(
        self,
        language: Language,
        sample: Sequence[State],
        *,
        looks_ahead: bool,
        is_local: bool = False,
    ) -> None:
        """Find the features that differ on these states. To look ahead, a world needs effects."""
        self._language, grammar = language, Grammar(language, sample, is_local=is_local)
        self._sorts, self._finders = grammar.sorts, grammar.finders
        self._ways: list[dict[Term, Feature]] = []
        """For each kind, from the action to each subject's place in its column."""
        readings = []
        for kind, root in enumerate(language.roots):
            types: dict[Term, str] = {Variable(v): root.types[v] for v in root.head.variables}
            for (x, first), (y, second) in itertools.pairwise(list(types.items())):
                types[Compound("-", (x, y))] = pair_type(first, second)
            types = {v: type_ for v, type_ in types.items() if type_ in self._sorts.numbers}
            self._ways.append(
                {v: _way(kind, v, type_) for v, type_ in (types | {ANONYMOUS: STATE}).items()}
            )
            found = [
                Reading(f, subject)
                for f in grammar.features
                for subject, type_ in (types | {ANONYMOUS: STATE}).items()
                if self._sorts.of(f) == (self._sorts.numbers[type_],)
            ]
            found += [Reading(f, root.head) for f in lookahead.own_numbers(language, kind)]
            readings.append(found)
        for kind, features in enumerate(
            self._looking_ahead(grammar, sample) if looks_ahead else ()
        ):
            readings[kind] += [Reading(f, language.roots[kind].head) for f in features]
        readings = [sorted(each, key=lambda x: x.cost) for each in readings]
        values = self._read(readings, sample)
        self.kinds = [
            ActionFeatures(*each) if len(each[1].owners) else None
            for each in zip(readings, values, strict=True)
        ]

    def values(self, states: Sequence[State]) -> list[Values]:
        return self._read([kind.readings if kind else [] for kind in self.kinds], states)

    def _looking_ahead(self, grammar: Grammar, sample: Sequence[State]) -> list[list[Feature]]:
        """Only for a kind of action whose effect was always certain."""
        language = self._language
        outcomes = list(map(lookahead.outcomes, range(len(language.roots))))
        rewards = [each[0] for each in outcomes]
        certain = [
            not np.isnan(x).any()
            for x in Sheet(language, self._sorts, rewards, sample).values(rewards)
        ]
        numbers = [
            f for f in grammar.features if f.types == (STATE,) and f.is_number and f.cost <= 2
        ]
        cases = [[state.parameters, state.facts] for state in sample[:: 1 + len(sample) // 8]]
        places = engine.ask("derived/sources:places", language.module, cases)
        found = []
        for kind, each in enumerate(outcomes):
            each += [lookahead.after(kind, f) for f in numbers[:MAX_AFTERS]]
            each += [
                f
                for name, arity in places
                for f in lookahead.searches(kind, lookahead.indicator(name, arity), language.roots)
            ]
            found.append(each if certain[kind] else [])
        return found

    def _read(self, readings: list[list[Reading]], states: Sequence[State]) -> list[Values]:
        features = list(dict.fromkeys(x.feature for each in readings for x in each))
        features += [way for ways in self._ways for way in ways.values()]
        sheet = Sheet(self._language, self._sorts, self._finders + features, states)
        columns = dict(zip(features, sheet.values(features), strict=True))
        sheet.close()
        found = []
        for ways, each in zip(self._ways, readings, strict=True):
            places: dict[Term, Any] = {
                subject: columns[way].astype(np.intp) - 1 for subject, way in ways.items()
            }
            rows = [columns[x.feature][places.get(x.subject, slice(None))] for x in each]
            owners = places[ANONYMOUS]
            found.append(
                Values(np.array(rows).reshape(len(rows), len(owners)).T, owners, sheet.wholes)
            )
        return found


def _way(kind: int, subject: Term, type_: str) -> Feature:
    types = action_type(kind), type_
    link = (
        home(types[0])
        if type_ == STATE
        else Feature("", types, False, 0, lambda w, action, x: (Atom("=", (x, subject)),))
    )
    return Feature("", types[:1], True, 0, link.write, recipe=("target", (link,)))


def _by_reading(readings: Sequence[Reading], values: Values) -> dict[Expression, Floats]:
    return dict(zip(readings, np.ascontiguousarray(values.readings.T), strict=True))


def _readings_in(expression: Expression) -> list[Reading]:
    if isinstance(expression, Operation):
        return [x for part in expression.parts for x in _readings_in(part)]
    return [expression] if isinstance(expression, Reading) else []


def _is_partial(reading: Reading) -> bool:
    """Whether it is a number within a concept, which says no more than a test and the number."""
    return bool(reading.feature.recipe and reading.feature.recipe[0] == "within")


def _distinct_keys(ranks: Ranks, owners: Indices) -> Indices:
    """Return the first of the keys that rank alike, either way up, and prefer some action."""
    backwards = ranked(np.where(ranks < UNRANKED, -ranks.astype(np.float32), np.nan), owners)
    hashes = np.minimum(*(row_hashes(np.ascontiguousarray(x.T)) for x in (ranks, backwards)))
    firsts = np.sort(np.unique(hashes, return_index=True)[1])
    return np.intersect1d(firsts, np.flatnonzero(((ranks > 0) & (ranks < UNRANKED)).any(axis=0)))
