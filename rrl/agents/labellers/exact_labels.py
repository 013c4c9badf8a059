"""From a space that has been searched whole, to labels."""

from typing import NamedTuple

import numpy as np

from rrl.arrays import Floats, Indices
from rrl.policy.paired import Objective
from rrl.search.exact import Space
from rrl.search.graph import SOLVED
from rrl.world import State

MAX_REGRET = 3.0
"""That of a dead end."""
STEP_NOISE, RETURN_NOISE = 0.2, 0.02
MAX_PATH = 100


class Label(NamedTuple):
    state: State
    values: list[float]
    regrets: list[float]
    on_path: bool = False

    @classmethod
    def of(cls, state: State, values: Floats, regrets: Floats, on_path: bool = False) -> "Label":
        return cls(state, values.tolist(), regrets.tolist(), on_path)


def capped(regrets: Floats) -> Floats:
    """Let large regrets count for less: a policy must avoid them all alike."""
    return np.asarray(np.minimum(np.minimum(regrets, np.sqrt(regrets)), MAX_REGRET))


class Solution:
    """Where only the length of the way to a goal matters, a regret counts wasted steps.

    Otherwise its unit is what a random action loses, in this space or in those solved before.
    """

    def __init__(self, space: Space, discount: float, known: Objective | None = None) -> None:
        self.space, graph = space, space.graph
        self.values = graph.solve(discount)
        gaps = graph.best(self.values)[graph.owners] - self.values
        gaps[gaps < 1e-7 * np.abs(self.values)] = 0
        waits = graph.waiting_costs(self.values, discount)
        has_goal = graph.has_goal(gaps / waits)
        kinds = graph.rewards[graph.afters >= 0], graph.rewards[graph.afters == SOLVED]
        counts_steps = has_goal and graph.step_reward <= 0 and all(len(set(x)) <= 1 for x in kinds)
        self.matters = graph.best(gaps) > 0
        """For each state, whether the choice does."""
        at = self.matters[graph.owners]
        scale = (
            known.scale
            if known
            else float((waits if counts_steps else gaps)[at].mean())
            if at.any()
            else 1
        )
        self.objective = Objective(has_goal or bool(known and known.has_goal), scale)
        self.regrets = capped(gaps / (waits if counts_steps else scale))
        self.noise = STEP_NOISE if counts_steps else RETURN_NOISE

    def labels(self, count: int, rng: np.random.Generator) -> list[Label]:
        """Label about `count` states on best paths, from the start and from random states."""
        graph, open_ = self.space.graph, np.flatnonzero(self.matters)
        chosen: dict[int, bool] = {}
        for path in range(count if open_.size else 0):
            state = int(rng.choice(open_)) if path % 3 else 0
            for _ in range(MAX_PATH):
                if self.matters[state]:
                    chosen[state] = chosen.get(state, False) or not path % 3
                example = graph.firsts[state] + _any(
                    np.flatnonzero(self._of(self.regrets, state) == 0), rng
                )
                first, last = np.searchsorted(graph.sources, [example, example + 1])
                if (state := _any(graph.afters[first:last], rng)) < 0:
                    break
            if len(chosen) >= min(count, open_.size):
                break
        return [
            Label.of(
                self.space.state(state),
                self._of(self.values, state),
                self._of(self.regrets, state),
                on_path,
            )
            for state, on_path in chosen.items()
        ]

    def _of(self, values: Floats, state: int) -> Floats:
        graph = self.space.graph
        return values[graph.firsts[state] : graph.firsts[state] + graph.sizes[state]]


def _any(items: Indices, rng: np.random.Generator) -> int:
    return int(items[int(rng.random() * len(items))])
