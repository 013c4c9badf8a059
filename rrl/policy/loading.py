"""From what a user names to a policy: a run folder, a file of rules, or a baseline."""

import os
from importlib import import_module
from pathlib import Path
from typing import Protocol

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.records import expecting_fields
from rrl.policy import folder
from rrl.policy.base import Policy, PolicyLike, policy_from_data
from rrl.policy.baselines import BASELINES
from rrl.policy.rules import read_rules
from rrl.world import Action, Domain, PrologWorld, State, World
from rrl.world.loading import (
    Parameters,
    WorldLike,
    built_in_worlds,
    is_environment,
    open_world,
    world_path,
)


class Acts(Protocol):
    def act(self, state: State) -> Action: ...


@engine.exclusively()
def load_policy(
    path: PolicyLike, world: WorldLike | None = None, *, parameters: Parameters = None
) -> Policy:
    """Load a run folder, a file of rules, or the baseline `expert` or `random`.

    Each is a program, as a Python script is: load only those that you trust.

    Args:
        world: for rules or a baseline, the world or a run folder of it. A run folder has its own.
        parameters: those of the world to change.
    """
    if isinstance(path, Policy) or not needs_world(path):
        if world is not None:
            raise RRLError("a run has its own copy of its world, and takes no other")
        policy = path if isinstance(path, Policy) else _read_run(Path(path))
        return policy.with_parameters(**parameters) if parameters else policy
    if world is None:
        raise RRLError(f"{path} is not a run folder, so name its world (--world, or world=)")
    opened = named_world(world, parameters)
    return read_rules(Path(path), opened) if Path(path).is_file() else BASELINES[str(path)](opened)


def load_run(path: PolicyLike) -> Policy:
    """The same, for a use that needs more than a choice of action."""
    if needs_world(path):
        raise RRLError(f"{path} is not a run folder, and only a run has Q-values or a model")
    return load_policy(path)


def needs_world(policy: object) -> bool:
    """Whether this names a file of rules or a baseline."""
    if not isinstance(policy, str | os.PathLike):
        return False
    return Path(policy).is_file() or (str(policy) in BASELINES and not Path(policy).is_dir())


def is_run_folder(world: object) -> bool:
    is_path = isinstance(world, str | os.PathLike) and world not in built_in_worlds()
    return is_path and Path(world).is_dir()  # type: ignore[arg-type]


def named_world(world: WorldLike, parameters: Parameters = None) -> World:
    """Return a copy of a world, given in any form. A run folder stands for its own."""
    if is_environment(world):
        return open_world(world, parameters)[0]
    if isinstance(world, str | os.PathLike):
        is_run = is_run_folder(world)  # a vocabulary, with no start/1, will do too
        world = (
            folder.read_run(Path(world))[0]
            if is_run
            else PrologWorld(Domain(world_path(world)), {})
        )
    return world.with_parameters(**parameters or {})


def player_and_world(
    policy: Acts | PolicyLike, world: WorldLike | None, parameters: Parameters
) -> tuple[Acts, World]:
    """Load whichever is given by name. The world is by default the policy's own."""
    if isinstance(policy, str | os.PathLike):
        if needs_world(policy):
            loaded = load_policy(policy, world, parameters=parameters)
            return loaded, loaded.world.with_parameters()
        policy = load_policy(policy)
    if isinstance(policy, Policy):
        return policy, named_world(world or _playable(policy.world), parameters)
    if not hasattr(policy, "act") or not world:
        raise RRLError("give a policy (run.policy, or a run folder), and then perhaps a world")
    return policy, named_world(world, parameters)


def _playable(world: World) -> World:
    """Only play needs a saved run's environment, so Gymnasium is imported no sooner."""
    if isinstance(world, PrologWorld) and not world.capabilities.restartable:
        played: World = import_module("rrl.world.gym_world").with_environment(world)
        return played
    return world


def _read_run(path: Path) -> Policy:
    if path.suffix == ".pl" and not path.exists():
        raise RRLError(f"{path}: No such file or directory")
    world, data, record = folder.read_run(path)
    with expecting_fields(path / folder.DATA):
        policy = policy_from_data(world, data)
        policy.clauses()  # so that damage shows now
    policy.record = record
    return policy
