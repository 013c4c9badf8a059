"""What a rule says of an action: features read at its arguments, and arithmetic on those."""

import itertools
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.arrays import Floats
from rrl.features.derived.feature import Feature, Writer
from rrl.logic.literals import Comparison, Key, Test
from rrl.logic.rules import Condition
from rrl.logic.terms import Compound, Term

MAX_COST = 7
MAX_OPERANDS, MAX_SUMMANDS = 48, 8
MAX_PAIRS = 700
MIXING = 1.5
"""The cost of a sum, which unlike a ratio needs its parts to keep one scale as cases grow."""
HUGE = 1e9
"""What dividing by zero multiplies by, as in `prolog/runtime/choice.pl`."""

_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": lambda a, b: np.where(b == 0, a * HUGE, a / b),
    "max": np.maximum, "min": np.minimum, "abs": np.abs, "mod": np.mod,
    "<": operator.lt, ">": operator.gt, "=:=": operator.eq,
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Reading:
    """A feature of one of the action's arguments, of the action, or of the state."""

    feature: Feature
    subject: Term

    @property
    def cost(self) -> float:
        return self.feature.cost


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    parts: tuple["Expression", ...]
    cost: float


Expression = Reading | Operation | int | float


def operation(name: str, *parts: Expression, extra: float = 1) -> Operation:
    return Operation(name, parts, extra + sum(getattr(part, "cost", 0) for part in parts))


def value(expression: Expression, known: dict[Expression, Floats]) -> Any:
    """Work an expression out from the values of its readings. A concept is 1, or not a number."""
    if isinstance(expression, Operation):
        return _OPERATIONS[expression.name](*(value(part, known) for part in expression.parts))
    return known[expression] if isinstance(expression, Reading) else expression


def condition(
    expression: Reading | Operation, first: int, cost: float, *, is_key: bool
) -> Condition:
    """Write a test or a key, with new variables from `first` up."""
    writer, goals = Writer(first), list[Any]()
    read: dict[Reading, Term] = {}

    def term(part: Expression) -> Term:
        if isinstance(part, Operation):
            return Compound(part.name, tuple(map(term, part.parts)))
        if not isinstance(part, Reading):
            return part
        if part not in read:
            test = part.feature.write(
                writer, part.subject, number := writer.new(part.feature.value_name)
            )
            read[part] = test[0].args[1] if not part.cost else number  # an argument needs no goal
            goals.extend(test if part.cost else ())
        return read[part]

    last: Test
    if is_key:
        last = (Key.of(term(expression)),)
    elif isinstance(expression, Reading):
        last = expression.feature.write(writer, expression.subject)
    else:
        last = (Comparison(expression.name, tuple(map(term, expression.parts))),)
    return writer.condition((*goals, *last), cost)


def operands(
    numbers: Sequence[Reading], known: dict[Expression, Floats], wholes: Collection[Feature]
) -> list[Reading | Operation]:
    """Return the cheapest numbers, with sums, differences and remainders of the very cheapest."""
    cheapest = [f for f in numbers if f.cost <= 2][:MAX_SUMMANDS]
    made: list[Operation] = []
    for f, g in itertools.combinations(cheapest, 2):
        made += [operation(*x, extra=MIXING) for x in (("+", f, g), ("-", f, g), ("-", g, f))]
    # Only a declared integer is sure to stay one, as `mod` needs.
    integers = [f for f in cheapest if f.cost <= 1 and f.feature in wholes]
    differences = (operation("-", f, g) for f, g in itertools.combinations(integers, 2))
    dividends: list[Reading | Operation] = [*integers, *differences]
    for whole in dividends:
        if whole.cost <= 2 and np.ptp(value(whole, known)) >= 6:
            made += [operation("mod", whole, divisor, extra=2) for divisor in range(2, 6)]
    made.sort(key=lambda f: f.cost)
    return sorted(
        [*numbers[: MAX_OPERANDS * 2 // 3], *made[: MAX_OPERANDS // 2]], key=lambda f: f.cost
    )


def _pairs(
    numbers: Sequence[Reading | Operation],
) -> list[tuple[Reading | Operation, Reading | Operation]]:
    pairs = (
        pair
        for pair in itertools.combinations(numbers, 2)
        if pair[0].cost + pair[1].cost < MAX_COST
    )
    return sorted(pairs, key=lambda pair: pair[0].cost + pair[1].cost)[:MAX_PAIRS]


def keys(numbers: Sequence[Reading | Operation]) -> Iterator[Operation]:
    for f, g in _pairs([x for x in numbers if getattr(x, "name", "") != "mod"]):
        yield from (operation("/", f, g), operation("/", g, f), operation("*", f, g))
        yield from (operation(name, f, g, extra=MIXING) for name in ("-", "+", "max", "min"))
        yield operation("abs", operation("-", f, g, extra=MIXING), extra=0.5)


def comparisons(numbers: Sequence[Reading | Operation]) -> Iterator[Operation]:
    return (operation(name, f, g) for f, g in _pairs(numbers) for name in ("<", ">", "=:="))


def bounds(f: Reading | Operation, column: Floats) -> Iterator[Operation]:
    """Only the smallest whole numbers: another bound seldom carries to a larger case."""
    yield operation(">", f, 0, extra=1)
    yield operation("=:=", f, 0, extra=1)
    if f.cost <= 4 and np.array_equal(column, np.round(column), equal_nan=True):
        yield from (operation(name, f, bound, extra=2) for bound in (1, 2) for name in (">", "=:="))
