"""One HTML page for a run or a comparison."""

import csv
import re
import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.experiments.figures import caption, curves, figure_files, rendered
from rrl.experiments.jobs import Row, shown, windows
from rrl.experiments.results import RECORD, Comparison
from rrl.experiments.tables import cells, groups, select
from rrl.formats.files import LEDGER, PathLike, read_text, write_outputs
from rrl.formats.records import expecting_fields
from rrl.policy import Policy, evaluate, folder, load_policy
from rrl.policy.loading import needs_world
from rrl.runs.session import Point
from rrl.viewing.pages import pages
from rrl.world import World
from rrl.world.loading import WorldLike

_COSTS = "episodes", "steps", "seconds"


def report(
    path: PathLike,
    world: WorldLike | None = None,
    *,
    out: PathLike | None = None,
    title: str | None = None,
    test_on: Mapping[str, Sequence[Any]] | None = None,
    test_episodes: int = 30,
    overwrite: bool = False,
) -> Path:
    """Write a page on the run or comparison in a folder, or on rules in `world`. Return its path.

    The page, by default `report.html` there, needs no other file. Its figures are also saved as
    SVG and PNG in `NAME-figures` beside it. A run's policy is played under each value in `test_on`;
    by default the world's first whole-number parameter is taken at 1, 1.5 and 2 times its value.
    Without `overwrite`, it replaces only an earlier report's files, and those only if unedited.
    """
    policy = load_policy(path, world) if world or needs_world(path) else None
    path = Path(path)
    out = Path(out or (path.with_suffix(".html") if policy else path / "report.html"))
    plots = _Plots(out.with_name(f"{out.stem}-figures"), {})
    if (path / RECORD).is_file():
        if test_on:
            raise RRLError("a comparison has been scored already: give test_on to compare")
        comparison = Comparison.load(path)
        with expecting_fields(path / RECORD):
            default, parts = f"A comparison in {comparison.world}", _comparison(comparison, plots)
    elif policy or (path / folder.RECORD).is_file():
        policy = policy or load_policy(path)
        default = f"A policy for {policy.world.domain.name}"
        parts = _run(path, policy, test_on, test_episodes, plots)
    else:
        raise RRLError(f"{path} holds no run ({folder.RECORD}) and no comparison ({RECORD})")
    files = plots.files | {out: pages.page(title or default, parts).encode()}
    write_outputs(files, overwrite=overwrite, ledger=plots.folder / LEDGER)
    return out


@dataclass(frozen=True)
class _Plots:
    folder: Path
    files: dict[Path, bytes]

    def __call__(
        self, rows: list[Row], y: str, xs: Sequence[str], by: Sequence[str], title: str = ""
    ) -> Any:
        """Plot `y` against each of `xs`, and keep the figures."""
        images = []
        for x in xs if rows else ():
            figure = curves(rows, y, x=x, by=by, title=title)
            name = re.sub(r"\W+", "-", f"{y} by {x} {title}").strip("-")
            self.files.update(figure_files(figure, self.folder / name[:100]))
            images.append((rendered(figure, "svg"), f"{y} against {x} {title}"))
        return pages.plots(images)

    def training(self, rows: list[Row], by: Sequence[str]) -> list[str]:
        return [self(rows, y, _COSTS, by) for y in ("training_return", "training_length")]


def _comparison(result: Comparison, plots: _Plots) -> list[str]:
    factors, tests, score = result.factors, result.tests, result.score
    told = [name for name in factors if len(groups(result.runs, name)) > 1] or factors[:1]
    seeds = "Means over seeds, with 95% confidence intervals."
    training = [
        {name: run[name] for name in factors} | row
        for run in result.runs
        for row in run["training"]
    ]
    along = result.rows if len(result.rows) > len(result.final) else []
    sizes = [name for name in tests if len(groups(result.rows, name)) > 1]
    failures = [
        pages.folded(caption([*job], [*job.values()][:-1]), pages.listing(job["error"]), shown=True)
        for job in result.failures
    ]
    arms = {caption(told, key): runs for key, runs in groups(result.runs, told).items()}
    policies: list[str] = []
    for name, runs in arms.items():
        median = _median(result, runs)
        policies.append(
            pages.folded(f"{name}, seed={median['seed']}", pages.policy(median), shown=not policies)
        )
    settings = {name: runs[0]["record"] for name, runs in arms.items()}
    return [
        pages.section("Failed jobs", "They are left out of all that follows.", *failures),
        pages.section(
            "Final scores",
            f"{len(result.runs)} runs. {seeds}",
            pages.table(*result.summary()) if result.rows else "",
        ),
        pages.section(
            "Greedy policies along the way",
            seeds,
            *(
                plots(rows, score, _COSTS, told, caption(sizes, key))
                for key, rows in groups(along, sizes).items()
            ),
        ),
        pages.section(
            "Training episodes",
            f"Exploration included. {seeds}",
            *plots.training(training, told),
        ),
        pages.section(
            "Score against the test world",
            seeds,
            *(plots(result.final, score, [x], told + [n for n in sizes if n != x]) for x in sizes),
        ),
        pages.section("Policies", "For each, the seed with the median score.", *policies),
        pages.section("Settings and versions", "", _settings(settings, ("seed", *_COSTS))),
    ]


