"""A policy's scores at several sizes of its world, as a table and as a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tabulate import tabulate

from rrl.errors import RRLError
from rrl.experiments.figures import interval_plot, rendered
from rrl.formats.files import PathLike, claim, write_atomically
from rrl.policy import Evaluation, evaluate
from rrl.policy.base import PolicyLike
from rrl.policy.contrast import Contrast, evaluate_against
from rrl.policy.loading import Acts
from rrl.progress import OnProgress, Progress, quietly
from rrl.runs.config import rows
from rrl.world.loading import Parameters, WorldLike

MAX_SIZES = 200


@dataclass(frozen=True)
class Scaling:
    sizes: list[dict[str, Any]]
    results: list[Evaluation | Contrast]
    """One for each size."""
    names: tuple[str, ...]
    """Of the policy, and of any that it was played against."""

    def to_data(self) -> dict[str, Any]:
        pairs = zip(self.sizes, self.results, strict=True)
        return {"sizes": [{"parameters": size} | result.to_data() for size, result in pairs]}

    def __str__(self) -> str:
        lines = []
        for size, result in zip(self.sizes, self.results, strict=True):
            for place, (name, scores) in enumerate(self._players(result)):
                line = {key: "" if place else str(value) for key, value in size.items()}
                line |= {"policy": name} if isinstance(result, Contrast) else {}
                line |= scores.lines() | {
                    "episodes": f"{scores.episodes} ({scores.stopped} stopped)"
                }
                if isinstance(result, Contrast):
                    line["difference in return"] = "" if place else str(result.return_difference)
                lines.append(line)
        return tabulate(lines, "keys", "plain", disable_numparse=True)

    def picture(self, kind: str) -> bytes:
        """Draw the return, the steps and the share solved against the first parameter."""
        parameter = next(iter(self.sizes[0]))
        points: dict[str, dict[str, list[tuple[Any, ...]]]] = {}
        for size, result in zip(self.sizes, self.results, strict=True):
            for name, x in self._players(result):
                means = {
                    "mean_return": x.mean_return,
                    "mean_steps": x.mean_steps,
                    "solved": x.solved,
                }
                for y, mean in means.items():
                    ends = (y == "mean_return" and x.return_interval) or (mean, mean)
                    if mean is not None:
                        line = points.setdefault(y, {}).setdefault(name, [])
                        line.append((size[parameter], mean, *ends))
        return rendered(interval_plot(points, parameter), kind)

    def _players(self, result: Evaluation | Contrast) -> list[tuple[str, Evaluation]]:
        scores = [result.first, result.second] if isinstance(result, Contrast) else [result]
        return list(zip(self.names, scores, strict=True))


def evaluate_sizes(
    policy: Acts | PolicyLike,
    sizes: Mapping[str, Sequence[Any]],
    world: WorldLike | None = None,
    *,
    against: Acts | PolicyLike | None = None,
    parameters: Parameters = None,
    plot: PathLike | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = quietly,
    **how: Any,
) -> Scaling:
    """Score a policy at each size, as `evaluate` or `evaluate_against` does.

    Args:
        sizes: as in `{"jobs": [5, 20, 50]}`. Several parameters change together.
        plot: an SVG or PNG file to write.
        how: `episodes`, `max_steps`, `skip_visited` and `seed`.
    """
    counts = set(map(len, sizes.values()))
    if len(counts) != 1 or not 0 < counts.pop() <= MAX_SIZES:
        raise RRLError(f"give from 1 to {MAX_SIZES} sizes, and as many values for each parameter")
    if plot is not None:
        if (kind := Path(plot).suffix[1:].lower()) not in ("svg", "png"):
            raise RRLError(f"{plot}: a plot's name must end in .svg or .png")
        claim(Path(plot), overwrite=overwrite)
    cases, results = rows(sizes), list[Evaluation | Contrast]()

    def report(done: Progress) -> None:
        on_progress(Progress((len(results) + done.share_done) / len(cases)))

    for size in cases:
        options: Any = how | {"parameters": {**(parameters or {}), **size}, "on_progress": report}
        if against is None:
            results.append(evaluate(policy, world, **options))
        else:
            results.append(evaluate_against(policy, against, world, **options))
    players = {"policy": policy} | ({} if against is None else {"other": against})
    names = [str(x) if isinstance(x, str | Path) else word for word, x in players.items()]
    scaling = Scaling(cases, results, tuple(names))
    if plot is not None:
        write_atomically(Path(plot), scaling.picture(kind))
    return scaling
