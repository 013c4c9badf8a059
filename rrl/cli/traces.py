"""The commands that make and show episodes."""

import itertools
import random
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import rrl
from rrl.cli.options import Overwrite, Parameters, Seed, WorldName, progress_bar
from rrl.formats.assignments import read_assignments


def record(
    world: Annotated[
        str, typer.Argument(metavar="WORLD", help="A built-in name, a file, or a run folder.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The trace file to write.")],
    parameter: Parameters = None,
    episodes: Annotated[int, typer.Option(help="Episodes to play.")] = 10,
    run: Annotated[
        str | None, typer.Option("--run", metavar="POLICY", help="Let this run, or rules, play.")
    ] = None,
    random_moves: Annotated[
        float, typer.Option(metavar="CHANCE", help="Draw this share of the moves at random.")
    ] = 0,
    max_steps: Annotated[
        int | None, typer.Option(help="Stop an episode here. [default: as for eval]")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Save a trace of the world's expert, or of a saved policy."""
    with progress_bar("recording") as report:
        played = rrl.record(
            world,
            run,
            parameters=read_assignments(parameter),
            episodes=episodes,
            seed=seed,
            random_moves=random_moves,
            max_steps=max_steps,
            out=out,
            overwrite=overwrite,
            on_progress=report,
        )
    _report(played, out)


def play(
    world: WorldName,
    parameter: Parameters = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The trace file to write. [default: WORLD.trace]"),
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="Stop after this many episodes.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="The same seed gives the same starts. [default: a new one]")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Play a world at the keyboard, and save the trace."""
    out = out or _unused_file(Path(world).stem)
    seed = random.randrange(10**6) if seed is None else seed
    played = rrl.play_at_keyboard(
        world,
        out,
        parameters=read_assignments(parameter),
        episodes=episodes,
        seed=seed,
        overwrite=overwrite,
    )
    if played:
        _report(played, out)
    else:
        print("No move was made, so nothing was saved.", file=sys.stderr)


def watch(
    source: Annotated[
        str,
        typer.Argument(metavar="RUN", help="A policy, a trace, or a world with an expert."),
    ],
    parameter: Parameters = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a GIF instead.")] = None,
    episodes: Annotated[
        int | None, typer.Option(help="Episodes to show. [default: 1, or all of a trace]")
    ] = None,
    max_steps: Annotated[
        int | None, typer.Option(help="Stop an episode here. [default: 300, or all of a trace]")
    ] = None,
    delay: Annotated[float, typer.Option(help="Seconds for each step.")] = 0.25,
    world: Annotated[
        str | None, typer.Option(help="The world of rules, or of a trace if it is not built in.")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Show a policy or a trace, in the terminal or as a GIF."""
    played = rrl.watch(
        source,
        episodes,
        parameters=read_assignments(parameter),
        world=world,
        max_steps=max_steps,
        seed=seed,
        gif=gif,
        delay=delay,
        overwrite=overwrite,
    )
    if gif:
        _report(played, gif)


def _unused_file(name: str) -> Path:
    files = (Path(f"{name}{f'-{n}' * (n > 1)}.trace") for n in itertools.count(1))
    return next(file for file in files if not file.exists())


def _report(episodes: "Sequence[rrl.Episode]", path: Path) -> None:
    steps = sum(len(episode.transitions) for episode in episodes)
    mean = statistics.fmean(episode.total_reward for episode in episodes)
    count = f"{len(episodes):,} episode{'s' * (len(episodes) > 1)}"
    print(f"Saved {count} in {path}: {steps:,} steps, mean return {mean:.6g}", file=sys.stderr)
