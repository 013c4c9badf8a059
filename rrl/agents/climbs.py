"""Climbing by play: in this process, or several climbs side by side."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import PolicyClass
from rrl.agents.labellers.base import Labeller
from rrl.induction.local_search import climb
from rrl.policy.paired import PairedEvaluation
from rrl.search.simulator import WARM_UP_SECONDS, Game
from rrl.world import PrologWorld, World
from rrl.world.domain import Domain
from rrl.world.workers import Workers


def climbed(
    evaluation: PairedEvaluation[Any],
    start: Any,
    changes: Callable[[Any], Iterable[Any]],
    price: Callable[[Any], float],
    is_over: Callable[[], bool],
) -> Any:
    """Take each change that plays better, until none does or it `is_over`."""

    def neighbours(candidate: Any) -> Iterator[Any]:
        for neighbour in changes(candidate):
            if is_over():
                return
            yield neighbour

    def is_better(rival: Any, holder: Any) -> bool:
        return evaluation.beats(rival, holder, price(rival) - price(holder))

    return climb(start, neighbours, is_better)


class Climb(NamedTuple):
    """All that a climb needs, as data for another process."""

    evaluation: PairedEvaluation[Any]
    start: Any
    seed: int
    steps: int
    refines: bool


class Summit(NamedTuple):
    candidate: Any
    games: dict[int, Game]
    steps: int


@dataclass
class Climbers:
    """Each climb has a learner of its own, so it ends alike wherever it runs."""

    workers: Workers
    seconds: float = 0

    def summits(
        self, agent: Agent, policy_class: PolicyClass[Any], climbs: Sequence[Climb], budget: Budget
    ) -> list[Summit]:
        world, began = agent.world, time.monotonic()
        own = type(agent), agent.settings, policy_class.state, dict(world.parameters)
        if self.seconds >= WARM_UP_SECONDS and self.workers.count > 1:
            # The monotonic clock is the same in every process.
            work = partial(_summit, *own, Budget(budget.deadline))
            summits = self.workers.long_jobs(
                world.domain, work, climbs, lambda: budget.interrupted and budget.spent
            )
        else:
            summits = [_summit(*own, budget, world.domain, each) for each in climbs]
        self.seconds += time.monotonic() - began
        world.steps += sum(summit.steps for summit in summits)
        return summits


def _summit(
    learner: Callable[[World, Any, np.random.Generator], Any],
    settings: Any,
    saved: Any,
    parameters: dict[str, Any],
    budget: Budget,
    domain: Domain,
    job: Climb,
) -> Summit:
    agent = learner(PrologWorld(domain, parameters), settings, np.random.default_rng(job.seed))
    labeller: Labeller = agent.labeller
    kind: PolicyClass[Any] = agent.policy_class
    play = labeller.player(job.evaluation.objective)
    kind.state, evaluation = saved, job.evaluation.between(job.start, play)

    def changes(candidate: Any) -> Iterator[Any]:
        yield from kind.refinements(candidate) if job.refines else ()
        yield from kind.neighbours(candidate)

    winner = climbed(
        evaluation,
        job.start,
        changes,
        lambda candidate: labeller.price * kind.complexity(candidate),
        lambda: labeller.work >= job.steps or budget.spent,
    )
    return Summit(winner, evaluation.games[winner], agent.world.steps)
