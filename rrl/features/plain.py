"""Tests evaluated the plain way: one `Prolog.query` for each test and example.

It is what query packs are checked against, and the baseline of `rrl bench`.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from rrl import engine
from rrl.arrays import Bits
from rrl.features.packs import Case, Pack
from rrl.logic.literals import Test, conjunction
from rrl.logic.scopes import Root


class PlainPack(Pack):
    """Its tests need not be closed."""

    def __init__(self, module: str, root: Root, tests: Sequence[Test]) -> None:
        self.size = len(tests)
        self._module = module
        self._head = root.head.text()
        self._bodies = [conjunction((*root.query, *test)) for test in tests]

    def cover(self, cases: Iterable[Case]) -> Bits:
        rows = []
        for state, subjects in cases:
            engine.call("worlds:enter", self._module, state.parameters, state.facts)
            for subject in subjects:
                goals = (
                    f"{self._module}:({self._head} = {subject}, {body})" for body in self._bodies
                )
                rows.append(engine.query_each(goals))
        return np.array(rows, np.bool_).reshape(len(rows), self.size)
