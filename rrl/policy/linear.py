"""Policies whose leaves hold linear scores."""

from typing import Any, ClassVar

from rrl.features.numeric import ScoreFeatures
from rrl.formats.diagrams import Box
from rrl.formats.templates import filled
from rrl.induction.tree import VALUE, Tree, unified
from rrl.logic.literals import Atom, Test
from rrl.logic.numeric import NumericFeature, first_values
from rrl.logic.scopes import Root
from rrl.logic.terms import Compound, Term, Variable
from rrl.policy.base import Policy
from rrl.world import World


class LinearPolicy(Policy):
    """Takes the action with the highest score. Only differences within a state mean anything.

    A leaf of `tree` holds a constant, and then a weight for each of the `features` of its root.
    Where the world's `foreseeable/0` holds, the `foresight` best actions also get the best score
    in the state that they lead to.
    """

    kind = "linear"
    stored: ClassVar[dict[str, Any]] = {"tree": Tree, "features": ScoreFeatures, "foresight": int}

    def __init__(
        self, world: World, tree: Tree, features: ScoreFeatures, foresight: int = 0
    ) -> None:
        super().__init__(world)
        self.tree, self.features, self.foresight = tree, features, foresight

    def __str__(self) -> str:
        note = f"\n\nWhere foreseeable, it looks a step beyond its {self.foresight} best actions."
        return self.tree.picture(self._text) + (note if self.foresight else "")

    def diagram(self) -> list[Box]:
        return self.tree.diagram(self._text)

    @property
    def size(self) -> int:
        return len(self.tree.leaves())

    @property
    def is_blank(self) -> bool:
        return not any(map(any, self.tree.leaves()))

    def clauses(self) -> str:
        if not self.foresight:
            return self.tree.clauses("q_value", self._goals)
        tree = self.tree.clauses("tree_value", self._goals)
        return filled("world_lookahead", breadth=self.foresight, tree=tree)

    def with_foresight(self, breadth: int) -> "LinearPolicy":
        """Return the same scores, looking beyond this many actions; 0 for no lookahead."""
        return LinearPolicy(self.world, self.tree, self.features, breadth)

    def _terms(self, weights: tuple[float, ...], root: Root) -> dict[NumericFeature, float]:
        pairs = zip(self.features[self.tree.roots.index(root)], weights[1:], strict=True)
        return {feature: weight for feature, weight in pairs if weight}

    def _text(self, weights: tuple[float, ...], root: Root) -> str:
        if not (terms := self._terms(weights, root)):
            return f"[{weights[0]:.4g}]"
        parts = [f"{weights[0]:+.4g}"] if weights[0] else []
        parts += [f"{weight:+.4g} * {each.name(len(root.types))}" for each, weight in terms.items()]
        return "[" + "\n".join(parts) + "]"

    def _goals(self, weights: tuple[float, ...], root: Root) -> Test:
        if not (terms := self._terms(weights, root)):
            return unified(weights[0])
        goals, results = first_values(terms, len(root.types))
        total: Term = weights[0]
        for weight, result in zip(terms.values(), results, strict=True):
            product = Compound("*", (abs(weight) if total else weight, Variable(result)))
            total = Compound("+" if weight > 0 else "-", (total, product)) if total else product
        return (*goals, Atom("is", (VALUE, total)))
