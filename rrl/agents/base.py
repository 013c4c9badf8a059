"""What the training loop asks of a learner."""

import math
import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rrl.agents.guidance import Guidance
from rrl.errors import RRLError
from rrl.policy import Policy
from rrl.settings import setting
from rrl.world import Action, Episode, State, World, play


@dataclass(frozen=True, kw_only=True)
class AgentSettings(Guidance):
    discount: float = setting(0.9, "gamma: what a reward one step later is worth", high=1)
    max_steps: int = setting(100, "steps after which a training episode is cut off", low=1)


@dataclass(frozen=True, kw_only=True)
class TreeSettings(AgentSettings):
    derived: bool = setting(False, "add derived features to the background, before training")


@dataclass
class Budget:
    """When to stop. A learner whose rounds are long should look at it within them."""

    deadline: float = math.inf
    """On the clock of `time.monotonic`."""
    interrupted: bool = False

    @property
    def is_late(self) -> bool:
        """Whether the time is up. To ask only this lets Ctrl-C wait for the end of a round."""
        return time.monotonic() >= self.deadline

    @property
    def spent(self) -> bool:
        return self.interrupted or self.is_late


class Agent(ABC):
    """The loop calls `train` until the budget is spent or the agent is `finished`, then `finish`.

    At any time between, it may call `learn` with an episode of guidance, and `policy` and
    `snapshot` for a checkpoint. Those two must not change what is learned afterwards. All chance
    comes from `rng` and from the world, and every simulator step is added to `world.steps`.
    """

    Settings: ClassVar[type[AgentSettings]] = AgentSettings
    default_episodes: ClassVar[int] = 1000
    default_seconds: ClassVar[float | None] = None
    """With the default episodes, a limit for a world whose steps are very slow."""
    fixed_settings: ClassVar[tuple[str, ...]] = ()
    """Those that a run takes over from the one that it starts from."""

    def __init__(self, world: World, settings: Any, rng: np.random.Generator) -> None:
        self.world = world
        self.settings = settings
        self.rng = rng
        self.validate_on: list[dict[str, Any]] = []
        """Parameters under which the user wants the policy to hold too."""
        self.episodes = 0
        """Calls of `train` so far. The loop counts them."""
        self.finished = False
        """Set it when more training would change nothing."""

    @property
    def further_sizes(self) -> list[dict[str, Any]]:
        """Sizes that it went on to, having seen a policy fail now and then at the usual ones."""
        return []

    def start_from(self, policy: Policy) -> None:
        """Take a policy that somebody wrote as the one to improve."""
        raise RRLError("this learner cannot start from rules; use --learner auto or replay")

    def enter(self, world: World) -> None:
        """Go on in the same world under other parameters, as a curriculum does."""
        self.world, self.finished = world, False

    def train(self, budget: Budget) -> Episode:
        """Do one round of learning, and return the episode that shows how it is going."""
        episode = play(self.world, self.act, self.settings.max_steps)
        self.learn(episode)
        return episode

    @abstractmethod
    def act(self, state: State) -> Action:
        """Choose a legal action, exploring."""

    @abstractmethod
    def learn(self, episode: Episode) -> None:
        """Learn from an episode, whoever played it."""

    @abstractmethod
    def policy(self) -> Policy:
        """Return the policy so far, quickly. It does not change as learning goes on."""

    def finish(self) -> Policy:
        """Return the final policy, after any last work on it."""
        return self.policy()

    @abstractmethod
    def snapshot(self) -> dict[str, Any]:
        """Return all that has been learned, as JSON data with numpy arrays in it."""

    @abstractmethod
    def restore(self, data: dict[str, Any]) -> None:
        """Make a new agent go on exactly as the one that gave this snapshot would."""
