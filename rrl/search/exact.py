"""All the states that a start can reach, as a graph. See `prolog/bridge/search/spaces.pl`."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rrl import engine
from rrl.arrays import Indices, read_rows
from rrl.search.graph import SOLVED, UNSOLVED, Graph
from rrl.seeds import derived_seed
from rrl.world import State, Transition, World
from rrl.world.domain import read_reply
from rrl.world.protocol import MAX_KEPT, Rewindable

_NODES_A_CALL, _FIRST_LOOK = 1000, 300
_NOT_TAKEN, _SOLVED_MARK = -1, -1


class Space(NamedTuple):
    """The start is state 0. `state` works only until the next search."""

    graph: Graph
    state: Callable[[int], State]


def search(
    world: World,
    start: State,
    max_steps: int,
    seed: int = 0,
    tries: int = 1,
    is_late: Callable[[], bool] = lambda: False,
    *,
    timeless: bool = False,
) -> Space | None:
    """Return the space of a start that has not ended, or nothing if it takes over `max_steps`.

    An effect that draws random numbers is tried `tries` times, if `seed` is not 0. In a STRIPS
    world, an action that cannot serve the goal is not taken, and counts as changing nothing.
    In a `timeless` space the world's timer stands still, so each state is met just once.
    """
    if isinstance(world, Rewindable):
        return _by_copies(world, start, max_steps, seed, tries, is_late)
    where = world.domain.module, start.parameters, start.facts
    engine.call(
        "search/spaces:open_space", *where, [seed, tries, timeless], world.capabilities.strips
    )
    parts, expanded, found, spent = [], 0, 1, 0
    while expanded < found:
        # Each state in the queue will cost about as much as those before it.
        if spent * found >= max_steps * max(expanded, 1) or is_late():
            return None
        lines = engine.lines(
            "search/spaces:expand", expanded, expanded + min(expanded + 10, _NODES_A_CALL)
        )
        parts.append(rows := read_rows(lines, 5))
        targets = rows[rows[:, 1] >= 0, 2]
        steps = int((targets != _NOT_TAKEN).sum())
        world.steps, spent = world.steps + steps, spent + steps
        expanded, found = int(rows[-1, 0]) + 1, max(found, int(targets.max(initial=0)) + 1)
    rows = np.concatenate(parts)
    _, marks, sizes, bonuses, _ = rows[rows[:, 1] < 0].T
    nodes, actions, targets = rows[rows[:, 1] >= 0, :3].astype(np.intp).T
    rewards, is_taken = rows[rows[:, 1] >= 0, 3], targets != _NOT_TAKEN
    numbers = np.where(
        sizes > 0, np.cumsum(sizes > 0) - 1, np.where(marks == _SOLVED_MARK, SOLVED, UNSOLVED)
    )
    idle = min(bonuses[sizes > 0].min(), rewards[is_taken].sum() / max(is_taken.sum(), 1), 0)
    rewards = np.where(is_taken, rewards + bonuses[targets], idle)
    sources = (np.cumsum(sizes) - sizes).astype(np.intp)[nodes] + actions
    afters = numbers[np.where(is_taken, targets, nodes)]
    counts, durations = np.ones(len(sources)), rows[rows[:, 1] >= 0, 4]
    graph = Graph(sizes[sizes > 0].astype(np.intp), sources, afters, rewards, counts)
    graph.durations = None if durations.all() else durations
    return Space(graph, partial(_node_state, np.flatnonzero(sizes > 0)))


def _node_state(nodes: Indices, number: int) -> State:
    """Prolog numbers the ended states too."""
    return read_reply(engine.lines("search/spaces:node_state", int(nodes[number])))[1]


def _by_copies(
    world: Rewindable,
    start: State,
    max_steps: int,
    seed: int,
    tries: int,
    is_late: Callable[[], bool],
) -> Space | None:
    """States with the same facts count as one, and the first that was met stands for them all."""
    queue, seen, steps, meetings = [start], {start.facts: -1}, list[Transition](), 0
    for expanded, kept in enumerate(queue):
        is_tree = len(steps) > _FIRST_LOOK and not meetings  # as where numbers are measured
        is_large = len(queue) > MAX_KEPT or len(steps) * len(queue) >= max_steps * max(expanded, 1)
        if is_tree or is_large or is_late():
            return None
        state = kept._replace(origin="")
        lucks = world.even_lucks(tries, derived_seed(seed, expanded)) if seed else [0]
        for action, luck in itertools.product(state.actions, lucks):
            world.go_to(kept)
            reward, after = world.move(action, luck)
            world.steps += 1
            steps.append(Transition(state, action, reward, after))
            meetings += seen.get(after.facts, expanded) != expanded
            if after.actions and after.facts not in seen:
                seen[after.facts] = expanded
                queue.append(world.kept())
    graph, numbers = Graph.of(steps)
    return Space(graph, list(numbers).__getitem__)
