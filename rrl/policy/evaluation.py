"""Scoring a policy, with no exploration and no learning."""

import os
import statistics
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from rrl.errors import RRLError
from rrl.intervals import score_interval
from rrl.policy.base import Policy, PolicyLike, load_policy
from rrl.progress import OnProgress, Progress, quietly
from rrl.search.simulator import Game, Trial, play_game
from rrl.seeds import derived_seed
from rrl.world import Action, State, World, transitions
from rrl.world.episodes import step_limits
from rrl.world.loading import Parameters, WorldLike, open_world


class Acts(Protocol):
    def act(self, state: State) -> Action: ...


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    mean_return: float
    """The mean sum of rewards, undiscounted."""
    return_interval: tuple[float, float] | None
    """A 95% confidence interval for that mean; none for one episode."""
    mean_steps: float
    stopped: int
    """Episodes cut off at the step limit."""
    solved: float | None
    """The share that reached the goal, if the world has one."""
    optimal: float | None
    """The share that did so in the fewest steps, if the world has `optimal_steps/1`."""

    def to_data(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        interval = self.return_interval
        spread = f" (95%: {interval[0]:.4g} to {interval[1]:.4g})" if interval else ""
        lines = {
            "episodes": f"{self.episodes} ({self.stopped} stopped at the step limit)",
            "mean return": f"{self.mean_return:.6g}{spread}",
            "mean steps": f"{self.mean_steps:.6g}",
        }
        shares = {"solved": self.solved, "optimal": self.optimal}
        lines |= {name: f"{share:.1%}" for name, share in shares.items() if share is not None}
        return "\n".join(f"{name:<12} {text}" for name, text in lines.items())


def evaluate(
    policy: Acts | PolicyLike,
    world: WorldLike | None = None,
    *,
    parameters: Parameters = None,
    episodes: int = 100,
    max_steps: int | None = None,
    skip_visited: bool = False,
    seed: int = 0,
    on_progress: OnProgress = quietly,
) -> Evaluation:
    """Play a policy, or that of a run folder, in `world`: by default the one it was trained in.

    Args:
        max_steps: by default a limit that grows with the case, and stops a loop sooner.
        skip_visited: pass over an action that leads to a state seen before, as `solve` does.
        seed: each episode's start depends on it alone, and is drawn apart from those of training.
    """
    policy, world = player_and_world(policy, world, parameters)
    if episodes < 1 or (max_steps is not None and max_steps < 1):
        raise RRLError("an evaluation needs at least one episode, of at least one step")
    games, optimal, domain = [], 0, world.domain
    for episode in range(episodes):
        start = world.start(luck := derived_seed(seed, "evaluation", episode))
        if skip_visited:
            trial = Trial(start, luck + 1, max_steps or step_limits(world, start)[1])
            games.append(game := _skipping(policy, world, trial))
        else:
            games.append(game := Game.of(start, transitions(world, policy.act, start, max_steps)))
        if game.solved and "optimal_steps" in domain.defines:
            optimal += game.steps <= domain.optimal_steps(start)
        on_progress(Progress(len(games) / episodes))
    world.close()
    returns = [game.total for game in games]
    return Evaluation(
        episodes=episodes,
        mean_return=statistics.fmean(returns),
        return_interval=score_interval(returns),
        mean_steps=statistics.fmean(game.steps for game in games),
        stopped=sum(not (game.solved or game.lost) for game in games),
        solved=statistics.fmean(game.solved for game in games) if domain.has_ending else None,
        optimal=optimal / episodes if "optimal_steps" in domain.defines else None,
    )


def player_and_world(
    policy: Acts | PolicyLike, world: WorldLike | None, parameters: Parameters
) -> tuple[Acts, World]:
    """Load whichever is given by name."""
    player = load_policy(policy) if isinstance(policy, str | os.PathLike) else policy
    if not hasattr(player, "act") or not (world or isinstance(player, Policy)):
        raise RRLError("give a policy (run.policy, or a run folder), and then perhaps a world")
    return player, open_world(world or load_policy(player).world, parameters)[0]  # type: ignore[arg-type]


def _skipping(policy: Acts, world: World, trial: Trial) -> Game:
    if not (isinstance(policy, Policy) and world.capabilities.restartable):
        raise RRLError("to skip visited states, both the policy and the world must be in Prolog")
    return play_game(world, policy.clauses(), trial, skip_visited=True)
