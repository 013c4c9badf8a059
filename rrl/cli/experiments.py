"""The commands that run many seeds."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from rrl.cli.options import InWorld, Overwrite, Parameters, SettingValues, progress_bar, several
from rrl.formats.assignments import read_assignments

Jobs = Annotated[int | None, typer.Option(min=1, help="Processes. [default: one for each core]")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the jobs on this Dask cluster.")
]
TestOn = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=A,B", help="Score policies under each value of a parameter."),
]


def compare(
    world: Annotated[
        str,
        typer.Argument(
            metavar="WORLD", help="A world, or a .toml file whose keys the options then replace."
        ),
    ],
    learner: Annotated[
        list[str] | None,
        typer.Option("--learner", "--learners", metavar="A,B", help="The learners to compare."),
    ] = None,
    parameter: Parameters = None,
    setting: SettingValues = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Try each value of a setting or a parameter."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(help="Runs of each. [default: 5]")] = None,
    episodes: Annotated[int | None, typer.Option(help="Episodes in each run.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Seconds for each run.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="A,B", help="Score each run at these episodes too.")
    ] = None,
    guide: Annotated[list[Path] | None, typer.Option(help="A trace file for every run.")] = None,
    curriculum: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="Train with each value of a parameter in turn."),
    ] = None,
    test_on: TestOn = None,
    test_episodes: Annotated[
        int | None, typer.Option(help="Episodes for each score. [default: 100]")
    ] = None,
    test_max_steps: Annotated[int | None, typer.Option(help="Stop a test episode here.")] = None,
    out: Annotated[Path | None, typer.Option(help="Its folder. [default: results/WORLD]")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Train learners x settings x seeds on all cores. Run again, it does only what is missing."""
    from rrl import experiments
    from rrl.experiments.description import keywords

    flags = {
        "learners": [name.strip() for names in learner or () for name in names.split(",")],
        "parameters": read_assignments(parameter),
        "settings": read_assignments(setting),
        "vary": read_assignments(vary),
        "seeds": seeds,
        "episodes": episodes,
        "seconds": seconds,
        "at": at and read_assignments([f"at={at}"])["at"],
        "guide": guide,
        "curriculum": several(curriculum),
        "test_on": read_assignments(test_on),
        "test_episodes": test_episodes,
        "test_max_steps": test_max_steps,
    }
    described = world.lower().endswith(".toml")
    options = experiments.read_comparison(world) if described else {"world": world}
    options |= keywords({n: v for n, v in flags.items() if v not in (None, [], {})})
    out = out or Path("results", Path(world).stem)
    with progress_bar("comparing") as bar:
        result = experiments.compare(
            **options, out=out, overwrite=overwrite, jobs=jobs, scheduler=scheduler, on_progress=bar
        )
    print(result)
    print(f"\nSaved in {out / 'results.csv'}. For a page: rrl report {out}", file=sys.stderr)
    if result.failures:
        sys.exit(f"{len(result.failures)} of {len(result.failures + result.runs)} jobs failed")


def report(
    folder: Annotated[Path, typer.Argument(help="The folder of a run or a comparison; or rules.")],
    world: InWorld = None,
    out: Annotated[
        Path | None, typer.Option(help="The page. [default: FOLDER/report.html]")
    ] = None,
    title: Annotated[str | None, typer.Option(help="Its heading.")] = None,
    test_on: TestOn = None,
    test_episodes: Annotated[int, typer.Option(help="Episodes for each score of a run.")] = 30,
    overwrite: Overwrite = False,
) -> None:
    """Write one self-contained HTML page, and its figures as SVG and PNG."""
    from rrl import experiments

    options: Any = {"test_on": several(test_on), "test_episodes": test_episodes}
    print(experiments.report(folder, world, out=out, title=title, overwrite=overwrite, **options))


def reproduce(
    name: Annotated[str | None, typer.Argument(help="A study. With none, list them.")] = None,
    full: Annotated[bool, typer.Option("--full", help="The full size, not the quick.")] = False,
    out: Annotated[Path | None, typer.Option(help="Its folder. [default: results/NAME]")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Run one of the experiments behind the docs, and print its findings."""
    from rrl.experiments import studies

    if name is None:
        for each, study in studies.studies().items():
            print(f"{each:<20} {studies.summary(study)}")
        return
    out = out or Path("results", name)
    with progress_bar("comparing") as bar:
        text = studies.reproduce(
            name,
            full=full,
            out=out,
            overwrite=overwrite,
            jobs=jobs,
            scheduler=scheduler,
            on_progress=bar,
        )
    print(text)
    print(f"\nSaved in {out}", file=sys.stderr)
