"""Labels by exact search of small cases, and by rollouts where the leader goes wrong."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct, field

from rrl.agents.base import Budget
from rrl.agents.classes.base import Fit
from rrl.agents.labellers.base import NothingToLabel, TrialLabeller
from rrl.agents.labellers.exact_labels import RETURN_NOISE, STEP_NOISE, Label, rescaled
from rrl.agents.labellers.planned import short_plans
from rrl.agents.labellers.spaces import Searched, Spaces
from rrl.agents.labellers.trials import Sizes
from rrl.agents.labellers.tried_labels import Tryouts
from rrl.agents.labels import Labels
from rrl.features.derived.candidates import imagined_steps
from rrl.policy.paired import Objective, PairedEvaluation, Player
from rrl.search.simulator import RANDOM, Game, Trial
from rrl.search.sizes import Size
from rrl.settings import Settings, setting
from rrl.world import Episode, State

FEW_LABELS = 100
DERIVING_SHARE = 0.5
"""Of the exact search, before derived features are fitted."""
MAX_HARD, WORST, RARE = 16, 8, 2
SELDOM = 0.05
"""A share of failed trials below which a still larger size is played."""
CAUTION = 8
"""From then on, one failure in a hundred is not worth a tenth fewer steps."""
ROLLOUT_WEIGHT, ROLLOUT_ROUNDS = 0.3, 2
"""With derived features, what a label by rollouts counts for, and for how long."""
DEEPER_AFTER = 2
"""Rounds before tests of three literals are tried."""
MAX_PATH = 16
"""States that are kept of a plan."""
MAX_BATCHES = 12
"""Of trials, for one comparison."""


@dataclass(frozen=True, kw_only=True)
class SearchSettings(Settings):
    search_steps: int = setting(160_000, "simulator steps of exact search, in all")
    labels: int = setting(800, "states to label by exact search, in all", low=6)
    first_share: float = setting(0.14, "of those two, for the first round", high=1)
    fit_size: int = setting(0, "if not 0, keep so few labels that a fit asks about so many tests")
    rounds: int = setting(8, "most rounds of search and rollouts", low=1)
    trials: int = setting(24, "starts from which candidates are played in a round", low=1)
    trial_work: int = setting(3500, "play more starts, until a candidate has taken these steps")
    rollout_steps: int = setting(10_000, "simulator steps of rollouts in a round")
    max_work: int = setting(700_000, "steps of play after which no round is begun")
    plans: int = setting(0, "in STRIPS: plans a round, along which rules are chained from the goal")
    shuffle: bool = setting(False, "shuffle the objects' names in trials, also beyond STRIPS")
    grow: bool = setting(True, "also play at two and three times the world's size")
    goal_first: bool = setting(False, "reaching the goal matters more than any cost")
    skip_visited: bool = setting(False, "the policy will be run so that it skips visited states")


class _State(Struct):
    rounds: int = 0
    share: float = 0
    """Of the exact search, so far."""
    work: float = 0
    sizes: Sizes | None = None
    searched: Searched = field(default_factory=Searched)
    labels: list[Label] = []
    derives: bool = False
    """Whether plain conditions have fallen short, so that derived features are wanted."""
    hard: list[Trial] = []
    """Trials that an earlier leader failed."""
    worst: list[Trial] = []
    """Those where the leader did worst."""
    failed: bool = False
    rival: str = ""
    """While the leader fails, the clauses of the list that fits the labels best."""
    traces: list[Episode] = []
    planned: dict[str, int] = {}
    """For each state of a solved trace, the steps that were left."""


class SearchLabeller(TrialLabeller):
    Saved = _State
    state: _State
    _fresh = 0
    """The number of the first trial that no earlier round has seen."""
    _planned: Sequence[State] = ()

    @property
    def work(self) -> float:
        return self._trials.work

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        """A plan bounds its start's length, and stands in for failed rollouts."""
        if not self.agent.world.capabilities.restartable:
            return
        planned = self.state.planned
        if not self.state.labels and episode not in self.state.traces:
            self.state.traces.append(episode)
        for left, step in enumerate(reversed(episode.transitions if episode.end.solved else []), 1):
            planned[step.state.facts] = min(left, planned.get(step.state.facts, left))

    def renew(self) -> None:
        super().renew()
        state = self.state
        state.rounds, state.share, state.work, state.searched.size = 0, 0, 0, None

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        state, settings, trials = self.state, self.settings, self._trials
        trials.work, leader = 0, evaluation.leader()
        state.hard, state.worst = trials.playable(state.hard), trials.playable(state.worst)
        if self._may_derive and state.rounds and not evaluation.trials:
            state.derives = True  # the last fit was not worth playing
        is_blank = leader == self.policy_class.blank()
        clauses = RANDOM if is_blank else self.policy_class.clauses(leader)
        imagined_steps()
        share = self._search(clauses, budget)
        is_copied = self.agent.world.capabilities.rewindable
        if is_copied and state.searched.is_hopeless and settings.labeller == "auto":
            raise NothingToLabel("no start is small enough to search")
        self._try_out(clauses, share, budget)
        self.agent.world.steps += imagined_steps()
        self._planned = ()
        is_wanting = not state.rounds or state.failed
        if settings.plans and self.agent.world.capabilities.strips and is_wanting:
            self._plan(evaluation, clauses, budget)
        is_too_large = not state.searched.objective
        if not state.labels and not budget.spent and (is_too_large or settings.labeller == "auto"):
            raise NothingToLabel(
                "no start is small enough to search. Add smaller problems or plans, "
                f"or raise the setting search_steps, which is {settings.search_steps}"
            )
        state.rounds, state.traces = state.rounds + 1, []

    def _plan(self, evaluation: PairedEvaluation[Any], clauses: str, budget: Budget) -> None:
        """Find states to chain rules along. If there are no labels, the plans serve as guidance."""
        starts = [x.start for x in self._trials.draw(self.settings.plans, {}, larger=False)]
        plans = short_plans(self.agent.world, starts, self.agent.rng, lambda: budget.spent)
        self._planned = [step.state for plan in plans for step in plan.transitions[-MAX_PATH:]]
        # A few goals may not show that a literal is needed, where the whole problem does.
        self._planned += self._trials.fixed_starts() if plans else []
        if not self.state.labels:
            for plan in plans:
                self.learn(plan, evaluation)
            self._try_out(clauses, 0, budget)

    def _search(self, clauses: str, budget: Budget) -> float:
        """Label new starts, and the leader's worst. Return the share of the search that was due."""
        state, settings = self.state, self.settings
        deadline = (2 * time.monotonic() + budget.deadline) / 3  # leave time for learning
        spaces = Spaces(
            self._trials, state.searched, lambda: budget.spent or time.monotonic() >= deadline
        )
        due = max(state.share + settings.first_share, DERIVING_SHARE if state.derives else 0)
        share = min(due, 1) - state.share
        if share > 1e-9 and not state.searched.is_hopeless:
            count = math.ceil(share * settings.labels)
            self._add(self._thinned(spaces.labels(count, share * settings.search_steps)), count)
        if self._may_derive:
            self._add(spaces.mistakes(clauses, [trial.start for trial in state.worst]))
        state.share += share
        return share

    def _thinned(self, labels: list[Label]) -> list[Label]:
        if not (most := self.settings.fit_size) or not labels:
            return labels
        return labels[:: round(self.policy_class.fit_size([x.state for x in labels]) / most) or 1]

    def _try_out(self, clauses: str, share: float, budget: Budget) -> None:
        """Label by rollouts: where the leader did worst, or anywhere if nothing can be searched."""
        state, settings = self.state, self.settings
        tryouts = Tryouts(self._trials, self._objective, state.planned, lambda: budget.spent)
        can_restart = self.agent.world.capabilities.restartable
        is_wanting = not state.rounds and len(state.labels) < FEW_LABELS
        if is_wanting and can_restart and settings.labeller != "auto":
            self._add(tryouts.plan_labels(state.traces, settings.labels))
        steps, trials = settings.rollout_steps, state.worst
        if state.searched.is_hopeless and settings.labeller == "auto" and not state.traces:
            state.searched.objective = state.searched.objective or tryouts.guessed_objective()
            tryouts.objective, steps = self._objective, steps + share * settings.search_steps
            trials = trials + self._trials.draw(settings.trials, {}, larger=False)
        labels = tryouts.labels(clauses, trials, steps, with_plans=state.failed)
        if state.derives and not state.searched.is_hopeless:
            if state.rival and can_restart:
                usual = self._trials.draw(2 * settings.trials, {}, larger=False)
                labels += tryouts.loop_labels(state.rival, clauses, usual, steps)
            # They are only as good as the policy that finished each game, which has since changed.
            state.labels = [x for x in state.labels if not 0 < x.last_round < state.rounds]
            labels = [x._replace(last_round=state.rounds + ROLLOUT_ROUNDS - 1) for x in labels]
        self._add(labels)

    def _add(self, labels: Sequence[Label], most: int | None = None) -> None:
        """Keep those of new states. Losses of return grow with the size, so each has its unit."""
        state, known = self.state, {label.state for label in self.state.labels}
        new = list({x.state: x for x in labels if x.state not in known}.values())[:most]
        if self._objective.counts_steps:
            state.labels += new
            return
        for size in dict.fromkeys(label.state.parameters for label in new):
            own, scale = rescaled([label for label in new if label.state.parameters == size])
            if state.searched.objective and not state.labels:
                state.searched.objective = state.searched.objective._replace(scale=scale)
            state.labels += own

    def labels(self) -> Labels | None:
        state, may_derive = self.state, self._may_derive
        if not (labels := state.labels):
            return None
        values = np.concatenate([label.values for label in labels])
        regrets = np.concatenate([label.regrets for label in labels])
        lenient = np.concatenate([label.lenient or label.regrets for label in labels])
        return Labels(
            states=[label.state for label in labels],
            values=values,
            regrets=regrets,
            trust=np.ones(len(values)),
            weights=np.array([ROLLOUT_WEIGHT if x.last_round else 1.0 for x in labels]),
            on_path=np.array([label.on_path for label in labels]),
            objective=self._objective,
            noise=STEP_NOISE if self._objective.counts_steps else RETURN_NOISE,
            depth=3 if state.rounds > DEEPER_AFTER and not may_derive else 2,
            derives=may_derive and (state.derives or self.is_spent),
            may_derive=may_derive,
            lenient=None if np.array_equal(lenient, regrets) else lenient,
            planned=self._planned,
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        evaluation = PairedEvaluation(handicaps, objective, self.player(objective))
        self.play_more(evaluation, budget)
        if self.state.derives:
            evaluation.units = self._trials.units(evaluation.trials, evaluation.best_games())
        return evaluation

    def play_more(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        """Among derived features the choice is close, so where games are quick, play many."""
        limit = self.work + self.settings.trial_work * len(evaluation.handicaps)
        evaluation.run([x for x in self.state.hard if x not in evaluation.trials])
        self._fresh = len(evaluation.trials)
        for _ in range(MAX_BATCHES if self.state.derives else 1):
            evaluation.run(self._trials.draw(self.settings.trials, self.state.planned))
            if self.work >= limit or budget.spent:
                break

    def play_largest(self, evaluation: PairedEvaluation[Any]) -> None:
        trials = self._trials.draw(3 * self.settings.trials, self.state.planned)
        largest = sorted(trials, key=lambda trial: -len(trial.start.facts))[: self.settings.trials]
        evaluation.run(largest + [x for x in self.state.hard if x not in evaluation.trials])

    def fails(
        self, evaluation: PairedEvaluation[Any], previous: PairedEvaluation[Any], fit: Fit
    ) -> bool:
        """Also note the trials whose states the next round will label."""
        state, leader = self.state, evaluation.leader()
        failed = evaluation.failed(leader)
        if evaluation.objective.has_goal and not (failed and state.derives):
            count = self.settings.trials * (1 if self._trials.sizes.larger else 3)
            check = PairedEvaluation(
                {leader: 0}, evaluation.objective, self.player(self._objective)
            )
            check.run(failed + self._trials.draw(count, state.planned))
            failed = check.faults(leader)
        # Under chance, a trial that was lost by bad luck would only mislead.
        hard = [trial for trial in failed if not trial.seed][: MAX_HARD // 2]
        state.hard = list(dict.fromkeys(hard + state.hard))[:MAX_HARD]
        if state.derives and len(failed) > RARE:
            state.hard = []  # fresh trials show a common fault, and these would favour any rival
        if state.derives and 0 < len(failed) < SELDOM * len(evaluation.trials):
            self._trials.stretch(failed)  # a fault that is rare here may be the rule when larger
        fresh = self._fresh if state.derives else 0
        costs, trials = evaluation.costs(leader)[fresh:], evaluation.trials[fresh:]
        worst = [trials[i] for i in np.argsort(-costs, kind="stable") if costs[i] > 0]
        failures = failed[::-1] if state.derives else failed
        state.worst = (failures + worst + trials)[:WORST] if failed or not fit.is_exact else []
        state.derives |= self._may_derive and bool(failed) and self.is_enough(fit)
        best_fit = next(iter(fit.regrets), None) if state.derives and failed else None
        state.rival = "" if best_fit is None else self.policy_class.clauses(best_fit)
        state.failed, state.work = bool(failed), state.work + self.work
        return state.failed

    def is_enough(self, fit: Fit) -> bool:
        return not (fit.is_exact and fit.has_threshold) or self.state.share > 1 - 1e-9

    @property
    def is_spent(self) -> bool:
        state, settings = self.state, self.settings
        # The few failures that are left are slow to find, and are the most worth mending.
        is_nearly_right = state.failed and bool(self.further_sizes)
        most_work = settings.max_work * (2 if is_nearly_right else 1)
        return state.rounds >= settings.rounds or state.work >= most_work or not state.labels

    @property
    def further_sizes(self) -> list[Size]:
        return self.state.sizes.further if self.state.sizes else []

    @property
    def _may_derive(self) -> bool:
        """A world with `rmode/1` has said which tests it wants."""
        return bool(self.settings.derived and self.policy_class.language.bias.derived)

    @property
    def _objective(self) -> Objective:
        objective = self.state.searched.objective or Objective(has_goal=True, counts_steps=True)
        caution = CAUTION if self.further_sizes else 0
        return objective._replace(skip_visited=self.settings.skip_visited, caution=caution)

    def player(self, objective: Objective) -> Player[Any]:
        """Where there is a goal, skipping visited states shows how near to working a policy is."""

        def play(candidate: Any, trials: Sequence[Trial]) -> list[Game]:
            clauses = self.policy_class.clauses(candidate)
            return [self._trials.game(clauses, trial, objective.has_goal) for trial in trials]

        return play
