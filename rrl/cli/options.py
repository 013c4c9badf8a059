"""Options that several commands take, and the progress bar that they show."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import rrl
from rrl.errors import RRLError
from rrl.formats.assignments import read_assignments
from rrl.progress import OnProgress, Progress

if TYPE_CHECKING:
    from rrl.world.loading import WorldLike

WorldName = Annotated[str, typer.Argument(metavar="WORLD", help="A built-in name, or a file.")]
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")]
PolicyName = Annotated[
    str,
    typer.Argument(metavar="POLICY", help="A run folder, a file of rules, `expert` or `random`."),
]
InWorld = Annotated[
    str | None,
    typer.Option(
        "--world",
        metavar="WORLD",
        help="The world of rules or a baseline: a built-in name, a file, or a run folder.",
    ),
]
Parameters = Annotated[
    list[str] | None,
    typer.Option(
        "--parameter",
        "-p",
        metavar="NAME=VALUE",
        help="Set a parameter of the world. With 3..5 or a,b each episode draws a value.",
    ),
]
SettingValues = Annotated[
    list[str] | None,
    typer.Option("--set", "-s", metavar="NAME=VALUE", help="Change a setting of the learner."),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is there already.")]
SkipVisited = Annotated[
    bool, typer.Option(help="Pass over an action that leads to a state seen before.")
]
Problems = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR",
        help="For PDDL or RDDL: a folder of problems, or one. A .plan beside one is guidance.",
    ),
]
Background = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="For PDDL or RDDL: more background predicates, in Prolog."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def world_of(world: str | None, problems: Any, background: Path | None) -> "WorldLike | None":
    """Return what `--world` names, which for a PDDL domain needs the other two options."""
    if world is None and (problems or background):
        raise RRLError("--problems and --background go with a PDDL domain, given by --world")
    if world and (problems or background):
        load = rrl.load_rddl if world.lower().endswith(".rddl") else rrl.load_pddl
        return load(world, problems or (), background)
    return world


def is_domain(world: str | None) -> bool:
    return bool(world and Path(world).is_file() and Path(world).suffix != ".pl")


def several(texts: list[str] | None) -> dict[str, Any]:
    """Read options of the form `NAME=A,B,C`, which may have just one value."""
    values = read_assignments(texts).items()
    return {name: x if isinstance(x, list | range) else [x] for name, x in values}


@contextmanager
def progress_bar(title: str) -> Iterator[OnProgress]:
    """Yield a callback that draws a bar. Away from a terminal, it prints each tenth."""
    if not sys.stderr.isatty():
        shown = 0

        def log(done: Progress) -> None:
            nonlocal shown
            if done.note and int(done.share_done * 10) > shown:
                shown = int(done.share_done * 10)
                print(f"{title} {done.share_done:4.0%}  {done.note}", file=sys.stderr)

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = progress.Progress.get_default_columns()
    note = progress.TextColumn("{task.fields[note]}", markup=False)
    with progress.Progress(*columns, note, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1, note="")
        yield lambda done: bar.update(task, completed=done.share_done, note=done.note)
