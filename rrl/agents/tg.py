"""RRL-TG: Q-learning, with a TG tree in place of the table (section 4.4 of the overview)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.agents.base import TreeSettings
from rrl.agents.q_learning import QAgent, QSettings
from rrl.features import Language
from rrl.induction.tg import TG, TGSettings
from rrl.policy import Policy, TreePolicy
from rrl.settings import setting
from rrl.world import Episode, State, World


@dataclass(frozen=True, kw_only=True)
class TGAgentSettings(QSettings, TreeSettings, TGSettings):
    # TG never takes a split back, and traces alone do not show it which moves are bad.
    guide_first: bool = setting(False, "give every trace before the first episode, as well")


class TGAgent(QAgent):
    Settings = TGAgentSettings
    default_episodes = 3000

    def __init__(self, world: World, settings: TGAgentSettings, rng: np.random.Generator) -> None:
        super().__init__(world, settings, rng)
        self.q = TG(Language.of(world), settings)

    def q_values(self, state: State) -> Sequence[float]:
        return self.q.predict(state, state.actions)

    def learn(self, episode: Episode) -> None:
        for state, action, target in self.examples(episode):
            self.q.learn(state, action, target)

    def policy(self) -> Policy:
        return TreePolicy(self.world, self.q.tree())

    def snapshot(self) -> dict[str, Any]:
        return {"q": self.q.snapshot()}

    def restore(self, data: dict[str, Any]) -> None:
        self.q.restore(data["q"])
