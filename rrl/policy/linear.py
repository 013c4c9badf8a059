"""Policies whose leaves hold linear scores."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from rrl.engine.terms import show
from rrl.induction.diagrams import Box
from rrl.induction.tree import Leaf, Node, Split, Tree
from rrl.language import Literal, Root, Test
from rrl.language.gauges import Gauge, gauging
from rrl.policy.base import Policy
from rrl.world import World

_LEAF, _GOALS = re.compile(r".*?\["), re.compile(r" *(->|;)? *")
_FORESIGHT = """\
:- use_module(rrl(foresight), [use_foresight/1, next_score/2]).
:- use_foresight({breadth}).

q_value(Action, Value) :-
    tree_value(Action, Now),
    (   foreseeable
    ->  next_score(Action, Next),
        Value is Now + Next
    ;   Value = Now
    ).

{tree}"""


class LinearPolicy(Policy):
    """Takes the action with the highest score. Only differences within a state mean anything.

    A leaf of `tree` holds a constant, and then a weight for each of the `gauges` of its root.
    Where the world's `foreseeable/0` holds, the `foresight` best actions also get the best score
    in the state that they lead to.
    """

    kind = "linear"

    def __init__(
        self, world: World, tree: Tree, gauges: Sequence[Sequence[Gauge]], foresight: int = 0
    ) -> None:
        super().__init__(world)
        self.tree, self.gauges, self.foresight = tree, gauges, foresight
        parts = zip(tree.roots, tree.nodes, gauges, strict=True)
        self._scores = replace(tree, nodes=tuple(_scored(*part) for part in parts))

    def __str__(self) -> str:
        text = self._scores.picture(str)
        lines = (_stacked(line, _LEAF) for line in text.split("\n"))
        note = f"\n\nWhere foreseeable, it looks a step beyond its {self.foresight} best actions."
        return "\n".join(lines) + (note if self.foresight else "")

    def diagram(self) -> list[Box]:
        return self._scores.diagram(lambda score: str(score).replace("\t", " "))

    @property
    def size(self) -> int:
        return sum(1 for _ in self.tree.leaves())

    @property
    def is_blank(self) -> bool:
        return not any(any(leaf.value) for leaf in self.tree.leaves())

    def clauses(self) -> str:
        tree = self._scores.clauses("tree_value" if self.foresight else "q_value", Score.goals)
        tree = "\n".join(_stacked(line, _GOALS) for line in tree.split("\n"))
        return _FORESIGHT.format(breadth=self.foresight, tree=tree) if self.foresight else tree

    def with_foresight(self, breadth: int) -> "LinearPolicy":
        """Return the same scores, looking beyond this many actions; 0 for no lookahead."""
        return LinearPolicy(self.world, self.tree, self.gauges, breadth)

    def to_data(self) -> dict[str, Any]:
        return {"tree": self.tree.to_data(), "gauges": self.gauges, "foresight": self.foresight}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> Self:
        gauges = [list(map(Gauge.from_data, each)) for each in data["gauges"]]
        return cls(world, Tree.from_data(data["tree"]), gauges, int(data["foresight"]))


class Score(NamedTuple):
    """A leaf, without its weights of zero. `fixed` counts the root's variables."""

    constant: float
    terms: list[tuple[float, Gauge]]
    fixed: int

    def __str__(self) -> str:
        """A tab stands between its terms."""
        if not self.terms:
            return f"[{self.constant:.4g}]"
        parts = [f"{self.constant:+.4g}"] if self.constant else []
        parts += [f"{weight:+.4g} * {each.name(self.fixed)}" for weight, each in self.terms]
        return "[" + "\t".join(parts) + "]"

    def goals(self) -> Test:
        goals, results = gauging([gauge for _, gauge in self.terms], self.fixed)
        parts = [show(self.constant)] if self.constant or not self.terms else []
        parts += [f"{show(weight)} * {{}}" for weight, _ in self.terms]
        total = " + ".join(parts).replace("+ -", "- ")
        goals += (Literal(f"{{}} {'is' if self.terms else '='} {total}", (-1, *results)),)
        return (goals[0], *(Literal(f"\t{template}", args) for template, args in goals[1:]))


def _scored(root: Root, node: Node, gauges: Sequence[Gauge]) -> Node:
    if isinstance(node, Split):
        return Split(node.test, _scored(root, node.yes, gauges), _scored(root, node.no, gauges))
    constant, *weights = map(float, node.value)
    terms = [term for term in zip(weights, gauges, strict=True) if term[0]]
    return Leaf(Score(constant, terms, len(root.types)))


def _stacked(line: str, margin: re.Pattern[str]) -> str:
    """Start a line at each tab, under the first part, and keep the tree's bars."""
    if "\t" not in line or not (found := margin.match(line)):
        return line
    indent = re.sub(r"[^|]", " ", found[0].replace("+--yes:", "|      "))
    return re.sub(" ?\t", "\n" + indent, line)
