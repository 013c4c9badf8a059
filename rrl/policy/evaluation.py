"""Scoring a policy, with no exploration and no learning."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from rrl.errors import RRLError
from rrl.formats.files import PathLike
from rrl.intervals import score_interval
from rrl.policy.base import Policy, PolicyLike
from rrl.policy.baselines import Baseline
from rrl.policy.loading import Acts, player_and_world
from rrl.progress import OnProgress, Progress, quietly
from rrl.search.simulator import Game, Trial, play_game
from rrl.seeds import derived_seed
from rrl.world import State, World, transitions
from rrl.world.episodes import step_limits
from rrl.world.loading import Parameters, WorldLike, at_problem


class Played(NamedTuple):
    start: State
    game: Game


@dataclass(frozen=True)
class Episodes:
    """How a policy is played. Each episode's start and luck depend on the seed alone."""

    episodes: int
    max_steps: int | None
    skip_visited: bool
    seed: int

    def games(self, policy: Acts, world: World, on_progress: OnProgress = quietly) -> list[Played]:
        if self.episodes < 1 or (self.max_steps is not None and self.max_steps < 1):
            raise RRLError("an evaluation needs at least one episode, of at least one step")
        played = []
        for episode in range(self.episodes):
            start = world.start(luck := derived_seed(self.seed, "evaluation", episode))
            if self.skip_visited:
                trial = Trial(start, luck + 1, self.max_steps or step_limits(world, start)[1])
                game = _skipping(policy, world, trial)
            else:
                act = policy.seeded(luck).act if isinstance(policy, Baseline) else policy.act
                game = Game.of(start, transitions(world, act, start, self.max_steps))
            played.append(Played(start, game))
            on_progress(Progress(len(played) / self.episodes))
        world.close()
        return played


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

    @classmethod
    def of(cls, world: World, played: Sequence[Played]) -> "Evaluation":
        domain, games = world.domain, [game for _, game in played]
        returns = [game.total for game in games]
        fewest = (x.solved and x.steps <= domain.optimal_steps(start) for start, x in played)
        return cls(
            episodes=len(games),
            mean_return=statistics.fmean(returns),
            return_interval=score_interval(returns),
            mean_steps=statistics.fmean(game.steps for game in games),
            stopped=sum(not (game.solved or game.lost) for game in games),
            solved=statistics.fmean(game.solved for game in games) if domain.has_goal else None,
            optimal=statistics.fmean(fewest) if "optimal_steps" in domain.defines else None,
        )

    def to_data(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return "\n".join(f"{name:<12} {text}" for name, text in self.lines().items())

    def lines(self) -> dict[str, str]:
        interval = self.return_interval
        spread = f" (95%: {interval[0]:.4g} to {interval[1]:.4g})" if interval else ""
        lines = {
            "episodes": f"{self.episodes} ({self.stopped} stopped at the step limit)",
            "mean return": f"{self.mean_return:.6g}{spread}",
            "mean steps": f"{self.mean_steps:.6g}",
        }
        shares = {"solved": self.solved, "optimal": self.optimal}
        return lines | {name: f"{x:.1%}" for name, x in shares.items() if x is not None}


def evaluate(
    policy: Acts | PolicyLike,
    world: WorldLike | None = None,
    *,
    parameters: Parameters = None,
    problem: PathLike | None = None,
    episodes: int = 100,
    max_steps: int | None = None,
    skip_visited: bool = False,
    seed: int = 0,
    on_progress: OnProgress = quietly,
) -> Evaluation:
    """Play a policy, given as for `load_policy`, in `world`: by default the one it was trained in.

    Args:
        problem: a PDDL or RDDL problem of the world's domain, from which every episode starts.
        max_steps: by default a limit that grows with the case, and stops a loop sooner.
        skip_visited: pass over an action that leads to a state seen before, as `solve` does.
        seed: each episode's start depends on it alone, and is drawn apart from those of training.
    """
    player, world = player_and_world(policy, world, parameters)
    world = at_problem(world, problem) if problem else world
    how = Episodes(episodes, max_steps, skip_visited, seed)
    return Evaluation.of(world, how.games(player, world, on_progress))


def _skipping(policy: Acts, world: World, trial: Trial) -> Game:
    if not (isinstance(policy, Policy) and world.capabilities.restartable):
        raise RRLError("to skip visited states, both the policy and the world must be in Prolog")
    return play_game(world, policy.clauses(), trial, skip_visited=True)
