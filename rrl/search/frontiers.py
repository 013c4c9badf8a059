"""The states that a search has found: as rows of a ground task, or in Prolog."""

import itertools
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from rrl import engine
from rrl.arrays import Bits, Indices
from rrl.search.relaxation import WORD, Relaxation
from rrl.search.task import TRUE, action_numbers, action_texts
from rrl.world import Action, State, World

Move: TypeAlias = tuple[int, Sequence[int]]
"""A node, and actions from there. The node -1 stands for the start."""
MAX_WORDS, CACHE = 16, 100_000
"""Of a batch, and of its cells for the actions."""


class Expansion(NamedTuple):
    length: float
    """An estimate of the way to the goal."""
    unmet: int
    facts: int
    """A bit for each."""
    legal: list[int]
    helpful: list[int]


class Frontier(Protocol):
    """Its *nodes* are states, numbered from 0 as they are found."""

    batch: tuple[int, int]
    """The states that are best estimated together, and the most such units in a batch."""

    def new(self, moves: Sequence[Move]) -> list[Move]:
        """Make the moves, and return those that found a node."""

    def solved(self, nodes: list[int]) -> int | None: ...

    def expansions(self, nodes: list[int]) -> Iterable[Expansion]: ...

    def facts(self, node: int) -> str: ...

    def actions(self, texts: Sequence[Action]) -> list[int]: ...


class TaskFrontier:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._task = relaxation, relaxation.task
        self.batch = WORD, min(MAX_WORDS, 1 + CACHE // (len(self._task.costs) + 1))
        self.actions = self._task.actions
        self._known: set[bytes] = set()
        self._states: list[bytes] = []

    def new(self, moves: Sequence[Move]) -> list[Move]:
        task, found = self._task, []
        (parent, steps), *others = moves
        if others:
            parents, actions = zip(*moves, strict=True)
            states = task.after(self._unpacked(parents), np.array(actions, np.intp).ravel())
        else:
            states = task.end(steps, self._unpacked([parent])[0] if parent >= 0 else None)[None]
        for state, move in zip(map(bytes, np.packbits(states, axis=1)), moves, strict=True):
            if state not in self._known:
                self._known.add(state)
                self._states.append(state)
                found.append(move)
        return found

    def solved(self, nodes: list[int]) -> int | None:
        met = self._unpacked(nodes)[:, self._task.goal].all(axis=1)
        return nodes[int(met.argmax())] if met.any() else None

    def expansions(self, nodes: list[int]) -> Iterable[Expansion]:
        states, goal = self._unpacked(nodes), self._task.goal
        lengths, owners, actions, helpful = self._relaxation.estimates(states, goal)
        return map(
            Expansion,
            lengths.tolist(),
            np.count_nonzero(~states[:, goal], axis=1).tolist(),
            [int.from_bytes(self._states[node]) for node in nodes],
            _split(actions, owners, len(nodes)),
            _split(actions[helpful], owners[helpful], len(nodes)),
        )

    def facts(self, node: int) -> str:
        return self._task.facts(self._unpacked([node])[0])

    def _unpacked(self, nodes: Sequence[int]) -> Bits:
        packed = np.frombuffer(b"".join([self._states[x] for x in nodes]), np.uint8)
        bits = np.unpackbits(packed.reshape(len(nodes), -1), axis=1, count=len(self._task.start))
        return bits.view(np.bool_)


class WorldFrontier:
    """For any world. Its task must be open, and only guides the search; see `frontier.pl`.

    With no `relaxation`, the estimate is the number of unmet goals.
    """

    batch = 12, 5

    def __init__(
        self, world: World, start: State, relaxation: Relaxation | None, name: int
    ) -> None:
        """Frontiers that are in use together must differ in `name`."""
        self._where = world.domain.module, start.parameters, start.facts, name
        self._relaxation, self._rows = relaxation, dict[int, list[list[int]]]()
        self._count = 0
        self.actions = action_numbers
        numbers = relaxation.task.numbers.tolist() if relaxation else []
        self._owners = np.array(action_numbers(action_texts(numbers)), np.intp)
        """An action may have many rows, and is known by its first."""

    def new(self, moves: Sequence[Move]) -> list[Move]:
        lines = engine.lines("search/frontier:new_nodes", *self._where, self._count, moves)
        rows = [json.loads(line) for line in lines]
        self._rows |= dict(enumerate(rows, self._count))
        self._count += len(rows)
        return [moves[index] for (index, _), *_ in rows]

    def solved(self, nodes: list[int]) -> int | None:
        return next((node for node in nodes if not self._rows[node][0][1]), None)

    def expansions(self, nodes: list[int]) -> Iterable[Expansion]:
        rows = [self._rows.pop(node) for node in nodes]
        for ((_, unmet), facts, legal), (length, useful) in zip(
            rows, self._guesses(rows), strict=True
        ):
            helpful = [action for action in legal if action in useful] or legal
            yield Expansion(length + unmet, unmet, sum(1 << fact for fact in facts), legal, helpful)

    def facts(self, node: int) -> str:
        return engine.call("search/frontier:node_facts", *self._where, node)

    @staticmethod
    def forget() -> None:
        """Free the nodes of all such frontiers."""
        engine.call("search/frontier:forget")

    def _guesses(self, rows: list[list[list[int]]]) -> Iterable[tuple[float, set[int]]]:
        """The table is only a likeness of the world, so a dead end there is merely put last."""
        if not self._relaxation:
            return [(0, set())] * len(rows)
        task = self._relaxation.task
        states = np.zeros((len(rows), len(task.start)), np.bool_)
        for state, (_, facts, _) in zip(states, rows, strict=True):
            state[[TRUE, *(fact for fact in facts if fact < len(state))]] = True
        lengths, owners, actions, helpful = self._relaxation.estimates(
            states, task.goal, task.costs
        )
        useful = _split(self._owners[actions[helpful]], owners[helpful], len(rows))
        return zip(np.minimum(lengths, len(task.costs) + 1).tolist(), map(set, useful), strict=True)


def _split(actions: Indices, owners: Indices, count: int) -> list[list[int]]:
    flat, ends = actions.tolist(), np.searchsorted(owners, np.arange(count + 1)).tolist()
    return [flat[first:last] for first, last in itertools.pairwise(ends)]
