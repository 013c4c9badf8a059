"""Plans for PDDL problems, by following a policy, and by search where that fails."""

import math
import time
from collections.abc import Sequence

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.policy.base import PolicyLike
from rrl.policy.loading import load_policy
from rrl.search.planner import NoPlan, Planner
from rrl.search.simulator import Game, Simulator, Trial
from rrl.settings import must_be_seconds
from rrl.world import Action, State
from rrl.world.pddl import load_plans, pddl_names, plan_step, problem_facts
from rrl.world.pddl.names import Names

__all__ = ["Plan", "Stuck", "load_plans", "solve"]

MAX_STATES = 2_000_000
_MARGIN = 0.95
"""The share of the time after which it finishes up."""
_SHOWN = 5


class Stuck(RRLError):
    """No plan was found. `steps` are those that the policy took."""

    def __init__(self, message: str, steps: list[str]) -> None:
        super().__init__(message)
        self.steps = steps


class Plan(list[str]):
    """Steps such as `(board car1 loc2)`."""

    def __init__(
        self, actions: Sequence[Action], cost: float | None, followed: int, searched: bool
    ) -> None:
        super().__init__(map(plan_step, actions))
        self.has_costs = cost is not None
        self.cost = len(self) if cost is None else cost
        """What they add to the metric that is to be least; with none, their number."""
        self.searched = searched
        """Whether the policy alone found no plan."""
        self._followed = followed

    def method(self) -> str:
        """Say how it was found."""
        if self.searched:
            return f"The policy failed after {self._followed:,} steps, and search found this plan."
        shorter = f", which were cut to {len(self):,}" * (len(self) < self._followed)
        return f"The policy alone reached the goal, in {self._followed:,} steps{shorter}."

    def text(self) -> str:
        """Write it in the competition's format."""
        kind = "general" if self.has_costs else "unit"
        return "\n".join([*self, f"; cost = {self.cost:.12g} ({kind} cost)"])


@engine.exclusively()
def solve(
    policy: PolicyLike,
    problem: PathLike,
    *,
    search: bool = True,
    seconds: float | None = None,
    skip_visited: bool = True,
    max_steps: int | None = None,
    max_states: int = MAX_STATES,
) -> Plan:
    """Return a plan for a PDDL problem file, or raise `Stuck`.

    It follows the policy, searches if that fails, and then shortens the plan.

    Args:
        search: if false, return just the steps that the policy takes.
        seconds: go on shortening the plan, but end within this time. Without it, the plan is
            shortened briefly, and search ends after 55 seconds.
        skip_visited: pass over an action that leads to a state seen before.
        max_steps: of the policy; by default 1,000 and 100 for each goal.
        max_states: how many states the search may try.
    """
    began = time.monotonic()
    must_be_seconds(seconds)
    policy = load_policy(policy)
    world, names = policy.world.with_parameters(), pddl_names(policy.world)
    if not world.capabilities.deterministic:
        raise RRLError(
            f"{problem}: its actions have chance, so no plan is sure to work; "
            "play it many times with rrl eval RUN --problem FILE"
        )
    start = State(problem_facts(names, problem), (), False, "[]")
    max_steps = 1000 + 100 * start.facts.count("goal(") if max_steps is None else max_steps
    if max_steps < 1 or max_states < 1:
        raise RRLError("the limits on steps and states must be 1 or more")
    deadline = began + _MARGIN * seconds if seconds else math.inf
    planner = Planner(
        world, Simulator(world.domain.module, policy.clauses()), start, deadline, max_states
    )
    trial, searched = Trial(start, 0, max_steps), False
    game, was_cut = planner.followed(trial, skip_visited, is_patient=not search)
    actions = own = planner.player.actions
    if not game.solved:
        cause = f"{problem}: {_where_stuck(planner, names, game, max_steps)}"
        steps = list(map(plan_step, own))
        if not search:
            raise Stuck(f"{cause}\nWithout --no-search it may find a plan.", steps)
        try:
            actions, searched = planner.searched((trial, skip_visited) if was_cut else None)
        except NoPlan as error:
            raise Stuck(f"{cause}\n{error}", steps) from error
        own = own if searched else actions
    if search and not searched:
        actions = planner.improved(own)
    where = world.domain.module, start.parameters, start.facts
    cost = 0 - float(engine.call("search/games:replayed", *where, f"[{','.join(actions)}]"))
    return Plan(actions, None if names.needs.pay == "goal" else cost, len(own), searched)


def _where_stuck(planner: Planner, names: Names, game: Game, max_steps: int) -> str:
    player = planner.player
    end, steps = player.here(listing=False), player.actions
    unmet = engine.ask("search/games:unmet_goals", player.world, end.parameters, end.facts)
    shown = " ".join(names.source(x.args[0]) for x in unmet[:_SHOWN]) + " ..." * (
        len(unmet) > _SHOWN
    )
    ending = "is stuck: no action leads to a new state"
    if not game.lost:
        ending = "has run out of time (--seconds)" if planner.is_late() else "has lost its way"
    if len(steps) == max_steps:
        ending = "has reached the limit (--max-steps)"
    last = f"\nIts last steps: {' '.join(map(plan_step, steps[-_SHOWN:]))}" if steps else ""
    count = f"{len(steps):,} step{'s' * (len(steps) != 1)}"
    return f"after {count} the policy {ending}.{last}\n{len(unmet)} unmet: {shown}"
