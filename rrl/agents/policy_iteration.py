"""Approximate policy iteration: the one loop behind every learner that is not from the papers.

repeat
    sample states, and label each of their actions with its regret          (the labeller)
    fit candidate policies to the labels                                    (the policy class)
    play them and the incumbent on the same trials, and climb from the best (paired evaluation)
until the leader has stopped changing, and fails no fresh trial
"""

import time
import warnings
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rrl.agents.base import Agent, AgentSettings, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.classes.rules import RuleClass, RuleSettings
from rrl.agents.classes.scores import ScoreClass, ScoreSettings
from rrl.agents.climbs import Changes, Climbers
from rrl.agents.labellers.base import Labeller, NothingToLabel
from rrl.agents.labellers.experience import ExperienceLabeller, ExperienceSettings
from rrl.agents.labellers.imitation import ImitationLabeller
from rrl.agents.labellers.paired import PairedLabeller, PairedSettings
from rrl.agents.labellers.rollouts import RolloutLabeller, RolloutSettings
from rrl.agents.labellers.search import SearchLabeller, SearchSettings
from rrl.agents.labellers.trials import SizeFails
from rrl.agents.labels import Labels
from rrl.errors import RRLError
from rrl.features.derived.candidates import imagined_steps
from rrl.formats.records import typed
from rrl.policy import Policy
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.simulator import Game, Trial
from rrl.settings import setting
from rrl.world import Action, Episode, Program, State, World, play
from rrl.world.protocol import Rewindable

LABELLERS: dict[str, type[Labeller]] = {
    "search": SearchLabeller,
    "paired": PairedLabeller,
    "rollouts": RolloutLabeller,
    "fitted_q": ExperienceLabeller,
    "imitation": ImitationLabeller,
}
POLICY_CLASSES: dict[str, type[PolicyClass[Any]]] = {"rules": RuleClass, "scores": ScoreClass}

MAX_SHOWN = 200
"""Steps of the episode that shows how a round went."""
CLEARLY = 2.5
"""Standard errors."""
FINALISTS = 2
FINAL_HEATS = 3
"""Under noise, a final replays at most so many times the trials of a heat."""
THRIFT = 0.1
"""The price of complexity in choosing where a second climb starts."""


@dataclass(frozen=True, kw_only=True)
class PolicyIterationSettings(
    AgentSettings,
    SearchSettings,
    PairedSettings,
    RolloutSettings,
    ExperienceSettings,
    RuleSettings,
    ScoreSettings,
):
    discount: float = setting(0.97, "gamma: what a reward one step later is worth", high=1)
    labeller: str = setting(
        "auto", "auto: search if that can be done, else fitted_q", among=("auto", *LABELLERS)
    )
    policy_class: str = setting("rules", "what is fitted", among=tuple(POLICY_CLASSES))
    play_price: float = setting(
        0.006, "the share of the steps or return that a test must gain in play"
    )
    climb_steps: int = setting(30_000, "simulator steps for each climb")
    polish_steps: int = setting(
        0, "steps of a last climb, which may add keys. If not 0, all climbs use `workers`"
    )
    patience: int = setting(2, "rounds with no gain and no failure that end the run", low=1)
    persistence: int = setting(3, "rounds with no gain that end it, even with failures", low=1)
    stop_early: bool = setting(True, "stop once the policy has converged")


