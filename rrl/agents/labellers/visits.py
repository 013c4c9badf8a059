"""Estimates of actions' values by paired rollouts, in states that policies come to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from rrl.agents.labellers.evidence import Visit
from rrl.agents.labellers.trials import Trials
from rrl.arrays import Floats
from rrl.search.racing import raced
from rrl.search.simulator import Rollouts, Simulator
from rrl.world import Action, State

STRAY = 0.1
"""The chance of a random move on the way to a state."""
ANY_LENGTH, GUIDED = 0.2, 0.3
"""The chances of a walk of any length, and of starting in a trace."""
AFRESH, AFRESH_A_TURN = 0.4, 1 / 60
"""The chance of a fresh walk grows with the rollouts' horizon, up to the first of these, since
such a walk costs more than a short rollout."""
STRIDE, LENGTHS = 5, 100


@dataclass
class Visitor:
    trials: Trials
    lengths: list[int]
    """Of the latest walks that ended where the choice matters: an episode may be decided early."""
    guided: Sequence[State] = ()
    """States of traces, from which some walks begin."""
    _last: tuple[str, int, State] | None = None
    """The policy, the length and the end of the last walk, if a choice may matter beyond it."""

    def visit(self, walker: str, clauses: str, plan: Rollouts, lucks: int) -> Visit | None:
        """Walk by one policy, and race the actions with another going on. None if they all tie."""
        walker, length, here = self._walk(walker, plan)
        is_open = here.actions and length < max(self.lengths, default=0)
        self._last = (walker, length, here) if is_open else None
        if len(here.actions) < 2:
            return None
        values = raced(here.actions, partial(self._returns, clauses, here, plan), lucks)
        if np.ptp(values) <= 1e-9 * np.abs(values).max():
            return None
        self._last = walker, length, here
        self.lengths[:] = [*self.lengths, length][-LENGTHS:]
        return here._replace(origin=""), values

    def _walk(self, clauses: str, plan: Rollouts) -> tuple[str, int, State]:
        epsilon = 1 if plan.epsilon == 1 else STRAY
        going_on = 1 - min(AFRESH, AFRESH_A_TURN * plan.horizon)
        agent, rng, walked = self.trials.agent, self.trials.agent.rng, 0
        most, stride = agent.settings.max_steps, int(rng.integers(1, STRIDE + 1))
        if self._last and STRIDE <= self._last[1] < most - stride and rng.random() < going_on:
            (clauses, walked, start), length = self._last, stride
        elif self.guided and rng.random() < GUIDED:
            start, length = self.guided[int(rng.integers(len(self.guided)))], stride - 1
        else:
            start, length = self.trials.start({}), int(rng.integers(most))
            if self.lengths and rng.random() > ANY_LENGTH:
                length = max(
                    self.lengths[rng.integers(len(self.lengths))] + stride - STRIDE // 2 - 1, 0
                )
        self._returns(clauses, start, Rollouts(length, most, 1, epsilon), [None], 1)
        simulator = self.trials.simulator(clauses)
        if isinstance(simulator, Simulator) and epsilon < 1:
            agent.world.steps += simulator.last_choice(self.trials.seed())
        return clauses, walked + length, simulator.here()

    def _returns(
        self,
        clauses: str,
        state: State,
        plan: Rollouts,
        firsts: Sequence[Action | None],
        count: int,
    ) -> Floats:
        seeds = [self.trials.seed() for _ in range(count)]
        returns, moves = self.trials.simulator(clauses).returns(state, firsts, seeds, plan)
        self.trials.count(state, int(moves.sum()), moves.size)
        return returns
