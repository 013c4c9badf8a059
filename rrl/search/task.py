"""A STRIPS problem as a table of ground actions, on which many states move at once.

Prolog makes the table from the world's own clauses; see `prolog/bridge/search/tasks.pl`.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rrl import engine
from rrl.arrays import Bits, Floats, Indices, read_rows
from rrl.world import Action, State, World

TRUE, FALSE = 0, 1
"""Two facts that never change. They fill up the rows."""
_MAX_CELLS = 3_000_000
"""Of one reply. A task where one fact enables more is too large."""


@dataclass(frozen=True)
class Task:
    """A state is a row of bits. A fact that must not hold somewhere has a twin, its negation."""

    needs: Indices
    adds: Indices
    deletes: Indices
    """For each action, a row of facts."""
    costs: Floats
    numbers: Indices
    """Prolog's number for each action."""
    start: Bits
    goal: Indices
    own_facts: int
    """Those before the twins, which Prolog knows by the same numbers."""

    def after(self, states: Bits, actions: Indices) -> Bits:
        """Take one action in each of the states, in place."""
        rows = np.arange(len(states))[:, None]
        states[rows, self.deletes[actions]] = False
        states[rows, self.adds[actions]] = True
        return states

    def end(self, plan: Sequence[int], start: Bits | None = None) -> Bits:
        state = (self.start if start is None else start).copy()
        for action in plan:
            state[self.deletes[action]] = False
            state[self.adds[action]] = True
        return state

    def cost(self, plan: Sequence[int]) -> float:
        return float(self.costs[list(plan)].sum())

    def useful(self) -> "Task":
        """Leave out the actions that change nothing, or that no way to the goal could need."""
        wanted = np.zeros(len(self.start), np.bool_)
        wanted[self.goal], count = True, -1
        gains = np.where(_among(self.adds, self.needs), FALSE, self.adds)
        while count < (count := int(wanted.sum())):
            wanted[[TRUE, FALSE]] = False
            kept = wanted[gains].any(axis=1)
            wanted[self.needs[kept]] = wanted[[TRUE, FALSE]] = True
        own: Any = {x: getattr(self, x)[kept] for x in ("needs", "adds", "deletes", "costs")}
        return replace(self, **own, numbers=self.numbers[kept])

    def texts(self, plan: Sequence[int]) -> list[Action]:
        return action_texts(self.numbers[list(plan)].tolist())

    def actions(self, texts: Sequence[Action]) -> list[int]:
        """Return those of some actions that the table has."""
        numbers = np.array(action_numbers(texts), np.intp)
        kept = numbers[np.isin(numbers, self.numbers)]
        return [int(x) for x in np.searchsorted(self.numbers, kept)]

    def facts(self, state: Bits) -> str:
        numbers = np.flatnonzero(state[: self.own_facts]).tolist()
        return f"[{','.join(engine.lines('search/tasks:state_facts', numbers))}]"


def action_texts(numbers: Sequence[int]) -> list[Action]:
    """Return the actions that have these numbers in the open task."""
    return engine.lines("search/tasks:action_texts", numbers)


def action_numbers(texts: Sequence[Action]) -> list[int]:
    return list(map(int, engine.lines("search/tasks:action_numbers", f"[{','.join(texts)}]")))


@contextlib.contextmanager
def plan_task(world: World, start: State, plan: Sequence[Action]) -> Iterator[Task]:
    """Give a task whose actions are the steps of a plan, in order."""
    with _opened(world, start) as widths:
        lines = engine.lines("search/tasks:plan_rows", f"[{','.join(plan)}]")
        yield _task(read_rows(lines, 1 + sum(widths)), widths)


@contextlib.contextmanager
def whole_task(
    world: World, start: State, most: int, is_late: Callable[[], bool]
) -> Iterator[Task | None]:
    """Give a task with every useful action, unless it has too many or it `is_late`.

    If the world is not STRIPS, the task is only its relaxation.
    """
    with _opened(world, start) as widths:
        parts, at_once, status = [], _MAX_CELLS // (5 + sum(widths)), "more"
        while status == "more" and not is_late():
            status, *lines = engine.lines("search/tasks:reachable_rows", min(most, at_once))
            parts.append(read_rows(lines, 1 + sum(widths)))
            most -= len(lines)
        yield _task(np.concatenate(parts), widths).useful() if status == "done" else None


@contextlib.contextmanager
def _opened(world: World, start: State) -> Iterator[list[int]]:
    with engine.exclusively():
        where = world.domain.module, start.parameters, start.facts
        try:
            yield engine.ask("search/tasks:open_task", *where, world.capabilities.strips)
        finally:
            engine.call("search/tasks:close_task")


def _task(rows: Floats, widths: list[int]) -> Task:
    count, *ends = engine.ask("search/tasks:ends")
    held, wanted, unwanted = (np.array(each, np.intp) for each in ends)
    needs, forbids, adds, deletes = np.hsplit(rows[:, 1:].astype(np.intp), np.cumsum(widths)[:-1])
    deletes = np.where(_among(deletes, adds), TRUE, deletes)
    negated = np.setdiff1d(np.append(forbids, unwanted), TRUE)
    twins = np.zeros(count, np.intp)
    twins[negated] = count + np.arange(len(negated))
    start = np.isin(np.arange(count), [TRUE, *held])
    needs, adds, deletes = (
        _narrowed(np.hstack([own, twins[other]]))
        for own, other in ((needs, forbids), (adds, deletes), (deletes, adds))
    )
    return Task(
        needs,
        adds,
        np.where(deletes == TRUE, FALSE, deletes),
        rows[:, 0],
        np.arange(len(rows)),
        np.append(start, ~start[negated]),
        np.unique(np.append(wanted, twins[unwanted])),
        count,
    )


def _among(facts: Indices, others: Indices) -> Bits:
    """Whether each fact is in the same row of `others`."""
    return np.asarray(np.logical_or.reduce([facts == x[:, None] for x in others.T]))


def _narrowed(facts: Indices) -> Indices:
    width = np.count_nonzero(facts, axis=1).max(initial=1)
    return np.ascontiguousarray(np.sort(facts, axis=1)[:, ::-1][:, :width])
