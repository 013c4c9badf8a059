"""Plans for PDDL problems, by following a policy."""

from collections.abc import Sequence

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.policy.base import PolicyLike
from rrl.policy.loading import load_policy
from rrl.search.best_first import best_first
from rrl.search.simulator import Simulator, Trial
from rrl.search.starts import listed
from rrl.world import Action, State, transitions
from rrl.world.pddl import load_plans, pddl_names, plan_step, problem_facts

__all__ = ["Plan", "Stuck", "load_plans", "solve"]

MAX_STATES = 20_000
_SHOWN = 5


class Stuck(RRLError):
    """No plan was found. `steps` are those that the policy took."""

    def __init__(self, message: str, steps: list[str]) -> None:
        super().__init__(message)
        self.steps = steps


class Plan(list[str]):
    """Steps such as `(board car1 loc2)`."""

    def __init__(self, actions: Sequence[Action], cost: float | None) -> None:
        super().__init__(map(plan_step, actions))
        self.has_costs = cost is not None
        self.cost = len(self) if cost is None else cost
        """What they add to the metric that is to be least; with none, their number."""

    def text(self) -> str:
        """Write it in the competition's format."""
        kind = "general" if self.has_costs else "unit"
        return "\n".join([*self, f"; cost = {self.cost:.12g} ({kind} cost)"])


@engine.exclusively()
def solve(
    policy: PolicyLike,
    problem: PathLike,
    *,
    skip_visited: bool = True,
    search: bool = False,
    max_steps: int | None = None,
    max_states: int = MAX_STATES,
) -> Plan:
    """Return a plan for a PDDL problem file.

    It follows the policy, and never backtracks. If that fails it raises `Stuck`.

    Args:
        skip_visited: pass over an action that leads to a state seen before.
        search: if the policy alone fails, try it from other states, the most promising first.
        max_steps: by default 1,000 and 100 for each goal.
        max_states: how many states the search may try.
    """
    policy = load_policy(policy)
    world, names = policy.world.with_parameters(), pddl_names(policy.world)
    if not world.capabilities.deterministic:
        raise RRLError(
            f"{problem}: its actions have chance, so no plan is sure to work; "
            "play it many times with rrl eval RUN --problem FILE"
        )
    has_costs = names.needs.pay != "goal"
    start = State(problem_facts(names, problem), (), False, "[]")
    max_steps = 1000 + 100 * start.facts.count("goal(") if max_steps is None else max_steps
    if max_steps < 1 or max_states < 1:
        raise RRLError("the limits on steps and states must be 1 or more")
    player = Simulator(world.domain.module, policy.clauses())
    game = player.game(Trial(start, 0, max_steps), skip_visited)
    if game.solved:
        return Plan(player.actions, 0 - game.total if has_costs else None)
    steps = list(map(plan_step, player.actions))
    end = player.here(listing=False)
    unmet = engine.ask("search/games:unmet_goals", world.domain.module, end.parameters, end.facts)
    goals = [names.source(goal.args[0]) for goal in unmet]
    cause = f"{problem}: {_where_stuck(steps, goals, max_steps)}"
    if not search:
        raise Stuck(f"{cause}\n--search may find a plan.", steps)
    try:
        actions = best_first(world, player, start := listed(world, start), max_states)
    except RRLError as error:
        raise Stuck(f"{cause}\n{error}", steps) from error
    rest = iter(actions)
    replayed = transitions(world, lambda _: next(rest), start, len(actions))
    return Plan(actions, 0 - sum(step.reward for step in replayed) if has_costs else None)


def _where_stuck(steps: list[str], goals: list[str], max_steps: int) -> str:
    shown = " ".join(goals[:_SHOWN]) + " ..." * (len(goals) > _SHOWN)
    ending = "is stuck: no action leads to a new state"
    if len(steps) == max_steps:
        ending = "has reached the limit (--max-steps)"
    last = f"\nIts last steps: {' '.join(steps[-_SHOWN:])}" if steps else ""
    return f"after {len(steps):,} steps the policy {ending}.{last}\n{len(goals)} unmet: {shown}"
