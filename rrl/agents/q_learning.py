"""What the learners built on Q-learning share (Table 1 of the overview)."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rrl.agents.base import Agent, AgentSettings
from rrl.agents.exploration import Exploration
from rrl.settings import setting
from rrl.world import Action, Episode, State


@dataclass(frozen=True, kw_only=True)
class QSettings(AgentSettings, Exploration):
    target: str = setting(
        "q", "back up the best next action, or the one taken", among=("q", "sarsa")
    )


class QAgent(Agent):
    """Explores by its Q-values, and learns them from one-step targets."""

    settings: QSettings

    @abstractmethod
    def q_values(self, state: State) -> Sequence[float]:
        """Return the estimate for each legal action of a state that is not terminal."""

    def act(self, state: State) -> Action:
        return state.actions[self.settings.explore(self.q_values(state), self.episodes, self.rng)]

    def examples(self, episode: Episode) -> Iterator[tuple[State, Action, float]]:
        """Yield `(s, a, r + gamma * max Q(s', a'))`, from the last step back to the first.

        Each target is worked out when it is asked for, so it reflects what was learned from the
        one before. An episode cut off at the step limit still has a future.
        """
        following: Action | None = None
        for state, action, reward, after in reversed(episode.transitions):
            if after.terminal:
                future = 0.0
            elif self.settings.target == "sarsa":
                future = self.q_values(after)[after.actions.index(following or self.act(after))]
            else:
                future = max(self.q_values(after))
            yield state, action, reward + self.settings.discount * future
            following = action
