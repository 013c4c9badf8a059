"""Which examples each test covers, and the numbers that they give, as Prolog finds them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrl import engine
from rrl.arrays import Bits
from rrl.errors import RRLError
from rrl.logic.literals import Test, conjunction, letter
from rrl.logic.numeric import NumericFeature
from rrl.logic.scopes import Root
from rrl.world import State

MAX_TESTS = 50_000
"""A test's number crosses as a character, and must stay below the surrogates."""
_CELLS_A_CALL = 2_000_000
_packs = engine.NamePool()


class Case(NamedTuple):
    """Examples that share a state: one for each subject, which is usually an action."""

    state: State
    subjects: Sequence[str]


class Pack:
    """Closed tests on one root, compiled together in a world's module."""

    def __init__(self, module: str, root: Root, tests: Sequence[Test]) -> None:
        if len(tests) > MAX_TESTS:
            raise RRLError(f"{len(tests):,} candidate tests are more than the limit, {MAX_TESTS:,}")
        self.size = len(tests)
        self._module = module
        self._number = _packs.take(self)
        lists = ",".join(f"[{conjunction(test)}]" for test in tests)
        engine.call("packs/packs:compile", self._number, module, f"pack({_root(root)},[{lists}])")

    def cover(self, cases: Iterable[Case]) -> Bits:
        """Return whether each test (a column) holds for each subject of each case (a row)."""
        parts = [self._cover(batch) for batch in _batches(cases, self.size)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _cover(self, cases: list[Case]) -> Bits:
        reply = engine.call("packs/packs:cover", self._number, self._module, _cases(cases))
        codes = np.frombuffer(reply.encode("utf-16-le"), np.uint16)
        ends = np.flatnonzero(codes == 0)
        width = self.size + 1
        cells = np.zeros((len(ends), width), np.bool_)
        row_starts = np.repeat(np.arange(0, cells.size, width), np.diff(ends, prepend=-1))
        cells.reshape(-1)[row_starts + codes] = True
        return cells[:, 1:]


def numbers(
    module: str, root: Root, features: Sequence[NumericFeature], cases: Sequence[Case]
) -> list[list[list[float]]]:
    """Return the distinct values that each closed feature has on each example, in order found."""
    found: list[list[list[float]]] = [[] for _ in features]
    asked = ",".join(f"{letter(x.variable)}-[{conjunction(x.test)}]" for x in features)
    question = module, f"ask({_root(root)},[{asked}])"
    for batch in _batches(cases, 10 * len(features)) if features else ():
        for line in engine.lines("packs/packs:numbers", *question, _cases(batch)):
            row, place = list(map(float, line.split())), 0
            for values in found:
                end = place + 1 + int(row[place])
                values.append(row[place + 1 : end])
                place = end
    return found


def _root(root: Root) -> str:
    return f"{root.head.text()},({conjunction(root.query)})"


def _cases(cases: Iterable[Case]) -> str:
    def quoted(text: str) -> str:
        return text.replace("\\", "\\\\").replace("'", "\\'")

    texts = (
        f"case('{quoted(state.parameters)}','{quoted(state.facts)}',[{','.join(subjects)}])"
        for state, subjects in cases
    )
    return f"[{','.join(texts)}]"


def _batches(cases: Iterable[Case], tests: int) -> Iterator[list[Case]]:
    """Keep each call short, so that memory stays low and Ctrl-C is answered."""
    batch: list[Case] = []
    cells = 0
    for case in cases:
        if cells > _CELLS_A_CALL:
            yield batch
            batch, cells = [], 0
        batch.append(case)
        cells += len(case.subjects) * tests + 10 * len(case.state.facts)
    yield batch
