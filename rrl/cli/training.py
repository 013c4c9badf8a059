"""`rrl train`."""

import itertools
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import rrl
from rrl.cli.options import (
    Background,
    Parameters,
    Problems,
    SettingValues,
    WorldName,
    progress_bar,
    several,
)
from rrl.errors import RRLError
from rrl.formats.assignments import read_assignments


def train(
    world: WorldName,
    parameter: Parameters = None,
    learner: Annotated[
        str | None,
        typer.Option(
            help="auto (the default), replay, rollout, pddl, tg, tilde, table, model or imitation."
        ),
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="Train for this many episodes.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Train for this long.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same policy.")] = None,
    setting: SettingValues = None,
    curriculum: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,C", help="Train with each value of a parameter in turn."),
    ] = None,
    validate_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="The larger case where the policy must hold too. [default: sizes times 2 and 3]",
        ),
    ] = None,
    guide: Annotated[
        list[Path] | None, typer.Option(help="A trace file to learn from too.")
    ] = None,
    problems: Problems = None,
    background: Background = None,
    start_from: Annotated[
        Path | None,
        typer.Option(
            metavar="POLICY", help="Begin with a run's learning, or with a file of rules."
        ),
    ] = None,
    logs: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Learn from these traces or JSON Lines alone, with no simulator."
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="The run folder. [default: a new one in runs/]"),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in --out.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run in --out.")
    ] = False,
) -> None:
    """Learn a policy, print it, save it in a run folder, and say how well it does."""
    if out is None and not resume:
        out = _unused_folder(_name(world))
    with progress_bar("training") as report:
        run = rrl.train(
            world,
            learner,
            parameters=read_assignments(parameter),
            problems=problems or (),
            background=background,
            episodes=episodes,
            seconds=seconds,
            seed=seed,
            curriculum=several(curriculum),
            validate_on=read_assignments(validate_on),
            guide=guide or (),
            start_from=start_from,
            logs=logs or (),
            out=out,
            resume=resume,
            overwrite=overwrite,
            on_progress=report,
            **_settings(setting),
        )
    print(run.policy)
    ending = "Interrupted after" if run.interrupted else "Trained for"
    totals = f"{run.episodes:,} episode{'s' * (run.episodes != 1)}"
    totals = f"{totals}, {run.steps:,} steps, " * (not logs) + f"{run.seconds:.1f} s"
    print(f"\n{ending} {totals}. Saved in {out}", file=sys.stderr)
    if run.interrupted:
        raise typer.Exit(130)
    print(f"\n{rrl.agreement(run) if logs else rrl.summarize(run)}", file=sys.stderr)


def _settings(texts: list[str] | None) -> dict[str, Any]:
    settings = read_assignments(texts)
    for name in settings.keys() & {"world", "learner", *(rrl.train.__kwdefaults__ or ())}:
        raise RRLError(f"{name} is not a setting of the learner; see `rrl train --help`")
    return settings


def _name(world: str) -> str:
    from rrl.world.loading import world_name

    return world_name(Path(world))


def _unused_folder(name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(path for each in names if not (path := Path("runs", each)).exists())
