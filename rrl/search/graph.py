"""Transitions as arrays, and the values of their actions."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from rrl.arrays import Bits, Floats, Indices
from rrl.world import State, Transition

SOLVED, UNSOLVED = -2, -1
"""In `Graph.afters`, the two ways for an episode to end."""
MAX_SWEEPS = 300


@dataclass
class Graph:
    """An *example* is a state and one of its legal actions. They are numbered in that order."""

    sizes: Indices
    """The number of actions in each state."""
    sources: Indices
    """Each transition's example. The next three give its next state, reward and count."""
    afters: Indices
    rewards: Floats
    counts: Floats
    dead_end: float | None = None
    """The `floor`, if it is not to follow from the cost of a step."""
    durations: Floats | None = None
    """Of each transition, if some take no time."""

    def __post_init__(self) -> None:
        self.firsts = np.cumsum(self.sizes) - self.sizes
        """The first example of each state."""
        self.owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.share(np.arange(len(self.owners)))

    @classmethod
    def of(cls, transitions: Iterable[Transition]) -> tuple[Self, dict[State, int]]:
        """Return the graph of some transitions, and the number of each state that has not ended."""
        counts = Counter(transitions)
        seen = (state for t in counts for state in (t.state, t.after) if state.actions)
        numbers = {state: i for i, state in enumerate(dict.fromkeys(seen))}
        sizes = np.array([len(state.actions) for state in numbers])
        sources = (np.cumsum(sizes) - sizes)[[numbers[t.state] for t in counts]]
        sources += [t.state.actions.index(t.action) for t in counts]
        afters = [numbers.get(t.after, SOLVED if t.after.solved else UNSOLVED) for t in counts]
        rewards, times = [t.reward for t in counts], list(counts.values())
        return cls(
            sizes, sources, np.array(afters), np.array(rewards), np.array(times, float)
        ), numbers

    def share(self, groups: Indices) -> None:
        """Let the examples of each group share their transitions."""
        self.groups = groups
        self.tries = self._total(np.ones(len(self.sources)))

    def mean(self, values: Floats) -> Floats:
        """Average a value of each transition over each example; 0 where it was not tried."""
        means: Floats = self._total(values) / np.maximum(self.tries, 1)
        return means

    def _total(self, values: Floats) -> Floats:
        totals = np.bincount(self.groups[self.sources], self.counts * values, len(self.groups))
        return np.asarray(totals[self.groups], np.float64)

    @cached_property
    def has_chance(self) -> bool:
        """Whether some example has had two outcomes."""
        first = np.zeros(len(self.owners), np.intp)
        first[self.sources] = np.arange(len(self.sources))
        same = first[self.sources]
        return bool(
            ((self.afters != self.afters[same]) | (self.rewards != self.rewards[same])).any()
        )

    @cached_property
    def step_reward(self) -> float:
        """What a step usually pays."""
        going = self.rewards[self.afters >= 0]
        return float(np.median(going)) if going.size else 0.0

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether no play can come back to a state."""
        return bool(
            self.components.max() + 1 == len(self.sizes) and (self._froms != self.afters).all()
        )

    @cached_property
    def _froms(self) -> Indices:
        return np.asarray(self.owners[self.sources])

    @cached_property
    def components(self) -> Indices:
        """Number the states, alike where each can be reached from the other."""
        going = self.afters >= 0
        links = adjacency(self._froms[going], self.afters[going], len(self.sizes))
        return strong_components(links)

    def progress(self, harmless: Bits) -> Bits:
        """Return which examples lead most directly to a `harmless` one that cannot be undone."""
        there = np.append(self.components, [-1, -1])[self.afters]
        leaves = self.mean((there != self.components[self._froms]).astype(float)) > 0
        steps = np.where(leaves & harmless, 0.0, np.inf)
        for _ in range(MAX_SWEEPS):
            nearest = np.append(np.minimum.reduceat(steps, self.firsts), [np.inf] * 2)
            before, steps = steps, np.where(leaves, steps, 1 + self.mean(nearest[self.afters]))
            if np.array_equal(before, steps):
                break
        return np.asarray(np.isfinite(steps) & (steps == nearest[self.owners]))

    def floor(self, discount: float) -> float:
        """The value of an end short of the goal, which is no escape from the cost of steps."""
        if self.dead_end is not None:
            return self.dead_end
        return min(0.0, self.step_reward) / max(1 - discount, 1e-3)

    def reachable(self, starts: list[int], allowed: Bits) -> Bits:
        """Return which states can be reached from `starts` by `allowed` examples alone."""
        edges = allowed[self.sources] & (self.afters >= 0)
        froms, tos = self.owners[self.sources[edges]], self.afters[edges]
        reached = np.zeros(len(self.sizes), np.bool_)
        reached[starts] = True
        while (new := reached[froms] & ~reached[tos]).any():
            reached[tos[new]] = True
        return reached

    def targets(self, values: Floats, discount: float) -> Floats:
        """Return each example's mean reward, plus the discounted value of what followed."""
        ends = [0.0, self.floor(discount)]
        factors = discount if self.durations is None else discount**self.durations
        return self.mean(self.rewards + factors * np.append(values, ends)[self.afters])

    def best(self, q: Floats) -> Floats:
        return np.asarray(np.maximum.reduceat(q, self.firsts))

    def solve(
        self,
        discount: float,
        guess: Callable[[Floats], Floats] | None = None,
        values: Floats | None = None,
        tolerance: float = 1e-9,
    ) -> Floats:
        """Value iteration: return each example's Q-value.

        `guess` turns targets into Q-values. By default an untried action is worth the `floor`.
        """
        floor = self.floor(discount)
        values = np.full(len(self.sizes), floor) if values is None else values
        for _ in range(MAX_SWEEPS):
            targets = self.targets(values, discount)
            q = guess(targets) if guess else np.where(self.tries > 0, targets, floor)
            previous, values = values, self.best(q)
            if np.abs(values - previous).max() <= tolerance * np.ptp(values):
                break
        return q

    def waiting_costs(self, q: Floats, discount: float) -> Floats:
        """Return, for each example, what its state loses by one step that changes nothing."""
        best = self.best(q)[self.owners]
        return np.asarray(np.maximum(np.abs(best - self.step_reward - discount * best), 1e-9))

    def has_goal(self, wasted_steps: Floats) -> bool:
        """Whether episodes were solved, and that was worth it: `terminal` may mark a crash."""
        solving = wasted_steps[self.sources[self.afters == SOLVED]]
        return bool(solving.size and np.median(solving) < 0.5)


def adjacency(froms: Indices, tos: Indices, size: int) -> Any:
    """Return these edges as a sparse matrix."""
    from scipy.sparse import csr_array  # slow to import

    links = csr_array((np.ones(len(froms)), (froms, tos)), (size, size))
    links.sum_duplicates()  # SciPy 1.13 leaves them in, and then its search never ends
    return links


def strong_components(links: Any) -> Indices:
    from scipy.sparse import csgraph

    return np.asarray(csgraph.connected_components(links, connection="strong")[1])
