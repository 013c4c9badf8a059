"""Plans for problems too large to search whole. They give states at every distance from a goal."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from rrl.search.frontiers import TaskFrontier
from rrl.search.greedy import GreedySearch
from rrl.search.relaxation import Relaxation
from rrl.search.shortening import without_redundant
from rrl.search.starts import unmet_goals, with_goals
from rrl.search.task import whole_task
from rrl.world import Episode, State, Transition, World, transitions

GOALS = 1, 6, 1, 1
"""That each start keeps, in turn. After several, the next start is a state of that plan."""
MAX_ACTIONS, MAX_BATCHES, MAX_WORK = 30_000, 50, 300_000_000
"""The limits of one search, and of all together."""
GROUNDING_WORK = 500
"""For each action."""


def short_plans(
    world: World, starts: Sequence[State], rng: np.random.Generator, is_late: Callable[[], bool]
) -> list[Episode]:
    """Return plans for a few goals of each start, in a STRIPS world."""
    found, path, work = list[Episode](), list[Transition](), 0
    for goals, fresh in zip(itertools.cycle(GOALS), starts):
        is_midway = bool(path) and len(unmet_goals(world, path[0].state)) > 1
        whole = path[rng.integers(len(path))].state if is_midway else fresh
        start = with_goals(world, whole, "fewer_goals", goals, rng)
        path, more = _path(world, start, is_late)
        found += [Episode(start, path)] * bool(path)
        if (work := work + more) > MAX_WORK or is_late():
            break
    return found


def _path(world: World, start: State, is_late: Callable[[], bool]) -> tuple[list[Transition], int]:
    """Also return the work that it took."""
    with whole_task(world, start, MAX_ACTIONS, is_late) as task:
        if not task:
            return [], GROUNDING_WORK * MAX_ACTIONS
        search = GreedySearch(TaskFrontier(relaxation := Relaxation(task)))
        plan = next(filter(None, itertools.islice(search.batches(), MAX_BATCHES)), [])
        actions = task.texts(without_redundant(task, plan))
    world.steps, rest = world.steps + search.steps, iter(actions)
    steps = transitions(world, lambda _: next(rest), start, len(actions))
    return list(steps), relaxation.work + GROUNDING_WORK * int(task.numbers.max(initial=0))
