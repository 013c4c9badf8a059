"""Which examples each test covers, as Prolog's query packs find it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrl import engine
from rrl.errors import RRLError
from rrl.language.literals import Root, Test, conjunction, letter
from rrl.world import State

MAX_TESTS = 50_000
"""A test's number crosses as a character, and must stay below the surrogates."""
_CELLS_A_CALL = 2_000_000
_packs = engine.NamePool()


class Case(NamedTuple):
    """Examples that share a state: one for each subject, which is usually an action."""

    state: State
    subjects: Sequence[str]


class Numbers(NamedTuple):
    """What a numeric variable was on some examples."""

    values: NDArray[np.float64]
    single: bool
    """Whether no example gave it two values."""
    total: bool
    """Whether each example gave it one at least."""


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

    def cover(self, cases: Iterable[Case]) -> NDArray[np.bool_]:
        """Return whether each test (a column) holds for each subject of each case (a row)."""
        parts = [self._cover(batch) for batch in _batches(cases, self.size)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _cover(self, cases: list[Case]) -> NDArray[np.bool_]:
        reply = engine.call("packs/packs:cover", self._number, self._module, _cases(cases))
        codes = np.frombuffer(reply.encode("utf-16-le"), np.uint16)
        ends = np.flatnonzero(codes == 0)
        width = self.size + 1
        cells = np.zeros((len(ends), width), np.bool_)
        row_starts = np.repeat(np.arange(0, cells.size, width), np.diff(ends, prepend=-1))
        cells.reshape(-1)[row_starts + codes] = True
        return cells[:, 1:]


def sample_numbers(
    module: str, root: Root, questions: Sequence[tuple[Test, int]], cases: Sequence[Case]
) -> list[Numbers]:
    """For each closed test and variable in it, return the values that the variable takes."""
    if not questions or not cases:
        return [Numbers(np.zeros(0), single=True, total=False) for _ in questions]
    asked = ",".join(f"{letter(variable)}-[{conjunction(test)}]" for test, variable in questions)
    reply = engine.call(
        "packs/packs:numbers", module, f"ask({_root(root)},[{asked}])", _cases(cases)
    )
    rows = (np.array(line.split(), np.float64) for line in reply.split("\n"))
    return [Numbers(row[2:], single=bool(row[0] <= 1), total=bool(row[1] >= 1)) for row in rows]


def _root(root: Root) -> str:
    return f"{root.head.text(letter)},({conjunction(root.query)})"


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
