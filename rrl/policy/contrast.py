"""Two policies on the same starts and luck: how they differ, and where the first does worst."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tabulate import tabulate

from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.intervals import difference_interval
from rrl.policy.base import Policy, PolicyLike
from rrl.policy.evaluation import Episodes, Evaluation, Played
from rrl.policy.loading import Acts, needs_world, player_and_world
from rrl.progress import OnProgress, Progress, quietly
from rrl.world.loading import Parameters, WorldLike, at_problem


@dataclass(frozen=True)
class Difference:
    """The first policy's score less the second's."""

    mean: float
    interval: tuple[float, float] | None
    """A 95% confidence interval; none for one episode."""

    @classmethod
    def of(cls, differences: Sequence[float]) -> "Difference":
        return cls(statistics.fmean(differences), difference_interval(differences))

    def __str__(self) -> str:
        spread = " (95%: {:+.4g} to {:+.4g})".format(*self.interval) if self.interval else ""
        return f"{self.mean:+.6g}{spread}"


@dataclass(frozen=True)
class WorstStart:
    facts: str
    returns: tuple[float, float]
    steps: tuple[int, int]
    """Of the first policy, and of the second."""


@dataclass(frozen=True)
class Contrast:
    first: Evaluation
    second: Evaluation
    return_difference: Difference
    steps_difference: Difference
    worst: WorstStart | None
    """Where the first falls furthest behind in return or, failing that, reaches the goal latest."""

    def to_data(self) -> dict[str, Any]:
        """Return the first policy's scores, and the rest under `against`."""
        rest = {name: x for name, x in asdict(self).items() if name not in ("first", "second")}
        return self.first.to_data() | {"against": self.second.to_data() | rest}

    def __str__(self) -> str:
        return self.text("the first", "the second")

    def text(self, first: str, second: str) -> str:
        """Write it with these names for the two policies."""
        own, other = self.first.lines(), self.second.lines()
        differences = {"mean return": self.return_difference, "mean steps": self.steps_difference}
        rows = [[name, own[name], other[name], str(differences.get(name, ""))] for name in own]
        table = tabulate(rows, ["", first, second, "difference"], "plain", disable_numparse=True)
        if not (worst := self.worst):
            return f"{table}\n\nFrom no start does {first} do worse."
        games = (f"{x:.6g} in {n:,} steps" for x, n in zip(worst.returns, worst.steps, strict=True))
        return (
            f"{table}\n\nAt its worst {first} earns {', against '.join(games)}, from\n{worst.facts}"
        )


def evaluate_against(
    policy: Acts | PolicyLike,
    other: Acts | PolicyLike,
    world: WorldLike | None = None,
    *,
    parameters: Parameters = None,
    problem: PathLike | None = None,
    episodes: int = 100,
    max_steps: int | None = None,
    skip_visited: bool = False,
    seed: int = 0,
    on_progress: OnProgress = quietly,
) -> Contrast:
    """Play two policies as `evaluate` does. The world is by default that of one of them."""
    if world is None and needs_world(policy) and not needs_world(other):
        other, world = player_and_world(other, None, None)
    first, stage = player_and_world(policy, world, parameters)
    second, _ = player_and_world(other, stage, None)
    if isinstance(second, Policy) and not needs_world(other) and world is None:
        trained, here = second.world.domain.name, stage.domain.name
        if trained != here:
            raise RRLError(f"the policies are of different worlds, {here} and {trained}")
    stage = at_problem(stage, problem) if problem else stage
    how = Episodes(episodes, max_steps, skip_visited, seed)
    own = how.games(first, stage, lambda done: on_progress(Progress(done.share_done / 2)))
    theirs = how.games(second, stage, lambda done: on_progress(Progress(0.5 + done.share_done / 2)))
    pairs = list(zip(own, theirs, strict=True))
    return Contrast(
        Evaluation.of(stage, own),
        Evaluation.of(stage, theirs),
        Difference.of([a.game.total - b.game.total for a, b in pairs]),
        Difference.of([a.game.steps - b.game.steps for a, b in pairs]),
        _worst(pairs),
    )


def _worst(pairs: Sequence[tuple[Played, Played]]) -> WorstStart | None:
    def lead(pair: tuple[Played, Played]) -> tuple[float, int]:
        (_, own), (_, other) = pair
        return round(own.total - other.total, 9), (other.steps - own.steps) * other.solved

    (start, own), (_, other) = pair = min(pairs, key=lead)
    if lead(pair) >= (0, 0):
        return None
    return WorstStart(start.facts, (own.total, other.total), (own.steps, other.steps))
