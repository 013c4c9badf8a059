"""A world and who plays in it, from whatever a user names."""

import os

from rrl.errors import RRLError
from rrl.policy import Policy, load_policy
from rrl.policy.base import PolicyLike
from rrl.policy.loading import Acts, is_run_folder, needs_world, player_and_world
from rrl.world import World
from rrl.world.loading import Parameters, WorldLike, open_world


def load_player(
    world: WorldLike | PolicyLike, policy: Acts | PolicyLike | None, parameters: Parameters
) -> tuple[World, Acts | None]:
    """A policy or a run folder in place of a world plays in its own.

    A world that is only named takes the parameters of the run folder that plays in it.
    """
    is_named = isinstance(world, str | os.PathLike)
    if needs_world(policy):
        player, stage = player_and_world(policy, world, parameters)  # type: ignore[arg-type]
        return stage, player
    if isinstance(world, Policy) or is_run_folder(world):
        policy = load_policy(world)  # type: ignore[arg-type]
        world = policy.world
    stage, _ = open_world(world)
    if isinstance(policy, str | os.PathLike):
        run, policy = policy, load_policy(policy)
        if (trained := policy.world.domain.name) != stage.domain.name:
            raise RRLError(f"{run} was trained in the world {trained}, not in {stage.domain.name}")
        if is_named:
            stage = stage.with_parameters(**stage.domain.changed(policy.world.parameters))
    return stage.with_parameters(**parameters or {}), policy
