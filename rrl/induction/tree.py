"""Logical decision trees, as pictures and as Prolog clauses."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeAlias

from msgspec import Struct

from rrl.formats.diagrams import Box, dot, svg
from rrl.logic.literals import Atom, Test, conjunction, letter, renumbered, variables
from rrl.logic.scopes import Root, Scope
from rrl.logic.terms import Term, Variable

VALUE = Variable(-2)
"""The result of a tree's clause."""


class Leaf(Struct, frozen=True, tag=True):
    value: float | tuple[float, ...] | dict[str, int]
    """A number, the weights of a score, or a count of each class."""


class Split(Struct, frozen=True, tag=True):
    """The variables of `test` are shared with the `yes` branch only."""

    test: Test
    yes: "Node"
    no: "Node"


Node: TypeAlias = Leaf | Split


def short(value: Any, _root: Root | None = None) -> str:
    return f"[{value:.4g}]" if isinstance(value, int | float) else f"[{value}]"


def unified(value: Term, _root: Root | None = None) -> Test:
    """The goal at a plain leaf."""
    return (Atom("=", (VALUE, value)),)


LeafText: TypeAlias = Callable[[Any, Root], str]
LeafGoals: TypeAlias = Callable[[Any, Root], Test]


class Tree(Struct, frozen=True):
    """A tree under each root: for a Q-tree, one for each kind of action."""

    roots: tuple[Root, ...]
    nodes: tuple[Node, ...]

    @classmethod
    def constant(cls, roots: tuple[Root, ...], value: float = 0.0) -> "Tree":
        return cls(roots, (Leaf(value),) * len(roots))

    def __str__(self) -> str:
        return self.picture()

    def leaves(self) -> list[Any]:
        """Return the value in each leaf, from the first yes to the last no."""
        pending, values = list(reversed(self.nodes)), []
        while pending:
            node = pending.pop()
            if isinstance(node, Leaf):
                values.append(node.value)
            else:
                pending += [node.no, node.yes]
        return values

    @property
    def inner_nodes(self) -> int:
        return len(self.leaves()) - len(self.nodes)

    def picture(self, leaf: LeafText = short, head: str = "action({})") -> str:
        """Draw the tree as in Figure 5 of the overview."""

        def draw(node: Node, root: Root, margin: str) -> str:
            if isinstance(node, Leaf):
                return leaf(node.value, root).replace("\n", f"\n{margin} ")
            return (
                f"{conjunction(node.test)} ?\n"
                f"{margin}+--yes: {draw(node.yes, root, margin + '|       ')}\n"
                f"{margin}+--no:  {draw(node.no, root, margin + '        ')}"
            )

        pairs = zip(self.roots, self.nodes, strict=True)
        return "\n\n".join(f"root: {_title(root, head)}\n{draw(x, root, '')}" for root, x in pairs)

    def diagram(self, leaf: LeafText = short, head: str = "action({})") -> list[Box]:
        """Return `picture` as boxes."""

        def box(node: Node, root: Root) -> Box:
            if isinstance(node, Leaf):
                return Box(leaf(node.value, root).replace("\n", " "))
            return Box(conjunction(node.test), box(node.yes, root), box(node.no, root))

        pairs = zip(self.roots, self.nodes, strict=True)
        return [Box(_title(root, head), box(node, root)) for root, node in pairs]

    def to_dot(self) -> str:
        """Return the tree for Graphviz."""
        return dot(self.diagram())

    def _repr_svg_(self) -> str:
        return svg(self.diagram())

    def clauses(self, predicate: str = "q_value", leaf: LeafGoals = unified) -> str:
        """Write `predicate(+Subject, -Value)`, with one clause for each root.

        `leaf` gives the goals at a leaf. They may use the root's variables, and `VALUE`.
        """
        pairs = zip(self.roots, self.nodes, strict=True)
        return "\n".join(_clause(predicate, root, node, leaf) for root, node in pairs)


def _title(root: Root, head: str) -> str:
    parts = (
        *(x.text() for x in root.query),
        head.format(root.head.text()),
        *(x.text() for x in root.held),
    )
    return ", ".join(parts)


def _clause(predicate: str, root: Root, top: Node, leaf: LeafGoals) -> str:
    """Prolog's if-then-else never backtracks into a condition, so each repeats what it needs."""
    fixed = len(root.types)
    read = Counter(variables([root.head, *root.query]))

    def goals(test: Test, first: int) -> tuple[list[str], int]:
        test = renumbered(test, fixed, first)
        uses = Counter(variables(test))
        read.update(v for v in uses if v < fixed)

        def name(v: int) -> str:
            return "Value" if v < 0 else "_" if v >= fixed and uses[v] == 1 else letter(v)

        return [literal.text(name) for literal in test], max([first, *(v + 1 for v in uses)])

    def body(node: Node, scope: Scope, first: int, margin: str) -> str:
        lines = []
        while isinstance(node, Split):
            condition, free = goals(scope.closed(node.test), first)
            then = body(node.yes, scope.extended(node.test), free, margin + "    ")
            lines.append(f"{', '.join(condition)}\n{margin}->  {then}")
            node = node.no
        last = f",\n{margin}{'    ' * bool(lines)}".join(goals(leaf(node.value, root), first)[0])
        return "(   " + f"\n{margin};   ".join([*lines, last]) + f"\n{margin})" if lines else last

    tests = body(top, Scope.of(root), fixed, "    ")

    def name(v: int) -> str:
        return letter(v) if read[v] > 1 else "_"

    steps = [literal.text(name) for literal in root.query]
    return (
        f"{predicate}({root.head.text(name)}, Value) :-\n    "
        + ",\n    ".join([*steps, tests])
        + ".\n"
    )
