"""A policy that looks its Q-values up, and so knows only the states that it has seen."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rrl.formats.templates import filled
from rrl.logic.terms import show
from rrl.policy.base import Policy
from rrl.world import Action, World


class TablePolicy(Policy):
    """Takes the action with the highest value in a table. What is not there is worth 0."""

    kind = "table"
    stored: ClassVar[dict[str, Any]] = {"table": dict[str, dict[Action, float]]}

    def __init__(self, world: World, table: Mapping[str, Mapping[Action, float]]) -> None:
        """`table` is keyed by the `facts` of a state."""
        super().__init__(world)
        self.table = {facts: dict(sorted(table[facts].items())) for facts in sorted(table)}

    def __str__(self) -> str:
        lines = []
        for facts, row in self.table.items():
            lines += [facts, *(f"    {action}  [{value:.4g}]" for action, value in row.items())]
        return "\n".join(lines) or "an empty table"

    @property
    def size(self) -> int:
        return sum(map(len, self.table.values()))

    @property
    def is_blank(self) -> bool:
        return not any(any(row.values()) for row in self.table.values())

    def clauses(self) -> str:
        def values(row: Mapping[Action, float]) -> str:
            return ", ".join(f"q({action},{show(value)})" for action, value in row.items())

        rows = (f"q_table({facts}, [{values(row)}]).\n" for facts, row in self.table.items())
        return filled("table", rows="".join(rows))
