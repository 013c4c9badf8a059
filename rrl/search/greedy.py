"""Greedy best-first search, a batch of states at a time.

A state is estimated only when it is taken from a queue, where it waits as its parent and an
action. Each batch draws on several queues, since each order has its own plateaus. Two put first
the children of a *novel* state: one with a fact that no earlier state that was as near has had.
"""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rrl.search.frontiers import Frontier, Move

STALL = 1500
"""A batch grows by its unit for so many states without progress."""


class Queue:
    def __init__(self) -> None:
        self._heap: list[tuple[Any, int, int, list[int]]] = []
        self._order = itertools.count()

    def __bool__(self) -> bool:
        return bool(self._heap)

    def push(self, key: Any, parent: int, actions: list[int]) -> None:
        if actions:
            heapq.heappush(self._heap, (key, next(self._order), parent, actions))

    def pop(self, count: int) -> list[Move]:
        moves, heap = list[Move](), self._heap
        while heap and (room := count - len(moves)):
            key, order, parent, own = heapq.heappop(heap)
            if len(own) > room:
                heapq.heappush(heap, (key, order, parent, own[room:]))
            moves += [(parent, (action,)) for action in own[:room]]
        return moves


class GreedySearch:
    def __init__(
        self, frontier: Frontier, rollout: Callable[[int], list[int]] | None = None
    ) -> None:
        """`rollout` gives the steps that a policy takes from a node. Each new best gets one."""
        self._frontier, self._rollout = frontier, rollout
        self._ways: list[Move] = []
        """For each node, the move that found it."""
        self._queues = [Queue() for _ in range(4)]
        self._seen: defaultdict[float, int] = defaultdict(int)
        """For each estimate, the facts of all the states that had it."""
        self._best, self._stalled = math.inf, 0
        self.steps = 0
        """Successors computed."""

    def __len__(self) -> int:
        return len(self._ways)

    def batches(self) -> Iterator[list[int] | None]:
        """Yield `None` after each batch, and at last a plan, unless there is none."""
        batch = self._new([(-1, ())])
        while batch:
            if (node := self._frontier.solved(batch)) is not None:
                yield self._plan(node)
                return
            batch = self._expanded(batch)
            unit, most = self._frontier.batch
            size = unit * min(1 + self._stalled // STALL, most)
            while (room := size - len(batch)) > unit // 4 and any(self._queues):
                batch += self._children(room)
            yield None

    def _expanded(self, batch: list[int]) -> list[int]:
        """Queue the children of a batch. Return the end of a rollout, if one was due."""
        greedy, novel, by_goals, thorough = self._queues
        best = None
        for node, (length, unmet, facts, legal, helpful) in zip(
            batch, self._frontier.expansions(batch), strict=True
        ):
            if legal:
                seen = self._seen[length]
                self._seen[length] = both = seen | facts
                greedy.push(length, node, helpful)
                novel.push((both == seen, length), node, helpful)
                by_goals.push((unmet, length), node, helpful)
                thorough.push((both == seen, length), node, legal)
            if length < self._best:
                best, self._best = node, length
        self._stalled = self._stalled + len(batch) if best is None else 0
        return (
            self._new([(best, self._rollout(best))]) if self._rollout and best is not None else []
        )

    def _children(self, room: int) -> list[int]:
        queues = [queue for queue in self._queues if queue]
        return self._new([move for queue in queues for move in queue.pop(room // len(queues))])

    def _new(self, moves: Sequence[Move]) -> list[int]:
        first, self.steps = len(self), self.steps + len(moves)
        self._ways += self._frontier.new(moves)
        return list(range(first, len(self)))

    def _plan(self, node: int) -> list[int]:
        backwards: list[int] = []
        while node >= 0:
            node, actions = self._ways[node]
            backwards += reversed(actions)
        return backwards[::-1]
