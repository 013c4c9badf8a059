"""Policies that are trees."""

from typing import Any, Self

from rrl.induction.diagrams import Box
from rrl.induction.tree import Tree
from rrl.policy.base import Policy
from rrl.world import World


class TreePolicy(Policy):
    """Takes the action with the highest value in a Q-tree."""

    kind = "tree"

    def __init__(self, world: World, q_tree: Tree) -> None:
        super().__init__(world)
        self.q_tree = q_tree

    def __str__(self) -> str:
        return str(self.q_tree)

    def diagram(self) -> list[Box]:
        return self.q_tree.diagram()

    @property
    def size(self) -> int:
        return sum(1 for _ in self.q_tree.leaves())

    @property
    def is_blank(self) -> bool:
        return not any(leaf.value for leaf in self.q_tree.leaves())

    def clauses(self) -> str:
        return self.q_tree.clauses()

    def to_data(self) -> dict[str, Any]:
        return {"q_tree": self.q_tree.to_data()}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> Self:
        return cls(world, Tree.from_data(data["q_tree"]))
