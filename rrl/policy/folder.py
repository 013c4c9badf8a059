"""A run folder, which stands alone: it carries its own world and Prolog runtime."""

import hashlib
import textwrap
from functools import cache
from pathlib import Path
from typing import Any

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import OVERWRITE, read_text
from rrl.formats.folders import Files, finish_commit
from rrl.formats.records import expecting_fields, read_record, record_text
from rrl.formats.templates import filled
from rrl.formats.upgrades import upgraded_policy
from rrl.logic.terms import show
from rrl.world import Domain, PrologWorld, World

CHECKPOINT, CURVE, RECORD, DATA = "checkpoint.zip", "curve.csv", "run.json", "policy.json"
PROGRAM, WORLD, RUNTIME = "policy.pl", "world", "runtime"


def holds_run(folder: Path) -> bool:
    """Whether writing a run here would replace anything."""
    names = CHECKPOINT, CURVE, RECORD, DATA, PROGRAM, WORLD, RUNTIME
    return any((folder / name).exists() for name in names)


def claim(folder: Path, *, overwrite: bool) -> None:
    """Make sure that a new run may go here."""
    if holds_run(folder) and not overwrite:
        raise RRLError(f"{folder} already holds a run; choose another folder, {OVERWRITE}")


def world_files(world: World) -> Files:
    files: Files = {f"{WORLD}/{name}": text for name, text in world.domain.sources.items()}
    return files | _runtime()


@cache
def _runtime() -> dict[str, str]:
    paths = sorted(engine.PROLOG_FOLDER.glob(f"{RUNTIME}/*.pl"))
    return {f"{RUNTIME}/{path.name}": read_text(path) for path in paths}


def policy_files(
    world: World, picture: str, clauses: str, data: dict[str, Any], record: dict[str, Any]
) -> Files:
    domain = world.domain
    main = f"{WORLD}/{next(iter(domain.sources))}"
    program = filled(
        "policy",
        picture=textwrap.indent(picture, "%   ", lambda _: True),
        runtime=show(hashlib.sha256("".join(_runtime().values()).encode()).hexdigest()[:16]),
        world=show(main),
        parameters=domain.parameters_text(world.parameters, drawn=True),
        clauses=clauses,
    )
    place = {"world": main, "parameters": domain.changed(world.parameters)}
    return {
        PROGRAM: program,
        DATA: record_text(data, indent=None),
        RECORD: record_text(record | place),
    }


def read_run(folder: Path) -> tuple[World, dict[str, Any], dict[str, Any]]:
    """Return a folder's own copy of the world, its policy as data, and its record."""
    finish_commit(folder)
    if not (folder / RECORD).is_file():
        raise RRLError(f"{folder} is not a run folder: it has no {RECORD}")
    record = read_record(folder / RECORD)
    with expecting_fields(folder / RECORD):
        world = PrologWorld(Domain(folder / record["world"]), record["parameters"])
    data = read_record(folder / DATA)
    with expecting_fields(folder / DATA):
        return world, upgraded_policy(data), record
