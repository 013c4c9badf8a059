"""Making a plan cheaper: by leaving steps out, and by planning stretches of it again."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rrl.arrays import Bits, Indices
from rrl.search.relaxation import WORD, Relaxation
from rrl.search.task import FALSE, TRUE, Task

HYPOTHESES = 4096
"""Steps whose removal is tried in one pass."""
STRETCHES = 16, 48
"""The steps in one, besides the whole plan."""
UNHELPFUL = 8
"""An action that is not helpful counts as if its state ranked so many times lower."""
OPTIMISM = 0.7
"""A full beam drops a state if even this share of its estimate would break the bound."""


def without_redundant(
    task: Task, plan: Sequence[int], is_late: Callable[[], bool] = lambda: False
) -> list[int]:
    """Leave out a step, and each later one that then cannot be taken, if the goal is still met.

    This is action elimination (Nakhost and Müller, 2010), the greatest saving first. Like
    `shortened`, it does nothing if a cost is negative.
    """
    plan, first = list(plan), 0
    while first < len(plan) and task.costs.min() >= 0 and not is_late():
        removals = _removals(task, plan, first, min(first + HYPOTHESES, len(plan)))
        removals.sort(key=lambda steps: -task.cost([plan[i] for i in steps]))
        gone = _together(task, plan, removals)
        plan = [action for i, action in enumerate(plan) if i not in gone]
        first += 0 if gone else HYPOTHESES
    return plan


def _removals(task: Task, plan: list[int], first: int, last: int) -> list[list[int]]:
    """For each step from `first` to `last` that can go, return it and those that go with it."""
    met, taken = _tried(task, plan, {i: 1 << (i - first) for i in range(first, last)}, last - first)
    found: dict[int, list[int]] = {}
    for step, cases in enumerate(taken):
        for case in _set_bits(met & ~cases):
            found.setdefault(case, []).append(step)
    return list(found.values())


def _together(task: Task, plan: list[int], removals: list[list[int]]) -> set[int]:
    """Return the steps of as many of the first removals as can be made at once."""
    skips: dict[int, int] = {}
    for case, steps in enumerate(removals):
        skips |= {step: -1 << case for step in steps if step not in skips}
    met, taken = _tried(task, plan, skips, len(removals)) if removals else (0, [])
    best = 1 << met.bit_length() >> 1
    return {step for step, cases in enumerate(taken) if best & ~cases}


def _tried(task: Task, plan: list[int], skips: dict[int, int], count: int) -> tuple[int, list[int]]:
    """Run `count` cases of a plan at once, a bit for each. `skips` says which leave a step out.

    Return the cases that meet the goal, and for each step those in which it is taken.
    """
    every, taken = (1 << count) - 1, []
    holds = [every if bit else 0 for bit in task.start.tolist()]
    rows = (each[plan].tolist() for each in (task.needs, task.adds, task.deletes))
    for step, (needs, adds, deletes) in enumerate(zip(*rows, strict=True)):
        able = every & ~skips.get(step, 0)
        for fact in needs:
            able &= holds[fact]
        for fact in deletes:
            holds[fact] &= ~able
        for fact in adds:
            holds[fact] |= able
        taken.append(able)
    for fact in task.goal.tolist():
        every &= holds[fact]
    return every, taken


def _set_bits(number: int) -> Iterator[int]:
    while number:
        yield (bit := number.bit_length() - 1)
        number ^= 1 << bit


def shortened(
    relaxation: Relaxation, plan: list[int], widest: int, is_over: Callable[[], bool]
) -> list[int]:
    """Plan stretches again by beam search. Where that gains nothing, widen the beam."""
    task, rng, width = relaxation.task, np.random.default_rng(0), WORD
    while plan and task.costs.min() >= 0 and width <= widest and not is_over():
        cost = task.cost(plan)
        for size in (len(plan), *(x for x in STRETCHES if 1.5 * x < len(plan))):
            first, plan = 0, _regrouped(task, plan, rng)
            while first <= len(plan) - size * 3 // 4 and not is_over():
                before, old, after = plan[:first], plan[first : first + size], plan[first + size :]
                ends = task.end(before), _regressed(task, after)
                new = _beam_search(relaxation, *ends, task.cost(old), width, rng, is_over)
                if new is not None:
                    plan = without_redundant(task, before + new + after)
                first += size // 2 + 1
        width *= 1 if task.cost(plan) < cost else 2
    return plan


def _regressed(task: Task, plan: list[int]) -> Indices:
    """Return what must hold for the plan to reach the goal."""
    wanted = np.zeros(len(task.start), np.bool_)
    wanted[task.goal] = True
    for action in reversed(plan):
        wanted[task.adds[action]] = False
        wanted[task.needs[action]] = True
    return np.flatnonzero(wanted)


def _regrouped(task: Task, plan: list[int], rng: np.random.Generator) -> list[int]:
    """Return the same steps in another order, with each near to one that it depends on."""
    writer: dict[int, int] = {}
    readers: dict[int, list[int]] = {}
    waits, later = [0] * len(plan), [list[int]() for _ in plan]
    for step, action in enumerate(plan):
        needs = set(task.needs[action].tolist()) - {TRUE}
        changes = {*task.adds[action].tolist(), *task.deletes[action].tolist()} - {TRUE, FALSE}
        earlier = {writer[fact] for fact in needs | changes if fact in writer}
        earlier.update(other for fact in changes for other in readers.pop(fact, ()))
        for other in sorted(earlier):
            later[other].append(step)
        waits[step] = len(earlier)
        writer |= dict.fromkeys(changes, step)
        for fact in needs - changes:
            readers.setdefault(fact, []).append(step)
    ready, order = [x for x in rng.permutation(len(plan)).tolist() if not waits[x]], []
    while ready:
        order.append(plan[step := ready.pop()])
        for other in rng.permutation(later[step]).tolist():
            waits[other] -= 1
            ready += [other] * (not waits[other])
    return order


def _beam_search(
    relaxation: Relaxation,
    start: Bits,
    goal: Indices,
    bound: float,
    width: int,
    rng: np.random.Generator,
    is_over: Callable[[], bool],
) -> list[int] | None:
    """Seek a plan that costs less than `bound`, keeping `width` states at each depth."""
    task, best, bound = relaxation.task, None, bound - 1e-9
    states, costs = start[None], np.zeros(1)
    ways: list[tuple[Indices, Indices]] = []
    known: dict[bytes, float] = {}
    while len(states) and not is_over():
        lengths, owners, actions, helpful = relaxation.estimates(states, goal, task.costs)
        if (met := np.flatnonzero(states[:, goal].all(axis=1) & (costs < bound))).size:
            node = int(met[costs[met].argmin()])
            best, bound = _traced(ways, node), costs[node] - 1e-9
        ranks = np.argsort(np.argsort(costs + lengths + 1e-6 * rng.random(len(costs))))[owners]
        turns = np.where(helpful, ranks, UNHELPFUL * (ranks + 1)) + rng.random(len(ranks))
        caution = OPTIMISM if len(owners) > 2 * width else 0
        hopeful = np.flatnonzero(costs[owners] + caution * lengths[owners] < bound)
        moves = hopeful[np.argsort(turns[hopeful])[: 2 * width]]
        parents, actions = owners[moves], actions[moves]
        states, costs = task.after(states[parents], actions), costs[parents] + task.costs[actions]
        kept: list[int] = []
        for i, key in enumerate(map(bytes, np.packbits(states, axis=1))):
            if len(kept) < width and costs[i] < known.get(key, bound):
                known[key] = costs[i]
                kept.append(i)
        states, costs = states[kept], costs[kept]
        ways.append((parents[kept], actions[kept]))
    return best


def _traced(ways: list[tuple[Indices, Indices]], node: int) -> list[int]:
    backwards = []
    for parents, actions in reversed(ways):
        backwards.append(int(actions[node]))
        node = parents[node]
    return backwards[::-1]
