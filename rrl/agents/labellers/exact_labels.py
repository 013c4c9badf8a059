"""From a space that has been searched whole, to labels."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl.arrays import Floats, Indices
from rrl.policy.paired import Objective
from rrl.search.exact import Space
from rrl.search.graph import SOLVED
from rrl.search.simulator import Game
from rrl.world import Action, State

MAX_REGRET = 3.0
"""That of a dead end."""
STEP_NOISE, RETURN_NOISE = 0.2, 0.02
DEAD_END = 1000
"""Where the goal comes first, what missing it costs, in units of the dearest step."""
PRIZE = 0.95
"""Final rewards count as one prize if the least is this share of the greatest."""
MAX_PATH = 100
STRAY = 0.2
"""The chance that a labelled path takes any action."""


class Label(NamedTuple):
    state: State
    values: list[float]
    regrets: list[float]
    on_path: bool = False
    lenient: list[float] | None = None
    """Regrets that forgive any move towards lasting progress."""
    last_round: int = 0
    """If it is not to be kept for good."""

    @classmethod
    def of(cls, state: State, values: Floats, regrets: Floats, on_path: bool = False) -> "Label":
        return cls(state, values.tolist(), regrets.tolist(), on_path)


def capped(regrets: Floats) -> Floats:
    """Let large regrets count for less: a policy must avoid them all alike."""
    return np.asarray(np.minimum(np.minimum(regrets, np.sqrt(regrets)), MAX_REGRET))


def rescaled(labels: Sequence[Label]) -> tuple[list[Label], float]:
    """Turn losses of return into regrets, in units of what a random action loses. Add that unit."""
    losses = np.concatenate([label.regrets for label in labels])
    scale = float(np.minimum(losses, 5 * np.median(losses[losses > 0])).mean())  # dead ends apart
    return [x._replace(regrets=capped(np.array(x.regrets) / scale).tolist()) for x in labels], scale


class Solution:
    """Where only the length of the way to a goal matters, a regret counts wasted steps.

    Otherwise it is a loss of return, undiscounted wherever that is finite.
    """

    def __init__(
        self,
        space: Space,
        discount: float,
        known: Objective | None = None,
        haste: float | None = None,
    ) -> None:
        """Given `haste`, the goal comes before any saving, and each step costs that share more."""
        self.space, graph = space, space.graph
        self._graph = graph
        gaps = self._solve(discount)
        waits = graph.waiting_costs(self.values, discount)
        must_solve = haste is not None and bool((graph.afters == SOLVED).any())
        has_goal = must_solve or graph.has_goal(gaps / waits) or bool(known and known.has_goal)
        going, last = graph.rewards[graph.afters >= 0], graph.rewards[graph.afters == SOLVED]
        # A prize may shrink with a clock that the facts do not show.
        is_one_prize = len(set(last)) <= 1 or (not going.any() and last.min() > PRIZE * last.max())
        is_even = graph.step_reward <= 0 and len(set(going)) <= 1 and is_one_prize
        counts_steps = (
            has_goal and is_even and (known is None or known.counts_steps or not known.has_goal)
        )
        if not counts_steps and must_solve and (going <= 0).all():
            sizes = np.abs(graph.rewards) + 1e-9
            hurried = (
                graph.rewards - (haste or 0) * np.abs(going).mean() if going.size else graph.rewards
            )
            self._graph = replace(graph, rewards=hurried - 1e-9, dead_end=-DEAD_END * sizes.max())
            gaps = self._solve(1)
            gaps[(graph.best(self.values) <= self._graph.floor(1))[graph.owners]] = 0
        elif not counts_steps and (graph.is_acyclic or (has_goal and (going <= 0).all())):
            gaps = self._solve(1)
        self.matters = graph.best(gaps) > 0
        """For each state, whether the choice does."""
        at = self.matters[graph.owners]
        self.objective = Objective(
            has_goal, float(waits[at].mean()) if at.any() else 1, counts_steps=counts_steps
        )
        self.regrets = capped(gaps / waits) if counts_steps else gaps
        self._lenient = None
        if counts_steps and not graph.has_chance and not graph.is_acyclic:
            is_alive = self.values > graph.floor(discount) + 1e-9
            self._lenient = np.where(graph.progress(is_alive), 0, self.regrets)

    def _solve(self, discount: float) -> Floats:
        graph = self._graph
        self.values = graph.solve(discount)
        gaps: Floats = graph.best(self.values)[graph.owners] - self.values
        gaps[gaps < 1e-7 * np.abs(self.values)] = 0
        return gaps

    def labels(self, count: int, rng: np.random.Generator) -> list[Label]:
        """Label about `count` states on best paths, from the start and from random states."""
        open_ = np.flatnonzero(self.matters)
        chosen: dict[int, bool] = {}

        def best(state: int) -> int:
            regrets = self._of(self.regrets, state)
            return _any(np.flatnonzero((regrets == 0) | (rng.random() < stray)), rng)

        for path in range(count if open_.size else 0):
            stray = STRAY * (path % 3 == 1)
            for state in self._path(int(rng.choice(open_)) if path % 3 == 2 else 0, best, rng):
                chosen[state] = chosen.get(state, False) or not path % 3
            if len(chosen) >= min(count, open_.size):
                break
        labels = [self._label(*each) for each in chosen.items()]
        return [labels[i] for i in rng.permutation(len(labels))]

    def mistakes(
        self, policy: Callable[[State], Action], count: int, rng: np.random.Generator
    ) -> list[Label]:
        """Label states that a policy meets from the start, those where it loses most first."""
        losses: dict[int, float] = {}

        def choice(number: int) -> int:
            state = self.space.state(number)
            index = state.actions.index(policy(state))
            losses[number] = self._of(self.regrets, number)[index]
            return index

        met = self._path(0, choice, rng)
        return [self._label(state, True) for state in sorted(met, key=lambda x: -losses[x])[:count]]

    def best_game(self, state: int = 0) -> Game | None:
        """Play best from a state, where there is no chance. Return nothing if that never ends."""
        graph, total = self.space.graph, 0.0
        for steps in range(1, len(graph.sizes) + 1):
            example = graph.firsts[state] + self._of(self.values, state).argmax()
            step = np.searchsorted(graph.sources, example)
            state, total = graph.afters[step], total + float(graph.rewards[step])
            if state < 0:
                return Game(total, total, steps, state == SOLVED, state != SOLVED)
        return None

    def _path(
        self, state: int, choose: Callable[[int], int], rng: np.random.Generator
    ) -> list[int]:
        """Return the states where the choice matters, until the end or a state comes again."""
        graph, seen = self.space.graph, dict[int, None]()
        while state >= 0 and state not in seen and len(seen) < MAX_PATH:
            seen[state], example = None, graph.firsts[state] + choose(state)
            first, last = np.searchsorted(graph.sources, [example, example + 1])
            state = _any(graph.afters[first:last], rng)
        return [state for state in seen if self.matters[state]]

    def _label(self, state: int, on_path: bool) -> Label:
        label = Label.of(
            self.space.state(state),
            self._of(self.values, state),
            self._of(self.regrets, state),
            on_path,
        )
        return (
            label
            if self._lenient is None
            else label._replace(lenient=self._of(self._lenient, state).tolist())
        )

    def _of(self, values: Floats, state: int) -> Floats:
        graph = self.space.graph
        return values[graph.firsts[state] : graph.firsts[state] + graph.sizes[state]]


def _any(items: Indices, rng: np.random.Generator) -> int:
    return int(items[int(rng.random() * len(items))])
