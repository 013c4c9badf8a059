"""Policies that are ordered lists of rules."""

from collections.abc import Sequence
from typing import Any, Self

from rrl.induction.diagrams import Box
from rrl.induction.rules import Rule
from rrl.induction.tree import Tree
from rrl.policy.base import Policy
from rrl.world import World


class RulePolicy(Policy):
    """The first rule that proposes a legal action decides. The Q-tree only answers for values."""

    kind = "rules"

    def __init__(self, world: World, rules: Sequence[Rule], q_tree: Tree) -> None:
        super().__init__(world)
        self.rules = tuple(rules)
        self.q_tree = q_tree

    def __str__(self) -> str:
        lines = (f"{number}. {rule}" for number, rule in enumerate(self.rules, 1))
        return "\n".join(lines) or "No rules: it takes the first legal action."

    def diagram(self) -> list[Box]:
        box = Box("the first legal action")
        for rule in reversed(self.rules):
            head, _, body = str(rule).removesuffix(".").partition(" if ")
            box = Box(body or f"legal({head})", Box(head), box)
        return [box]

    @property
    def size(self) -> int:
        return len(self.rules)

    @property
    def is_blank(self) -> bool:
        return not self.rules

    def clauses(self) -> str:
        return f"{rule_clauses(self.rules)}\n{self.q_tree.clauses()}"

    def to_data(self) -> dict[str, Any]:
        return {"rules": [rule.to_data() for rule in self.rules], "q_tree": self.q_tree.to_data()}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> Self:
        return cls(world, list(map(Rule.from_data, data["rules"])), Tree.from_data(data["q_tree"]))


def rule_clauses(rules: Sequence[Rule]) -> str:
    """Return the clauses of `policy_rule/2`."""
    clauses = (rule.clause(number) for number, rule in enumerate(rules, 1))
    return "\n".join(clauses) or "policy_rule(1, _) :- fail.\n"
