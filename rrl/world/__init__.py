"""Worlds: what an agent acts in."""

from rrl.world.domain import Domain
from rrl.world.episodes import Episode, Transition, play, transitions
from rrl.world.program import Program
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World
from rrl.world.state import Action, State

__all__ = [
    "Action",
    "Domain",
    "Episode",
    "Program",
    "PrologWorld",
    "State",
    "Transition",
    "World",
    "play",
    "transitions",
]
