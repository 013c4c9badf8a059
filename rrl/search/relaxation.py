"""The relaxed-plan heuristic of FF (Hoffmann and Nebel, 2001), for many states at once.

A relaxed plan reaches the goal if nothing is ever deleted. Here each fact has a word of 64 bits,
one for each state, so one pass over the actions grows 64 planning graphs by a layer.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rrl.arrays import Bits, Floats, Indices
from rrl.search.task import TRUE, Task

Words: TypeAlias = NDArray[np.uint64]
WORD = 64
LAYER_WORK = 12_000
"""What numpy's overhead for a layer comes to, in actions."""


class Estimates(NamedTuple):
    lengths: Floats
    """For each state, that of its relaxed plan: infinite at a dead end."""
    owners: Indices
    actions: Indices
    """Each legal action, and its state. They are sorted by state."""
    helpful: Bits
    """Whether each adds a fact that the relaxed plan needs first."""


class Relaxation:
    def __init__(self, task: Task) -> None:
        self.task, self.work = task, 0
        """Passes over an action so far: a measure of time that is the same on any machine."""
        self._needs = np.ascontiguousarray(task.needs.T)
        actions, places = np.nonzero(task.adds != TRUE)
        order = np.lexsort((task.costs[actions], facts := task.adds[actions, places]))
        self._achievers = actions[order]
        self._counts = np.bincount(facts, minlength=len(task.start))
        self._firsts = np.cumsum(self._counts) - self._counts
        self._added = np.flatnonzero(self._counts)

    def estimates(self, states: Bits, goal: Indices, costs: Floats | None = None) -> Estimates:
        """Without `costs`, each action counts 1."""
        layers, legal, alive = self._graph(_words(states), goal)
        used, wanted = self._relaxed_plans(layers, goal, alive)
        size = len(self.task.costs)
        states_of, actions = _pairs(used, size)
        lengths = np.bincount(
            states_of, costs if costs is None else costs[actions], WORD * len(alive)
        )
        lengths = np.where(_bits(alive).ravel(), lengths, np.inf)[: len(states)]
        owners, actions = _pairs(legal & alive[:, None], size)
        order = np.argsort(owners.astype(np.uint16), kind="stable")
        owners, actions = owners[order], actions[order]
        first = _unpacked(wanted & ~layers[0])
        helpful = first[owners[:, None], self.task.adds[actions]].any(axis=1)
        self.work += LAYER_WORK + 4 * len(owners) + states.size // 4
        return Estimates(lengths.astype(float), owners, actions, np.asarray(helpful))

    def _graph(self, reached: Words, goal: Indices) -> tuple[list[Words], Words, Words]:
        """Return the facts of each layer, the legal actions, and the states that reach the goal."""
        layers, legal, states = [reached], self._enabled(reached), reached[:, TRUE]
        enabled, starts = legal, self._firsts[self._added]
        while not np.array_equal(
            alive := np.bitwise_and.reduce(reached[:, goal], 1) & states, states
        ):
            self.work += enabled.size + LAYER_WORK
            reached = reached.copy()
            gains = enabled.take(self._achievers, axis=1)
            reached[:, self._added] |= np.bitwise_or.reduceat(gains, starts, axis=1)
            if np.array_equal(reached, layers[-1]):
                break
            layers.append(reached)
            enabled = self._enabled(reached)
        return layers, legal, alive

    def _enabled(self, reached: Words) -> Words:
        enabled: Words = reached.take(self._needs[0], axis=1)
        for column in self._needs[1:]:
            enabled &= reached.take(column, axis=1)
        return enabled

    def _relaxed_plans(
        self, layers: list[Words], goal: Indices, alive: Words
    ) -> tuple[Words, Words]:
        """Work back from the goal. Return the actions that are used, and the facts they need."""
        wanted, (words, size) = np.zeros_like(layers[0]), layers[0].shape
        wanted[:, goal], count = alive[:, None], len(self.task.costs)
        used = np.zeros(words * count, np.uint64)
        for earlier, later in zip(layers[-2::-1], layers[:0:-1], strict=True):
            due = (wanted & later & ~earlier).ravel()
            word, facts = np.divmod(cells := np.flatnonzero(due), size)
            counts = self._counts[facts]
            # An entry is a fact that is due in some of a word's states, and an action that adds it.
            entries = np.repeat(np.arange(len(cells)), counts)
            shifts = self._firsts[facts] - (np.cumsum(counts) - counts)
            actions = self._achievers[shifts[entries] + np.arange(len(entries))]
            needs = self._needs[:, actions] + word[entries] * size
            able = due[cells][entries] & np.bitwise_and.reduce(earlier.take(needs), axis=0)
            kept = np.flatnonzero(able)
            chosen = _first_of_each(entries[kept], able[kept])
            np.bitwise_or.at(used, word[entries[kept]] * count + actions[kept], chosen)
            for column in needs[:, kept]:
                np.bitwise_or.at(wanted.ravel(), column, chosen)
        return used.reshape(words, count), wanted


def _first_of_each(groups: Indices, words: Words) -> Words:
    """Clear each bit that an earlier word of the same group has."""
    seen, span = words.copy(), 1
    while (same := groups[span:] == groups[:-span]).any():
        seen[span:] |= seen[:-span] * same
        span *= 2
    words[1:] &= ~(seen[:-1] * (groups[1:] == groups[:-1]))
    return words


def _words(states: Bits) -> Words:
    padded = np.zeros((-(-len(states) // WORD) * WORD, states.shape[1]), np.bool_)
    padded[: len(states)] = states
    columns = np.ascontiguousarray(padded.T)
    return np.ascontiguousarray(np.packbits(columns, axis=1, bitorder="little").view(np.uint64).T)


def _bits(words: Words) -> Bits:
    flat = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(flat, bitorder="little").view(np.bool_).reshape(*words.shape, WORD)


def _unpacked(words: Words) -> Bits:
    return _bits(words).transpose(0, 2, 1).reshape(-1, words.shape[1])


def _pairs(words: Words, size: int) -> tuple[Indices, Indices]:
    """Return the state and the column of each bit that is set."""
    cells = np.flatnonzero(words)
    which, bits = np.divmod(np.flatnonzero(_bits(words.ravel()[cells])), WORD)
    word, columns = np.divmod(cells, max(size, 1))
    return word[which] * WORD + bits, columns[which]
