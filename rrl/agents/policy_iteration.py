"""Approximate policy iteration: the one loop behind every learner that is not from the papers.

repeat
    sample states, and label each of their actions with its regret          (the labeller)
    fit candidate policies to the labels                                    (the policy class)
    play them and the incumbent on the same trials, and climb from the best (paired evaluation)
until the leader has stopped changing, and fails no fresh trial
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl.agents.base import Agent, AgentSettings, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.classes.rules import RuleClass, RuleSettings
from rrl.agents.classes.scores import ScoreClass, ScoreSettings
from rrl.agents.labellers.base import Labeller, NothingToLabel
from rrl.agents.labellers.experience import ExperienceLabeller, ExperienceSettings
from rrl.agents.labellers.rollouts import RolloutLabeller, RolloutSettings
from rrl.agents.labellers.search import SearchLabeller, SearchSettings
from rrl.agents.labels import Labels
from rrl.errors import RRLError
from rrl.formats.records import typed
from rrl.induction.local_search import climb
from rrl.policy import Policy
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.simulator import Game, Trial
from rrl.settings import setting
from rrl.world import Action, Episode, Program, State, World, play

LABELLERS: dict[str, type[Labeller]] = {
    "search": SearchLabeller,
    "rollouts": RolloutLabeller,
    "fitted_q": ExperienceLabeller,
}
POLICY_CLASSES: dict[str, type[PolicyClass[Any]]] = {"rules": RuleClass, "scores": ScoreClass}

MAX_SHOWN = 200
"""Steps of the episode that shows how a round went."""
STRICT_REVISIT_STEPS = 50
"""A revisit costs a step or two in a small case, but may cost thousands in a large one."""


@dataclass(frozen=True, kw_only=True)
class PolicyIterationSettings(
    AgentSettings, SearchSettings, RolloutSettings, ExperienceSettings, RuleSettings, ScoreSettings
):
    discount: float = setting(0.97, "gamma: what a reward one step later is worth", high=1)
    labeller: str = setting(
        "auto", "auto: search if that can be done, else fitted_q", among=("auto", *LABELLERS)
    )
    policy_class: str = setting("rules", "what is fitted", among=tuple(POLICY_CLASSES))
    play_price: float = setting(
        0.005, "the share of the steps or return that a test must gain in play"
    )
    climb_steps: int = setting(20_000, "simulator steps for each climb")
    patience: int = setting(2, "rounds with no gain and no failure that end the run", low=1)
    stop_early: bool = setting(True, "stop once the policy has converged")


class PolicyIteration(Agent):
    """With a labeller that restarts the world, an episode of this learner is a whole round."""

    Settings = PolicyIterationSettings
    fixed_settings = "labeller", "policy_class"
    settings: PolicyIterationSettings

    def __init__(
        self, world: World, settings: PolicyIterationSettings, rng: np.random.Generator
    ) -> None:
        super().__init__(world, settings, rng)
        self.policy_class = POLICY_CLASSES[settings.policy_class](self)
        best = "search" if world.capabilities.restartable else "fitted_q"
        self._use_labeller(best if settings.labeller == "auto" else settings.labeller)
        self.evaluation = PairedEvaluation({self.policy_class.blank(): 0}, Objective())
        self.rounds_without_gain = 0

    def enter(self, world: World) -> None:
        super().enter(world)
        self.labeller.renew()
        self.rounds_without_gain = 0

    def train(self, budget: Budget) -> Episode:
        try:
            episode = self.labeller.sample(self.evaluation, budget)
        except NothingToLabel as cause:
            self._fall_back(str(cause))
            return self.train(budget)
        if labels := self.labeller.labels():
            self._improve(labels, budget)
        else:
            self.finished = self.labeller.is_spent and not budget.spent
        return episode or play(self.world, self._shown(), min(self.settings.max_steps, MAX_SHOWN))

    def _improve(self, labels: Labels, budget: Budget) -> None:
        previous, incumbent = self.evaluation, self.evaluation.leader()
        fit = self.policy_class.fit(labels, incumbent, budget)
        self.evaluation = evaluation = self._evaluate(fit, labels.objective, budget)
        if not fit.is_exact or evaluation.failed(evaluation.favourite):
            for start in sorted(fit.regrets, key=evaluation.score)[:2]:
                self._climb(evaluation, start, budget)
        gain = evaluation.score(incumbent) - evaluation.score(evaluation.leader())
        is_stable = (
            not self.labeller.fails(evaluation, previous, fit.is_exact)
            and gain <= 2 * self.settings.play_price
        )
        self.rounds_without_gain = self.rounds_without_gain + 1 if is_stable else 0
        self.finished = self.settings.stop_early and (
            self._converged(fit) or self.labeller.is_spent
        )
        if self.finished:
            self._settle(incumbent, budget)

    def _converged(self, fit: Fit) -> bool:
        patience = 1 if fit.is_exact and self.labeller.needs_restarts else self.settings.patience
        return self.rounds_without_gain >= patience and self.labeller.is_enough(fit)

    def _evaluate(self, fit: Fit, objective: Objective, budget: Budget) -> PairedEvaluation[Any]:
        weight = self.labeller.regret_weight
        handicaps = {
            each: weight * regret + self._price(each) for each, regret in fit.regrets.items()
        }
        return self.labeller.evaluation(handicaps, objective, budget)

    def _price(self, candidate: Any) -> float:
        return self.settings.play_price * self.policy_class.complexity(candidate)

    def _climb(self, evaluation: PairedEvaluation[Any], start: Any, budget: Budget) -> None:
        """Take each change that plays better, until none does or the steps are spent."""
        limit = self.world.steps + self.settings.climb_steps

        def neighbours(candidate: Any) -> Any:
            for neighbour in self.policy_class.neighbours(candidate):
                if self.world.steps >= limit or budget.spent:
                    return
                yield neighbour

        def is_better(rival: Any, holder: Any) -> bool:
            return evaluation.beats(rival, holder, self._price(rival) - self._price(holder))

        if evaluation.can_play:
            winner = climb(start, neighbours, is_better)
            evaluation.handicaps.setdefault(winner, self._price(winner))

    def _settle(self, incumbent: Any, budget: Budget) -> None:
        """Keep a policy that has been played, and rid it of revisits if it has any."""
        evaluation, leader = self.evaluation, self.evaluation.leader()
        if not evaluation.can_play:
            self.evaluation = PairedEvaluation({incumbent: 0}, evaluation.objective)
        elif any(game.revisits or game.defaults for game in evaluation.games[leader].values()):
            strict = evaluation.objective._replace(revisit_steps=STRICT_REVISIT_STEPS)
            self.evaluation = self._evaluate(Fit({leader: 0}), strict, budget)
            self._climb(self.evaluation, leader, budget)

    def _use_labeller(self, name: str) -> None:
        if LABELLERS[name].needs_restarts and not self.world.capabilities.restartable:
            raise RRLError(
                f"labelling by {name} must restart from visited states, and "
                f"{self.world.domain.name} cannot, since its dynamics are not in Prolog; "
                "choose another learner"
            )
        self.labeller_name, self.labeller = name, LABELLERS[name](self, self.policy_class)

    def _fall_back(self, cause: str) -> None:
        """Learn from experience where search cannot be done, if the choice was left open."""
        if self.settings.labeller != "auto":
            raise RRLError(f"there is nothing to learn from: {cause}")
        traces = self.labeller.state.traces
        self._use_labeller("fitted_q")
        for trace in traces:
            self.learn(trace)

    def _shown(self) -> Any:
        return Program(
            self.world.domain.module, self.policy_class.clauses(self.evaluation.leader())
        ).choice

    def act(self, state: State) -> Action:
        return self.policy().act(state)

    def learn(self, episode: Episode) -> None:
        self.labeller.learn(episode, self.evaluation)

    def policy(self) -> Policy:
        return self.policy_class.policy(self.evaluation.leader())

    def finish(self) -> Policy:
        """Fit the last evidence. That fit is never played, so take it only if exact or needed."""
        self.labeller.close()
        if (
            not self.episodes
            and self.settings.labeller == "auto"
            and self.labeller_name == "search"
        ):
            self._fall_back("")  # guidance alone
        leader = self.evaluation.leader()
        if labels := self.labeller.last_labels():
            is_wanting = self.policy().is_blank or self.labeller.fails(
                self.evaluation, self.evaluation, False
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
            "evaluation": [evaluation.objective, evaluation.margin, evaluation.trials],
            "rounds_without_gain": self.rounds_without_gain,
        }

    def restore(self, data: dict[str, Any]) -> None:
        name, labeller = data["labeller"]
        self._use_labeller(name)
        self.labeller.restore(labeller)
        self.policy_class.state = typed(data["policy_class"], self.policy_class.Saved)
        kind: Any = tuple[self.policy_class.Candidate, float, list[tuple[int, Game]]]  # type: ignore[name-defined]
        candidates = typed(data["candidates"], list[kind])
        objective, margin, trials = typed(data["evaluation"], tuple[Objective, float, list[Trial]])
        self.evaluation = PairedEvaluation(
            {x: cost for x, cost, _ in candidates}, objective, margin=margin
        )
        self.evaluation.trials, self.evaluation.games = (
            trials,
            {x: dict(games) for x, _, games in candidates},
        )
        self.rounds_without_gain = int(data["rounds_without_gain"])
