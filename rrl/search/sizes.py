"""Other sizes of a world: smaller ones to search whole, and larger ones to check a policy on.

A world need not work at a size that nobody asked for, so each is first tried under a short limit.
"""

import math
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from rrl import engine
from rrl.errors import RRLError
from rrl.world import State, World

Size: TypeAlias = dict[str, Any]
"""The parameters that differ from the world's own."""

SHORT_LIMIT = 3_000_000
"""Inferences."""
MAX_LOAD = 2500
"""Facts and legal actions, beyond which play would be too slow."""
MAX_SIZES = 4
_STARTS, _STEPS = 3, 8


def short_start(world: World, seed: int | None = None) -> State:
    with engine.inference_limit(SHORT_LIMIT):
        return world.start(seed)


def _tried(world: World, size: Mapping[str, Any]) -> list[State]:
    """Return a few starts, or none if the world does not play at this size."""
    other, starts = world.with_parameters(**size), []
    try:
        with engine.inference_limit(SHORT_LIMIT):
            for seed in range(_STARTS):
                starts.append(state := other.start(seed))
                if state.size + len(state.actions) > MAX_LOAD:
                    return []
                for step in range(_STEPS):
                    if state.actions:
                        state = other.step(
                            state, state.actions[(seed + 7 * step) % len(state.actions)]
                        )[1]
    except RRLError:
        return []
    finally:
        world.steps += other.steps
    return starts if any(start.actions for start in starts) else []


def size_parameters(world: World) -> dict[str, int]:
    """Return the whole-number parameters that change how an episode starts."""
    values = {
        name: max(value) if _is_range(value) else value for name, value in world.parameters.items()
    }
    counts = {name: value for name, value in values.items() if type(value) is int and value > 1}

    def looks(size: Size) -> list[object]:
        return [start[:2] for start in _tried(world, size)]

    usual = looks(counts) if counts else []
    return {
        name: n for name, n in counts.items() if usual and looks(counts | {name: 2 * n}) != usual
    }


def _is_range(value: Any) -> bool:
    return isinstance(value, list) and all(type(each) is int for each in value)


def larger(world: World, counts: Mapping[str, int]) -> list[Size]:
    """All the sizes doubled, all tripled, and each tripled with the others half as large again."""
    options = (
        [{name: factor * n for name, n in counts.items()} for factor in (2, 3)] if counts else []
    )
    for main in counts if len(counts) > 1 else ():
        options.append(
            {name: math.ceil(n * (3 if name == main else 1.5)) for name, n in counts.items()}
        )
    found = [size for size in options if _tried(world, size)][:MAX_SIZES]
    if found or len(counts) < 2:
        return found
    # One parameter with a bound of its own must not keep the others from growing.
    free = {name: n for name, n in counts.items() if _tried(world, {name: 2 * n})}
    return larger(world, free) if free != counts else []


def doubled(world: World, size: Size) -> list[Size]:
    """Return twice the size, if the world plays there."""
    double = {name: 2 * n for name, n in size.items()}
    return [double] if _tried(world, double) else []


def smaller(world: World, counts: Mapping[str, int]) -> Iterator[Size]:
    """Yield ever smaller sizes, each with a fifth off the largest parameter that can bear it."""
    size = dict(counts)
    while True:
        names = sorted((name for name in size if size[name] > 2), key=lambda name: -size[name])
        options = (size | {name: size[name] - max(size[name] // 5, 1)} for name in names)
        if not (size := next((option for option in options if _tried(world, option)), {})):
            return
        yield size
