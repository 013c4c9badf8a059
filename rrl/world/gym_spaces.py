"""Facts and declarations for an environment that comes with none, from its spaces."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rrl import engine
from rrl.errors import RRLError
from rrl.logic.terms import show
from rrl.world.compiling import free_name

MAX_NUMBERS, MAX_ACTIONS = 200, 100
MAX_PLACES = 100
"""A lone `Discrete` observation with no more values than this is a name, and not a number."""
_OWN_FACTS = "give `facts` and a Prolog file"


class ObservationFacts:
    """A fact for each number: `x0(0.03)` from an array or a tuple, `speed(2)` from a dictionary."""

    def __init__(self, space: Any) -> None:
        self._space = space
        wanted = list(itertools.islice(_names(space, ""), MAX_NUMBERS + 1))
        if len(wanted) > MAX_NUMBERS:
            raise RRLError(f"an observation has more than {MAX_NUMBERS} numbers; {_OWN_FACTS}")
        taken, used = engine.ask("pddl:taken", [(name, 1) for name in wanted]), set[str]()
        self._names = [show(free_name(x, x in taken or x in used, used)) for x in wanted]

    def __call__(self, observation: Any) -> list[str]:
        pairs = zip(self._names, _numbers(self._space, observation), strict=True)
        return [f"{name}({_text(number)})" for name, number in pairs]

    def declarations(self) -> list[str]:
        space = self._space
        if _kind(space) == "Discrete" and space.n <= MAX_PLACES:
            values = range(int(space.start), int(space.start + space.n))
            return [
                f"fluent({self._names[0]}(place)).",
                *(f"constant(place, {x})." for x in values),
            ]
        return [f"fluent({name}(number))." for name in self._names]


def action_terms(space: Any) -> list[str]:
    if _kind(space) != "Discrete" or space.n > MAX_ACTIONS:
        raise RRLError(
            f"the actions are {space}, and not Discrete with at most {MAX_ACTIONS} values; "
            "in `rrl.from_gymnasium`, give `actions` as a mapping from names to those to try"
        )
    return [f"action_{number}" for number in range(int(space.start), int(space.start + space.n))]


def action_declarations(terms: Sequence[str]) -> list[str]:
    if compound := [x for x in terms if not re.fullmatch(r"[a-z]\w*", x)]:
        raise RRLError(f"the action {compound[0]} is no plain name, so declare it in a Prolog file")
    return [f"{head}({term})." for head in ("action", "legal") for term in terms]


def _kind(space: Any) -> str:
    known = "Discrete", "Box", "MultiDiscrete", "MultiBinary", "Tuple", "Dict"
    return next((x.__name__ for x in type(space).__mro__ if x.__name__ in known), "")


def _names(space: Any, stem: str) -> Iterator[str]:
    numbered = (f"{stem}_{i}" if stem else f"x{i}" for i in itertools.count())
    if (kind := _kind(space)) == "Dict":
        for key, inner in space.items():
            yield from _names(inner, f"{stem}_{key}" if stem else str(key))
    elif kind == "Tuple":
        for inner, name in zip(space, numbered, strict=False):
            yield from _names(inner, name)
    elif not kind:
        raise RRLError(f"rrl has no facts of its own for a {type(space).__name__}; {_OWN_FACTS}")
    elif (size := math.prod(space.shape)) == 1:
        yield stem or "x"
    else:
        yield from itertools.islice(numbered, size)


def _numbers(space: Any, observation: Any) -> Iterator[float]:
    if (kind := _kind(space)) == "Dict":
        for key, inner in space.items():
            yield from _numbers(inner, observation[key])
    elif kind == "Tuple":
        for inner, part in zip(space, observation, strict=True):
            yield from _numbers(inner, part)
    else:
        yield from np.ravel(observation).tolist()


def _text(number: float) -> str:
    """Six digits are all that a float32 has."""
    if not math.isfinite(number):
        raise RRLError(f"an observation holds {number}")
    return show(float(f"{number:.6g}")) if isinstance(number, float) else str(int(number))
