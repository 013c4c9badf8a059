"""Plans for PDDL problems: those that a policy makes, and those given as guidance."""

import heapq
import itertools
import os

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.pddl import read_plan, read_problem
from rrl.policy import Episode, Policy, Transition
from rrl.policy.following import Follower
from rrl.world import Action, State, World
from rrl.world.pddl import Paths, pddl_names, plan_step, problem_facts, problem_files

MAX_STATES = 20_000
_SHOWN = 5


class Stuck(RRLError):
    """No plan was found. `steps` are those that the policy took."""

    def __init__(self, message: str, steps: list[str]) -> None:
        super().__init__(message)
        self.steps = steps


def solve(
    policy: Policy,
    problem: str | os.PathLike[str],
    *,
    search: bool = False,
    max_steps: int | None = None,
    max_states: int = MAX_STATES,
) -> list[str]:
    """Return a plan for a PDDL problem file, with steps such as `(board car1 loc2)`.

    It follows the policy, passing over actions that lead to a state seen before, and never
    backtracks. If that fails it raises `Stuck`.

    Args:
        search: if the policy alone fails, try it from other states, the most promising first.
        max_steps: by default 1,000 and 100 for each goal.
        max_states: how many states the search may try.
    """
    facts = problem_facts(policy.world, problem)
    max_steps = 1000 + 100 * facts.count("goal(") if max_steps is None else max_steps
    if max_steps < 1 or max_states < 1:
        raise RRLError("the limits on steps and states must be 1 or more")
    follower = Follower(policy.world)
    sources = follower.sources(policy)
    walk = follower.follow(sources, facts, max_steps)
    steps = list(map(plan_step, walk.actions))
    if not walk.unmet:
        return steps
    cause = _where_stuck(policy.world, follower.facts, steps, max_steps)
    if not search:
        raise Stuck(f"{problem}: {cause}\n--search may find a plan.", steps)
    try:
        return list(map(plan_step, _search(follower, sources, facts, max_states)))
    except RRLError as error:
        raise Stuck(f"{problem}: {cause}\n{error}", steps) from error


def _where_stuck(world: World, facts: str, steps: list[str], max_steps: int) -> str:
    goals = engine.lines("search/following:unmet_goals", world.domain.module, facts)
    shown = " ".join(map(plan_step, goals[:_SHOWN])) + " ..." * (len(goals) > _SHOWN)
    ending = "is stuck: no action leads to a new state"
    if len(steps) == max_steps:
        ending = "has reached the limit (--max-steps)"
    last = f"\nIts last steps: {' '.join(steps[-_SHOWN:])}" if steps else ""
    return f"after {len(steps):,} steps the policy {ending}.{last}\n{len(goals)} unmet: {shown}"


def _search(follower: Follower, sources: list[int], facts: str, max_states: int) -> list[Action]:
    """Greedy best-first search on unmet goals, with a short run of the policy from each state."""
    world = follower.world
    queue: list[tuple[int, int, int, State, Action, tuple[Action, ...]]] = []
    order, seen = itertools.count(), set[str]()

    def visit(state: State, path: tuple[Action, ...], unmet: int) -> None:
        if state.facts not in seen:
            seen.add(state.facts)
            for action in state.actions:
                heapq.heappush(queue, (unmet, len(path), next(order), state, action, path))

    def unmet_in(state: State) -> int:
        return follower.follow(sources, state.facts, 0).unmet

    start = world.domain.read_state(facts, {})
    visit(start, (), unmet_in(start))
    while queue and len(seen) < max_states:
        *_, parent, action, path = heapq.heappop(queue)
        state, path = world.step(parent, action)[1], (*path, action)
        if state.facts in seen:
            continue
        unmet = unmet_in(state)
        walk = follower.follow(sources, state.facts, min(10 + 6 * unmet, 100))
        if not walk.unmet:
            return [*path, *walk.actions]
        if walk.unmet < unmet:
            visit(world.domain.read_state(follower.facts, {}), (*path, *walk.actions), walk.unmet)
        visit(state, path, unmet)
    if queue:
        raise RRLError(f"Search found no plan in {max_states:,} states (--max-states).")
    raise RRLError(f"The problem has no plan: search tried all its {len(seen):,} states.")


def load_plans(world: World, problems: Paths) -> list[Episode]:
    """Return, as guidance, the plan of each problem `NAME.pddl` that has a `NAME.plan`."""
    names, episodes = pddl_names(world), []
    for problem in problem_files(problems).values():
        if not (path := problem.with_suffix(".plan")).is_file():
            continue
        facts = ",".join(names.facts(read_problem(problem, names.domain)))
        start = state = world.domain.read_state(f"[{facts}]", {})
        steps, line = [], 1
        for line, step in read_plan(path):
            if state.solved:
                break
            legal = {plan_step(action): action for action in state.actions if step.name in action}
            if str(step) not in legal:
                raise RRLError(f"{path}:{line}: {step} is not applicable at this point of the plan")
            steps.append(Transition(state, legal[str(step)], *world.step(state, legal[str(step)])))
            state = steps[-1].after
        if not state.solved:
            raise RRLError(f"{path}:{line}: the plan ends before the goal of {problem.name} is met")
        episodes.append(Episode(start, steps))
    return episodes
