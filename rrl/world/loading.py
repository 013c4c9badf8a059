"""From what a user names to a world.

A *front end* is a module that compiles another language to a Prolog world. It offers:

- `open_files(path, problems, background)`: the world, and any guidance beside its problems
- `world_name(path)`
- `at_problem(world, path)`: the same world, with each episode starting from another problem
- `origin(world)`: what the world was made from, or `None` if it did not make it
"""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from rrl import engine
from rrl.errors import RRLError, unknown
from rrl.formats.files import PathLike, Paths
from rrl.world.compiling import file_stem
from rrl.world.domain import Domain
from rrl.world.episodes import Episode
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World

WorldLike: TypeAlias = World | PathLike
Parameters: TypeAlias = Mapping[str, Any] | None

FRONT_ENDS = {".pddl": "rrl.world.pddl", ".rddl": "rrl.world.rddl"}
"""By the suffix of a domain's file. The first also takes any other file that has problems."""
GYM = "gym:"
_WORLDS = engine.PROLOG_FOLDER / "worlds"


def built_in_worlds() -> list[str]:
    return sorted(path.stem for path in _WORLDS.glob("*.pl"))


def load_world(world: PathLike, /, **parameters: Any) -> PrologWorld:
    """Load a built-in world by name, or a Prolog file by path.

    Each keyword sets a parameter. Given a range or a list, each episode draws one of its values.
    """
    domain = Domain(path := world_path(world))
    if "start" not in domain.defines:
        raise RRLError(f"{path}: a world must define start/1, or else learn from --logs")
    return PrologWorld(domain, parameters)


def world_path(world: PathLike) -> Path:
    path = Path(world)
    if isinstance(world, str) and world in built_in_worlds():
        path = _WORLDS / f"{world}.pl"
    elif not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise unknown("world", str(world), [*built_in_worlds(), "the path of a .pl file"])
    elif path.suffix.lower() in FRONT_ENDS:
        raise RRLError(f"{path} is a domain, which needs problems (--problems, or problems=)")
    return path


def open_world(
    world: WorldLike,
    parameters: Parameters = None,
    problems: Paths = (),
    background: PathLike | None = None,
) -> tuple[World, list[Episode]]:
    """Return a copy of a world, given in any form, and the guidance that comes with it."""
    if isinstance(world, str | os.PathLike) and (front_end := _front_end(Path(world), problems)):
        opened, plans = front_end.open_files(world, problems, background)
        return opened.with_parameters(**parameters or {}), plans
    if problems or background:
        raise RRLError("--problems and --background are for a PDDL domain's file, or one in RDDL")
    if is_environment(world):
        loading = import_module("rrl.world.gym_world")
        return loading.from_gymnasium(str(world).removeprefix(GYM), **parameters or {}), []
    if isinstance(world, str | os.PathLike):
        world = load_world(world)
    return world.with_parameters(**parameters or {}), []


def is_environment(world: object) -> bool:
    """Whether this names a Gymnasium environment, as `gym:CartPole-v1` does."""
    return isinstance(world, str) and world.startswith(GYM) and not Path(world).exists()


def world_name(path: Path) -> str:
    """Return the name that the world in a file will have."""
    if is_environment(str(path)):
        return file_stem(str(path).removeprefix(GYM))
    front_end = _front_end(path, ())
    return str(front_end.world_name(path)) if front_end else path.stem


def at_problem(world: World, problem: PathLike) -> World:
    """Return the world in which each episode starts from this file of its front end."""
    for front_end in map(import_module, FRONT_ENDS.values()):
        if front_end.origin(world) is not None:
            found: World = front_end.at_problem(world, problem)
            return found
    raise RRLError(
        f"the world {world.domain.name} is not of a planning domain, so it has no problems"
    )


def have_same_origin(world: World, other: World) -> bool:
    """Whether a front end made both from the same files, perhaps in different releases."""
    origins = (import_module(name).origin for name in FRONT_ENDS.values())
    return any(origin(world) is not None and origin(world) == origin(other) for origin in origins)


def _front_end(path: Path, problems: Paths) -> ModuleType | None:
    name = FRONT_ENDS.get(path.suffix.lower(), next(iter(FRONT_ENDS.values())) if problems else "")
    return import_module(name) if name else None
