"""From a policy and a start, to a plan: follow, search where that fails, and shorten."""

import time
from dataclasses import dataclass

from rrl.errors import RRLError
from rrl.search.frontiers import Frontier, TaskFrontier, WorldFrontier
from rrl.search.greedy import GreedySearch
from rrl.search.relaxation import Relaxation
from rrl.search.shortening import shortened, without_redundant
from rrl.search.simulator import Simulator, Trial
from rrl.search.task import action_texts, plan_task, whole_task
from rrl.world import Action, State, World

MAX_ACTIONS = 2_000_000
"""Of a ground task. With more, search goes state by state in Prolog."""
QUICK_STEPS, QUICK_ACTIONS, QUICK_WORK, QUICK_WIDTH = 200, 8000, 30_000_000, 256
"""Unless it is given time, it plans stretches again only within these limits."""
WIDEST, ROLLOUT_STEPS = 8192, 200


@dataclass
class Planner:
    world: World
    player: Simulator
    start: State
    deadline: float
    """On the clock of `time.monotonic`."""
    is_thorough: bool
    """Whether to go on shortening a plan until then."""
    max_states: int

    def is_late(self) -> bool:
        return time.monotonic() >= self.deadline

    def improved(self, actions: list[Action]) -> list[Action]:
        """Return a plan that costs no more."""
        if not self.world.capabilities.strips:
            return actions
        actions = self._without_redundant(actions)
        if len(actions) > QUICK_STEPS and not self.is_thorough:
            return actions
        most = MAX_ACTIONS // 4 if self.is_thorough else QUICK_ACTIONS
        with whole_task(self.world, self.start, most, self.is_late) as whole:
            return self._shortened(Relaxation(whole), whole.actions(actions)) if whole else actions

    def searched(self) -> list[Action]:
        """Return a plan, or raise an error that says why there is none."""
        with whole_task(self.world, self.start, MAX_ACTIONS, self.is_late) as task:
            relaxation = Relaxation(task) if task else None
            if relaxation and self.world.capabilities.strips:
                plan = self._first_plan(TaskFrontier(relaxation), TaskFrontier(relaxation))
                plan = without_redundant(relaxation.task, plan, self.is_late)
                return self._shortened(relaxation, plan)
            frontiers = (WorldFrontier(self.world, self.start, relaxation, name) for name in (0, 1))
            actions = action_texts(self._first_plan(*frontiers))
        return self._without_redundant(actions)

    def _first_plan(self, guided: Frontier, plain: Frontier) -> list[int]:
        """Two searches take turns, one without the policy: it may lead far into a dead end."""

        def rollout(node: int) -> list[int]:
            trial = Trial(self.start._replace(facts=guided.facts(node)), 0, ROLLOUT_STEPS)
            self.player.game(
                trial._replace(is_strict=True), True, gives_up=lambda _: self.is_late()
            )
            return guided.actions(self.player.actions)

        searches = GreedySearch(guided, rollout), GreedySearch(plain)
        for plans in zip(*(search.batches() for search in searches), strict=False):
            if found := [plan for plan in plans if plan is not None]:
                return list(min(found, key=len))
            if (states := sum(map(len, searches))) >= self.max_states:
                raise RRLError(f"Search found no plan in {states:,} states (--max-states).")
            if self.is_late():
                raise RRLError(f"Search found no plan in time (--seconds), in {states:,} states.")
        raise RRLError("The problem has no plan: search has ruled out every state.")

    def _without_redundant(self, actions: list[Action]) -> list[Action]:
        if not self.world.capabilities.strips:
            return actions
        with plan_task(self.world, self.start, actions) as task:
            return [actions[i] for i in without_redundant(task, range(len(actions)), self.is_late)]

    def _shortened(self, relaxation: Relaxation, plan: list[int]) -> list[Action]:
        limit, widest = relaxation.work + QUICK_WORK, WIDEST if self.is_thorough else QUICK_WIDTH

        def is_over() -> bool:
            return self.is_late() or (relaxation.work >= limit and not self.is_thorough)

        return relaxation.task.texts(shortened(relaxation, plan, widest, is_over))
