"""Labels by short rollouts, with a critic for what comes after them.

walk with the newest candidate, and pick states, most of them near an ending
in each, take a few promising actions, and follow each with that candidate
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from msgspec import Struct

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import PolicyClass
from rrl.agents.labellers.base import Labeller
from rrl.agents.labellers.critic import Critic
from rrl.agents.labellers.exact_labels import capped
from rrl.agents.labels import Labels
from rrl.features.numeric import feature_clauses, score_features
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.simulator import Estimate, Game, RolloutPlan, Simulator, Simulators, Trial
from rrl.settings import Settings, setting
from rrl.world import Episode, State

T = TypeVar("T")

STATES_A_WALK, MAX_WALK = 20, 1000
MAX_INTERVAL = 16
"""Rounds between two fits."""
MEMORY = 20_000
"""The most states whose estimates are kept."""
FADE = 6
"""The critic weighs a round by its number to this power, so that it follows the policy."""
ROUNDS_A_REPEAT, MAX_REPEATS = 25, 10
"""The better the policy, the smaller the differences that are left, so rollouts are repeated."""
GAMES_AN_INTERVAL, GAME_HORIZONS = 16, 4
_RESULT = 4


@dataclass(frozen=True, kw_only=True)
class RolloutSettings(Settings):
    walks: int = setting(24, "walks in a round of rollouts", low=1, high=10_000)
    actions: int = setting(3, "actions to try in a state", low=2, high=100)
    horizon: int = setting(12, "steps of a rollout", low=1, high=10_000)
    caution: float = setting(100.0, "steps of mean reward that an unsolved ending is fined")
    workers: int = setting(0, "processes; 0 for one on each core. Changes only the speed", high=256)


class _State(Struct):
    rows: list[tuple[State, list[float], int, int]] = []
    """The oldest first: a state, its tried actions' values, the repeats behind each, the round."""
    fine: float = 0
    """For a lost episode. The discount alone would have the policy take risks that pay over 20
    steps, and are ruinous over 10,000."""


