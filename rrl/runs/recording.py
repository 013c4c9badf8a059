"""Playing episodes to keep: an expert's, or a policy's."""

from pathlib import Path

import numpy as np

from rrl.errors import RRLError
from rrl.formats.files import PathLike, claim
from rrl.policy.base import PolicyLike
from rrl.policy.loading import Acts
from rrl.progress import OnProgress, Progress, quietly
from rrl.runs.sources import load_player
from rrl.seeds import derived_seed
from rrl.world import Action, Episode, State, play
from rrl.world.loading import Parameters, WorldLike
from rrl.world.traces import save_traces


def record(
    world: WorldLike | PolicyLike,
    policy: Acts | PolicyLike | None = None,
    *,
    parameters: Parameters = None,
    episodes: int = 10,
    seed: int = 0,
    random_moves: float = 0,
    max_steps: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = quietly,
) -> list[Episode]:
    """Play `policy`, or else the world's expert, and return the episodes.

    Args:
        world: a world; or a policy or a run folder, which then plays in its own.
        max_steps: as for `evaluate`.
        seed: the starts are drawn apart from those of training and of evaluation.
        random_moves: the chance that a move is drawn at random instead, for imperfect play.
        out: a trace file to write.
    """
    world, policy = load_player(world, policy, parameters)
    if episodes < 1 or (max_steps is not None and max_steps < 1):
        raise RRLError("there must be at least one episode, of at least one step")
    if not 0 <= random_moves <= 1:
        raise RRLError(f"the chance of a random move must be from 0 to 1, not {random_moves}")
    player = None if random_moves == 1 else world.expert if policy is None else policy.act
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
        on_progress(Progress(len(played) / episodes))
    world.close()
    if out is not None:
        noise = f", with {100 * random_moves:g}% of moves at random" if random_moves else ""
        save_traces(out, world, played, f"{_described(policy)}{noise}; seed {seed}", overwrite=True)
    return played


def _described(policy: Acts | None) -> str:
    if policy is None:
        return "the program expert/1 of the world"
    run = getattr(policy, "record", {})
    if not {"learner", "episodes"} <= run.keys():
        return "a policy"
    return f"a policy that {run['learner']} learned in {run['episodes']} episodes"
