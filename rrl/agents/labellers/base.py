"""What policy iteration asks of a labeller."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.labellers.trials import Sizes, Trials
from rrl.agents.labels import Labels
from rrl.formats.records import typed
from rrl.policy.paired import Objective, PairedEvaluation, Player
from rrl.search.sizes import Size
from rrl.world import Episode


class NothingToLabel(Exception):
    """This labeller does not suit the world. Its argument says why."""


class Labeller(ABC):
    """It reads the world from its agent, since a curriculum swaps worlds."""

    Saved: ClassVar[type[Any]]
    """A msgspec struct with all that a checkpoint must keep, and a default for each field."""
    needs_restarts: ClassVar[bool] = True
    takes_copies: ClassVar[bool] = False
    """Whether copies of an environment can stand in for restarts."""
    regret_weight: ClassVar[float] = 0
    """What a candidate's mean regret on the labels counts for, beside its games."""
    price_weight: ClassVar[float] = 1
    """The same for its complexity."""

    def __init__(self, agent: Agent, policy_class: PolicyClass[Any]) -> None:
        self.agent, self.settings, self.policy_class = agent, agent.settings, policy_class
        self.state = self.Saved()

    @abstractmethod
    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> Episode | None:
        """Gather more evidence. If that is just one episode, return it."""

    @abstractmethod
    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        """Take in an episode of guidance."""

    @abstractmethod
    def labels(self) -> Labels | None:
        """Return the labels, if it is time for another fit."""

    def last_labels(self) -> Labels | None:
        """At the end of training, return labels that rest on evidence which no fit has used."""
        return None

    @abstractmethod
    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        """Set up the comparison of new candidates, and play it if that can be done now."""

    def play_more(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:  # noqa: B027
        """Play the candidates on fresh trials, if that can be done now."""

    def player(self, objective: Objective) -> Player[Any]:
        """Return what plays a candidate's trials, if a climb can do that in another process."""
        raise NotImplementedError

    def play_largest(self, evaluation: PairedEvaluation[Any]) -> None:  # noqa: B027
        """Play the candidates on fresh trials that are as large as can be had."""

    def fails(
        self, evaluation: PairedEvaluation[Any], previous: PairedEvaluation[Any], fit: Fit
    ) -> bool:
        """Whether the leader fails on trials that it was not chosen by."""
        return False

    def is_enough(self, fit: Fit) -> bool:
        """Whether to stop, once the leader has stopped changing. By default, never."""
        return False

    @property
    def is_spent(self) -> bool:
        """Whether it has no more to give."""
        return False

    @property
    def price(self) -> float:
        """What a candidate must gain in play for each unit of its complexity."""
        return float(self.price_weight * self.settings.play_price)

    @property
    def further_sizes(self) -> list[Size]:
        """As for `Agent`."""
        return []

    @property
    def work(self) -> float:
        """Simulator steps, by which climbing is bounded."""
        return self.agent.world.steps

    def renew(self) -> None:  # noqa: B027
        """Be ready to give as much again: the world's parameters have changed."""

    def close(self) -> None:  # noqa: B027
        """Free what it holds."""

    def snapshot(self) -> Any:
        return self.state

    def restore(self, data: Any) -> None:
        self.state = typed(data, self.Saved)

    def _seed(self) -> int:
        return int(self.agent.rng.integers(2**62))


class TrialLabeller(Labeller):
    """It draws trials at several sizes, which it keeps as `state.sizes`."""

    takes_copies = True

    @cached_property
    def _trials(self) -> Trials:
        self.state.sizes = self.state.sizes or Sizes.of(self.agent)
        return Trials(self.agent, self.state.sizes)

    def renew(self) -> None:
        self.state.sizes = None
        vars(self).pop("_trials", None)
