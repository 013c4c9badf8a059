"""An RDDL domain and an instance of it, as plain data."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

Value: TypeAlias = bool | int | float | str
"""A string names an object."""
Variables: TypeAlias = dict[str, str]
"""The type of each."""

STATE, FIXED, ACTION, NEXT = "state-fluent", "non-fluent", "action-fluent", "next-state-fluent"
COMPARISONS = {"<": "<", ">": ">", "<=": "=<", ">=": ">=", "==": "=:=", "~=": "=\\="}
"""With their spelling in Prolog."""


class Constant(NamedTuple):
    value: Value


class Variable(NamedTuple):
    name: str


class Fluent(NamedTuple):
    name: str
    """That of a next value ends in a prime."""
    args: tuple["Expression", ...]


class Operation(NamedTuple):
    """An operator, a function or `if`."""

    name: str
    args: tuple["Expression", ...]


class Draw(NamedTuple):
    name: str
    args: tuple["Expression", ...]
    """For a discrete distribution: a value, its weight, the next value, and so on."""


class Aggregation(NamedTuple):
    name: str
    variables: Variables
    body: "Expression"


Expression: TypeAlias = Constant | Variable | Fluent | Operation | Draw | Aggregation


class Signature(NamedTuple):
    kind: str
    types: list[str]
    range: str
    """`bool`, `int`, `real` or a type."""


class CPF(NamedTuple):
    """A conditional probability function: how a fluent gets its value in a step."""

    variables: Variables
    body: Expression


class RDDLDomain(NamedTuple):
    name: str
    types: dict[str, list[str]]
    """The values of an enumerated type; none for a type of objects."""
    fluents: dict[str, Signature]
    cpfs: dict[str, CPF]
    """Each comes after those that it reads."""
    reward: Expression
    preconditions: list[Expression]
    endings: list[Expression]


class Instance(NamedTuple):
    objects: dict[str, list[str]]
    values: list[tuple[str, tuple[str, ...], Value]]
    """Of each ground non-fluent and state fluent, at the start."""
    horizon: int
    discount: float
    most_actions: int


def parts_of(whole: Expression) -> tuple[Expression, ...]:
    if isinstance(whole, Aggregation):
        return (whole.body,)
    return () if isinstance(whole, Constant | Variable) else whole.args


def pieces(whole: Expression) -> Iterator[Expression]:
    yield whole
    for part in parts_of(whole):
        yield from pieces(part)


def fluents_in(whole: Expression) -> set[str]:
    return {x.name for x in pieces(whole) if isinstance(x, Fluent)}


def is_random(whole: Expression) -> bool:
    return any(isinstance(x, Draw) for x in pieces(whole))


def free_variables(whole: Expression) -> set[str]:
    if isinstance(whole, Variable):
        return {whole.name}
    inner = {name for part in parts_of(whole) for name in free_variables(part)}
    return inner - whole.variables.keys() if isinstance(whole, Aggregation) else inner


def operands(name: str, whole: Expression) -> tuple[Expression, ...]:
    """Return the parts of a chain of this operator, however it is bracketed."""
    if isinstance(whole, Operation) and whole.name == name:
        return tuple(x for part in whole.args for x in operands(name, part))
    return (whole,)


def negated(whole: Expression) -> Expression:
    """The negation of a choice is a conjunction, whose parts can bind variables."""
    match whole:
        case Operation("~", (inner,)):
            return inner
        case Operation("|", parts):
            return Operation("^", tuple(map(negated, parts)))
    return Operation("~", (whole,))
