"""From a policy and a start, to a plan: follow, search where that fails, and shorten."""

import time
from dataclasses import dataclass

from rrl.arrays import Bits
from rrl.errors import RRLError
from rrl.search.best_first import best_first
from rrl.search.greedy import GreedySearch
from rrl.search.relaxation import Relaxation
from rrl.search.shortening import shortened, without_redundant
from rrl.search.simulator import Simulator, Trial
from rrl.search.starts import listed
from rrl.search.task import Task, plan_task, whole_task
from rrl.world import Action, State, World

MAX_ACTIONS = 2_000_000
"""Of a ground task. With more, search goes state by state in Prolog."""
QUICK_ACTIONS, QUICK_WORK, QUICK_WIDTH = 8000, 30_000_000, 256
"""Unless it is given time, it shortens plans only in so small a task, and with so much work."""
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
        with plan_task(self.world, self.start, actions) as task:
            actions = [
                actions[i] for i in without_redundant(task, range(len(actions)), self.is_late)
            ]
        most = MAX_ACTIONS // 4 if self.is_thorough else QUICK_ACTIONS
        with whole_task(self.world, self.start, most, self.is_late) as whole:
            return self._shortened(Relaxation(whole), whole.actions(actions)) if whole else actions

    def searched(self) -> list[Action]:
        """Return a plan, or raise an error that says why there is none."""
        if self.world.capabilities.strips:
            with whole_task(self.world, self.start, MAX_ACTIONS, self.is_late) as task:
                if task:
                    relaxation = Relaxation(task)
                    plan = without_redundant(task, self._first_plan(relaxation), self.is_late)
                    return self._shortened(relaxation, plan)
        start = listed(self.world, self.start)
        return best_first(self.world, self.player, start, self.must_go_on)

    def must_go_on(self, states: int) -> None:
        if states >= self.max_states:
            raise RRLError(f"Search found no plan in {states:,} states (--max-states).")
        if self.is_late():
            raise RRLError(f"Search found no plan in time (--seconds), in {states:,} states.")

    def _first_plan(self, relaxation: Relaxation) -> list[int]:
        """Two searches take turns, one without the policy: it may lead far into a dead end."""
        task = relaxation.task
        searches = (
            GreedySearch(relaxation, lambda x: self._rollout(task, x)),
            GreedySearch(relaxation),
        )
        for plan in (
            x for both in zip(*(x.batches() for x in searches), strict=False) for x in both
        ):
            if plan is not None:
                return list(plan)
            self.must_go_on(sum(map(len, searches)))
        raise RRLError(f"The problem has no plan: search tried {min(map(len, searches)):,} states.")

    def _rollout(self, task: Task, state: Bits) -> list[int]:
        start = self.start._replace(facts=task.facts(state))
        self.player.game(
            Trial(start, 0, ROLLOUT_STEPS, is_strict=True), True, gives_up=lambda _: self.is_late()
        )
        return task.actions(self.player.actions)

    def _shortened(self, relaxation: Relaxation, plan: list[int]) -> list[Action]:
        limit, widest = relaxation.work + QUICK_WORK, WIDEST if self.is_thorough else QUICK_WIDTH

        def is_over() -> bool:
            return self.is_late() or (relaxation.work >= limit and not self.is_thorough)

        return relaxation.task.texts(shortened(relaxation, plan, widest, is_over))
