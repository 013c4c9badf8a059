"""The one call that compares learners, settings and worlds over many seeds."""

import contextlib
import itertools
import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from rrl.agents import Learner, learner_name
from rrl.errors import RRLError, unknown
from rrl.experiments import scheduling
from rrl.experiments.jobs import Job, Measure, Row, label
from rrl.experiments.results import Comparison
from rrl.formats.files import PathLike, write_atomically
from rrl.formats.folders import commit, locked
from rrl.formats.records import read_record, record_text
from rrl.progress import OnProgress, Progress, quietly
from rrl.runs.config import Config
from rrl.runs.train import guidance
from rrl.world import World
from rrl.world.loading import WorldLike, open_world

MAX_JOBS = 100_000


def compare(
    world: WorldLike,
    learners: Learner | Sequence[Learner] = (),
    *,
    vary: Mapping[str, Sequence[Any]] | None = None,
    variants: Mapping[str, Mapping[str, Any]] | None = None,
    seeds: int | Sequence[int] = 5,
    test_on: Mapping[str, Sequence[Any]] | None = None,
    test_episodes: int = 100,
    test_max_steps: int | None = None,
    measure: Measure | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_progress: OnProgress = quietly,
    **options: Any,
) -> Comparison:
    """Train each of `variants` x `learners` x `vary` x `seeds`, and score the greedy policies.

    An *option* is a parameter of the world, a setting of the learner, or one of:

    - `learner`, `episodes`, `seconds` and `curriculum`, as for `train`;
    - `guide`: trace files or episodes, or a function of the world and the seed that gives them;
    - `at`: points of the run at which to score it, as well as at its end. They count episodes,
      or seconds if that is the only budget. Those past the budget are left out. With no budget,
      the run ends at the last of them.

    Args:
        vary: the values to try for some options, as in `{"goal": ["on", "stack"]}`.
        variants: named sets of options, as in `{"alone": {}, "guided": {"guide": "a.trace"}}`.
        seeds: their number, counting from 0, or the seeds themselves.
        test_on: parameters to score each policy under, as in `{"blocks": [5, 10]}`.
        test_episodes, test_max_steps: as for `evaluate`. Each seed has test starts of its own.
        measure: a function of a policy and a test world, that gives more columns.
        out: a folder for `results.csv`. A job whose result is already there is not done again.
        overwrite: replace a `results.csv` that is not an earlier comparison's, as it was written.
        jobs: processes to use; by default one for each core.
        scheduler: the address of a Dask scheduler, to do the jobs on its cluster.
        on_progress: called after each job.
        options: those that all jobs share.

    Each row has `variant` (if any), `learner`, each name in `vary`, `seed`, `at`, `test_NAME` for
    each name in `test_on`, the cost so far (`episodes`, `steps`, `seconds`, `cpu_seconds`), the
    policy's `size`, its scores (`mean_return`, `mean_steps`, `solved`, `optimal`, `stopped`), and
    whether it is the run's `final` one. Mistaken options are refused before any job starts; a job
    that fails later is listed in `failures`, and the rest go on.
    """
    world, _ = open_world(world)
    varied: dict[str, Any] = {"learner": learners} if learners else {}
    seeds = range(seeds) if isinstance(seeds, int) else seeds
    arms, tests = _combinations(varied | dict(vary or {})), _combinations(test_on or {})
    if not 0 < len(variants or [0]) * len(arms) * len(seeds) <= MAX_JOBS:
        raise RRLError(f"a comparison needs from 1 to {MAX_JOBS:,} jobs")
    if any(len(set(map(repr, each))) < len(each) for each in (seeds, arms, tests)):
        raise RRLError("a seed, a learner or a value is given twice")
    for changes in tests:
        world.domain.checked(changes)
    for size in test_episodes, 1 if test_max_steps is None else test_max_steps:
        if not isinstance(size, Integral) or size < 1:
            raise RRLError(f"a test needs at least one episode, of at least one step, not {size!r}")
    scoring = {"episodes": test_episodes, "max_steps": test_max_steps}
    planned: list[tuple[Row, Job]] = []
    for name, variant in (variants or {"": {}}).items():
        for arm, seed in itertools.product(arms, seeds):
            job = _job(world, {**options, **variant, **arm}, seed, tests, scoring, measure)
            row = {"variant": name} if variants else {}
            row["learner"] = learner_name(job.training["learner"])
            row |= {option: label(value) for option, value in arm.items() if option != "learner"}
            planned.append((row | {"seed": seed}, job))
    folder = None if out is None else Path(out)
    with locked(folder) if folder else contextlib.nullcontext():
        if folder:
            Comparison.claim(folder, overwrite=overwrite)
        results = _results([job for _, job in planned], folder, jobs, scheduler, on_progress)
        comparison = _collected(world, [row for row, _ in planned], results)
        if folder:
            commit(folder, comparison.files())
    return comparison


