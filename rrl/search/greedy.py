"""Greedy best-first search on a ground task, a batch of states at a time.

A state is estimated only when it is taken from a queue, where it waits as its parent and an
action. Each batch draws on several queues, since each order has its own plateaus. Two put first
the children of a *novel* state: one with a fact that no earlier state that was as near has had.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rrl.arrays import Bits, Indices
from rrl.search.relaxation import WORD, Relaxation

STALL, MAX_WORDS, CACHE = 1500, 16, 100_000
"""A batch gains a word for so many states without progress, up to so many words and cells."""


class Queue:
    def __init__(self) -> None:
        self._heap: list[tuple[Any, int, int, list[int]]] = []
        self._order = itertools.count()

    def __bool__(self) -> bool:
        return bool(self._heap)

    def push(self, key: Any, parent: int, actions: list[int]) -> None:
        if actions:
            heapq.heappush(self._heap, (key, next(self._order), parent, actions))

    def pop(self, count: int) -> tuple[list[int], list[int]]:
        parents, actions, heap = list[int](), list[int](), self._heap
        while heap and (room := count - len(actions)):
            key, order, parent, own = heapq.heappop(heap)
            if len(own) > room:
                heapq.heappush(heap, (key, order, parent, own[room:]))
            actions += own[:room]
            parents += [parent] * min(room, len(own))
        return parents, actions


class GreedySearch:
    def __init__(
        self, relaxation: Relaxation, rollout: Callable[[Bits], list[int]] | None = None
    ) -> None:
        """`rollout` gives the steps that a policy takes from a state. Each new best gets one."""
        self._relaxation, self._task, self._rollout = relaxation, relaxation.task, rollout
        self._known: set[bytes] = set()
        self._states: list[bytes] = []
        self._ways: list[tuple[int, Sequence[int]]] = []
        """For each state, its parent, and the actions from there."""
        self._queues = [Queue() for _ in range(4)]
        self._seen: defaultdict[Any, int] = defaultdict(int)
        self._best, self._stalled = np.inf, 0
        self.steps = 0
        """Successors computed."""

    def __len__(self) -> int:
        return len(self._states)

    def batches(self) -> Iterator[list[int] | None]:
        """Yield `None` after each batch, and at last a plan, unless there is none."""
        task = self._task
        batch = self._new(task.start[None], [(-1, ())])
        while batch:
            states = self._unpacked(batch)
            unmet = np.count_nonzero(~states[:, task.goal], axis=1)
            if not unmet.all():
                yield self._plan(batch[int(unmet.argmin())])
                return
            batch = self._expanded(batch, states, unmet.tolist())
            words = min(1 + self._stalled // STALL, MAX_WORDS, 1 + CACHE // (len(task.costs) + 1))
            while (room := words * WORD - len(batch)) > WORD // 4 and any(self._queues):
                batch += self._children(room)
            yield None

    def _expanded(self, batch: list[int], states: Bits, unmet: list[int]) -> list[int]:
        """Queue the children of a batch. Return the end of a rollout, if one was due."""
        lengths, owners, actions, helpful = self._relaxation.estimates(states, self._task.goal)
        legal, useful = (
            _split(actions[at], owners[at], len(batch)) for at in (slice(None), helpful)
        )
        greedy, novel, by_goals, thorough = self._queues
        for i, (node, length) in enumerate(zip(batch, lengths.tolist(), strict=True)):
            if legal[i]:
                facts = int.from_bytes(self._states[node])
                is_old = self._is_old(length, facts)
                greedy.push(length, node, useful[i])
                novel.push((is_old, length), node, useful[i])
                by_goals.push((unmet[i], length), node, useful[i])
                thorough.push((is_old, length), node, legal[i])
        self._stalled += len(batch)
        if lengths[best := int(lengths.argmin())] >= self._best:
            return []
        self._best, self._stalled = lengths[best], 0
        steps = self._rollout(states[best]) if self._rollout else []
        return self._new(self._task.end(steps, states[best])[None], [(batch[best], steps)])

    def _is_old(self, nearness: Any, facts: int) -> bool:
        seen = self._seen[nearness]
        self._seen[nearness] = both = seen | facts
        return both == seen

    def _children(self, room: int) -> list[int]:
        queues = [queue for queue in self._queues if queue]
        parents, actions = list[int](), list[int]()
        for queue in queues:
            more, own = queue.pop(room // len(queues))
            parents, actions = parents + more, actions + own
        states = self._task.after(self._unpacked(parents), np.array(actions, np.intp))
        return self._new(states, [(x, (y,)) for x, y in zip(parents, actions, strict=True)])

    def _new(self, states: Bits, ways: Sequence[tuple[int, Sequence[int]]]) -> list[int]:
        first, self.steps = len(self), self.steps + len(ways)
        for state, way in zip(map(bytes, np.packbits(states, axis=1)), ways, strict=True):
            if state not in self._known:
                self._known.add(state)
                self._states.append(state)
                self._ways.append(way)
        return list(range(first, len(self)))

    def _unpacked(self, nodes: list[int]) -> Bits:
        packed = np.frombuffer(b"".join([self._states[x] for x in nodes]), np.uint8)
        bits = np.unpackbits(packed.reshape(len(nodes), -1), axis=1, count=len(self._task.start))
        return bits.view(np.bool_)

    def _plan(self, node: int) -> list[int]:
        backwards: list[int] = []
        while node >= 0:
            node, actions = self._ways[node]
            backwards += reversed(actions)
        return backwards[::-1]


def _split(actions: Indices, owners: Indices, count: int) -> list[list[int]]:
    flat, ends = actions.tolist(), np.searchsorted(owners, np.arange(count + 1)).tolist()
    return [flat[first:last] for first, last in itertools.pairwise(ends)]
