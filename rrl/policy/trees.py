"""Policies that are trees."""

from typing import Any, ClassVar

from rrl.formats.diagrams import Box
from rrl.induction.tree import Tree
from rrl.policy.base import Policy
from rrl.world import World


class TreePolicy(Policy):
    """Takes the action with the highest value in a Q-tree."""

    kind = "tree"
    stored: ClassVar[dict[str, Any]] = {"q_tree": Tree}

    def __init__(self, world: World, q_tree: Tree) -> None:
        super().__init__(world)
        self.q_tree = q_tree

    def __str__(self) -> str:
        return str(self.q_tree)

    def diagram(self) -> list[Box]:
        return self.q_tree.diagram()

    @property
    def size(self) -> int:
        return len(self.q_tree.leaves())

    @property
    def is_blank(self) -> bool:
        return not any(self.q_tree.leaves())

    def clauses(self) -> str:
        return self.q_tree.clauses()
