"""All that decides what a run learns, checked before it starts."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any

from rrl.agents import (
    DEFAULT_LEARNER,
    LEARNERS,
    AgentSettings,
    Learner,
    learner_class,
    learner_name,
)
from rrl.errors import RRLError, unknown
from rrl.features.derived.background import own_text
from rrl.settings import must_be_seconds
from rrl.world import World
from rrl.world.domain import COPIES, MAX_CHOICES

MAX_CASES = 12


@dataclass(frozen=True)
class Config:
    learner: Learner
    settings: AgentSettings
    seed: int
    episodes: int | None
    seconds: float | None
    curriculum: dict[str, list[Any]]
    """For each parameter, its value in each stage. The stages share the budget."""
    validate_on: dict[str, list[Any]]
    """The same for the larger cases where the policy must hold too."""

    @classmethod
    def of(
        cls,
        world: World,
        *,
        learner: Learner | None = None,
        settings: Mapping[str, Any] | None = None,
        seed: int | None = None,
        episodes: int | None = None,
        seconds: float | None = None,
        curriculum: Mapping[str, Sequence[Any]] | None = None,
        validate_on: Mapping[str, Any] | None = None,
    ) -> "Config":
        """Fill in what is not given from the world's `default/2`, and then from the learner."""
        defaults = world.defaults
        learner = learner or defaults.get("learner", DEFAULT_LEARNER)
        agent = learner_class(learner)
        if episodes is None and seconds is None:
            seconds = defaults.get("seconds")
            episodes = defaults.get("episodes", None if seconds else agent.default_episodes)
            if not (seconds or curriculum or "episodes" in defaults):
                seconds = agent.default_seconds
        if episodes is not None and not (isinstance(episodes, Integral) and episodes >= 0):
            raise RRLError(f"episodes must be a whole number from 0 up, not {episodes!r}")
        must_be_seconds(seconds)
        if not isinstance(seed or 0, Integral):
            raise RRLError(f"the seed must be a whole number, not {seed!r}")
        stages = {name: _plain(values) for name, values in (curriculum or {}).items()}
        if not all(isinstance(values, list) for values in stages.values()):
            raise RRLError("a curriculum gives a list of values, as in {'blocks': [3, 4, 5]}")
        if len({len(values) for values in stages.values()}) > 1 or not all(stages.values()):
            raise RRLError("a curriculum needs one value of each of its parameters for each stage")
        chosen = agent.Settings.of(_suited(defaults, agent.Settings) | dict(settings or {}))
        episodes = None if episodes is None else int(episodes)
        return cls(learner, chosen, int(seed or 0), episodes, seconds, stages, _cases(validate_on))

    def stages(self, world: World) -> list[World]:
        """Return a world for each stage, each with a random stream of its own."""
        return [world.with_parameters(**change) for change in rows(self.curriculum) or [{}]]

    def share_done(self, episodes: int, seconds: float) -> float:
        by_episodes = (
            0 if self.episodes is None else episodes / self.episodes if self.episodes else 1
        )
        return max(by_episodes, seconds / self.seconds if self.seconds else 0)

    def to_data(self) -> dict[str, Any]:
        return asdict(self) | {"learner": learner_name(self.learner)}


def rows(columns: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _cases(values: Mapping[str, Any] | None) -> dict[str, list[Any]]:
    """A single value serves every case."""
    plain = {name: _plain(value) for name, value in (values or {}).items()}
    counts = {len(value) for value in plain.values() if isinstance(value, list)} or {1}
    if len(counts) > 1 or not 0 < (count := counts.pop()) <= MAX_CASES:
        raise RRLError(f"validate_on takes from 1 to {MAX_CASES} cases, and a value for each")
    return {name: x if isinstance(x, list) else [x] * count for name, x in plain.items()}


def fingerprint(world: World) -> str:
    """Return a digest of the world's source, whatever its files are called."""
    texts = [
        own_text(text) for name, text in world.domain.sources.items() if not name.endswith(COPIES)
    ]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def _plain(value: Any) -> Any:
    """Turn ranges and numpy's values into what JSON can hold."""
    if isinstance(value, range | list | tuple):
        if len(value) > MAX_CHOICES:
            raise RRLError(f"a curriculum may have up to {MAX_CHOICES:,} stages")
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _suited(defaults: Mapping[str, Any], settings: type[AgentSettings]) -> dict[str, Any]:
    """Return the world's defaults that this learner has. Each must suit some learner."""
    known = {"learner", "episodes", "seconds", *settings.names()}
    if not known.issuperset(defaults):
        known.update(name for each in LEARNERS for name in learner_class(each).Settings.names())
        for name in defaults.keys() - known:
            raise unknown("setting in default/2", name, sorted(known))
    return {name: value for name, value in defaults.items() if name in settings.names()}
