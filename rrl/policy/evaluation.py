"""Scoring a policy, with no exploration and no learning."""

import statistics
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Protocol

from rrl.errors import RRLError
from rrl.intervals import score_interval
from rrl.policy.episodes import transitions
from rrl.seeds import derived_seed
from rrl.world import Action, State, World

MAX_STEPS = 1000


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
    policy: Acts,
    world: World | None = None,
    *,
    episodes: int = 100,
    max_steps: int | None = None,
    seed: int = 0,
    on_episode: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Play `policy` in `world`, which defaults to the one it was trained in.

    Each episode's start depends on `seed` alone, and is drawn apart from those of training.
    """
    if not hasattr(policy, "act") or isinstance(world, str):
        raise RRLError("evaluate takes a policy (run.policy, or load_policy) and a loaded world")
    world = world or policy.world  # type: ignore[attr-defined]
    domain = world.domain
    if max_steps is None:
        max_steps = max(MAX_STEPS, world.defaults.get("max_steps", 0))
    if episodes < 1 or max_steps < 1:
        raise RRLError("an evaluation needs at least one episode, of at least one step")
    returns, lengths, solved, optimal, stopped = [], [], 0, 0, 0
    for episode in range(episodes):
        start = end = world.start(derived_seed(seed, "evaluation", episode))
        total, steps = 0.0, 0
        for transition in transitions(world, policy.act, start, max_steps):
            total, steps, end = total + transition.reward, steps + 1, transition.after
        returns.append(total)
        lengths.append(steps)
        stopped += not end.terminal
        solved += end.solved
        if end.solved and "optimal_steps" in domain.defines:
            optimal += steps <= domain.optimal_steps(start)
        on_episode()
    world.close()
    return Evaluation(
        episodes=episodes,
        mean_return=statistics.fmean(returns),
        return_interval=score_interval(returns),
        mean_steps=statistics.fmean(lengths),
        stopped=stopped,
        solved=solved / episodes if domain.defines & {"solved", "terminal"} else None,
        optimal=optimal / episodes if "optimal_steps" in domain.defines else None,
    )
