"""How complex a test is: how unlikely to be the true cause of what it explains."""

from typing import NamedTuple

from rrl.logic.literals import Comparison, Equality, Negation, Test, Threshold, Toward, variables
from rrl.logic.scopes import Scope
from rrl.logic.terms import LIST, OPEN_LIST, Compound


class Prices(NamedTuple):
    """What a learner charges for each part of a test."""

    base: float = 0
    literal: float = 1
    long: float = 0
    """For each literal past the second, on top."""
    variable: float = 0
    """For each new one."""
    held: float = 0
    """For each literal of the scope that it needs."""
    equality: float = 0
    threshold: float = 0
    comparison: float = 0
    """Of numbers that two different predicates give."""
    negation: float = 0
    toward: float = 0
    """And a sixth as much for each literal of its goal."""
    idle: float = 0
    """If it says nothing of the subject."""


LITERALS = Prices()
_NOT_CALLS = ",", ";", "\\+", "==", "\\==", LIST, OPEN_LIST


def complexity(test: Test, scope: Scope, prices: Prices = LITERALS) -> float:
    last, subject = test[-1], scope.root.head.variables
    total = prices.base + prices.literal * len(test) + prices.long * max(len(test) - 2, 0)
    if prices.variable:
        total += prices.variable * len({v for v in variables(test) if v >= len(scope.types)})
    if prices.held or prices.idle:
        closed = scope.closed(test)
        total += prices.held * (len(closed) - len(test))
        total += prices.idle * (bool(subject) and set(subject).isdisjoint(variables(closed)))
    if isinstance(last, Equality):
        total += prices.equality
    elif isinstance(last, Threshold):
        total += prices.threshold
    elif isinstance(last, Comparison) and last.name != "\\==":
        total += prices.comparison * (test[0].form != test[-2:][0].form)
    if prices.negation or prices.toward:
        for literal in test:
            total += prices.negation * isinstance(literal, Negation)
            if isinstance(literal, Toward):
                total += prices.toward * (1 + literal_count(literal.args[-1]) / 6)
    return total


def literal_count(term: object) -> int:
    """Count the calls in a test, those inside negations and inside other calls included."""
    parts = term.args if isinstance(term, Compound) else term if isinstance(term, tuple) else ()
    is_call = isinstance(term, Compound) and bool(term.args) and term.name not in _NOT_CALLS
    return is_call + sum(map(literal_count, parts))
