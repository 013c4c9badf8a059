"""Hill climbing, and the moves that it has among rule lists. The objective is the caller's."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from rrl.logic.literals import (
    Atom,
    Comparison,
    Negation,
    Test,
    Toward,
    as_goal,
    conjuncts,
    read_literal,
    renumbered,
    variables,
)
from rrl.logic.numeric import rounded
from rrl.logic.rules import Rule, Rules
from rrl.logic.terms import ANONYMOUS, variables_in

T = TypeVar("T")


def climb(start: T, neighbours: Callable[[T], Iterable[T]], is_better: Callable[[T, T], bool]) -> T:
    """Move to the first neighbour that is better, until there is none."""
    while True:
        for neighbour in neighbours(start):
            if is_better(neighbour, start):
                start = neighbour
                break
        else:
            return start


def put(rule: Rule, place: int, rules: Rules, *, instead: bool = False) -> Rules:
    return (*rules[:place], rule, *rules[place + instead :])


def without_a_rule(rules: Rules) -> list[Rules]:
    return [rules[:i] + rules[i + 1 :] for i in range(len(rules))]


def without_a_condition(rules: Rules) -> list[Rules]:
    return [
        put(
            Rule(rule.scope, rule.conditions[:j] + rule.conditions[j + 1 :]), i, rules, instead=True
        )
        for i, rule in enumerate(rules)
        for j in range(len(rule.conditions))
    ]


def without_a_literal(rules: Rules) -> list[Rules]:
    return [
        put(x, i, rules, instead=True) for i, rule in enumerate(rules) for x in _shortened(rule)
    ]


def reordered(rules: Rules) -> list[Rules]:
    return [
        put(rules[i], j, others)
        for i, others in enumerate(without_a_rule(rules))
        for j in range(len(rules))
        if j not in (i, i - 1)
    ]


def with_another_rule(
    rules: Rules, others: Sequence[Rule], rng: np.random.Generator
) -> list[Rules]:
    """Put each at some place, and in the place of each rule for the same action."""
    new = [rule for rule in others if rule not in rules]
    added = [put(rule, int(rng.integers(len(rules) + 1)), rules) for rule in new]
    return added + [
        put(rule, i, rules, instead=True)
        for rule in new
        for i, old in enumerate(rules)
        if rule.scope.root == old.scope.root
    ]


def with_another_condition(rules: Rules, others: Sequence[Rule]) -> list[Rules]:
    """Lend each rule each test of the `others` for the same action."""
    found = []
    for (i, rule), other in itertools.product(enumerate(rules), others):
        if other.scope.root == rule.scope.root and not any(c.cost for c in rule.conditions):
            scope = max(rule.scope, other.scope, key=lambda scope: len(scope.held))
            own = rule.within(scope).conditions
            new = (c for c in other.within(scope).conditions if c not in own and not c.cost)
            found += [put(Rule(scope, (*own, c)), i, rules, instead=True) for c in new]
    return list(dict.fromkeys(found))


def retuned(rules: Rules) -> list[Rules]:
    """Halve or double a weight in a derived test, or make its bound 0."""
    found = []
    for i, rule in enumerate(rules):
        for j, condition in enumerate(rule.conditions):
            *readings, last = condition.test
            for other in _reweighted(last) if isinstance(last, Comparison) else ():
                new = replace(condition, test=(*readings, other))
                conditions = (*rule.conditions[:j], new, *rule.conditions[j + 1 :])
                found.append(put(Rule(rule.scope, conditions), i, rules, instead=True))
    return found


def _reweighted(term: Any) -> Iterator[Any]:
    for i, part in reversed(list(enumerate(getattr(term, "args", ())))):
        others: Iterable[Any] = _reweighted(part)
        if isinstance(part, float):
            others = [rounded(part * x) for x in (2, 0.5)] if term.name == "*" else [0]
        for other in others:
            yield type(term)(term.name, (*term.args[:i], other, *term.args[i + 1 :]))


def _shortened(rule: Rule) -> Iterator[Rule]:
    """Yield the rule without each literal that binds nothing for another."""
    size = len(rule.scope.types)
    for condition in rule.conditions:
        test, others = condition.test, tuple(c for c in rule.conditions if c != condition)
        for each in () if condition.cost else _shorter(test, set(range(size))):
            shorter = renumbered(each, size)
            if condition.holds or not isinstance(shorter[0], Negation):
                yield Rule(rule.scope, (*others, replace(condition, test=shorter, types=())))


def _shorter(test: Test, known: set[int]) -> Iterator[Test]:
    for i, literal in enumerate(test):
        before, after, earlier = test[:i], test[i + 1 :], known.union(variables(test[:i]))
        if len(test) > 1 and (set(literal.variables) - earlier).isdisjoint(variables(after)):
            yield before + after
        if isinstance(literal, Toward):
            *way, place, goal = literal.args
            same = {v: v.number for v in variables_in(goal) if v != ANONYMOUS}
            for inner in _shorter(tuple(read_literal(x, same) for x in conjuncts(goal)), earlier):
                if place in {v for x in inner if isinstance(x, Atom) for v in variables_in(x)}:
                    yield (*before, Toward(literal.name, (*way, place, as_goal(inner))), *after)
