"""Climbing by play: in this process, or several climbs side by side."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from rrl.agents.base import Budget
from rrl.agents.classes.base import PolicyClass
from rrl.agents.labellers.base import Labeller
from rrl.induction.local_search import climb
from rrl.policy.paired import PairedEvaluation
from rrl.search.simulator import WARM_UP_SECONDS, Game
from rrl.world import PrologWorld, World
from rrl.world.domain import Domain
from rrl.world.workers import Workers

Changes: TypeAlias = Callable[[Any], Iterable[Any]]
Evaluation: TypeAlias = PairedEvaluation[Any]

MAX_LEGS = 3
"""A leg is two climbs, side by side."""
POLISH_SHARE = 1 / 6
"""Of the time."""


class Learner(Protocol):
    """What climbing reads of policy iteration."""

    world: World
    settings: Any
    rng: np.random.Generator
    labeller: Labeller
    policy_class: PolicyClass[Any]

    def price(self, candidate: Any) -> float: ...


class _Climb(NamedTuple):
    """All that a climb needs, as data for another process."""

    evaluation: Evaluation
    start: Any
    seed: int
    steps: int
    refines: bool


class _Summit(NamedTuple):
    candidate: Any
    games: dict[int, Game]
    steps: int


class Climbers:
    """Each climb adds the candidate that it ends at to the evaluation."""

    def __init__(self, agent: Learner) -> None:
        self.agent, self.workers = agent, Workers(agent.settings.workers)
        self._seconds = self._reserve = 0.0

    def reserve_time(self, budget: Budget) -> None:
        """Once, set some aside for `polished`."""
        if math.isfinite(budget.deadline):
            self._reserve = self._reserve or POLISH_SHARE * (budget.deadline - time.monotonic())

    def time_left(self, budget: Budget) -> float:
        return budget.deadline - self._reserve - time.monotonic()

    def climb(self, evaluation: Evaluation, start: Any, changes: Changes, budget: Budget) -> None:
        if evaluation.can_play:
            steps = self.agent.settings.climb_steps
            winner = _climbed(self.agent, evaluation, start, changes, steps, budget)
            evaluation.handicaps.setdefault(winner, self.agent.price(winner))

    def climb_in_legs(self, evaluation: Evaluation, budget: Budget) -> None:
        """Repair the leader, and climb from the best two that no leg has started from."""
        tried: list[Any] = []
        for _ in range(MAX_LEGS):
            # Or a climb would drop any rule that skipping can do without in a small problem.
            if not evaluation.failed(evaluation.leader()):
                evaluation.objective = evaluation.objective.strict()
            if evaluation.faults(before := evaluation.leader()):
                self.climb(evaluation, before, self.agent.policy_class.repairs, budget)
            starts = [x for x in evaluation.ranking() if x not in tried][:2]
            tried += starts
            self._leg(evaluation, starts, budget, is_last=False)
            if self._is_done(evaluation, before) or self.time_left(budget) <= 0:
                break

    def polished(self, last: Evaluation, budget: Budget) -> Evaluation:
        """On the largest trials, let the leader rank its actions, and rid it of revisits."""
        agent, leader = self.agent, last.leader()
        evaluation = last.rematch({leader: agent.price(leader)}, last)
        evaluation.objective = last.objective.strict()
        agent.labeller.play_largest(evaluation)
        for _ in range(MAX_LEGS):
            before = evaluation.leader()
            self._leg(evaluation, [before, before], budget, is_last=True)
            agent.labeller.play_largest(evaluation)  # each has been fitted to the trials so far
            if self._is_done(evaluation, before) or budget.spent:
                break
        return evaluation

    def _is_done(self, evaluation: Evaluation, before: Any) -> bool:
        leader = evaluation.leader()
        gain = evaluation.score(before) - evaluation.score(leader)
        return gain <= 2 * self.agent.labeller.price and not evaluation.faults(leader)

    def _leg(
        self, evaluation: Evaluation, starts: Sequence[Any], budget: Budget, *, is_last: bool
    ) -> None:
        agent = self.agent
        seeds = agent.rng.integers(2**62, size=len(starts)).tolist()
        steps = agent.settings.polish_steps if is_last else agent.settings.climb_steps
        climbs = [
            _Climb(evaluation.between(start, None), start, seed, steps, is_last)
            for start, seed in zip(starts, seeds, strict=True)
        ]
        for summit in self._summits(climbs, budget):
            evaluation.handicaps.setdefault(summit.candidate, agent.price(summit.candidate))
            evaluation.games.setdefault(summit.candidate, summit.games)
            agent.world.steps += summit.steps

    def _summits(self, climbs: Sequence[_Climb], budget: Budget) -> list[_Summit]:
        """Each climb has a learner of its own, so it ends alike wherever it runs."""
        agent, world, began = self.agent, self.agent.world, time.monotonic()
        own = type(agent), agent.settings, agent.policy_class.state, dict(world.parameters)
        if self._seconds >= WARM_UP_SECONDS and self.workers.count > 1:
            # The monotonic clock is the same in every process.
            work = partial(_summit, *own, Budget(budget.deadline))
            summits = self.workers.long_jobs(
                world.domain, work, climbs, lambda: budget.interrupted and budget.spent
            )
        else:
            summits = [_summit(*own, budget, world.domain, each) for each in climbs]
        self._seconds += time.monotonic() - began
        return summits


def _climbed(
    agent: Learner,
    evaluation: Evaluation,
    start: Any,
    changes: Changes,
    steps: int,
    budget: Budget,
) -> Any:
    """Take each change that plays better, until none does or the steps are spent."""
    limit = agent.labeller.work + steps

    def neighbours(candidate: Any) -> Iterator[Any]:
        for neighbour in changes(candidate):
            if agent.labeller.work >= limit or budget.spent:
                return
            yield neighbour

    def is_better(rival: Any, holder: Any) -> bool:
        return evaluation.beats(rival, holder, agent.price(rival) - agent.price(holder))

    return climb(start, neighbours, is_better)


def _summit(
    learner: Callable[..., Learner],
    settings: Any,
    saved: Any,
    parameters: dict[str, Any],
    budget: Budget,
    domain: Domain,
    job: _Climb,
) -> _Summit:
    agent = learner(PrologWorld(domain, parameters), settings, np.random.default_rng(job.seed))
    kind, play = agent.policy_class, agent.labeller.player(job.evaluation.objective)
    kind.state, evaluation = saved, job.evaluation.between(job.start, play)

    def changes(candidate: Any) -> Iterator[Any]:
        yield from kind.refinements(candidate) if job.refines else ()
        yield from kind.neighbours(candidate)

    winner = _climbed(agent, evaluation, job.start, changes, job.steps, budget)
    return _Summit(winner, evaluation.games[winner], agent.world.steps)
