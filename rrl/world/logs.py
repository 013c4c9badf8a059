"""Recorded decisions, in a world that need have no simulator."""

import math
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import Paths
from rrl.formats.logs import Entry, is_json, read_log
from rrl.formats.traces import at_line
from rrl.world.domain import Domain
from rrl.world.episodes import Episode, Transition
from rrl.world.loading import Parameters, WorldLike, world_path
from rrl.world.prolog import PrologWorld
from rrl.world.state import Action, Capabilities, State
from rrl.world.traces import find_trace, load_traces

HELD_OUT = 0.2
"""The share of the episodes: the last, since neighbours in a log are alike."""


class LoggedWorld(PrologWorld):
    """Its starts are those of a log, and it takes no step, even if its file says how."""

    def __init__(
        self, domain: Domain, parameters: Mapping[str, Any], starts: Sequence[State]
    ) -> None:
        super().__init__(domain, parameters)
        self.capabilities, self._starts = Capabilities(), starts

    def with_parameters(self, **parameters: Any) -> "LoggedWorld":
        return LoggedWorld(
            self.domain, self.domain.changed(self.parameters) | parameters, self._starts
        )

    def start(self, seed: int | None = None) -> State:
        return random.Random(seed or 0).choice(self._starts)

    def step(self, state: State, action: Action) -> tuple[float, State]:
        raise RRLError(
            "a log cannot be played; name a world to play in: rrl.evaluate(policy, world)"
        )


@dataclass(frozen=True)
class Logs:
    world: LoggedWorld
    training: list[Episode]
    held_out: list[Episode]

    @classmethod
    def read(cls, paths: Paths, vocabulary: WorldLike, parameters: Parameters = None) -> "Logs":
        """Read traces or JSON Lines. A vocabulary needs only its declarations and `legal/1`."""
        if isinstance(vocabulary, str | os.PathLike):
            world = PrologWorld(Domain(world_path(vocabulary)), {})
        else:
            world = PrologWorld(vocabulary.domain, vocabulary.domain.changed(vocabulary.parameters))
        world, episodes = world.with_parameters(**parameters or {}), list[Episode]()
        for path in map(find_trace, [paths] if isinstance(paths, str | os.PathLike) else paths):
            if is_json(path):
                found = [_episode(path, entries, world) for entries in read_log(path)]
            else:
                found = load_traces(path, world, is_log=True)
            if not (found := [x for x in found if x.transitions]):
                raise RRLError(f"{path}: there is no decision in this log")
            episodes += found
        if len(episodes) * HELD_OUT < 1:
            episodes = [part for episode in episodes for part in _stretches(episode)]
        if len(episodes) < 2:
            raise RRLError(
                "logs need two decisions at least: one to learn from, and one to hold out"
            )
        split = len(episodes) - max(round(HELD_OUT * len(episodes)), 1)
        starts = [episode.start for episode in episodes[:split]]
        logged = LoggedWorld(world.domain, world.domain.changed(world.parameters), starts)
        return cls(logged, episodes[:split], episodes[split:])

    @property
    def has_rewards(self) -> bool:
        return any(step.reward for episode in self.training for step in episode.transitions)

    def must_have_rewards(self) -> None:
        if not self.has_rewards:
            raise RRLError("these logs have no rewards, so only the learner imitation can use them")


def _stretches(episode: Episode) -> Iterator[Episode]:
    """Cut up an episode, where there are too few to hold one out."""
    steps, size = episode.transitions, math.ceil(len(episode.transitions) * HELD_OUT)
    for first in range(0, len(steps), size):
        yield Episode(steps[first].state, steps[first : first + size])


def _episode(path: Path, entries: Sequence[tuple[int, Entry]], world: PrologWorld) -> Episode:
    states, moves = list[State](), list[tuple[Action, float]]()
    for line, entry in entries:
        with at_line(path, line):
            states.append(state := world.domain.read_state(entry.facts, world.parameters))
            engine.call("checks:must_have_numbers", world.domain.module, state.facts)
            if entry.action is None and not moves:
                raise RRLError("there is no action here, nor any before it in this episode")
            if entry.action is not None:
                state.must_allow(action := world.domain.read_action(entry.action))
                moves.append((action, entry.reward or 0.0))
    # With no last state in the log, the episode is taken to have come to its proper end.
    afters = [*states[1:], states[-1]._replace(facts="[]", actions=(), solved=True)]
    steps = zip(states, moves, afters, strict=False)
    return Episode(states[0], [Transition(state, *move, after) for state, move, after in steps])