def _median(result: Comparison, runs: list[Row]) -> Row:
    final = result.final

    def score(run: Row) -> float:
        rows = select(final, **{name: run[name] for name in [*result.factors, "seed"]})
        return statistics.fmean(row[result.score] for row in rows)

    return sorted(runs, key=score)[(len(runs) - 1) // 2]


def _run(
    path: Path,
    policy: Policy,
    test_on: Mapping[str, Sequence[Any]] | None,
    episodes: int,
    plots: _Plots,
) -> list[str]:
    training = [row for window in windows(_curve(path / folder.CURVE)) for row in window]
    scores = []
    if test_on or "start" in policy.world.domain.defines:
        for name, values in (test_on or _sizes(policy.world)).items():
            rows = _played(policy, name, values, episodes, required=bool(test_on))
            known = [n for n in ("optimal", "solved", "mean_return") if rows and n in rows[0]]
            if known:
                scores.append(pages.table(*cells(rows, [*known, "mean_steps"], by=name)))
                scores.append(plots(rows, known[0], [name] if len(values) > 1 else [], []))
    return [
        pages.section("Policy", "", pages.policy(shown(policy))),
        pages.section(
            "Training episodes",
            "Exploration included. Means over stretches of episodes, with 95% confidence bands.",
            *plots.training(training, []),
        ),
        pages.section(
            "Score against the test world",
            f"The greedy policy, from {episodes} new starts each, with 95% confidence intervals.",
            *scores,
        ),
        pages.section("Settings and versions", "", _settings({"value": policy.record})),
    ]


def _curve(path: Path) -> list[Point]:
    lines = csv.reader(read_text(path).splitlines()[1:] if path.exists() else [])
    with expecting_fields(path):
        return [Point._make(map(float, line)) for line in lines if line]


def _sizes(world: World) -> dict[str, list[Any]]:
    for name, value in world.parameters.items():
        size = value[-1] if isinstance(value, list) else value
        if type(size) is int and size > 1:
            return {name: [size, size * 3 // 2, size * 2]}
    return {"world": [world.domain.name]}


def _played(
    policy: Policy, name: str, values: Sequence[Any], episodes: int, *, required: bool
) -> list[Row]:
    """Return a row for each episode. A size that was only guessed may be one the world refuses."""
    if episodes < 1:
        raise RRLError("a test needs at least one episode")
    rows: list[Row] = []
    for value in values:
        changes = {name: value} if required or name in policy.world.parameters else {}
        try:
            world = policy.world.with_parameters(**changes)
            played = [evaluate(policy, world, episodes=1, seed=seed) for seed in range(episodes)]
            rows += [each.to_data() | {name: value} for each in played]
        except RRLError as error:
            if required:
                raise
            warnings.warn(f"not scored with {name}={value}: {error}", stacklevel=2)
    return rows


def _settings(records: Mapping[str, Row], hidden: Sequence[str] = ()) -> str:
    columns = [_flat(record) for record in records.values()]
    names = dict.fromkeys(name for column in columns for name in column if name not in hidden)
    lines = [[name, *(column.get(name) for column in columns)] for name in names]
    return pages.table(["name", *records], lines) if lines else ""


def _flat(record: Row, prefix: str = "") -> Row:
    flat: Row = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}: ")
        elif value is not None:
            flat[prefix + name] = value
    return flat