class PolicyIteration(Agent):
    """With a labeller that restarts the world, an episode of this learner is a whole round."""

    Settings = PolicyIterationSettings
    default_seconds: ClassVar[float | None] = 120
    fixed_settings = "labeller", "policy_class"
    settings: PolicyIterationSettings

    def __init__(
        self, world: World, settings: PolicyIterationSettings, rng: np.random.Generator
    ) -> None:
        super().__init__(world, settings, rng)
        self.policy_class = POLICY_CLASSES[settings.policy_class](self)
        self._look_into(world)
        self._use_labeller(_suited(world) if settings.labeller == "auto" else settings.labeller)
        self.evaluation = PairedEvaluation({self.policy_class.blank(): 0}, Objective())
        self.rounds_without_gain = self.rounds_without_fault = 0
        self.climbers = Climbers(self)
        self.is_given = False
        """Whether the leader was written by somebody, and has yet to be played."""

    def start_from(self, policy: Policy) -> None:
        if (candidate := self.policy_class.adopted(policy)) is None:
            super().start_from(policy)
        self.evaluation, self.is_given = PairedEvaluation({candidate: 0}, Objective()), True

    @property
    def further_sizes(self) -> list[dict[str, Any]]:
        return self.labeller.further_sizes

    def enter(self, world: World) -> None:
        super().enter(world)
        self._look_into(world)
        self.labeller.renew()
        self.evaluation.units = {}  # its trials are of another world
        self.rounds_without_gain = self.rounds_without_fault = 0

    def train(self, budget: Budget) -> Episode:
        began = time.monotonic()
        self.climbers.reserve_time(budget)
        try:
            episode = self.labeller.sample(self.evaluation, budget)
            if labels := self.labeller.labels():
                self._improve(labels, budget, began)
            else:
                self.finished = self.labeller.is_spent and not budget.spent
        except NothingToLabel as cause:
            if self.settings.plans and self.world.capabilities.deterministic:
                # `solve` can search, but needs a run to do so.
                warnings.warn(f"no rules were learned: {cause}", stacklevel=1)
                self.finished = True
                return self._shown()
            self._fall_back(str(cause))
            return self.train(budget)
        except SizeFails:
            self.evaluation = PairedEvaluation({self.evaluation.favourite: 0}, Objective())
            return self.train(budget)
        return episode or self._shown()

    def _improve(self, labels: Labels, budget: Budget, began: float) -> None:
        previous, incumbent, climbers = self.evaluation, self.evaluation.leader(), self.climbers
        fit = self.policy_class.fit(labels, incumbent, budget)
        if fit.is_premature:
            kept = {incumbent: 0.0} if self.is_given else fit.regrets
            self.evaluation = PairedEvaluation(kept, labels.objective)
            return
        self.evaluation, self.is_given = self._evaluate(fit, labels.objective, budget), False
        if self._is_cut_short(previous, budget):
            self.evaluation, gain = previous, 0.0
        elif labels.is_decisive and self._favourite_stands():
            gain = 0.0
        elif labels.derives and self.evaluation.can_play:
            self._climb_from_two(budget)
            self._play_final(previous, budget)
            gain = self.evaluation.sure_gain(self.evaluation.leader(), incumbent)
        else:
            evaluation = self.evaluation
            is_flawed = not fit.is_exact or evaluation.failed(evaluation.favourite)
            climbs = is_flawed and not labels.may_derive
            if climbs and self._polishes:
                climbers.climb_in_legs(evaluation, budget)
            elif climbs:
                for start in evaluation.ranking()[:2]:
                    self._climb(start, self.policy_class.neighbours, budget)
            gain = evaluation.score(incumbent) - evaluation.score(evaluation.leader())
        has_gained = gain > 2 * self.labeller.price
        fails = self.labeller.fails(self.evaluation, previous, fit)
        self.rounds_without_gain = 0 if has_gained else self.rounds_without_gain + 1
        self.rounds_without_fault = 0 if has_gained or fails else self.rounds_without_fault + 1
        self.finished = self.settings.stop_early and (
            self._converged(fit) or self.labeller.is_spent
        )
        # A later round is quicker, since the answers to most tests are known.
        is_last = (time.monotonic() - began) / 2 > climbers.time_left(budget)
        if self._polishes and not labels.derives and (self.finished or is_last):
            self.evaluation = climbers.polished(self.evaluation, budget)
        elif self.finished:
            self._settle(incumbent, budget, derives=labels.derives)

    @property
    def _polishes(self) -> bool:
        return self.settings.polish_steps > 0 and self.labeller_name == "search"

    def _is_cut_short(self, previous: PairedEvaluation[Any], budget: Budget) -> bool:
        """Whether the last round's result should stand, since this heat's is mostly luck."""
        return self.evaluation.objective.is_noisy and budget.spent and bool(previous.trials)

    def _favourite_stands(self) -> bool:
        """Let the best fit lead, if no other candidate is clearly better in play."""
        heat = self.evaluation
        level = heat.rematch(dict.fromkeys(heat.handicaps, 0.0), heat)
        level.margin = CLEARLY
        if stands := level.leader() == level.favourite:
            self.evaluation = level
        return bool(stands)

    def _climb_from_two(self, budget: Budget) -> None:
        """The best, and a simple candidate: one that plays badly may be a change from the best."""
        evaluation, complexity = self.evaluation, self.policy_class.complexity
        best, *others = ranking = evaluation.ranking()
        simple = min(ranking, key=lambda x: evaluation.score(x) + THRIFT * complexity(x))
        self._climb(best, self.policy_class.neighbours, budget)
        if simple != best:
            self._climb(simple, self.policy_class.neighbours, budget)
        elif others and evaluation.failed(evaluation.leader()):
            self._climb(others[0], self.policy_class.neighbours, budget)

    def _play_final(self, previous: PairedEvaluation[Any], budget: Budget) -> None:
        """Let this round's best meet the last round's, on the trials of earlier finals and more.

        Among thousands of features, some will have won this round's own trials by luck.
        """
        heat = self.evaluation
        if self._is_cut_short(previous, budget):
            self.evaluation = previous
            return
        earlier = previous if previous.units and previous.objective == heat.objective else heat
        veterans = [] if heat.objective.is_noisy else earlier.ranking()[:FINALISTS]
        finalists = [previous.leader(), *veterans, *heat.ranking()[:FINALISTS]]
        self.evaluation = final = heat.rematch({x: self.price(x) for x in finalists}, earlier)
        if heat.objective.is_noisy:
            final.keep_last(FINAL_HEATS * len(heat.trials))
        self.labeller.play_more(final, budget)
        self._climb(final.leader(), self.policy_class.simpler, budget)
        final.prefer_simple()

    def _converged(self, fit: Fit) -> bool:
        patience = 1 if fit.is_exact and self.labeller.needs_restarts else self.settings.patience
        is_stuck = (
            self.labeller.needs_restarts and self.rounds_without_gain >= self.settings.persistence
        )
        return (self.rounds_without_fault >= patience or is_stuck) and self.labeller.is_enough(fit)

    def _evaluate(self, fit: Fit, objective: Objective, budget: Budget) -> PairedEvaluation[Any]:
        weight = self.labeller.regret_weight
        handicaps = {
            each: weight * regret + self.price(each) for each, regret in fit.regrets.items()
        }
        return self.labeller.evaluation(handicaps, objective, budget)

    def price(self, candidate: Any) -> float:
        return self.labeller.price * self.policy_class.complexity(candidate)

    def _climb(self, start: Any, changes: Changes, budget: Budget) -> None:
        self.climbers.climb(self.evaluation, start, changes, budget)

    def _settle(self, incumbent: Any, budget: Budget, *, derives: bool) -> None:
        """Keep a policy that has been played, and rid it of revisits if it has any."""
        evaluation, leader = self.evaluation, self.evaluation.leader()
        if not evaluation.can_play:
            self.evaluation = PairedEvaluation({incumbent: 0}, evaluation.objective)
        elif any(game.revisits or game.defaults for game in evaluation.games[leader].values()):
            strict = evaluation.objective.strict()
            if derives:  # a few fresh trials would miss faults that the finals have shown
                self.evaluation = evaluation.rematch({leader: self.price(leader)}, evaluation)
                self.evaluation.objective = strict
            else:
                self.evaluation = self._evaluate(Fit({leader: 0}), strict, budget)
            self._climb(leader, self.policy_class.neighbours, budget)

    def _look_into(self, world: World) -> None:
        name = self.settings.labeller
        if isinstance(world, Rewindable) and (name == "auto" or LABELLERS[name].takes_copies):
            world.try_copying()

    def _use_labeller(self, name: str) -> None:
        can, kind = self.world.capabilities, LABELLERS[name]
        if kind.needs_restarts and not (can.restartable or (can.rewindable and kind.takes_copies)):
            raise RRLError(
                f"labelling by {name} must restart from visited states, and "
                f"{self.world.domain.name} cannot, since its dynamics are not in Prolog"
                f"{' and it cannot be copied' * kind.takes_copies}; "
                "choose another learner"
            )
        self.labeller_name, self.labeller = name, kind(self, self.policy_class)

    def _fall_back(self, cause: str) -> None:
        """Go on with the next labeller that may do, if the choice was left open."""
        if self.settings.labeller != "auto":
            raise RRLError(f"there is nothing to learn from: {cause}")
        is_copied = self.world.capabilities.rewindable and self.labeller_name == "search"
        self._hand_over("paired" if is_copied else "fitted_q")

    def _hand_over(self, name: str) -> None:
        traces = self.labeller.state.traces
        self._use_labeller(name)
        for trace in traces:
            self.learn(trace)

    def _shown(self) -> Episode:
        policy = Program(
            self.world.domain.module, self.policy_class.clauses(self.evaluation.leader())
        )
        imagined_steps()
        episode = play(self.world, policy.choice, min(self.settings.max_steps, MAX_SHOWN))
        self.world.steps += imagined_steps()
        return episode

    def act(self, state: State) -> Action:
        return self.policy().act(state)

    def learn(self, episode: Episode) -> None:
        is_copied = self.world.capabilities.rewindable and self.labeller.takes_copies
        if is_copied and self.settings.labeller == "auto":
            self._hand_over("fitted_q")  # no copy can be set to the states of a trace
        self.labeller.learn(episode, self.evaluation)

    def policy(self) -> Policy:
        return self.policy_class.policy(self.evaluation.leader())

    def finish(self) -> Policy:
        """Fit the last evidence. That fit is never played, so take it only if exact or needed."""
        self.labeller.close()
        self.climbers.workers.close()
        if not self.episodes and self.settings.labeller == "auto" and self.labeller.takes_copies:
            self._hand_over("fitted_q")  # guidance alone
        leader = self.evaluation.leader()
        if labels := self.labeller.last_labels():
            is_wanting = self.policy().is_blank or self.labeller.fails(
                self.evaluation, self.evaluation, Fit({})
            )
            fit = self.policy_class.fit(
                labels, leader, Budget() if is_wanting else Budget(deadline=0)
            )
            leader = next(iter(fit.regrets)) if fit.is_exact or is_wanting else leader
        return self.policy_class.policy(leader)

    def snapshot(self) -> dict[str, Any]:
        evaluation = self.evaluation
        return {
            "labeller": [self.labeller_name, self.labeller.snapshot()],
            "policy_class": self.policy_class.state,
            "candidates": [
                (x, cost, sorted(evaluation.games[x].items()))
                for x, cost in evaluation.handicaps.items()
            ],
            "evaluation": [
                evaluation.objective,
                evaluation.margin,
                evaluation.trials,
                evaluation.units,
            ],
            "is_given": self.is_given,
            "rounds_without": [self.rounds_without_gain, self.rounds_without_fault],
        }

    def restore(self, data: dict[str, Any]) -> None:
        name, labeller = data["labeller"]
        self._use_labeller(name)
        self.labeller.restore(labeller)
        self.policy_class.state = typed(data["policy_class"], self.policy_class.Saved)
        kind: Any = tuple[self.policy_class.Candidate, float, list[tuple[int, Game]]]  # type: ignore[name-defined]
        candidates = typed(data["candidates"], list[kind])
        objective, margin, trials, units = typed(
            data["evaluation"], tuple[Objective, float, list[Trial], dict[str, float]]
        )
        self.evaluation = PairedEvaluation(
            {x: cost for x, cost, _ in candidates}, objective, margin=margin
        )
        self.evaluation.units = units
        self.evaluation.trials, self.evaluation.games = (
            trials,
            {x: dict(games) for x, _, games in candidates},
        )
        self.rounds_without_gain, self.rounds_without_fault = map(int, data["rounds_without"])
        self.is_given = bool(data.get("is_given"))


def _suited(world: World) -> str:
    """Return the labeller for a world. Exact search says little of one that is mostly luck."""
    can = world.capabilities
    if not (can.restartable or can.rewindable):
        return "fitted_q"
    is_noisy = not can.deterministic and (can.rewindable or "timer" in world.domain.defines)
    return "paired" if is_noisy else "search"
