"""Games and rollouts a step at a time, for a world that Prolog cannot play."""

from collections.abc import Iterator, Sequence

import numpy as np

from rrl.arrays import Floats
from rrl.search.simulator import Game, Rollouts, Simulator, Trial
from rrl.seeds import derived_seed
from rrl.world import Action, State, Transition
from rrl.world.protocol import Rewindable


class Stepper:
    """Its methods mean what those of the `Simulator` do, which holds the policy."""

    def __init__(self, world: Rewindable, policy: Simulator) -> None:
        self._world, self._policy = world, policy

    @property
    def actions(self) -> list[Action]:
        return self._policy.actions

    def game(
        self, trial: Trial, skip_visited: bool, discount: float = 1, first: Action | None = None
    ) -> Game:
        """It cannot skip a visited state, so with no chance it is stuck at the first."""
        steps, seen, is_stuck = [], set[str](), False
        for step in self._steps(
            trial.start, first, trial.seed, trial.limit, self._policy.is_random
        ):
            steps.append(step)
            if not (first and len(steps) == 1):
                seen.add(step.state.facts)
            if is_stuck := skip_visited and not trial.seed and step.after.facts in seen:
                break
        self._policy.actions = [step.action for step in steps]
        game = Game.of(trial.start, steps, discount)
        return game._replace(lost=True, revisits=1) if is_stuck and not game.solved else game

    def here(self) -> State:
        state = self._world.kept()
        return state._replace(actions=()) if self._world.truncated else state

    def returns(
        self, state: State, firsts: Sequence[Action | None], seeds: Sequence[int], plan: Rollouts
    ) -> tuple[Floats, Floats]:
        returns, moves = np.zeros((2, len(seeds), len(firsts)))
        for row, seed in enumerate(seeds):
            known: dict[tuple[int, State], float] = {}
            for column, first in enumerate(firsts):
                path, rest = [], 0.0
                steps = self._steps(state, first, seed, min(plan.horizon, plan.limit), plan.epsilon)
                for time, (_, _, reward, after) in enumerate(steps):
                    path.append((place := (time, after), reward))
                    if place in known and not self._world.capabilities.aliased:
                        rest = known[place]
                        break
                for place, reward in reversed(path):
                    known.setdefault(place, rest)
                    rest = reward + plan.discount * rest
                returns[row, column], moves[row, column] = rest, len(path)
        return returns, moves

    def _steps(
        self, start: State, action: Action | None, seed: int, limit: int, epsilon: float
    ) -> Iterator[Transition]:
        world, state = self._world, start._replace(origin="")
        world.go_to(start)
        for time in range(limit):
            if not state.actions or world.truncated:
                return
            if epsilon and (draw := derived_seed(seed, time)) % 1000 < 1000 * epsilon:
                action = action or state.actions[draw // 1000 % len(state.actions)]
            action = action or self._policy.choice(state)
            reward, after = world.move(action, seed + time)
            yield Transition(state, action, reward, after)
            state, action = after, None
