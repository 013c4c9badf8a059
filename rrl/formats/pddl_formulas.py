"""Reading PDDL's conditions, numeric expressions and effects, checked against a domain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias, TypeVar

from rrl.errors import RRLError, unknown
from rrl.formats.pddl_model import (
    OBJECT,
    TRUE,
    Atom,
    Chance,
    Comparison,
    Conditional,
    Effect,
    Expression,
    Formula,
    Operation,
    PDDLDomain,
    Quantified,
    Type,
    Update,
    Variables,
    junction,
    negated,
)
from rrl.formats.pddl_syntax import Group, Node, Source, Token, shown

T = TypeVar("T")
Scope: TypeAlias = Mapping[str, Type]
"""The objects and variables that may be named."""

_NUMBER = re.compile(
    r"[-+]?(\d{1,30}/0*[1-9]\d{0,30}|(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[-+]?\d\d?)?)"
)
_RELATIONS = {"<": "<", ">": ">", "<=": "=<", ">=": ">=", "=": "=:="}
_UPDATES = "assign", "increase", "decrease", "scale-up", "scale-down"
_KEYWORDS = "and", "or", "not", "imply", "when", "forall", "exists", "probabilistic"
UNSUPPORTED = {
    ":durative-action": "durative actions",
    ":process": "processes",
    ":event": "events",
    ":constraints": "constraints",
    ":task": "hierarchical tasks",
    ":method": "hierarchical tasks",
    ":htn": "hierarchical tasks",
    ":axiom": "axioms of PDDL 1 (write :derived)",
    ":vars": "the :vars of PDDL 1 (write :parameters)",
    ":observe": "observations",
    "preference": "preferences",
    "is-violated": "preferences",
    "oneof": "non-deterministic effects (write probabilistic)",
    "unknown": "unknown facts",
}


def number(node: Node) -> float | None:
    """Return the number that a word is, if it is one. A whole one is an `int`."""
    if isinstance(node, Group) or not _NUMBER.fullmatch(node):
        return None
    value = Fraction(node)
    return int(value) if value.denominator == 1 else float(value)


@dataclass
class Reader:
    source: Source
    domain: PDDLDomain

    def unsupported(self, node: Node, what: str) -> RRLError:
        return self.source.fault(node, f"{what} are not supported: `{shown(node)}`")

    def add(self, known: dict[str, T], name: Token, value: T, kind: str) -> None:
        """To declare something again in just the same way does no harm."""
        if name in known and (kind == "parameter" or known[name] != value):
            raise self.source.fault(name, f"the {kind} {name} is declared twice")
        known[str(name)] = value

    def find(self, known: Mapping[str, T], name: Token, kind: str) -> T:
        if name not in known:
            cause = str(unknown(kind, str(name), known))
            raise self.source.fault(name, cause.partition(";")[0] if len(known) > 20 else cause)
        return known[name]

    def type(self, names: list[Token]) -> Type:
        for name in names:
            self.find(self.domain.parents, name, "type")
        return tuple(map(str, names)) or OBJECT

    def names(self, nodes: Sequence[Node], kind: str) -> dict[str, Type]:
        found: dict[str, Type] = {}
        for node, types in self.source.typed_list(nodes):
            name = self.source.word(node, f"the name of a {kind}")
            if name.startswith("?") != (kind == "parameter"):
                raise self.source.fault(
                    name, f"`{name}` is no {kind}: only a parameter starts with ?"
                )
            self.add(found, name, self.type(types), kind)
        return found

    def variables(self, node: Node) -> Variables:
        return self.names(self.source.group(node, "parameters in brackets"), "parameter")

    def formula(self, node: Node, scope: Scope) -> Formula:
        if self._is_atom(node):
            return self.atom(node, scope)
        group = self.source.group(node, "a condition")
        match group.head, group[1:]:
            case "", [] if not group:
                return TRUE
            case ("and" | "or") as word, parts:
                return junction(word == "and", [self.formula(part, scope) for part in parts])
            case "not", [part]:
                return negated(self.formula(part, scope))
            case "imply", [first, second]:
                sides = negated(self.formula(first, scope)), self.formula(second, scope)
                return junction(False, sides)
            case ("forall" | "exists") as word, [parameters, body]:
                own = self.variables(parameters)
                return Quantified(word == "forall", own, self.formula(body, {**scope, **own}))
            case "=", [Token() as left, Token() as right] if not self._has_number(
                left, right, scope
            ):
                return Atom("=", (self._argument(left, scope), self._argument(right, scope)))
            case word, [_, _] as sides if word in _RELATIONS:
                return Comparison(_RELATIONS[word], tuple(self.expression(x, scope) for x in sides))
        return self.atom(group, scope)

    def expression(self, node: Node, scope: Scope) -> Expression:
        if (value := number(node)) is not None:
            return value
        if isinstance(node, Group) and node.head in ("+", "-", "*", "/") and node[1:]:
            first, *others = (self.expression(part, scope) for part in node[1:])
            if not others and node.head == "-":
                return Operation("-", (0, first))
            for other in others:
                first = Operation(str(node.head), (first, other))
            return first
        return self.atom(node, scope, "function")

    def effects(self, node: Node, scope: Scope) -> list[Effect]:
        if self._is_atom(node):
            return [self._changed(node, scope)]
        group = self.source.group(node, "an effect")
        match group.head, group[1:]:
            case "", [] if not group:
                return []
            case "and", parts:
                return [effect for part in parts for effect in self.effects(part, scope)]
            case "not", [part]:
                return [self._changed(part, scope)._replace(holds=False)]
            case "when", [condition, body]:
                return [Conditional({}, self.formula(condition, scope), self.effects(body, scope))]
            case "forall", [parameters, body]:
                own = self.variables(parameters)
                inner = self.effects(body, {**scope, **own})
                # Its conditions may then bind the variables, as a query would.
                tested = [x for x in inner if isinstance(x, Conditional) and not x.variables]
                rest = [x for x in inner if not any(x is each for each in tested)]
                whole = [Conditional(own, TRUE, rest)] * bool(rest)
                return [*(x._replace(variables=own) for x in tested), *whole]
            case "probabilistic", parts:
                return [self._chance(group, parts, scope)]
            case word, [target, amount] if word in _UPDATES:
                function, value = (
                    self.atom(target, scope, "function"),
                    self.expression(amount, scope),
                )
                if word == "decrease":
                    return [Update("increase", function, Operation("-", (0, value)))]
                return [Update(str(word), function, value)]
        return [self._changed(group, scope)]

    def atom(self, node: Node, scope: Scope, kind: str = "predicate") -> Atom:
        """One with no arguments may stand without brackets."""
        head, *args = node or [node] if isinstance(node, Group) else [node]
        name = self.source.word(head, f"a {kind}")
        known = self.domain.predicates if kind == "predicate" else self.domain.functions
        if name not in known and name in UNSUPPORTED:
            raise self.unsupported(node, UNSUPPORTED[name])
        if name not in known and name in (*_UPDATES, *_RELATIONS, *_KEYWORDS):
            raise self.source.fault(node, f"`{shown(node)}` is misshapen, or cannot stand here")
        if len(args) != len(wanted := self.find(known, name, kind)):
            raise self.source.fault(name, f"{name} takes {len(wanted)} arguments, not {len(args)}")
        names = tuple([self._argument(arg, scope) for arg in args])
        for arg, type_ in zip(names, wanted, strict=True):
            fits = self.domain.overlap if arg.startswith("?") else self.domain.is_a
            if scope[arg] != type_ and not fits(scope[arg], type_):
                has, needs = " or ".join(scope[arg]), " or ".join(type_)
                raise self.source.fault(node, f"{arg} has the type {has}, and {name} needs {needs}")
        return Atom(str(name), names)

    def _is_atom(self, node: Node) -> bool:
        """A predicate may have the name of a keyword, such as `assign`."""
        if not isinstance(node, Group):
            return node in self.domain.predicates
        return node.head in self.domain.predicates and not any(isinstance(x, Group) for x in node)

    def _has_number(self, left: Token, right: Token, scope: Scope) -> bool:
        sides = (side for side in (left, right) if side not in scope)
        return any(side in self.domain.functions or number(side) is not None for side in sides)

    def _argument(self, node: Node, scope: Scope) -> str:
        name = self.source.word(node, "an object or a parameter")
        self.find(scope, name, "parameter" if name.startswith("?") else "object")
        return str(name)

    def _changed(self, node: Node, scope: Scope) -> Atom:
        if (atom := self.atom(node, scope)).name in self.domain.derived:
            raise self.source.fault(node, f"{atom.name} is derived, so no effect may change it")
        return atom

    def _chance(self, group: Group, parts: Sequence[Node], scope: Scope) -> Chance:
        chances = [number(part) for part in parts[::2]]
        known = [chance for chance in chances if chance is not None and chance >= 0]
        if len(parts) % 2 or known != chances:
            raise self.source.fault(
                group, "probabilistic takes pairs of a probability and an effect"
            )
        if sum(known) > 1 + 1e-6:
            raise self.source.fault(group, f"these probabilities add up to {sum(known):g}")
        return Chance(
            [(p, self.effects(x, scope)) for p, x in zip(known, parts[1::2], strict=True)]
        )
