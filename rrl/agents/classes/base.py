"""What policy iteration asks of a policy class."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from rrl.agents.base import Agent, Budget
from rrl.agents.labels import Labels
from rrl.features import FeatureMatrix, Language
from rrl.policy import Policy
from rrl.world import State

T = TypeVar("T", bound=Hashable)


class Fit(NamedTuple):
    regrets: dict[Any, float]
    """Of each candidate on the labels, the favourite first. The incumbent is among them."""
    is_exact: bool = False
    """Whether the favourite is simple and has no regret, so that no other is worth seeking."""
    has_threshold: bool = False
    """If so, however well it fits, more states would place that better."""
    is_premature: bool = False
    """Whether more labels would allow a much better fit, so that this one is not worth playing."""


class PolicyClass(ABC, Generic[T]):
    """A *candidate* is a `T`: plain data from which `policy` makes a policy."""

    Candidate: ClassVar[Any]
    """The type `T`, for checkpoints."""
    Saved: ClassVar[type[Any]]
    """A msgspec struct with all else that a checkpoint must keep."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.settings = agent, agent.settings
        self.language = Language.of(agent.world)
        self.matrix = FeatureMatrix(self.language)
        self.state = self.Saved()

    @abstractmethod
    def blank(self) -> T:
        """Return the candidate that has learned nothing."""

    @abstractmethod
    def fit(self, labels: Labels, incumbent: T, budget: Budget) -> Fit:
        """Propose candidates with little regret."""

    @abstractmethod
    def policy(self, candidate: T) -> Policy: ...

    @abstractmethod
    def clauses(self, candidate: T) -> str:
        """Return as much of its policy as play in training needs."""

    def adopted(self, policy: Policy) -> T | None:
        """Return a policy as a candidate, and draw on it in later fits; nothing if it is none."""
        return None

    def complexity(self, candidate: T) -> float:
        return 0

    def neighbours(self, candidate: T) -> Iterable[T]:
        """Yield the candidates that climbing by play may move to, the most promising first."""
        return ()

    def fit_size(self, states: Sequence[State]) -> float:
        """Return about how many answers to tests a fit to these states would need."""
        return 0

    def repairs(self, candidate: T) -> Iterable[T]:
        """Yield the single changes that do most for the labels of the last fit, the best first."""
        return ()

    def refinements(self, candidate: T) -> Iterable[T]:
        """Yield changes that fitting could not build on, and so are left for the end."""
        return ()

    def simpler(self, candidate: T) -> Iterable[T]:
        """Yield those of its neighbours that only leave something out."""
        return ()