class RolloutLabeller(Labeller):
    Saved = _State
    state: _State

    def __init__(self, agent: Agent, policy_class: PolicyClass[Any]) -> None:
        super().__init__(agent, policy_class)
        features = score_features(policy_class.language)
        self._features = feature_clauses(policy_class.language.roots, features)
        self._width = 1 + max(map(len, features))
        self.critic = Critic(list(map(len, features)))
        self._simulators = Simulators(agent.world, self.settings.workers)

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        world, settings, rounds = self.agent.world, self.settings, self._round
        plan = self._plan(min(1 + rounds // ROUNDS_A_REPEAT, MAX_REPEATS))
        trials = [
            Trial(world.start(), self._seed(), min(settings.max_steps, MAX_WALK))
            for _ in range(settings.walks)
        ]
        jobs = [(trial, STATES_A_WALK // plan.repeats, plan) for trial in trials]
        walks = self._in_time(
            self._simulators.map(Simulator.explore, self._clauses(evaluation), jobs), budget
        )
        world.steps += sum(steps for steps, _ in walks)
        self._add([estimate for _, each in walks for estimate in each], plan)
        self.state.rows = [row for row in self.state.rows[-MEMORY:] if row[-1] >= rounds // 2]

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        """Estimate the actions in some states of a trace, its own among them."""
        choices = [step for step in episode.transitions if len(step.state.actions) > 1]
        picked = [choices[i] for i in self.agent.rng.permutation(len(choices))[: 5 * STATES_A_WALK]]
        jobs = [(step.state, self._seed(), [step.action], self._plan(1)) for step in picked]
        self._add(
            list(self._simulators.map(Simulator.estimate, self._clauses(evaluation), jobs)),
            self._plan(1),
        )

    def labels(self) -> Labels | None:
        if self._round % self._interval or not self.state.rows:
            return None
        states, values, repeats, _ = zip(*self.state.rows, strict=True)
        gaps = np.concatenate([max(each) - np.array(each) for each in values])
        return Labels(
            states=list(states),
            values=np.concatenate(values),
            regrets=capped(gaps / (gaps.mean() or 1)),
            trust=np.repeat(repeats, list(map(len, values))).astype(float),
            weights=np.ones(len(states)),
            on_path=np.ones(len(states), np.bool_),
            objective=Objective(scale=float(gaps.mean()) or 1, loss_fine=self.state.fine),
            noise=0,
            depth=2,
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        """The favourite rests on more data, so it wins unless it is worse by a standard error."""

        def play(candidate: Any, trials: Sequence[Trial]) -> list[Game]:
            jobs = [(trial, False, self.settings.discount) for trial in trials]
            games = list(
                self._simulators.map(Simulator.game, self.policy_class.clauses(candidate), jobs)
            )
            self.agent.world.steps += sum(game.effects for game in games)
            return games

        evaluation, rows = PairedEvaluation(handicaps, objective, play, margin=1), self.state.rows
        picks = self.agent.rng.choice(
            len(rows), GAMES_AN_INTERVAL * (1 + self._interval) * (len(handicaps) > 1)
        )
        evaluation.run(
            [Trial(rows[i][0], self._seed(), GAME_HORIZONS * self.settings.horizon) for i in picks]
        )
        return evaluation

    def close(self) -> None:
        self._simulators.close()

    @property
    def _round(self) -> int:
        return self.agent.episodes + 1

    @property
    def _interval(self) -> int:
        """Fit after each of the first 8 rounds, then four times whenever their number doubles."""
        return min(1 << max((self._round // 4).bit_length() - 1, 0), MAX_INTERVAL)

    def _plan(self, repeats: int) -> RolloutPlan:
        return RolloutPlan(
            self.settings.actions, repeats, self.settings.horizon, self.settings.discount
        )

    def _clauses(self, evaluation: PairedEvaluation[Any]) -> str:
        return f"{self.policy_class.clauses(evaluation.favourite)}\n{self._features}"

    def _in_time(self, results: Iterable[T], budget: Budget) -> list[T]:
        done = list(itertools.takewhile(lambda _: not budget.is_late, results))
        if budget.is_late:
            self.close()
        return done

    def _add(self, estimates: Sequence[Estimate], plan: RolloutPlan) -> None:
        """Value each action by its rollouts and the critic. A missing action has the kind -1."""
        if not estimates:
            return
        features = np.zeros((len(estimates), plan.actions, self._width))
        rollouts = np.zeros((len(estimates), plan.actions, plan.repeats, _RESULT + self._width))
        features[..., 0] = rollouts[..., _RESULT] = -1
        for i, estimate in enumerate(estimates):
            for j, (own, rows) in enumerate(zip(estimate.features, estimate.rollouts, strict=True)):
                features[i, j, : len(own)] = own
                for k, row in enumerate(rows):
                    rollouts[i, j, k, : len(row)] = row
        discounted, total, steps, lost = np.moveaxis(rollouts[..., :_RESULT], -1, 0)
        self.state.fine = float(self.settings.caution * abs(total.sum()) / steps.sum())
        fines = self.state.fine * lost * plan.discount ** np.maximum(steps - 1, 0)
        futures = plan.discount**plan.horizon * self.critic.predict(rollouts[..., _RESULT:])
        values = (discounted - fines + futures).mean(axis=-1)
        self.critic.learn(features, values, keep=self._round / (self._round + FADE))
        for (state, *_), row in zip(estimates, values.tolist(), strict=True):
            self.state.rows.append((state, row[: len(state.actions)], plan.repeats, self._round))
        self.agent.world.steps += int(steps.sum())

    def snapshot(self) -> Any:
        return [self.state, self.critic.snapshot()]

    def restore(self, data: Any) -> None:
        super().restore(data[0])
        self.critic.restore(data[1])
