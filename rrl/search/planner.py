"""From a policy and a start, to a plan: follow, search where that fails, and shorten."""

import math
import time
from collections.abc import Callable
from functools import partial

from rrl.errors import RRLError
from rrl.search.frontiers import Frontier, TaskFrontier, WorldFrontier
from rrl.search.greedy import GreedySearch
from rrl.search.relaxation import Relaxation
from rrl.search.shortening import shortened, without_redundant
from rrl.search.simulator import Game, Simulator, Trial
from rrl.search.starts import unmet_goals
from rrl.search.task import action_texts, plan_task, whole_task
from rrl.world import Action, State, World

FAULTS, FAULTS_A_GOAL = 50, 3
"""A policy has lost its way after so many steps that skip a state or have no rule, and so many
more for each goal that it has met."""
SECONDS = 55
"""Of search, unless it is given a time."""
FIRST_TURN, SPELL = 0.15, 0.1
"""The shares of that time after which search lets such a policy go on, and in each of which the
policy must then meet another goal."""
MAX_ACTIONS = 2_000_000
"""Of a ground task. With more, search goes state by state in Prolog."""
QUICK_STEPS, QUICK_ACTIONS, QUICK_WORK, QUICK_WIDTH = 200, 8000, 30_000_000, 256
"""Unless it is given time, it plans stretches again only within these limits."""
WIDEST, ROLLOUT_STEPS = 8192, 200


class NoPlan(RRLError):
    """Its message says why."""


class _Finished(Exception):
    """The policy has reached the goal after all."""


class Planner:
    def __init__(
        self, world: World, player: Simulator, start: State, deadline: float, max_states: int
    ) -> None:
        """With a finite `deadline`, by `time.monotonic`, it shortens a plan until then."""
        self.world, self.player, self.start, self.max_states = world, player, start, max_states
        self.deadline, self.is_thorough = deadline, deadline < math.inf
        self._turn_ends = math.inf
        self._policy_finishes: Callable[[], bool] = lambda: False

    def is_late(self) -> bool:
        return time.monotonic() >= min(self.deadline, self._turn_ends)

    def followed(self, trial: Trial, skip_visited: bool, *, is_patient: bool) -> tuple[Game, bool]:
        """Play the policy. Also return whether it was cut off for having lost its way."""
        unmet, was_cut = len(unmet_goals(self.world, self.start)), False
        allowed = math.inf if is_patient else FAULTS

        def gives_up(faults: float) -> bool:
            nonlocal allowed, was_cut
            if faults > allowed:
                allowed = FAULTS + FAULTS_A_GOAL * (unmet - self.player.unmet())
            was_cut = faults > allowed
            return was_cut or self.is_late()

        return self.player.long_game(trial, skip_visited, gives_up), was_cut

    def searched(self, cut_off: tuple[Trial, bool] | None) -> tuple[list[Action], bool]:
        """Return a plan, and whether search found it; or raise `NoPlan`.

        If search does not soon succeed, a policy that was `cut_off` gets a turn to finish.
        """
        now = time.monotonic()
        self.deadline = self.deadline if self.is_thorough else now + SECONDS
        if cut_off:
            self._turn_ends = now + FIRST_TURN * (self.deadline - now)
            self._policy_finishes = partial(self._finishes, *cut_off, SPELL * (self.deadline - now))
        try:
            return self._searched(), True
        except _Finished:
            return self.player.actions, False

    def _end_turn(self, states: int) -> None:
        """Return only if search, which has tried so many `states`, is to go on."""
        if time.monotonic() >= self.deadline:
            tried = f", in {states:,} states" * bool(states)
            raise NoPlan(f"Search found no plan in time (--seconds){tried}.")
        if self._policy_finishes():
            raise _Finished

    def _finishes(self, trial: Trial, skip_visited: bool, spell: float) -> bool:
        """Play the policy for as long as each `spell` of seconds leaves fewer goals unmet."""
        least = len(unmet_goals(self.world, self.start))

        def gives_up(_: float) -> bool:
            nonlocal least
            if not self.is_late():
                return False
            before, least = least, self.player.unmet()
            self._turn_ends = (now := time.monotonic()) + spell
            return least >= before or now >= self.deadline

        self._turn_ends = time.monotonic() + spell
        game = self.player.long_game(trial, skip_visited, gives_up)
        self._turn_ends = math.inf
        return game.solved

    def improved(self, actions: list[Action]) -> list[Action]:
        """Return a plan that costs no more."""
        if not self.world.capabilities.strips:
            return actions
        actions = self._without_redundant(actions)
        if len(actions) > QUICK_STEPS and not self.is_thorough:
            return actions
        most = MAX_ACTIONS // 4 if self.is_thorough else QUICK_ACTIONS
        with whole_task(self.world, self.start, most, self.is_late) as whole:
            if not whole or len(plan := whole.actions(actions)) < len(actions):
                return actions
            return self._shortened(Relaxation(whole), plan)

    def _searched(self) -> list[Action]:
        with whole_task(self.world, self.start, MAX_ACTIONS, self.is_late) as task:
            if not self.is_late():
                return self._plan(Relaxation(task) if task else None)
        self._end_turn(0)
        return self._searched()

    def _plan(self, relaxation: Relaxation | None) -> list[Action]:
        if relaxation and self.world.capabilities.strips:
            plan = self._first_plan(TaskFrontier(relaxation), TaskFrontier(relaxation))
            plan = without_redundant(relaxation.task, plan, self.is_late)
            return self._shortened(relaxation, plan)
        frontiers = (WorldFrontier(self.world, self.start, relaxation, name) for name in (0, 1))
        try:
            actions = action_texts(self._first_plan(*frontiers))
        finally:
            WorldFrontier.forget()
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
                self._turn_ends = math.inf
                return list(min(found, key=len))
            if (states := sum(map(len, searches))) >= self.max_states:
                raise NoPlan(f"Search found no plan in {states:,} states (--max-states).")
            if self.is_late():
                self._end_turn(states)
        raise NoPlan("The problem has no plan: search has ruled out every state.")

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
