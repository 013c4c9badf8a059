"""What a learner may see of a world."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from rrl.errors import RRLError

if TYPE_CHECKING:
    from rrl.world.domain import Domain

Action: TypeAlias = str
"""A ground term as Prolog writes it, such as `move(a,floor)`."""


class State(NamedTuple):
    """A state, as text that Prolog reads back. Equal states have equal text."""

    facts: str
    """A sorted Prolog list."""
    actions: tuple[Action, ...]
    """The legal actions, in the standard order of terms; none once the episode has ended."""
    solved: bool
    """Whether the episode has ended at the goal."""
    parameters: str
    """The values drawn for this episode, as a Prolog list of `Name=Value`."""

    @property
    def terminal(self) -> bool:
        return not self.actions

    def must_allow(self, action: Action) -> None:
        if action not in self.actions:
            raise RRLError(f"{action} is not legal in {self.facts}")

    @classmethod
    def from_data(cls, data: list[Any]) -> "State":
        """Return a state from its JSON form."""
        facts, actions, solved, parameters = data
        return cls(facts, tuple(actions), solved, parameters)


class World(Protocol):
    """An episodic task. Each world has its own stream of random numbers."""

    domain: "Domain"
    """Its declarations and background predicates."""
    parameters: Mapping[str, Any]
    defaults: dict[str, Any]
    """Settings for learners, from `default/2`."""
    steps: int
    """Simulator steps taken so far."""
    random_state: str
    """The position in its random stream, to save and restore."""

    def start(self, seed: int | None = None) -> State:
        """Begin an episode; with a seed, restart the random stream first."""

    def step(self, state: State, action: Action) -> tuple[float, State]:
        """Take a legal action, and return the reward and the next state."""

    def with_parameters(self, **parameters: Any) -> "World":
        """Return the same world with some parameters changed."""

    def close(self) -> None:
        """Free what it holds outside Prolog. It can still be used afterwards."""
