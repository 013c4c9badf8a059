"""The declarative bias: which literals tests are made of, and how their types fit."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rrl import engine
from rrl.engine.terms import Compound, Term, Variable, show
from rrl.errors import RRLError
from rrl.language.literals import Literal, Root, Test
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
    def from_term(cls, mode: Compound) -> "Mode":
        """Read a `mode/4` of `prolog/bridge/bias.pl`."""
        parts: Any = mode.args
        literals, slots, source, limit = parts
        index = {slot.args[0]: i for i, slot in enumerate(slots)}
        typed = tuple(Slot(*slot.args[1:]) for slot in slots)
        return cls(tuple(literal_of(term, index) for term in literals), typed, source, limit)


def literal_of(term: Term, index: Mapping[Variable, int]) -> Literal:
    """Return a term as a literal. Variables that `index` lacks become `_`."""
    args = []

    def hole(variable: Variable) -> str:
        if variable not in index:
            return "_"
        args.append(index[variable])
        return "\0"

    text = show(term, hole).replace("{", "{{").replace("}", "}}").replace("\0", "{}")
    return Literal(text, tuple(args))


@dataclass(frozen=True)
class Bias:
    """A union of types is written `a|b`. The type `any` fits all others."""

    roots: tuple[Root, ...]
    """One for each kind of action, the more specific patterns first."""
    modes: tuple[Mode, ...]
    derived: bool
    """If so, candidates also include equalities, comparisons and chains of the modes."""
    subtypes: tuple[tuple[str, str], ...] = ()
    constants: tuple[tuple[str, Literal], ...] = ()
    """The type of each value that tests may name, and the literal `{} == value`."""
    _fits: dict[tuple[str, str], bool] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, world: World) -> "Bias":
        """Return the bias that a world states, or else the one that its types imply."""
        domain = world.domain
        heads, root, modes, subtypes, constants, derived = engine.ask(
            "bias:bias", domain.module, domain.parameters_text(world.parameters)
        )
        if not heads:
            raise RRLError(f"the world {domain.name} declares no action/1")
        x = Variable("X")
        return cls(
            roots_of(Mode.from_term(root), map(Mode.from_term, heads)),
            tuple(dict.fromkeys(map(Mode.from_term, modes))),
            derived == "true",
            tuple((sub, super_) for sub, super_ in subtypes),
            tuple((t, literal_of(Compound("==", (x, value)), {x: 0})) for t, value in constants),
        )

    def free_templates(self) -> set[str]:
        """Return the literals that may be called with any argument unbound."""
        marked = (m for m in self.modes if any(slot.direction == "old" for slot in m.slots))
        return {m.literals[0].template for m in self.modes} - {
            m.literals[0].template for m in marked
        }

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
    declared: dict[Literal, list[Mode]] = {}
    for head in heads:
        declared.setdefault(head.literals[0], []).append(head)
    roots = []
    for (template, args), modes in declared.items():
        columns = zip(*(mode.slots for mode in modes), strict=True)
        types = [slot.type for slot in query.slots]
        head_args = tuple(len(types) + variable for variable in args)
        types += ["|".join(sorted({slot.type for slot in column})) for column in columns]
        roots.append(Root(query.literals, Literal(template, head_args), tuple(types)))
    return tuple(sorted(roots, key=lambda root: -root.head.template.count("(")))
