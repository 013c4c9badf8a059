"""The columns of derived features on some states. Prolog holds one sheet at a time."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rrl import engine
from rrl.arrays import Floats
from rrl.features.bias import NUMBER
from rrl.features.candidates import Language
from rrl.features.derived.constructors import goal
from rrl.features.derived.feature import STATE, Feature, Writer
from rrl.logic.definitions import definition_clauses
from rrl.logic.terms import Compound, Term, show
from rrl.world import Program, State

_COLUMNS_A_CALL = 200


def action_type(kind: int) -> str:
    return f"action {kind}"


class Sorts:
    """Numbers the types from 1, with one number for those that can share an object."""

    def __init__(self, language: Language) -> None:
        bias = language.bias
        types = [slot.type for mode in bias.modes for slot in mode.slots]
        types += [type_ for root in bias.roots for type_ in root.types] + [
            t for t, _ in bias.constants
        ]
        groups = [[STATE], *([action_type(kind)] for kind in range(len(bias.roots)))]
        self.first = len(groups) + 1
        """The first that is of objects."""
        for type_ in dict.fromkeys(t for t in types if t not in (NUMBER, "term")):
            joined = [
                g for g in groups[self.first - 1 :] if any(bias.fits(type_, other) for other in g)
            ]
            groups = [g for g in groups if g not in joined] + [
                [t for g in joined for t in g] + [type_]
            ]
        self.numbers = {type_: number for number, group in enumerate(groups, 1) for type_ in group}
        self.objects = [group[0] for group in groups[self.first - 1 :]]
        """One type of each sort of object."""

    def of(self, feature: Feature) -> tuple[int, ...]:
        return tuple(self.numbers[type_] for type_ in feature.types)


class Sheet:
    def __init__(
        self, language: Language, sorts: Sorts, features: Iterable[Feature], states: Sequence[State]
    ) -> None:
        """Read the sources that these features are made of. A state's `actions` are objects too."""
        self._language, self._sorts, writer = language, sorts, Writer()
        parts: dict[Feature, None] = {}
        for feature in features:
            _add_parts(feature, parts)
        sources = [part for part in parts if not part.recipe]
        self._numbers = {source: number for number, source in enumerate(sources)}
        texts = ",".join(self._source(source, writer) for source in sources)
        program = Program(language.module, definition_clauses(writer.definitions))
        cases = ",".join(map(self._case, states))
        inputs = program.module, f"[{texts}]", max(sorts.numbers.values()), f"[{cases}]"
        widths = engine.lines("derived/sources:read_states", language.module, *inputs)
        self.widths = dict(zip(sources, map(int, widths), strict=True))
        """The most values, or the most related objects, that each source gives one object."""
        self.wholes: set[Feature] = set()
        """Those whose `values` were all integers."""

    def summaries(self, features: Sequence[Feature]) -> list[tuple[str, int]]:
        """Return each column's digest, and the number of its distinct values, up to 2."""
        lines = engine.lines("derived/columns:summaries", self._derived(features))
        return [(line[:-2], int(line[-1])) for line in lines]

    def values(self, features: Sequence[Feature]) -> list[Floats]:
        """Return the column of each concept or number."""
        batches = _batches(self._derived(features))
        lines = [x for batch in batches for x in engine.lines("derived/columns:columns", batch)]
        self.wholes.update(f for f, line in zip(features, lines, strict=True) if "." not in line)
        return [np.fromstring(line[1:-1], sep=",") for line in lines]

    def close(self) -> None:
        engine.call("derived/columns:forget")

    def _derived(self, features: Sequence[Feature]) -> list[int]:
        numbers, recipes = self._numbers, list[str]()

        def number(feature: Feature) -> int:
            if feature not in numbers and feature.recipe:
                name, parts = feature.recipe
                text = f"{name}({','.join(str(number(part)) for part in parts)})"
                recipes.append(f"{len(numbers)}-{text}")
                numbers[feature] = len(numbers)
            return numbers[feature]

        wanted = list(map(number, features))
        for batch in _batches(recipes):
            engine.call("derived/columns:derive", f"[{','.join(batch)}]")
        return wanted

    def _source(self, feature: Feature, shared: Writer) -> str:
        number, sorts = self._numbers[feature], self._sorts.of(feature)
        root = self._language.roots[sorts[0] - 2] if 1 < sorts[0] < self._sorts.first else None
        writer = Writer(len(root.types) if root else 0)
        terms: list[Term] = ["state" if t == STATE else writer.new(t) for t in feature.arguments]
        terms[0] = root.head if root else terms[0]
        test = (feature.source or feature.write)(writer, *terms)
        shared.definitions |= writer.definitions
        objects = [Compound("-", pair) for pair in zip(sorts, terms, strict=False)]
        # `members` has no goals, and finds nothing by itself.
        given = "none" if feature.is_free and test else objects[sorts[0] == 1 and len(sorts) - 1]
        parts = number, given, objects, terms[-1] if feature.is_number else 1, goal(test)
        return f"source({','.join(show(part, f'V{number}_{{}}'.format) for part in parts)})"

    def _case(self, state: State) -> str:
        kinds = self._language.kinds(state, state.actions)
        actions = ",".join(
            f"{kind + 2}-({action})" for kind, action in zip(kinds, state.actions, strict=True)
        )
        return f"case({show(state.parameters)},{show(state.facts)},[{actions}])"


def _batches(items: list[Any]) -> list[list[Any]]:
    return [items[i : i + _COLUMNS_A_CALL] for i in range(0, len(items), _COLUMNS_A_CALL)]


def _add_parts(feature: Feature, parts: dict[Feature, None]) -> None:
    if feature not in parts:
        parts[feature] = None
        for part in feature.recipe[1] if feature.recipe else ():
            _add_parts(part, parts)
