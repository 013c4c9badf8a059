"""From what a user names to a world. This is the only place that knows the front ends."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from rrl import engine
from rrl.errors import RRLError, unknown
from rrl.formats.files import PathLike, Paths
from rrl.world.domain import Domain
from rrl.world.episodes import Episode
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World

WorldLike: TypeAlias = World | PathLike
Parameters: TypeAlias = Mapping[str, Any] | None

_WORLDS = engine.PROLOG_FOLDER / "worlds"


def built_in_worlds() -> list[str]:
    return sorted(path.stem for path in _WORLDS.glob("*.pl"))


def load_world(world: PathLike, /, **parameters: Any) -> PrologWorld:
    """Load a built-in world by name, or a Prolog file by path.

    Each keyword sets a parameter. Given a range or a list, each episode draws one of its values.
    """
    path = Path(world)
    if isinstance(world, str) and world in built_in_worlds():
        path = _WORLDS / f"{world}.pl"
    elif not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise unknown("world", str(world), [*built_in_worlds(), "the path of a .pl file"])
    elif _is_pddl(path):
        raise RRLError(f"{path} is a PDDL domain, which needs problems: see rrl.load_pddl")
    domain = Domain(path)
    if "start" not in domain.defines:
        raise RRLError(f"{path}: a world must define start/1")
    return PrologWorld(domain, parameters)


def open_world(
    world: WorldLike,
    parameters: Parameters = None,
    problems: Paths = (),
    background: PathLike | None = None,
) -> tuple[World, list[Episode]]:
    """Return a copy of a world, given in any form, and the guidance that comes with it."""
    plans: list[Episode] = []
    if isinstance(world, str | os.PathLike) and (problems or _is_pddl(Path(world))):
        from rrl.world import pddl  # slow to import

        world = pddl.load_pddl(world, problems, background)
        plans = pddl.load_plans(world, problems)
    elif problems or background:
        raise RRLError("--problems and --background are for a PDDL domain's file")
    elif isinstance(world, str | os.PathLike):
        world = load_world(world)
    return world.with_parameters(**parameters or {}), plans


def world_name(path: Path) -> str:
    """Return the name that the world in a file will have."""
    if not _is_pddl(path):
        return path.stem
    from rrl.formats.pddl import read_domain

    return read_domain(path).name


def have_same_origin(world: World, other: World) -> bool:
    """Whether a front end made both from the same files, perhaps in different releases."""
    from rrl.world.pddl import origin

    return origin(world) is not None and origin(world) == origin(other)


def _is_pddl(path: Path) -> bool:
    return path.suffix.lower() == ".pddl"
