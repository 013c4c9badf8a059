"""PDDL domains and problems as plain data. Every name is in lower case."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeGuard

Type: TypeAlias = tuple[str, ...]
"""One name, or several for `either`."""
Variables: TypeAlias = dict[str, Type]
OBJECT: Type = ("object",)


class Atom(NamedTuple):
    """A predicate, `=`, a function or an action, with objects and `?variables`."""

    name: str
    args: tuple[str, ...] = ()
    holds: bool = True

    def __str__(self) -> str:
        text = f"({' '.join([self.name, *self.args])})"
        return text if self.holds else f"(not {text})"


TOTAL_COST, TOTAL_TIME, REWARD = Atom("total-cost"), Atom("total-time"), Atom("reward")


class Operation(NamedTuple):
    name: str
    parts: tuple["Expression", ...]


class Comparison(NamedTuple):
    relation: str
    """As Prolog writes it."""
    parts: tuple["Expression", ...]


class Junction(NamedTuple):
    is_and: bool
    parts: tuple["Formula", ...]


class Quantified(NamedTuple):
    is_forall: bool
    variables: Variables
    body: "Formula"


Expression: TypeAlias = float | Atom | Operation
Formula: TypeAlias = Atom | Comparison | Junction | Quantified
"""Only an atom is ever negated."""
TRUE, FALSE = Junction(True, ()), Junction(False, ())
_OPPOSITES = {"<": ">=", ">": "=<", "=:=": "=\\="}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class Update(NamedTuple):
    operation: str
    """`assign`, `increase`, `scale-up` or `scale-down`."""
    function: Atom
    amount: Expression


class Conditional(NamedTuple):
    """Effects for each value of the variables, if any, for which the condition holds."""

    variables: Variables
    condition: Formula
    effects: list["Effect"]


class Chance(NamedTuple):
    outcomes: list["Outcome"]


Effect: TypeAlias = Atom | Update | Conditional | Chance
Outcome: TypeAlias = tuple[float, list[Effect]]
"""A probability, and what then happens."""


class Schema(NamedTuple):
    """An action; or, with no effects, one rule of a derived predicate."""

    parameters: Variables
    condition: Formula
    effects: list[Effect]
    line: int


@dataclass
class PDDLDomain:
    name: str
    path: Path
    text: str
    parents: dict[str, set[str]] = field(default_factory=lambda: {"object": set()})
    constants: dict[str, Type] = field(default_factory=dict)
    predicates: dict[str, list[Type]] = field(default_factory=dict)
    functions: dict[str, list[Type]] = field(default_factory=dict)
    derived: dict[str, list[Schema]] = field(default_factory=dict)
    actions: dict[str, Schema] = field(default_factory=dict)
    _ancestors: dict[str, set[str]] = field(default_factory=dict)

    def ancestors(self, name: str) -> set[str]:
        """Return a type, and all that it is a kind of."""
        if name not in self._ancestors:
            self._ancestors[name] = found = {name, "object"}
            while more := {parent for each in found for parent in self.parents[each]} - found:
                found |= more
        return self._ancestors[name]

    def within(self, narrow: Type, wide: Type) -> bool:
        return all(not self.ancestors(name).isdisjoint(wide) for name in narrow)

    def overlap(self, first: Type, second: Type) -> bool:
        return any(self.within((t,), first) and self.within((t,), second) for t in self.parents)

    def is_a(self, own: Type, wanted: Type) -> bool:
        """An object that is declared with `either` has each of those types."""
        return any(self.within((name,), wanted) for name in own)

    @cached_property
    def schemas(self) -> list[Schema]:
        return [*self.actions.values(), *(x for rules in self.derived.values() for x in rules)]

    @cached_property
    def changing(self) -> set[str]:
        """The predicates and functions that are not the same in every state."""
        changes = (x for schema in self.actions.values() for x, _ in leaves(schema.effects, {}))
        return {(x.function if isinstance(x, Update) else x).name for x in changes} | {
            *self.derived
        }


class Problem(NamedTuple):
    path: Path
    objects: dict[str, Type]
    """The domain's constants too."""
    init: list[Atom]
    values: dict[Atom, float]
    goal: Formula
    metric: dict[Atom, float]
    """What a unit of each function costs; empty if the problem does not say."""
    goal_reward: float


def negated(formula: Formula) -> Formula:
    match formula:
        case Atom():
            return formula._replace(holds=not formula.holds)
        case Comparison(relation, parts):
            return Comparison(_OPPOSITES[relation], parts)
        case Junction(is_and, parts):
            return Junction(not is_and, tuple(map(negated, parts)))
    return Quantified(not formula.is_forall, formula.variables, negated(formula.body))


def junction(is_and: bool, parts: Iterable[Formula]) -> Formula:
    """Join formulas as simply as can be, reading no more of them than decide it."""
    flat: list[Formula] = []
    for part in parts:
        if isinstance(part, Junction) and part.is_and == is_and:
            flat += part.parts
        elif isinstance(part, Junction) and not part.parts:
            return part
        else:
            flat.append(part)
    return flat[0] if len(flat) == 1 else Junction(is_and, tuple(flat))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Junction) and formula.is_and else (formula,)


def binds(formula: Formula) -> TypeGuard[Atom]:
    """Whether facts give values to its variables."""
    return isinstance(formula, Atom) and formula.holds and formula.name != "="


def pieces(whole: Formula | Expression | Effect) -> Iterator[Formula | Expression | Effect]:
    """Yield it and all that is in it, at any depth."""
    yield whole
    inner: Iterable[Formula | Expression | Effect] = ()
    match whole:
        case Operation() | Comparison() | Junction():
            inner = whole.parts
        case Quantified():
            inner = [whole.body]
        case Update():
            inner = [whole.function, whole.amount]
        case Conditional():
            inner = [whole.condition, *whole.effects]
        case Chance():
            inner = [effect for _, effects in whole.outcomes for effect in effects]
    for part in inner:
        yield from pieces(part)


def atoms(*wholes: Formula | Expression | Effect) -> list[Atom]:
    """Return the atoms and function terms in these."""
    return [piece for whole in wholes for piece in pieces(whole) if isinstance(piece, Atom)]


def free_variables(formula: Formula) -> set[str]:
    match formula:
        case Junction():
            return {variable for part in formula.parts for variable in free_variables(part)}
        case Quantified():
            return free_variables(formula.body) - formula.variables.keys()
    return {arg for atom in atoms(formula) for arg in atom.args if arg.startswith("?")}


def leaves(
    effects: Iterable[Effect], scope: Mapping[str, Type]
) -> Iterator[tuple[Atom | Update, Mapping[str, Type]]]:
    """Yield each change that effects may make, with the types of the names that it may use."""
    for effect in effects:
        match effect:
            case Conditional():
                yield from leaves(effect.effects, {**scope, **effect.variables})
            case Chance():
                yield from leaves((x for _, own in effect.outcomes for x in own), scope)
            case _:
                yield effect, scope


def outcomes_of(effects: list[Effect]) -> Iterator[Outcome]:
    """Yield each way that the chances among these effects may fall together."""
    pending = [(1.0, effects)]
    while pending:
        p, own = pending.pop()
        if first := next((x for x in own if isinstance(x, Chance)), None):
            others = [x for x in own if x is not first]
            unstated = round(1 - sum(q for q, _ in first.outcomes), 9)
            ways = [*first.outcomes, (unstated, [])]
            pending += [(p * q, others + more) for q, more in reversed(ways) if q > 0]
        else:
            yield p, own
