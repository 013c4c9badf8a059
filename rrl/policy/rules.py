"""Policies that are ordered lists of rules."""

from collections.abc import Sequence
from typing import Any, ClassVar

from rrl.formats.diagrams import Box
from rrl.induction.tree import Tree
from rrl.logic.definitions import definition_clauses
from rrl.logic.rules import Rule, Rules, definitions_of, readable, rule_clauses
from rrl.policy.base import Policy
from rrl.world import World


class RulePolicy(Policy):
    """The first rule that proposes a legal action decides. The Q-tree only answers for values."""

    kind = "rules"
    stored: ClassVar[dict[str, Any]] = {"rules": Rules, "q_tree": Tree}

    def __init__(self, world: World, rules: Sequence[Rule], q_tree: Tree) -> None:
        super().__init__(world)
        self.rules = tuple(rules)
        self.q_tree = q_tree
        self._readable = readable(self.rules, world.domain.predicates)

    def __str__(self) -> str:
        lines = [f"{number}. {rule}" for number, rule in enumerate(self._readable, 1)]
        lines += ["", definition_clauses(definitions_of(self._readable))]
        return "\n".join(lines).strip() or "No rules: it takes the first legal action."

    def diagram(self) -> list[Box]:
        box = Box("the first legal action")
        for rule in reversed(self._readable):
            head, conditions, keys = rule.texts()
            box = Box(conditions or f"legal({head})", Box(f"{head} {keys}".strip()), box)
        return [box]

    @property
    def size(self) -> int:
        return len(self.rules)

    def clauses(self) -> str:
        return f"{rule_clauses(self._readable)}\n{self.q_tree.clauses()}"
