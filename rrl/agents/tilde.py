"""The original RRL: keep the examples, and rebuild the trees with TILDE (Table 3 of the overview).

Initialize Q to assign 0 to all (s, a) pairs, and Examples to the empty set
While true
    Generate an episode, exploring by Q
    From its last step back, generate (s, a, r + gamma * max Q(s', a'))
        and put it in Examples, in place of any older (s, a, q)
    Q = TILDE(Examples)
    For each state and possible action, generate (s, a, whether it is optimal by Q)
    P = TILDE(those)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl import engine
from rrl.agents.base import TreeSettings
from rrl.agents.q_learning import QAgent, QSettings
from rrl.features import Language
from rrl.formats.records import typed
from rrl.induction.tilde import Tilde
from rrl.policy import Policy, TreePolicy
from rrl.policy.p_trees import PTreePolicy, PTreeSettings, optimality
from rrl.settings import setting
from rrl.world import Action, Episode, State, World


@dataclass(frozen=True, kw_only=True)
class TildeAgentSettings(QSettings, TreeSettings, PTreeSettings):
    # An old Q-value is put right only when its action is tried again, so explore widely.
    temperature: float = setting(1.0, "Boltzmann temperature at the start")
    final_temperature: float = setting(0.2, "Boltzmann temperature at the end of the schedule")
    schedule: int = setting(100, "episodes that the schedule takes", low=1)
    ftest: float = setting(0.01, "level of the F-test in the Q-tree; 1 takes any gain", high=1)
    terminal_examples: bool = setting(False, "keep a Q-value of 0 in last states, as in Table 4")


class TildeAgent(QAgent):
    Settings = TildeAgentSettings
    default_episodes = 100
    settings: TildeAgentSettings

    def __init__(
        self, world: World, settings: TildeAgentSettings, rng: np.random.Generator
    ) -> None:
        super().__init__(world, settings, rng)
        self.tilde = Tilde(Language.of(world), settings)
        self.kept: dict[tuple[State, Action], float] = {}
        """Table 3's Examples."""
        self._fresh: dict[tuple[State, Action], float] = {}
        self._rebuild()

    def q_values(self, state: State) -> Sequence[float]:
        """Until the tree is rebuilt, a new example overrides it. Table 4 needs that."""
        return [self._fresh.get((state, a), q) for a, q in self.q.values(state).items()]

    def learn(self, episode: Episode) -> None:
        if self.settings.terminal_examples and (end := episode.end).terminal:
            where = self.world.domain.module, end.parameters, end.facts
            for action in engine.lines("worlds:possible_actions", *where):
                self._fresh[end, action] = 0.0
        for state, action, q in self.examples(episode):
            self._fresh[state, action] = q
        self.kept |= self._fresh
        self._fresh = {}
        self._rebuild()

    def _rebuild(self) -> None:
        examples = [(state, action, q) for (state, action), q in self.kept.items()]
        self.q = TreePolicy(self.world, self.tilde.regress(examples, _settled(len(examples))))

    def policy(self) -> Policy:
        """Learning never reads the P-tree, so it is built when it is asked for."""
        states = dict.fromkeys(state for state, _ in self.kept if not state.terminal)
        examples = optimality(states, self.q.values, self.settings.tolerance)
        return PTreePolicy(
            self.world, TreePolicy(self.world, self.q.q_tree), self.tilde.classify(examples)
        )

    def snapshot(self) -> dict[str, Any]:
        return {"examples": [[state, action, q] for (state, action), q in self.kept.items()]}

    def restore(self, data: dict[str, Any]) -> None:
        self.kept = {
            (state, action): q
            for state, action, q in typed(data["examples"], list[tuple[State, Action, float]])
        }
        self._rebuild()


def _settled(count: int) -> int:
    """Round down to two binary digits, so that the thresholds seldom change as examples come.

    >>> [_settled(count) for count in (3, 7, 100, 130)]
    [3, 6, 96, 128]
    """
    dropped = max(count.bit_length() - 2, 0)
    return count >> dropped << dropped
