"""The candidate conditions of rules, for each kind of action.

A condition has up to `depth` literals beyond its *givens*. Those are literals that had exactly one
solution in every example, such as `lift_at(F)`. They only name things, so they cost little.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

import numpy as np
from msgspec import Struct

from rrl.arrays import Floats
from rrl.features.bias import NUMBER
from rrl.features.candidates import Candidate, Language
from rrl.features.packs import Case
from rrl.logic.literals import (
    Atom,
    Comparison,
    Equality,
    Negation,
    Test,
    renumbered,
    terms_of,
    variables,
)
from rrl.logic.rules import Condition
from rrl.logic.scopes import Scope
from rrl.logic.terms import ANONYMOUS, LIST, Compound
from rrl.world import State

MAX_GIVENS = 4
MAX_CHAINS = 4000
MAX_PATHS = 2000
MAX_CONDITIONS = 7000
"""For each root. Past it, the longest are left out."""
_STATES, _ACTIONS, _FIRST_LOOK = 300, 4, 10
"""The sample from which givens and thresholds are found."""


class Candidates(Protocol):
    """The conditions that rules for one root may have, by number: the tests, and then the keys."""

    @property
    def scope(self) -> Scope: ...

    @property
    def complexities(self) -> Floats: ...

    def item(self, number: int) -> Condition: ...

    def number(self, test: Test) -> int | None: ...

    def kin(self, number: int) -> list[int]:
        """Return the candidates that read the same derived feature, at any argument."""


class Conditions(Struct, frozen=True, dict=True):
    """The candidates for one root. The givens are what `scope` holds."""

    scope: Scope
    items: tuple[Condition, ...]

    @cached_property
    def closed(self) -> list[Test]:
        return [self.scope.closed(condition.test) for condition in self.items]

    @cached_property
    def complexities(self) -> Floats:
        return np.array([condition.complexity(self.scope) for condition in self.items])

    @cached_property
    def _numbers(self) -> dict[Test, int]:
        return {condition.test: number for number, condition in enumerate(self.items)}

    def item(self, number: int) -> Condition:
        return self.items[number]

    def number(self, test: Test) -> int | None:
        return self._numbers.get(test)

    def kin(self, number: int) -> list[int]:
        return []

    def plus(self, more: Iterable[Condition]) -> "Conditions":
        """Add those that are new, in their positive form."""
        known = self._numbers
        new = {c.test: c if c.holds else c.negated() for c in more if c.test not in known}
        return Conditions(self.scope, (*self.items, *new.values())) if new else self


def conditions(
    language: Language, states: Sequence[State], depth: int, like: Sequence[Conditions] = ()
) -> list[Conditions]:
    """Make candidates for each root, to suit these states, with the givens of `like` if any."""
    sample, found = states[:: max(1, len(states) // _STATES)], []
    for kind, root in enumerate(language.roots):
        cases = [
            Case(state, actions[:: max(1, len(actions) // _ACTIONS)])
            for state, actions in language.cases(sample, kind)
        ]
        scope = like[kind].scope if like else _with_givens(language, Scope.of(root), cases)
        tests: dict[Test, Condition] = {}
        for candidate in _candidates(language, scope, cases, depth) if cases else ():
            tests[candidate.test] = Condition(candidate.test, types=_words(candidate, scope))
            if len(tests) == MAX_CONDITIONS:
                break
        found.append(Conditions(scope, tuple(tests.values())))
    return found


def _words(candidate: Candidate, scope: Scope) -> tuple[str, ...]:
    """Name a new object by its type, and a number by the predicate that gives it."""
    givers = {v: literal.name for literal in reversed(candidate.test) for v in literal.variables}
    numbered = enumerate(candidate.types, len(scope.types))
    return tuple(givers[v] if type_ == NUMBER else type_ for v, type_ in numbered)


def _with_givens(language: Language, scope: Scope, cases: list[Case]) -> Scope:
    """Add each literal on the root's variables that has one solution, and names something new."""
    if not cases or not language.bias.derived:
        return scope
    options = [
        c for c in language.literals(scope, scope.types) if c.types and NUMBER not in c.types
    ]
    sample = cases[:: 1 + len(cases) // _FIRST_LOOK]  # which is enough to refute most
    while options and len(scope.held) < MAX_GIVENS:
        moved = [Candidate(scope.opened(option.test), option.types) for option in options]
        checks = [check for option in moved for check in _checks(option, len(scope.types))]
        holds = language.pack(scope, checks).cover(sample)
        fit = (
            holds[:, ::3].all(axis=0)
            & ~holds[:, 1::3].any(axis=0)
            & ~(holds[:, 2::3].all(axis=0) & (sample is cases))
        )
        options = list(itertools.compress(options, np.asarray(fit)))
        if options and sample is cases:
            scope, options = scope.extended(*moved[int(fit.argmax())]), options[1:]
        sample = cases
    return scope


def _checks(option: Candidate, size: int) -> list[Candidate]:
    """Three tests: it has a solution; it has two; all that it names has a name already."""
    count = len(option.types)
    known, new, others = (
        Compound(LIST, terms_of(*range(*ends)))
        for ends in itertools.pairwise([0, size, size + count, size + 2 * count])
    )
    twice = (
        *option.test,
        *renumbered(option.test, size, size + count),
        Comparison("\\==", (new, others)),
    )
    named = [Atom("memberchk", (variable, known)) for variable in new.args]
    return [option, Candidate(twice), Candidate((*option.test, *named))]


def _candidates(
    language: Language, scope: Scope, cases: list[Case], depth: int
) -> Iterator[Candidate]:
    derived = language.bias.derived
    shortest = language.candidates(scope, cases, chains=MAX_CHAINS * (depth > 1))
    yield from shortest
    if derived and depth > 1:
        yield from itertools.islice(_paths(language, scope), MAX_PATHS)
    chains = language.literals(scope, scope.types) if derived else shortest
    for level in range(depth - 1):
        firsts, chains = _promising(language, scope, chains, cases), []
        for first in firsts:
            if derived:
                yield from _with_exception(language, scope, first)
                longer = [c for c in language.chained(scope, first) if NUMBER not in c.types]
            else:
                longer = [first.then(c) for c in language.candidates(scope.extended(*first), cases)]
            if level or not derived:  # the chains of two are among the shortest
                yield from longer
            chains += longer


def _paths(language: Language, scope: Scope) -> Iterator[Candidate]:
    """Chains of three that link two things in scope. Of the others, many would fit by chance."""
    size = len(scope.types)

    def longer(path: Candidate, start: range) -> Iterator[Candidate]:
        for step in language.literals(scope, scope.types + path.types, start):
            if len(step.types) == 1 and NUMBER not in step.types and len(variables(step.test)) == 2:
                yield path.then(step)

    for first in longer(Candidate(()), range(size)):
        for second in longer(first, range(size, size + 1)):
            for last in language.literals(
                scope, scope.types + second.types, range(size + 1, size + 2)
            ):
                closes = not last.types and min(variables(last.test)) < size
                if closes and not isinstance(last.test[0], Equality):
                    yield second.then(last)


def _with_exception(language: Language, scope: Scope, first: Candidate) -> Iterator[Candidate]:
    r"""Say of a new object that a literal does not hold: `goal(at(B,C)), \+ at(B,C)`."""
    types = scope.types + first.types
    for (literal,), fresh, _ in language.literals(
        scope, types, range(len(scope.types), len(types))
    ):
        if NUMBER not in fresh and literal not in first.test and not isinstance(literal, Equality):
            for local in range(len(types), len(types) + len(fresh)):
                literal = literal.replaced(local, ANONYMOUS)
            yield first.then(Candidate((Negation.of((literal,)),)))


def _promising(
    language: Language, scope: Scope, chains: list[Candidate], cases: list[Case]
) -> list[Candidate]:
    """Keep the chains worth making longer: they introduce an object, and hold somewhere."""
    chains = [chain for chain in chains if chain.types and NUMBER not in chain.types][:MAX_CHAINS]
    holds = language.pack(scope, chains).cover(cases).any(axis=0)
    live, head = [chains[i] for i in np.flatnonzero(holds)], set(scope.root.head.variables)
    # Those about the action come first, in case not all fit.
    return sorted(live, key=lambda chain: head.isdisjoint(variables(scope.closed(chain.test))))
