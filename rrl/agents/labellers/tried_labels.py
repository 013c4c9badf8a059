"""Labels for states too large to search: try each action, and let a policy go on from there."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rrl.agents.labellers.exact_labels import MAX_REGRET, Label, capped
from rrl.agents.labellers.trials import Trials
from rrl.arrays import Floats
from rrl.policy.paired import Objective
from rrl.search.simulator import RANDOM, Game, Trial
from rrl.search.starts import listed
from rrl.world import Episode, Program, State, Transition, transitions

LUCKS = 3
MAX_ACTIONS = 80
"""A state with more is labelled only by exact search."""
MAX_TRIED = 8
"""Actions of a state, where the policy may skip visited states and so is judged by them all."""
STATES_A_TRIAL = 20
HORIZON = 15
"""Steps of a rollout, where there is no goal to reach."""


@dataclass
class Tryouts:
    trials: Trials
    objective: Objective
    planned: dict[str, int]
    """For each state of a given plan, the steps that were left."""
    is_late: Callable[[], bool]

    def guessed_objective(self) -> Objective:
        """Judge by random play whether the world has a goal. `terminal` may mark a crash."""
        games = [
            self.trials.game(RANDOM, trial, False)
            for trial in self.trials.draw(20, {}, larger=False)
        ]
        solved = [game for game in games if game.solved]
        pays_to_go_on = len({game.steps for game in solved}) > 1 and all(
            0 < game.steps <= game.total for game in solved
        )
        has_goal = "solved" in self.trials.agent.world.domain.defines or bool(
            solved and not pays_to_go_on
        )
        rates = {
            round(game.total / max(game.steps, 1), 9)
            for game in games
            if not (game.solved or game.lost)
        }
        return Objective(has_goal, counts_steps=has_goal and len(rates) == 1 and max(rates) <= 0)

    def plan_labels(self, traces: Sequence[Episode], count: int) -> list[Label]:
        """Label states of given plans, guessing that to leave a plan wastes a step."""
        agent, planned, labels = self.trials.agent, self.planned, []
        states = list(dict.fromkeys(step.state for trace in traces for step in trace.transitions))
        for index in agent.rng.permutation(len(states))[:count]:
            state = states[index]
            if len(state.actions) <= MAX_ACTIONS and (left := planned.get(state.facts)):
                afters = (agent.world.step(state, action)[1] for action in state.actions)
                steps = np.array([0 if x.solved else planned.get(x.facts, left) for x in afters])
                labels.append(
                    Label.of(state, agent.settings.discount**steps, capped(steps - steps.min()))
                )
        return labels

    def labels(
        self, clauses: str, trials: Sequence[Trial], work: float, *, with_plans: bool
    ) -> list[Label]:
        """Label states that a policy meets in some trials, and perhaps those of the plans."""
        agent, limit = self.trials.agent, self.trials.work + work
        places: list[tuple[Trial, int]] = []
        for trial in trials:
            length = self._game(clauses, trial._replace(limit=trial.limit // 2)).steps
            places += [
                (trial, steps) for steps in agent.rng.permutation(length)[:STATES_A_TRIAL].tolist()
            ]
        plans = list(self.planned.items())
        for index in (
            agent.rng.integers(len(plans), size=len(places) // 2 + 1)
            if with_plans and plans and trials
            else ()
        ):
            start = trials[0].start._replace(facts=plans[index][0])
            places.append((Trial(start, 0, 10 + 2 * plans[index][1]), 0))
        labels = []
        for index in agent.rng.permutation(len(places)):
            if self.trials.work >= limit or self.is_late():
                break
            trial, steps = places[index]
            self._game(clauses, trial._replace(limit=steps))
            labels.append(
                self._label(
                    clauses,
                    trial._replace(start=self.trials.simulator(clauses).here()),
                )
            )
        return [label for label in labels if label]

    def loop_labels(
        self, rival: str, clauses: str, trials: Sequence[Trial], work: float
    ) -> list[Label]:
        """Label the states where a rival goes round in circles, by the policy of `clauses`.

        If it fits the labels so far, they lack such states.
        """
        world, limit, labels = self.trials.agent.world, self.trials.work + work, []
        act = Program(world.domain.module, rival).choice
        for trial in trials:
            if self.trials.work >= limit or self.is_late():
                break
            for state in _loop(transitions(world, act, listed(world, trial.start), trial.limit)):
                labels.append(self._label(clauses, trial._replace(start=state)))
        return [label for label in labels if label]

    def _game(self, clauses: str, trial: Trial, first: str | None = None) -> Game:
        trial = trial._replace(seed=trial.seed or 1) if clauses == RANDOM else trial
        return self.trials.game(clauses, trial, self.objective.has_goal, first)

    def _label(self, clauses: str, trial: Trial) -> Label | None:
        agent, state = self.trials.agent, trial.start
        if not 1 < len(state.actions) <= MAX_ACTIONS:
            return None
        if len(state.actions) > MAX_TRIED and agent.settings.derived:
            self._game(clauses, trial._replace(limit=1))
            own = self.trials.simulator(clauses).actions
            tried = {*own, *agent.rng.choice(state.actions, MAX_TRIED - 1, replace=False)}
            state = state._replace(
                actions=tuple(action for action in state.actions if action in tried)
            )
        trial = trial._replace(
            limit=trial.limit if self.objective.has_goal else min(trial.limit, HORIZON)
        )
        is_certain = agent.world.capabilities.deterministic and clauses != RANDOM
        seeds = [0] if is_certain else [self.trials.seed() for _ in range(LUCKS)]
        rows = [
            [self._game(clauses, trial._replace(seed=seed), action) for action in state.actions]
            for seed in seeds
        ]
        losses = np.mean(
            [self._losses(trial._replace(start=state), games) for games in rows], axis=0
        )
        losses, values = (
            losses - losses.min(),
            np.mean([[game.discounted for game in games] for games in rows], axis=0),
        )
        return (
            Label.of(state, values, capped(losses) if self.objective.counts_steps else losses)
            if losses.any()
            else None
        )

    def _losses(self, trial: Trial, games: Sequence[Game]) -> Floats:
        """A given plan stands in for a game, where it does better."""
        objective, state, world = self.objective, trial.start, self.trials.agent.world
        failed = np.array([objective.has_goal and not game.solved for game in games])
        if not objective.counts_steps:
            totals = np.array([game.total for game in games])
            return np.asarray(-totals + failed * (MAX_REGRET**2 * objective.scale + np.ptp(totals)))
        steps = np.where(
            failed, math.inf, [game.steps + objective.regret(game, game) for game in games]
        )
        if state.facts in self.planned:
            afters = (world.step(state, action)[1].facts for action in state.actions)
            steps = np.minimum(steps, [1 + self.planned.get(facts, math.inf) for facts in afters])
        return (
            np.zeros(len(steps))
            if np.isinf(steps).all()
            else np.minimum(steps - steps.min(), MAX_REGRET**2)
        )


def _loop(steps: Iterable[Transition]) -> list[State]:
    """Return the states between the first two visits to the same one."""
    seen: list[State] = []
    for step in steps:
        if step.state in seen:
            return seen[seen.index(step.state) :]
        seen.append(step.state)
    return []
