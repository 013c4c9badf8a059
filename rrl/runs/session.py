"""The training loop, and all of its state."""

import platform
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from rrl import engine
from rrl.agents import Budget, learner_class
from rrl.agents.base import TreeSettings
from rrl.features.derived.background import derived_background, with_background
from rrl.formats.records import typed
from rrl.policy import Policy
from rrl.progress import Progress
from rrl.runs.config import Config, fingerprint, rows
from rrl.seeds import derived_seed
from rrl.world import Episode, World


class Point(NamedTuple):
    """One training episode, exploration included. The first three count from the run's start."""

    episode: int
    steps: int
    seconds: float
    reward: float
    length: int
    solved: int


@dataclass(frozen=True, kw_only=True)
class TrainingProgress(Progress):
    """What a callback is told after each episode."""

    episodes: int
    steps: int
    seconds: float
    curve: Sequence[Point]
    policy: Callable[[], Policy]
    """Call it for the policy so far."""

    @property
    def score(self) -> float:
        """The mean reward of the last 100 episodes."""
        return _score(self.curve)


def _score(curve: Sequence[Point]) -> float:
    return statistics.fmean(point.reward for point in curve[-100:])


class _WatchedBudget(Budget):
    cut_short = False
    """Whether the learner saw Ctrl-C, and so may have left a round unfinished."""

    @property
    def spent(self) -> bool:
        spent = super().spent
        self.cut_short = spent and self.interrupted
        return spent


class Training:
    """A run in progress."""

    def __init__(
        self, world: World, config: Config, traces: Sequence[Episode] = (), background: str = ""
    ) -> None:
        """`background` is what an earlier run derived, if this one goes on from that."""
        self.config, self.traces, self.background = config, traces, background
        steps = world.steps
        if not background and isinstance(config.settings, TreeSettings) and config.settings.derived:
            self.background = derived_background(world)
        self.world = with_background(world, self.background) if self.background else world
        self.stages = config.stages(self.world)
        self.stages[0].steps += world.steps - steps
        for case in rows(config.validate_on):
            self.world.with_parameters(**case).start()  # so that a fault shows now
        for number, stage in enumerate(self.stages):
            stage.start(derived_seed(config.seed, "world", number))
        rng = np.random.default_rng(derived_seed(config.seed, "agent"))
        self.agent = learner_class(config.learner)(self.stages[0], config.settings, rng)
        self.agent.validate_on = rows(config.validate_on)
        self.curve: list[Point] = []
        self.seconds = 0.0
        self.budget = _WatchedBudget()

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def run(self, after_episode: Callable[[TrainingProgress], object]) -> None:
        """Train until the budget is spent, or `after_episode` returns `False`.

        The time that it takes is not counted as training.
        """
        config, agent, last = self.config, self.agent, self.stages[-1]
        while (share := config.share_done(len(self.curve), self.seconds)) < 1:
            if self.budget.interrupted or (agent.finished and agent.world is last):
                break
            began = time.monotonic()
            if config.seconds:
                self.budget.deadline = began + config.seconds - self.seconds
            due = self.stages.index(agent.world) + agent.finished
            self._enter(max(int(share * len(self.stages) + 1e-9), due))
            for trace in config.settings.due(self.traces, len(self.curve)):
                agent.learn(trace)
            episode = agent.train(self.budget)
            agent.episodes += 1
            self.seconds += time.monotonic() - began
            totals = len(self.curve) + 1, self.steps, round(self.seconds, 4)
            length, solved = len(episode.transitions), int(episode.end.solved)
            self.curve.append(Point(*totals, episode.total_reward, length, solved))
            if after_episode(self._progress()) is False:
                break

    def _progress(self) -> TrainingProgress:
        episodes, steps, seconds, *_ = self.curve[-1]
        share = min(self.config.share_done(episodes, self.seconds), 1)
        score = f", score {_score(self.curve):.3g}" * bool(self.steps)
        note = f"episode {episodes}{score}"
        totals: Any = {"episodes": episodes, "steps": steps, "seconds": seconds}
        return TrainingProgress(share, note, **totals, curve=self.curve, policy=self.policy)

    def _enter(self, stage: int) -> None:
        if self.agent.world is not self.stages[stage]:
            self.agent.enter(self.stages[stage])

    def policy(self) -> Policy:
        return self._recorded(self.agent.policy())

    def finish(self) -> Policy:
        began = time.monotonic()
        if not self.curve:  # a run of no episodes learns from its guidance alone
            for trace in self.traces:
                self.agent.learn(trace)
        policy = self.agent.finish()
        for stage in self.stages:
            stage.close()
        self.seconds += time.monotonic() - began
        return self._recorded(policy)

    def _recorded(self, policy: Policy) -> Policy:
        config = self.config.to_data()
        policy.record = config | {
            "budget": {"episodes": config["episodes"], "seconds": config["seconds"]},
            "episodes": len(self.curve),
            "steps": self.steps,
            "seconds": round(self.seconds, 3),
            "traces": len(self.traces),
            "versions": _versions(),
        }
        return policy

    def snapshot(self) -> dict[str, Any]:
        agent = self.agent
        return {
            "config": self.config.to_data(),
            "fingerprint": fingerprint(self.world),
            "parameters": self.world.domain.changed(self.world.parameters),
            "background": self.background,
            "traces": self.traces,
            "curve": self.curve,
            "seconds": self.seconds,
            "stage": self.stages.index(agent.world),
            "stages": [[stage.steps, stage.random_state] for stage in self.stages],
            "rng": agent.rng.bit_generator.state,
            "agent": agent.snapshot(),
            "agent_episodes": agent.episodes,
            "finished": agent.finished,
        }

    def start_from(self, data: dict[str, Any]) -> None:
        """Take over what the agent in a snapshot has learned."""
        self.agent.restore(data["agent"])
        self.agent.episodes = int(data["agent_episodes"])

    def restore(self, data: dict[str, Any]) -> None:
        """Go on from a snapshot exactly as the run that made it would."""
        self._enter(data["stage"])
        self.start_from(data)
        self.agent.finished = typed(data["finished"], bool)
        self.agent.rng.bit_generator.state = data["rng"]
        self.traces = typed(data["traces"], list[Episode])
        self.curve = typed(data["curve"], list[Point])
        self.seconds = float(data["seconds"])
        for stage, (steps, random_state) in zip(self.stages, data["stages"], strict=True):
            stage.steps, stage.random_state = int(steps), random_state


def _versions() -> dict[str, str]:
    packages = {"rrl": version("relational-rl"), "numpy": np.__version__}
    return packages | {"python": platform.python_version(), "swipl": engine.version()}
