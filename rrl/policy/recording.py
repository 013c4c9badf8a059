"""Playing episodes to keep: an expert's, or a policy's."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rrl.errors import RRLError
from rrl.formats.files import claim
from rrl.policy.episodes import Actor, Episode, play
from rrl.policy.evaluation import MAX_STEPS, Acts
from rrl.policy.traces import save_traces
from rrl.seeds import derived_seed
from rrl.world import Action, State, World


def record(
    world: World,
    policy: Acts | None = None,
    *,
    episodes: int = 10,
    seed: int = 0,
    random_moves: float = 0,
    max_steps: int = MAX_STEPS,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_episode: Callable[[], object] = lambda: None,
) -> list[Episode]:
    """Play `policy`, or else the world's expert, and return the episodes.

    Args:
        seed: the starts are drawn apart from those of training and of evaluation.
        random_moves: the chance that a move is drawn at random instead, for imperfect play.
        out: a trace file to write.
    """
    if episodes < 1 or max_steps < 1:
        raise RRLError("there must be at least one episode, of at least one step")
    if not 0 <= random_moves <= 1:
        raise RRLError(f"the chance of a random move must be from 0 to 1, not {random_moves}")
    player = None if random_moves == 1 else _expert(world) if policy is None else policy.act
    if out is not None:
        claim(Path(out), overwrite=overwrite)
    rng = np.random.default_rng(derived_seed(seed, "random moves"))

    def act(state: State) -> Action:
        if player is None or rng.random() < random_moves:
            return state.actions[rng.integers(len(state.actions))]
        return player(state)

    played = []
    for number in range(episodes):
        played.append(play(world, act, max_steps, derived_seed(seed, "recording", number)))
        on_episode()
    world.close()
    if out is not None:
        noise = f", with {100 * random_moves:g}% of moves at random" if random_moves else ""
        save_traces(out, world, played, f"{_described(policy)}{noise}; seed {seed}", overwrite=True)
    return played


def _expert(world: World) -> Actor:
    if "expert" not in world.domain.defines or not hasattr(world, "expert"):
        raise RRLError(
            f"the world {world.domain.name} has no expert/1: "
            "name a saved run instead, or play it yourself with `rrl play`"
        )
    expert: Actor = world.expert
    return expert


def _described(policy: Acts | None) -> str:
    if policy is None:
        return "the program expert/1 of the world"
    run = getattr(policy, "record", {})
    if not {"learner", "episodes"} <= run.keys():
        return "a policy"
    return f"a policy that {run['learner']} learned in {run['episodes']} episodes"
