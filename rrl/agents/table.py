"""Q-learning and SARSA with a look-up table (Table 1 and section 2.2 of the overview)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.agents.q_learning import QAgent, QSettings
from rrl.policy import Policy
from rrl.policy.tables import TablePolicy
from rrl.settings import setting
from rrl.world import Action, Episode, State, World


@dataclass(frozen=True, kw_only=True)
class TableSettings(QSettings):
    learning_rate: float = setting(
        1.0, "alpha; 1 is Table 1, and a world with chance needs less", low=1e-9, high=1
    )


class TableAgent(QAgent):
    Settings = TableSettings
    default_episodes = 3000
    settings: TableSettings

    def __init__(self, world: World, settings: TableSettings, rng: np.random.Generator) -> None:
        super().__init__(world, settings, rng)
        self.q: dict[str, dict[Action, float]] = {}

    def q_values(self, state: State) -> Sequence[float]:
        row = self.q.get(state.facts, {})
        return [row.get(action, 0.0) for action in state.actions]

    def learn(self, episode: Episode) -> None:
        alpha = self.settings.learning_rate
        for state, action, target in self.examples(episode):
            row = self.q.setdefault(state.facts, {})
            row[action] = (1 - alpha) * row.get(action, 0.0) + alpha * target

    def policy(self) -> Policy:
        return TablePolicy(self.world, self.q)

    def snapshot(self) -> dict[str, Any]:
        return {"q": {facts: dict(row) for facts, row in self.q.items()}}

    def restore(self, data: dict[str, Any]) -> None:
        self.q = {facts: dict(row) for facts, row in data["q"].items()}
