"""Greedy best-first search on unmet goals, with a short run of a policy from each state."""

import heapq
import itertools
from collections.abc import Callable

from rrl.errors import RRLError
from rrl.search.simulator import Simulator, Trial
from rrl.search.starts import unmet_goals
from rrl.world import Action, State, World


def best_first(
    world: World, policy: Simulator, start: State, must_go_on: Callable[[int], None]
) -> list[Action]:
    """Return actions that solve `start`. `must_go_on` is told the states so far, and may raise."""
    queue: list[tuple[int, int, int, State, Action, tuple[Action, ...]]] = []
    order, seen = itertools.count(), set[str]()

    def visit(state: State, path: tuple[Action, ...]) -> None:
        if state.facts not in seen:
            seen.add(state.facts)
            unmet = len(unmet_goals(world, state))
            for action in state.actions:
                heapq.heappush(queue, (unmet, len(path), next(order), state, action, path))

    visit(start, ())
    while queue:
        must_go_on(len(seen))
        unmet, _, _, parent, action, path = heapq.heappop(queue)
        state, path = world.step(parent, action)[1], (*path, action)
        if state.facts in seen:
            continue
        game = policy.game(Trial(state, 0, min(10 + 6 * unmet, 100)), skip_visited=True)
        if game.solved:
            return [*path, *policy.actions]
        if game.unmet < 1:
            visit(policy.here(), (*path, *policy.actions))
        visit(state, path)
    raise RRLError(f"The problem has no plan: search tried all its {len(seen):,} states.")
