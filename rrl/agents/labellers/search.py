"""Labels by exact search of small cases, and by rollouts where the leader goes wrong."""

import itertools
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.labellers.base import Labeller, NothingToLabel
from rrl.agents.labellers.exact_labels import Label, Solution, capped
from rrl.agents.labels import Labels
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search import exact
from rrl.search.simulator import Game, Trial, play_game, simulator
from rrl.search.starts import fixed_starts, shrunk, unmet_goals, varied
from rrl.settings import Settings, setting
from rrl.world import Episode, State

LUCKS = 8
"""Times that an effect which draws random numbers is tried."""
MAX_MISSES = 3
"""Starts too large to search, after which no more are tried."""
MIN_SPACES = 8
FEW_LABELS = 100
MAX_ACTIONS = 80
"""A state with more is labelled only by exact search."""
MAX_HARD, WORST, STATES_A_TRIAL = 16, 8, 20
DEEPER_AFTER = 2
"""Rounds before tests of three literals are tried."""


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    search_steps: int = setting(240_000, "simulator steps of exact search, in all")
    labels: int = setting(1500, "states to label by exact search, in all", low=6)
    first_share: float = setting(
        0.1, "of those two, for the first round; later ones double", high=1
    )
    rounds: int = setting(12, "most rounds of search and rollouts", low=1)
    trials: int = setting(40, "starts from which candidates are played in a round", low=1)
    rollout_steps: int = setting(5000, "simulator steps of rollouts in a round")
    skip_visited: bool = setting(False, "the policy will be run so that it skips visited states")


class _State(Struct):
    rounds: int = 0
    share: float = 0
    """Of the exact search, so far."""
    labels: list[Label] = []
    searched: list[str] = []
    """The facts of each start that has been searched."""
    objective: Objective | None = None
    noise: float = 0.2
    hard: list[Trial] = []
    """Trials that an earlier leader failed."""
    worst: list[Trial] = []
    """Those where the leader did worst."""
    failed: bool = False
    traces: list[Episode] = []
    planned: dict[str, int] = {}
    """For each state of a solved trace, the steps that were left."""


