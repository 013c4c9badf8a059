"""The candidates of rules, with derived tests and keys beside the plain conditions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from rrl import engine
from rrl.arrays import Floats
from rrl.features.conditions import Candidates, Conditions
from rrl.features.derived import expressions
from rrl.features.derived.actions import DerivedFeatures, Values
from rrl.features.derived.expressions import Operation, Reading
from rrl.features.table import Table
from rrl.logic.literals import Test
from rrl.logic.rules import Condition
from rrl.logic.scopes import Scope
from rrl.world import State

STATES_A_SHEET = 150


def price(expression: Reading | Operation) -> float:
    """On the scale of plain conditions, where one literal costs 1. A plain one wins a tie."""
    return 0.51 + 0.5 * max(expression.cost, 1)


class WithDerived:
    """Stands in for `Conditions`. There are thousands, so each is written only when needed."""

    def __init__(
        self,
        plain: Conditions,
        tests: Sequence[Reading | Operation],
        keys: Sequence[Reading | Operation],
        written: dict[Condition, Reading | Operation],
    ) -> None:
        """`written` has each derived condition that has been written so far, in its closed form."""
        self.scope, self._plain, self._written = plain.scope, plain, written
        self._derived, self._tests = [*tests, *keys], len(tests)
        self._places = {each: len(plain.items) + i for i, each in enumerate(self._derived)}
        self._numbers = {
            self.scope.opened(c.test): self._places[x]
            for c, x in written.items()
            if x in self._places
        }
        self.complexities: Floats = np.array([*plain.complexities, *map(price, self._derived)])

    def item(self, number: int) -> Condition:
        if (index := number - len(self._plain.items)) < 0:
            return self._plain.item(number)
        expression, first = self._derived[index], len(self.scope.root.types)
        condition = expressions.condition(
            expression, first, price(expression), is_key=index >= self._tests
        )
        self._written[condition] = expression
        self._numbers[test := self.scope.opened(condition.test)] = number
        return structs.replace(condition, test=test)

    def number(self, test: Test) -> int | None:
        return self._numbers.get(test, self._plain.number(test))

    def kin(self, number: int) -> list[int]:
        first = len(self._plain.items)
        if number < first or not isinstance(own := self._derived[number - first], Reading):
            return []
        readings = enumerate(self._derived, first)
        return [i for i, x in readings if isinstance(x, Reading) and x.feature == own.feature]


class DerivedTable:
    """Remembers the values of derived features, so that only new states are read."""

    def __init__(self, features: DerivedFeatures) -> None:
        self.features = features
        self._rows: dict[State, list[Floats]] = {}
        self._written: list[dict[Condition, Reading | Operation]] = [{} for _ in features.kinds]

    def read(self, states: Sequence[State]) -> None:
        new = [state for state in dict.fromkeys(states) if state not in self._rows]
        for first in range(0, len(new), STATES_A_SHEET):
            batch = new[first : first + STATES_A_SHEET]
            parts = [
                np.split(rows, np.searchsorted(owners, range(1, len(batch))))
                for rows, owners, _ in self.features.values(batch)
            ]
            self._rows.update(zip(batch, map(list, zip(*parts, strict=True)), strict=True))

    def recognise(self, kind: int, conditions: Iterable[Condition], scope: Scope) -> None:
        """Find the expressions of derived conditions that come from a checkpoint."""
        written, own = self._written[kind], self.features.kinds[kind]
        known = {condition.test for condition in written}
        costs = {c.cost for c in conditions if c.cost and scope.closed(c.test) not in known}
        for group, is_key in ((own.tests, False), (own.keys, True)) if own and costs else ():
            for x in (x for x in group if price(x) in costs):
                written[
                    expressions.condition(x, len(scope.root.types), price(x), is_key=is_key)
                ] = x

    def widened(
        self,
        plain: Sequence[Conditions],
        table: Table,
        states: Sequence[State],
        regrets: Floats,
        gains: Floats | None = None,
    ) -> tuple[list[Candidates], Table]:
        """Add the derived tests and keys to plain candidates, and to their table.

        Given each example's `gains`, also fit tests with weights.
        """
        self.read(states)
        self._rows = {state: self._rows[state] for state in states}
        candidates: list[Candidates] = list(plain)
        bits, ranks = list(table.bits), list(table.ranks)
        for kind, own in enumerate(self.features.kinds):
            if own:
                examples = table.examples[kind]
                rows = np.concatenate([self._rows[state][kind] for state in states])
                values = Values(rows, table.owners[examples])
                scores = own.scores(values, regrets[examples])
                bounds = [] if gains is None else own.bounds(values, gains[examples])
                more, ranks[kind] = own.table(values, scores, bounds)
                bits[kind] = np.hstack([bits[kind], more])
                candidates[kind] = WithDerived(
                    plain[kind], [*own.tests, *bounds], [*own.keys, *scores], self._written[kind]
                )
        return candidates, replace(table, bits=bits, ranks=ranks)


def imagined_steps() -> int:
    """Count the effects that features have worked out, outside games, since the last call."""
    return int(engine.call("derived/sources:imagined_steps"))
