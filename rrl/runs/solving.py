"""Plans for PDDL problems, by following a policy."""

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.logic.terms import parse
from rrl.policy.base import PolicyLike
from rrl.policy.loading import load_policy
from rrl.search.best_first import best_first
from rrl.search.simulator import Simulator, Trial
from rrl.search.starts import listed, unmet_goals
from rrl.world import State
from rrl.world.pddl import load_plans, pddl_names, plan_step, problem_facts

__all__ = ["Stuck", "load_plans", "solve"]

MAX_STATES = 20_000
_SHOWN = 5


class Stuck(RRLError):
    """No plan was found. `steps` are those that the policy took."""

    def __init__(self, message: str, steps: list[str]) -> None:
        super().__init__(message)
        self.steps = steps


@engine.exclusively()
def solve(
    policy: PolicyLike,
    problem: PathLike,
    *,
    skip_visited: bool = True,
    search: bool = False,
    max_steps: int | None = None,
    max_states: int = MAX_STATES,
) -> list[str]:
    """Return a plan for a PDDL problem file, with steps such as `(board car1 loc2)`.

    It follows the policy, and never backtracks. If that fails it raises `Stuck`.

    Args:
        skip_visited: pass over an action that leads to a state seen before.
        search: if the policy alone fails, try it from other states, the most promising first.
        max_steps: by default 1,000 and 100 for each goal.
        max_states: how many states the search may try.
    """
    policy = load_policy(policy)
    world, names = policy.world.with_parameters(), pddl_names(policy.world)
    start = State(problem_facts(names, problem), (), False, "[]")
    max_steps = 1000 + 100 * start.facts.count("goal(") if max_steps is None else max_steps
    if max_steps < 1 or max_states < 1:
        raise RRLError("the limits on steps and states must be 1 or more")
    player = Simulator(world.domain.module, policy.clauses())
    game = player.game(Trial(start, 0, max_steps), skip_visited)
    steps = list(map(plan_step, player.actions))
    if game.solved:
        return steps
    goals = [
        str(names.atom(parse(x).args[0])) for x in unmet_goals(world, player.here(listing=False))
    ]
    cause = f"{problem}: {_where_stuck(steps, goals, max_steps)}"
    if not search:
        raise Stuck(f"{cause}\n--search may find a plan.", steps)
    try:
        return list(map(plan_step, best_first(world, player, listed(world, start), max_states)))
    except RRLError as error:
        raise Stuck(f"{cause}\n{error}", steps) from error


def _where_stuck(steps: list[str], goals: list[str], max_steps: int) -> str:
    shown = " ".join(goals[:_SHOWN]) + " ..." * (len(goals) > _SHOWN)
    ending = "is stuck: no action leads to a new state"
    if len(steps) == max_steps:
        ending = "has reached the limit (--max-steps)"
    last = f"\nIts last steps: {' '.join(steps[-_SHOWN:])}" if steps else ""
    return f"after {len(steps):,} steps the policy {ending}.{last}\n{len(goals)} unmet: {shown}"