class SearchLabeller(Labeller):
    Saved = _State
    state: _State

    def __init__(self, agent: Agent, policy_class: PolicyClass[Any]) -> None:
        super().__init__(agent, policy_class)
        self._fixed_starts: Callable[..., list[State]] = cache(
            lambda world: fixed_starts(world.with_parameters())
        )

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        """A plan bounds its start's length, and stands in for failed rollouts."""
        planned = self.state.planned
        if not self.state.labels and episode not in self.state.traces:
            self.state.traces.append(episode)
        for left, step in enumerate(reversed(episode.transitions if episode.end.solved else []), 1):
            planned[step.state.facts] = min(left, planned.get(step.state.facts, left))

    def renew(self) -> None:
        self.state.rounds, self.state.share = 0, 0

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        state, settings = self.state, self.settings
        # After a round that went well, a little fresh evidence is enough to confirm it.
        share = max(state.share * bool(state.worst), settings.first_share)
        if (share := min(share, 1 - state.share)) > 1e-9:
            state.labels += self._exact_labels(share, budget)
            state.share += share
        if not state.rounds and len(state.labels) < FEW_LABELS and settings.labeller != "auto":
            state.labels += self._plan_labels()
        is_too_large = not state.objective  # no start could be searched
        if not state.labels and not budget.spent and (is_too_large or settings.labeller == "auto"):
            raise NothingToLabel(
                "no start is small enough to search. Add smaller problems or plans, "
                f"or raise the setting search_steps, which is {settings.search_steps}"
            )
        state.labels += self._rollout_labels(self.policy_class.clauses(evaluation.leader()), budget)
        state.rounds, state.traces = state.rounds + 1, []

    def labels(self) -> Labels | None:
        if not (labels := self.state.labels):
            return None
        values, regrets = (
            np.concatenate([x.values for x in labels]),
            np.concatenate([x.regrets for x in labels]),
        )
        return Labels(
            states=[label.state for label in labels],
            values=values,
            regrets=regrets,
            trust=np.ones(len(values)),
            weights=np.ones(len(labels)),
            on_path=np.array([label.on_path for label in labels]),
            objective=self._objective,
            noise=self.state.noise,
            depth=2 + (self.state.rounds > DEEPER_AFTER),
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        evaluation = PairedEvaluation(handicaps, objective, self._play)
        evaluation.run(self.state.hard + self._trials(self.settings.trials))
        return evaluation

    def fails(
        self, evaluation: PairedEvaluation[Any], previous: PairedEvaluation[Any], is_exact: bool
    ) -> bool:
        """Also note the trials whose states the next round will label."""
        state, leader = self.state, evaluation.leader()
        check = PairedEvaluation({leader: 0}, evaluation.objective, self._play)
        check.run(evaluation.failed(leader) + self._trials(3 * self.settings.trials))
        failed = check.failed(leader)
        state.hard = list(dict.fromkeys(failed[: MAX_HARD // 2] + state.hard))[:MAX_HARD]
        costs = evaluation.costs(leader)
        worst = [evaluation.trials[i] for i in np.argsort(-costs, kind="stable") if costs[i] > 0]
        is_flawed = failed or not is_exact
        state.worst, state.failed = (
            (failed + worst + evaluation.trials)[: WORST * bool(is_flawed)],
            bool(failed),
        )
        return state.failed

    def is_enough(self, fit: Fit) -> bool:
        return not (fit.is_exact and fit.has_threshold) or self.state.share > 1 - 1e-9

    @property
    def is_spent(self) -> bool:
        return bool(self.state.rounds >= self.settings.rounds or not self.state.labels)

    @property
    def _objective(self) -> Objective:
        objective = self.state.objective or Objective(has_goal=True)
        return objective._replace(skip_visited=self.settings.skip_visited)

    def _play(self, candidate: Any, trials: Sequence[Trial]) -> list[Game]:
        clauses = self.policy_class.clauses(candidate)
        return [self._game(clauses, trial) for trial in trials]

    def _game(self, clauses: str, trial: Trial, first: str | None = None) -> Game:
        """Where there is a goal, skipping visited states shows how near to working a policy is."""
        how: dict[str, Any] = {"discount": self.settings.discount, "first": first}
        return play_game(self.agent.world, clauses, trial, self._objective.has_goal, **how)

    def _trials(self, count: int) -> list[Trial]:
        """Where a STRIPS world has few starts, vary them."""
        world, rng, trials = self.agent.world, self.agent.rng, []
        fixed = self._fixed_starts(world) if world.capabilities.strips else []
        for index in np.resize(rng.permutation(len(fixed) or 1), count):
            start = fixed[index] if fixed else world.start()
            goals = len(unmet_goals(world, start))
            limit = max(
                self.settings.max_steps, 30 + 15 * goals, 3 * self.state.planned.get(start.facts, 0)
            )
            if fixed:
                steps = int(rng.integers(min(limit // 2, 60))) * int(rng.random() < 0.6)
                start = varied(world, start, steps, self._seed())
            seed = 0 if world.capabilities.deterministic else self._seed()
            trials.append(Trial(start._replace(actions=()), seed, limit))
        return trials

    def _exact_labels(self, share: float, budget: Budget) -> list[Label]:
        """Search the smallest starts. If few are small enough, search others for a goal or two."""
        world, state, most = self.agent.world, self.state, self.settings.search_steps
        wanted, limit = math.ceil(share * self.settings.labels), world.steps + share * most
        deadline = (2 * time.monotonic() + budget.deadline) / 3  # leave time for learning
        found: list[list[Label]] = []

        def is_late() -> bool:
            return budget.spent or time.monotonic() >= deadline

        def search(start: State, steps: int) -> bool:
            seeds = (
                [0] if world.capabilities.deterministic else [self._seed() for _ in range(LUCKS)]
            )
            if start.terminal or not (space := exact.search(world, start, steps, seeds, is_late)):
                return start.terminal
            solution = Solution(
                space, self.settings.discount, state.objective if found or state.labels else None
            )
            if labels := solution.labels(math.ceil(wanted / 6), self.agent.rng):
                found.append(labels)
            if labels or not (found or state.labels):
                state.objective, state.noise = solution.objective, solution.noise
            return True

        fixed, searched, misses = self._fixed_starts(world), set(state.searched), list[State]()
        for start in fixed or (world.start() for _ in range(2 * wanted)):
            has_enough = not fixed and sum(map(len, found)) >= wanted
            if (
                has_enough
                or (found and world.steps >= limit)
                or len(misses) == MAX_MISSES
                or is_late()
            ):
                break
            if start.facts not in searched:
                searched.add(start.facts)
                state.searched.append(start.facts)
                misses += [] if search(start, most // 4) else [start]
        for how, enough in (("fewer_goals", MIN_SPACES), ("fewer_objects", 1)):
            if misses and len(found) < enough and world.capabilities.strips and not state.rounds:
                larger = fixed[fixed.index(misses[0]) :][:12] if fixed else misses
                for start in shrunk(world, larger, how, self.agent.rng):
                    search(start, most // 16)
        # Take from each start in turn, so that the larger ones make up for the smaller.
        mixed = (label for row in itertools.zip_longest(*found) for label in row if label)
        known = {label.state for label in state.labels}
        new = {label.state: label for label in mixed if label.state not in known}
        return list(new.values())[:wanted]

    def _plan_labels(self) -> list[Label]:
        """Label states of given plans, guessing that to leave a plan wastes a step."""
        world, planned, labels = self.agent.world, self.state.planned, []
        states = list(
            dict.fromkeys(x.state for trace in self.state.traces for x in trace.transitions)
        )
        for index in self.agent.rng.permutation(len(states))[: self.settings.labels]:
            state = states[index]
            if len(state.actions) <= MAX_ACTIONS and (left := planned.get(state.facts)):
                afters = (world.step(state, action)[1] for action in state.actions)
                steps = np.array([0 if x.solved else planned.get(x.facts, left) for x in afters])
                labels.append(
                    Label.of(state, self.settings.discount**steps, capped(steps - steps.min()))
                )
        return labels

    def _rollout_labels(self, clauses: str, budget: Budget) -> Iterator[Label]:
        """Label states of the worst trials and, if any failed, of the given plans."""
        world, rng, state = self.agent.world, self.agent.rng, self.state
        limit = world.steps + self.settings.rollout_steps
        places: list[tuple[Trial, int]] = []
        for trial in state.worst:
            length = self._game(clauses, trial._replace(limit=trial.limit // 2)).steps
            places += [
                (trial, steps) for steps in rng.permutation(length)[:STATES_A_TRIAL].tolist()
            ]
        plans = list(state.planned.items())
        for index in (
            rng.integers(len(plans), size=len(places) // 2 + 1) if state.failed and plans else ()
        ):
            start = state.worst[0].start._replace(facts=plans[index][0])
            places.append((Trial(start, 0, 10 + 2 * plans[index][1]), 0))
        for index in rng.permutation(len(places)):
            if world.steps >= limit or budget.spent:
                return
            trial, steps = places[index]
            self._game(clauses, trial._replace(limit=steps))
            here = simulator(world.domain.module, clauses).here()
            if 1 < len(here.actions) <= MAX_ACTIONS and (
                label := self._rollout_label(clauses, trial._replace(start=here))
            ):
                yield label

    def _rollout_label(self, clauses: str, trial: Trial) -> Label | None:
        """Try each action and then follow the leader, or a given plan if that is better."""
        objective, world, state = self._objective, self.agent.world, trial.start
        regrets, values = np.zeros((2, len(state.actions)))
        seeds = (
            [0] if world.capabilities.deterministic else [self._seed() for _ in range(LUCKS // 2)]
        )
        for seed in seeds:
            games = [
                self._game(clauses, trial._replace(seed=seed), action) for action in state.actions
            ]
            best = min(
                games,
                key=lambda game: (
                    objective.has_goal and not game.solved,
                    objective.regret(game, games[0]),
                ),
            )
            wasted = np.array(
                [
                    math.inf if objective.has_goal and not x.solved else objective.regret(x, best)
                    for x in games
                ]
            )
            if state.facts in self.state.planned:
                left = [
                    self.state.planned.get(world.step(state, a)[1].facts, math.inf)
                    for a in state.actions
                ]
                wasted = np.minimum(wasted, 1 + np.array(left) - best.steps)
            if np.isfinite(wasted).any():
                regrets += capped(wasted - wasted.min()) / len(seeds)
            values += [game.discounted / len(seeds) for game in games]
        return Label.of(state, values, regrets - regrets.min()) if np.ptp(regrets) else None
