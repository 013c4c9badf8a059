"""What every world offers."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from rrl.world.domain import Domain
from rrl.world.state import Action, Capabilities, State


class World(Protocol):
    """An episodic task. Each world has its own stream of random numbers."""

    domain: Domain
    """Its declarations and background predicates."""
    parameters: Mapping[str, Any]
    defaults: dict[str, Any]
    """Settings for learners, from `default/2`."""
    capabilities: Capabilities
    truncated: bool
    """Whether it has cut the episode off, in a state that still has a future."""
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

    def expert(self, state: State) -> Action:
        """Return the move of the world's own expert. It is for recording traces, not learners."""

    @property
    def maker(self) -> Callable[[Domain, Mapping[str, Any]], "World"]:
        """What makes this world again from its domain and parameters, in another process."""

    def close(self) -> None:
        """Free what it holds outside Prolog. It can still be used afterwards."""