def _listed(values: Any) -> Any:
    return values if isinstance(values, list | tuple | range | np.ndarray) else [values]


def _combinations(values: Mapping[str, Any]) -> list[dict[str, Any]]:
    lists = list(map(_listed, values.values()))
    if not 0 < math.prod(map(len, lists)) <= MAX_JOBS:
        raise RRLError(f"{', '.join(values)}: give from 1 to {MAX_JOBS:,} combinations of values")
    return [dict(zip(values, row, strict=True)) for row in itertools.product(*lists)]


def _job(
    world: World,
    options: dict[str, Any],
    seed: int,
    tests: list[dict[str, Any]],
    scoring: dict[str, Any],
    measure: Measure | None,
) -> Job:
    at, guide = _listed(options.pop("at", ())), options.pop("guide", ())
    if len(at) > MAX_JOBS or not all(isinstance(n, Real) and 0 <= float(n) < 1e9 for n in at):
        raise RRLError(f"at needs up to {MAX_JOBS:,} numbers from 0 up, not {at}")
    at = [label(point) for point in at]
    asked = {n: options.pop(n, None) for n in ("learner", "episodes", "seconds", "curriculum")}
    if at and asked["episodes"] is None and asked["seconds"] is None:
        asked["episodes"] = max(at)
    world = world.with_parameters(**{n: options.pop(n) for n in world.parameters if n in options})
    known = [*world.parameters, *Config.of(world, **asked).settings.names()]
    for name in options.keys() - known:
        raise unknown("parameter or setting", name, known)
    config = Config.of(world, settings=options, seed=seed, **asked)
    training: dict[str, Any] = config.to_data() | {"learner": config.learner}
    settings = training.pop("settings")
    if training["curriculum"]:
        world.domain.checked({name: values[0] for name, values in training["curriculum"].items()})
    traces = guidance(guide(world, seed) if callable(guide) else guide, world)
    return Job(
        world.domain.sources,
        world.domain.changed(world.parameters),
        training | settings | {"guide": traces},
        at,
        tests,
        scoring | {"seed": seed},
        measure,
        world.maker,
    )


def _results(
    wanted: list[Job],
    folder: Path | None,
    jobs: int | None,
    scheduler: str | None,
    on_progress: OnProgress,
) -> list[dict[str, Any]]:
    keys = [job.key for job in wanted]
    done = {}
    if folder:
        for key in keys:
            with contextlib.suppress(RRLError, KeyError):  # missing or damaged, so it is done again
                record = read_record(folder / "jobs" / f"{key}.json")
                done[key] = {"rows": record["rows"], "run": record["run"]}
    pending = {key: job for key, job in zip(keys, wanted, strict=True) if key not in done}
    total = len(done) + len(pending)
    for key, result in scheduling.results(pending, jobs, scheduler):
        if folder and "error" not in result:
            write_atomically(folder / "jobs" / f"{key}.json", record_text(result, indent=None))
        done[key] = result
        on_progress(Progress(len(done) / total, f"{len(done)} of {total} jobs"))
    return [done[key] for key in keys]


def _collected(world: World, labels: list[Row], results: list[dict[str, Any]]) -> Comparison:
    factors = [name for name in labels[0] if name != "seed"]
    comparison = Comparison(world.domain.name, factors, [], [], [])
    for job, result in zip(labels, results, strict=True):
        if "error" in result:
            comparison.failures.append(job | {"error": result["error"]})
            continue
        comparison.runs.append(job | result["run"])
        end = max(row["at"] for row in result["rows"])
        for row in result["rows"]:
            comparison.rows.append(job | row | job | {"final": row["at"] == end})
    return comparison
