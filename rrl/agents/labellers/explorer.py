"""Acting for one episode: by a policy, and by trying what has been tried least."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rrl.world import Action, Program, State


@dataclass
class Explorer:
    """With the defaults it follows the policy, and leaves it only to get out of a loop."""

    policy: Program | None
    endings: Program
    """Its values are the chance that an action ends the episode, or below 0 if it is novel."""
    tries: Mapping[tuple[State, Action], int]
    patience: int
    """How often a step may recur before it counts as a loop."""
    rng: np.random.Generator
    epsilon: float = 0
    delay: int = 0
    """Steps for which it puts off the end, so as to see more."""
    detour: int = -1
    """The step at which it takes any action but the policy's."""
    revisits: int = 0
    _steps: int = 0
    _taken: Counter[tuple[State, Action]] = field(default_factory=Counter)

    def act(self, state: State) -> Action:
        options = state.actions
        if self._steps < self.delay and len(options) > 1:
            endings = dict(zip(options, self.endings.values(state, options), strict=True))
            novel = tuple(action for action in options if endings[action] < -0.4)
            options = novel or tuple(a for a in options if endings[a] < 0.5) or options
        if self.policy and self.rng.random() >= self.epsilon:
            advice = self.policy.choice(state)
            if self._taken[state, advice] >= self.patience:
                self.revisits += 1
            elif self._steps == self.detour:
                options = tuple(action for action in options if action != advice) or options
            elif advice in options:
                options = (advice,)
        counts = [self.tries[state, action] + self._taken[state, action] for action in options]
        rarest = np.flatnonzero(np.equal(counts, min(counts))) if len(counts) > 1 else [0]
        action: Action = options[rarest[int(self.rng.random() * len(rarest))]]
        self._taken[state, action] += 1
        self._steps += 1
        return action
