"""Starts to learn from and to play: the world's own, and in a STRIPS world variations of them."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from rrl import engine
from rrl.world import State, World
from rrl.world.domain import read_reply

MIN_DRAWS, MAX_DRAWS = 30, 2000


def fixed_starts(world: World) -> list[State]:
    """Return all the starts, the smallest first, if there are so few that they soon recur."""
    seen: dict[State, None] = {}
    for draws in range(1, MAX_DRAWS):
        seen[world.start()] = None
        if draws >= max(MIN_DRAWS, 6 * len(seen)):
            return sorted(seen, key=lambda start: start.size)
        if draws == len(seen) == 2 * MIN_DRAWS:
            break
    return []


def unmet_goals(world: World, state: State) -> list[str]:
    """Return what is left to do, if the world's goal has the form `\\+ Goal`."""
    return engine.lines(
        "search/games:unmet_goals", world.domain.module, state.parameters, state.facts
    )


def varied(world: World, start: State, steps: int, seed: int) -> State:
    """Return a start after random steps that can be undone, with its objects' names shuffled.

    Its legal actions are not listed.
    """
    where = world.domain.module, start.parameters, start.facts
    effects, facts = engine.lines("search/variations:variation", *where, seed, steps)
    world.steps += int(effects)
    return State(facts, (), False, start.parameters)


def shrunk(
    world: World, starts: Sequence[State], how: str, rng: np.random.Generator
) -> Iterator[State]:
    """Yield some of the starts with one or two goals. `how` is `fewer_goals` or `fewer_objects`."""
    for goals, start in zip([2, 1, 2] * 4, itertools.cycle(starts)):
        yield with_goals(world, start, how, goals, rng)


def with_goals(world: World, start: State, how: str, goals: int, rng: np.random.Generator) -> State:
    where = world.domain.module, start.parameters, start.facts
    facts = engine.call(f"search/variations:{how}", *where, int(rng.integers(2**62)), goals)
    return listed(world, start._replace(facts=facts))


def listed(world: World, state: State) -> State:
    """Return a state with its legal actions."""
    reply = engine.lines("worlds:read_state", world.domain.module, state.parameters, state.facts)
    return read_reply(reply)[1]._replace(origin=state.origin)
