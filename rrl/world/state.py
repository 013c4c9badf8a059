"""What a learner sees of a world."""

from typing import NamedTuple, TypeAlias

from rrl import engine
from rrl.errors import RRLError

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
    origin: str = ""
    """Only in a state that a `Rewindable` world has kept: how it comes back there."""

    @property
    def terminal(self) -> bool:
        return not self.actions

    @property
    def size(self) -> int:
        """The number of its facts."""
        return int(engine.call("worlds:fact_count", self.facts))

    def must_allow(self, action: Action) -> None:
        if action not in self.actions:
            raise RRLError(f"{action} is not legal in {self.facts}")


class Capabilities(NamedTuple):
    """What a world lets a learner do. Nothing else about where it came from matters."""

    restartable: bool = False
    """It can step from any state, and Prolog can play it alone."""
    rewindable: bool = False
    """It is a `Rewindable`, whose copies have been seen to work."""
    aliased: bool = False
    """The same facts have been seen to stand for states that act differently."""
    deterministic: bool = False
    """No effect can draw a random number."""
    schemas: bool = False
    """Some actions' preconditions and effects can be read from its clauses."""
    strips: bool = False
    """All of them can, and so can its goal; see `prolog/runtime/schemas.pl`."""
