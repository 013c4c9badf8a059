"""The value of each feature on each example, remembered so that Prolog is asked only once."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.features.candidates import Language
from rrl.features.packs import Case, Pack, numbers
from rrl.logic.literals import Test
from rrl.logic.numeric import NumericFeature
from rrl.logic.scopes import Root
from rrl.world import State

MAX_BYTES = 200_000_000
MAX_FEATURES = 300_000
_SUBJECTS_A_CASE = 200


class _Block:
    """Features that were first wanted together, and their values on the examples met so far."""

    def __init__(self, evaluate: Callable[[list[Case]], Any]) -> None:
        self.evaluate = evaluate
        self.values: Any = None
        self.places: Indices = np.zeros(0, np.intp)
        """For each row of the matrix, its row of `values`, or -1."""


class Columns(NamedTuple):
    """Where some features are kept."""

    parts: list[tuple[_Block, Indices]]
    order: Indices

    def then(self, other: "Columns") -> "Columns":
        return Columns(self.parts + other.parts, np.r_[self.order, other.order + len(self.order)])


class Ranges(NamedTuple):
    """Of the values of numeric features, by example and feature. Not a number if there is none."""

    first: Floats
    least: Floats
    most: Floats


class FeatureMatrix:
    """A row is an example: a state and a subject. A column is a closed test or numeric feature.

    What is remembered changes only the speed, never an answer.
    """

    def __init__(self, language: Language) -> None:
        self.language = language
        self.asked = 0
        """Values that Prolog has been asked for."""
        self.forget()

    def forget(self) -> None:
        """Drop all values. Rows and columns that were handed out are then void."""
        self._examples: list[tuple[State, str]] = []
        self._rows: dict[State, dict[str, int]] = {}
        self._columns: dict[Root, dict[Hashable, tuple[_Block, int]]] = {}
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._bytes > MAX_BYTES or sum(map(len, self._columns.values())) > MAX_FEATURES

    def rows(self, cases: Iterable[Case]) -> Indices:
        found = []
        for state, subjects in cases:
            known = self._rows.setdefault(state, {})
            for subject in subjects:
                if subject not in known:
                    known[subject] = len(self._examples)
                    self._examples.append((state, subject))
                found.append(known[subject])
        return np.array(found, np.intp)

    def cases(self, rows: Indices) -> list[Case]:
        """Join neighbours that share a state, but not so many that one call is long."""
        cases, examples = [], map(self._examples.__getitem__, rows.tolist())
        for state, group in itertools.groupby(examples, lambda example: example[0]):
            subjects = [subject for _, subject in group]
            starts = range(0, len(subjects), _SUBJECTS_A_CASE)
            cases += [Case(state, subjects[i : i + _SUBJECTS_A_CASE]) for i in starts]
        return cases

    def columns(self, root: Root, tests: Sequence[Test]) -> Columns:
        def evaluator(new: list[Test]) -> Callable[[list[Case]], Any]:
            pack = Pack(self.language.module, root, new)
            return lambda cases: np.packbits(pack.cover(cases), axis=1)

        return self._placed(root, tests, evaluator)

    def holds(self, columns: Columns, rows: Indices) -> Bits:
        """Return whether each test (a column) holds for each of these examples."""
        parts = [
            np.unpackbits(self._values(block, rows), axis=1).view(np.bool_).take(wanted, 1)
            for block, wanted in (columns.parts if len(rows) else ())
        ]
        if not parts:
            return np.zeros((len(rows), len(columns.order)), np.bool_)
        return parts[0] if len(parts) == 1 else np.hstack(parts).take(columns.order, 1)

    def ranges(self, root: Root, features: Sequence[NumericFeature], rows: Indices) -> Ranges:
        def evaluator(new: list[NumericFeature]) -> Callable[[list[Case]], Any]:
            return lambda cases: ranges(self.language.module, root, new, cases)

        if not features or not len(rows):
            return Ranges(*np.zeros((3, len(rows), len(features))))
        columns = self._placed(root, features, evaluator)
        parts = [self._values(block, rows)[:, wanted] for block, wanted in columns.parts]
        return Ranges(*np.moveaxis(np.hstack(parts)[:, columns.order], 2, 0))

    def _placed(
        self, root: Root, features: Sequence[Hashable], evaluator: Callable[[Any], Any]
    ) -> Columns:
        known = self._columns.setdefault(root, {})
        if new := [feature for feature in dict.fromkeys(features) if feature not in known]:
            block = _Block(evaluator(new))
            known.update((feature, (block, column)) for column, feature in enumerate(new))
        found: dict[_Block, list[tuple[int, int]]] = {}
        for index, feature in enumerate(features):
            block, column = known[feature]
            found.setdefault(block, []).append((index, column))
        parts = [(block, np.array(pairs)[:, 1]) for block, pairs in found.items()]
        return Columns(parts, np.argsort([index for pairs in found.values() for index, _ in pairs]))

    def _values(self, block: _Block, rows: Indices) -> Any:
        if missing := len(self._examples) - len(block.places):
            block.places = np.r_[block.places, np.full(missing, -1)]
        if len(new := np.unique(rows[block.places[rows] < 0])):
            values = block.evaluate(self.cases(new))
            block.values = (
                values if block.values is None else np.concatenate([block.values, values])
            )
            block.places[new] = np.arange(len(block.values) - len(new), len(block.values))
            self.asked += values.size
            self._bytes += values.nbytes
        return block.values[block.places[rows]]


def ranges(
    module: str, root: Root, features: Sequence[NumericFeature], cases: Sequence[Case]
) -> Floats:
    """Return the three numbers of `Ranges`, by example and then by feature."""
    none = (np.nan,) * 3
    columns = numbers(module, root, features, cases)
    found = [[(x[0], min(x), max(x)) if x else none for x in column] for column in columns]
    return np.array(found, np.float64).reshape(len(features), -1, 3).swapaxes(0, 1)
