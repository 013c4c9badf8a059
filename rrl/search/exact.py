"""All the states that a start can reach, as a graph. See `prolog/bridge/search/spaces.pl`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rrl import engine
from rrl.arrays import Indices, read_rows
from rrl.search.graph import SOLVED, UNSOLVED, Graph
from rrl.world import State, World
from rrl.world.domain import read_reply

_NODES_A_CALL = 1000
_NOT_TAKEN, _SOLVED_MARK = -1, -1


class Space(NamedTuple):
    """The start is state 0. `state` works only until the next search."""

    graph: Graph
    nodes: Indices
    """Prolog's number for each state, which counts ended ones too."""

    def state(self, number: int) -> State:
        return read_reply(engine.lines("search/spaces:node_state", int(self.nodes[number])))[1]


def search(
    world: World,
    start: State,
    max_steps: int,
    seed: int = 0,
    tries: int = 1,
    is_late: Callable[[], bool] = lambda: False,
) -> Space | None:
    """Return the space of a start that has not ended, or nothing if it takes over `max_steps`.

    An effect that draws random numbers is tried `tries` times, if `seed` is not 0. In a STRIPS
    world, an action that cannot serve the goal is not taken, and counts as changing nothing.
    """
    where = world.domain.module, start.parameters, start.facts
    engine.call("search/spaces:open_space", *where, [seed, tries], world.capabilities.strips)
    parts, expanded, found, spent = [], 0, 1, 0
    while expanded < found:
        # Each state in the queue will cost about as much as those before it.
        if spent * found >= max_steps * max(expanded, 1) or is_late():
            return None
        lines = engine.lines(
            "search/spaces:expand", expanded, expanded + min(expanded + 10, _NODES_A_CALL)
        )
        parts.append(rows := read_rows(lines, 4))
        targets = rows[rows[:, 1] >= 0, 2]
        steps = int((targets != _NOT_TAKEN).sum())
        world.steps, spent = world.steps + steps, spent + steps
        expanded, found = int(rows[-1, 0]) + 1, max(found, int(targets.max(initial=0)) + 1)
    rows = np.concatenate(parts)
    _, marks, sizes, bonuses = rows[rows[:, 1] < 0].T
    nodes, actions, targets = rows[rows[:, 1] >= 0, :3].astype(np.intp).T
    rewards, is_taken = rows[rows[:, 1] >= 0, 3], targets != _NOT_TAKEN
    numbers = np.where(
        sizes > 0, np.cumsum(sizes > 0) - 1, np.where(marks == _SOLVED_MARK, SOLVED, UNSOLVED)
    )
    idle = min(bonuses[sizes > 0].min(), rewards[is_taken].sum() / max(is_taken.sum(), 1), 0)
    rewards = np.where(is_taken, rewards + bonuses[targets], idle)
    sources = (np.cumsum(sizes) - sizes).astype(np.intp)[nodes] + actions
    afters = numbers[np.where(is_taken, targets, nodes)]
    graph = Graph(sizes[sizes > 0].astype(np.intp), sources, afters, rewards, np.ones(len(sources)))
    return Space(graph, np.flatnonzero(sizes > 0))
