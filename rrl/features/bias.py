"""The declarative bias: which literals tests are made of, and how their types fit."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rrl import engine
from rrl.errors import RRLError
from rrl.logic.complexity import literal_count
from rrl.logic.literals import Atom, Equality, Test, read_literal
from rrl.logic.scopes import Root
from rrl.logic.terms import Compound, Term, substituted
from rrl.world import World

NUMBER = "number"


class Slot(NamedTuple):
    """A variable of a mode. Its `direction` is `old`, `new` or `either`."""

    direction: str
    type: str


class Mode(NamedTuple):
    """A shape of test, whose variables are the indices of `slots`."""

    literals: Test
    slots: tuple[Slot, ...]
    source: int = 0
    """The rmode that it came from, counting from 1."""
    limit: int = 0
    """How often that rmode may be used on a branch; 0 for no limit."""

    @classmethod
    def from_term(cls, mode: Compound, identities: Collection[str] = ()) -> "Mode":
        """Read a `mode/4` of `prolog/bridge/bias.pl`."""
        parts: Any = mode.args
        literals, slots, source, limit = parts
        index = {slot.args[0]: i for i, slot in enumerate(slots)}
        typed = tuple(Slot(*slot.args[1:]) for slot in slots)
        test = tuple(read_literal(term, index, identities) for term in literals)
        return cls(test, typed, source, limit)


@dataclass(frozen=True)
class Bias:
    """A union of types is written `a|b`. The type `any` fits all others."""

    roots: tuple[Root, ...]
    """One for each kind of action, the more specific patterns first."""
    modes: tuple[Mode, ...]
    derived: bool
    """If so, candidates also include equalities, comparisons and chains of the modes."""
    subtypes: tuple[tuple[str, str], ...] = ()
    constants: tuple[tuple[str, Term], ...] = ()
    """Each value that tests may name, after its type."""
    _fits: dict[tuple[str, str], bool] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, world: World) -> "Bias":
        """Return the bias that a world states, or else the one that its types imply."""
        domain = world.domain
        heads, root, modes, subtypes, constants, identities, derived = engine.ask(
            "bias:bias", domain.module, domain.parameters_text(world.parameters)
        )
        if not heads:
            raise RRLError(f"the world {domain.name} declares no action/1")
        return cls(
            roots_of(Mode.from_term(root), map(Mode.from_term, heads)),
            tuple(dict.fromkeys(Mode.from_term(mode, identities) for mode in modes)),
            derived == "true",
            tuple((sub, super_) for sub, super_ in subtypes),
            substituted(tuple(map(tuple, constants)), lambda variable: variable),
        )

    def free_forms(self) -> set[str]:
        """Return the forms of the literals that may be called with any argument unbound."""
        marked = (m for m in self.modes if any(slot.direction == "old" for slot in m.slots))
        return {m.literals[0].form for m in self.modes} - {m.literals[0].form for m in marked}

    @property
    def has_equality(self) -> bool:
        """Whether the world has a name of its own for `==`."""
        return any(isinstance(mode.literals[0], Equality) for mode in self.modes)

    def fits(self, first: str, second: str) -> bool:
        """Whether one object could have both types."""
        if (first, second) not in self._fits:
            shared = self._within(first) & self._within(second)
            self._fits[first, second] = bool(shared) or "any" in (first, second)
        return self._fits[first, second]

    def _within(self, union: str) -> set[str]:
        types = set(union.split("|"))
        return types | {sub for sub, super_ in self.subtypes if super_ in types}


def roots_of(query: Mode, heads: Iterable[Mode]) -> tuple[Root, ...]:
    """Make one root of all the declarations that have the same pattern."""
    declared: dict[Atom, list[Mode]] = {}
    for head in heads:
        pattern = head.literals[0]
        declared.setdefault(Atom(pattern.name, pattern.args), []).append(head)
    roots = []
    for pattern, modes in declared.items():
        columns = zip(*(mode.slots for mode in modes), strict=True)
        types = [slot.type for slot in query.slots]
        pattern = pattern.over(tuple(len(types) + variable for variable in pattern.variables))
        types += ["|".join(sorted({slot.type for slot in column})) for column in columns]
        roots.append(Root(query.literals, pattern, tuple(types)))
    return tuple(sorted(roots, key=lambda root: -literal_count(root.head)))
