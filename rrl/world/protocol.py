"""What every world offers."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, runtime_checkable

from rrl.world.domain import Domain
from rrl.world.state import Action, Capabilities, State

MAX_KEPT = 3000
"""The states that a `Rewindable` has copies of. It comes back to an older one by playing again."""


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


@runtime_checkable
class Rewindable(World, Protocol):
    """A world that cannot be set to any state, but may be able to come back to one that it kept."""

    def try_copying(self) -> None:
        """Find out its `capabilities`. The rest need it to be `rewindable`."""

    def kept(self) -> State:
        """Return the state that it is in, with an `origin`."""

    def go_to(self, state: State) -> None:
        """Come back to a state that was kept, by this world or by one like it in another run."""

    def even_lucks(self, count: int, seed: int) -> list[int]:
        """Return lucks whose first random numbers are evenly spread."""

    def move(self, action: Action, luck: int) -> tuple[float, State]:
        """Go on from there. The same `luck` draws the same random numbers. No step is counted."""
