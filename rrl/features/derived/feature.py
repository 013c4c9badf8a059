"""A derived feature: how to work out its column, and how to write it as Prolog."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rrl.logic.definitions import Definition
from rrl.logic.literals import Atom, Test, conjunction, renumbered, variables, with_plain_arguments
from rrl.logic.rules import Condition
from rrl.logic.terms import Term, Variable

STATE = "the state"
"""The type of the one object that stands for a whole state."""
MAX_NAME = 6
"""Words."""
_LINKING_WORDS = "_(of|has|at|under|to|from|not|and|or|by|via|is|least|greatest|total)"


class Writer:
    """Gives out new variables, and gathers the definitions that a test calls."""

    def __init__(self, first: int = 0) -> None:
        self.first = first
        self.types: list[str] = []
        self.definitions: dict[Definition, None] = {}

    def new(self, type_: str) -> Variable:
        self.types.append(type_)
        return Variable(self.first + len(self.types) - 1)

    def define(self, name: str, types: Sequence[str], body: "Write") -> str:
        """Define a predicate, and return the name to call it by. It has no argument for a state."""
        inner = Writer()
        arguments = [inner.new(type_) for type_ in types]
        test = with_plain_arguments(body(inner, *arguments))
        self.definitions |= inner.definitions
        defined = {each.head.name for each in inner.definitions}
        if (
            len(test) == 1
            and test[0].name in defined
            and test[0].args == _objects(types, arguments)
        ):
            return test[0].name  # it would only call another
        words = re.findall(r"[^\W_]+", name.lower())
        name, is_long = "_".join(words[:MAX_NAME]) or "feature", len(words) > MAX_NAME
        name = re.sub(f"({_LINKING_WORDS})+$", "", name) if is_long else name
        digest = hashlib.sha256(conjunction(test).encode()).hexdigest()[:10]
        head = Atom(f"{name}#{digest}", _objects(types, arguments))
        self.definitions[Definition(name, head, test, tuple(inner.types))] = None
        return head.name

    def condition(self, test: Test, cost: float) -> Condition:
        own = dict.fromkeys(v - self.first for v in variables(test) if v >= self.first)
        types, definitions = tuple(self.types[v] for v in own), tuple(self.definitions)
        test = renumbered(with_plain_arguments(test), self.first)
        return Condition(test, types=types, cost=cost, definitions=definitions)


Write: TypeAlias = Callable[..., Test]
"""Given a `Writer` and a term for each of a feature's `arguments`, return its goals."""


@dataclass(frozen=True, eq=False)
class Feature:
    """A *concept* is a set of objects, a *relation* a set of pairs. Either may give a *number*."""

    name: str
    types: tuple[str, ...]
    """Of its objects."""
    is_number: bool
    cost: int
    write: Write
    is_free: bool = False
    """Whether its goals can find its objects. If not, they need the first one."""
    recipe: "tuple[str, tuple[Feature, ...]] | None" = None
    """As in `prolog/bridge/derived/columns.pl`. With none it is a *source*: its goals are run."""
    predicate: str | None = None
    """One that it is a plain call of."""
    source: Write | None = None
    """Goals that mean the same, and are quicker to run as a source."""
    reverses: "Feature | None" = None
    noun: str = ""
    """What to call its value, if not by its own name."""

    @property
    def value_name(self) -> str:
        return self.noun or self.name

    @property
    def arguments(self) -> tuple[str, ...]:
        return (*self.types, self.value_name) if self.is_number else self.types

    def called(self, writer: Writer) -> str:
        """Return the name of a predicate that means the same."""
        name = f"{self.name}_inverse" if self.reverses else self.name
        return self.predicate or writer.define(name, self.arguments, self.write)


def named(name: str, types: Sequence[str], body: Write) -> Write:
    """Return goals that call a predicate of their own, defined by `body`."""
    return lambda w, *terms: (Atom(w.define(name, types, body), _objects(types, terms)),)


def _objects(types: Sequence[str], terms: Sequence[Term]) -> tuple[Term, ...]:
    return tuple(term for type_, term in zip(types, terms, strict=True) if type_ != STATE)
