"""Model-assisted RRL: RRL-TG that learns a model as it acts, and chooses by looking ahead in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.agents.dynamics import ModelLearner
from rrl.agents.tg import TGAgent, TGAgentSettings
from rrl.policy.lookahead import LookaheadPolicy, LookaheadSettings, trust
from rrl.world import Action, Episode, State, World


@dataclass(frozen=True, kw_only=True)
class ModelAgentSettings(TGAgentSettings, LookaheadSettings):
    pass


class ModelAgent(TGAgent):
    """While the model is not trusted, it acts and learns exactly as `tg` does."""

    Settings = ModelAgentSettings
    settings: ModelAgentSettings
    default_episodes = 1000

    def __init__(
        self, world: World, settings: ModelAgentSettings, rng: np.random.Generator
    ) -> None:
        super().__init__(world, settings, rng)
        self.dynamics = ModelLearner(world)
        self._policy: LookaheadPolicy | None = None

    def act(self, state: State) -> Action:
        if not trust(self.dynamics.model, self.settings):
            return super().act(state)
        self._policy = self._policy or self.policy()
        values = self._policy.program.values(state, state.actions)
        return state.actions[self.settings.explore(values, self.episodes, self.rng)]

    def learn(self, episode: Episode) -> None:
        super().learn(episode)
        self.dynamics.learn(episode.transitions)
        self._policy = None

    def policy(self) -> LookaheadPolicy:
        model, settings = self.dynamics.model, self.settings
        return LookaheadPolicy(self.world, self.q.tree(), model, settings, settings.discount)

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | {"dynamics": self.dynamics.snapshot()}

    def restore(self, data: dict[str, Any]) -> None:
        super().restore(data)
        self.dynamics.restore(data["dynamics"])
