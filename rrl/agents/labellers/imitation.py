"""Labels from recorded decisions: the action that was taken is the good one.

A *trial* here is a few of those decisions, and a game's return is how many the policy agrees with.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from rrl.agents.base import Budget
from rrl.agents.classes.base import Fit
from rrl.agents.labellers.base import Labeller
from rrl.agents.labels import Labels
from rrl.errors import RRLError
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.simulator import Game, Trial, simulator
from rrl.world import Action, Episode, State

MAX_DECISIONS = 4000
"""A sample of so many is kept."""
MAX_EXAMPLES = 20_000
"""Legal actions, in all the states that one round labels."""
TRIAL = 20
"""Decisions."""
LUCK, NOISE = 2, 0.125
"""The decisions that a unit of complexity can win by luck, among thousands of features; and the
share that a good policy is expected to miss."""


class _State(Struct):
    decisions: list[tuple[State, Action]] = []
    rounds: int = 0
    work: int = 0


class ImitationLabeller(Labeller):
    Saved = _State
    state: _State
    needs_restarts = False

    @property
    def work(self) -> float:
        return self.state.work

    @property
    def price(self) -> float:
        return max(super().price, LUCK / len(self.state.decisions))

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        choices = (step for step in episode.transitions if len(step.state.actions) > 1)
        self.state.decisions += [(step.state, step.action) for step in choices]

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> Episode:
        state = self.state
        if not state.decisions:
            raise RRLError("there is no choice to imitate: give logs (--logs) or traces (--guide)")
        if not state.rounds:
            order = self.agent.rng.permutation(len(state.decisions))[:MAX_DECISIONS]
            state.decisions = [state.decisions[index] for index in order]
        state.rounds += 1
        return Episode(state.decisions[0][0], [])

    def labels(self) -> Labels:
        """Each round labels other states, if there are too many for one."""
        taken: defaultdict[State, Counter[Action]] = defaultdict(Counter)
        for state, action in self.state.decisions:
            taken[state][action] += 1
        states = list(taken)
        states = [states[index] for index in self.agent.rng.permutation(len(states))]
        fitting = np.cumsum([len(state.actions) for state in states]) <= MAX_EXAMPLES
        states = states[: max(min(int(fitting.sum()), self.settings.labels), 1)]
        counts = [np.array([taken[x][action] for action in x.actions], float) for x in states]
        shares = np.concatenate([each / each.max() for each in counts])
        derives = bool(self.settings.derived and self.policy_class.language.bias.derived)
        return Labels(
            states=states,
            values=shares,
            regrets=1 - shares,
            trust=np.ones(len(shares)),
            weights=np.array([each.sum() for each in counts]),
            on_path=np.ones(len(states), np.bool_),
            objective=Objective(),
            noise=0,
            depth=2,
            least_price=LUCK / (NOISE * len(self.state.decisions)),
            derives=derives,
            may_derive=derives,
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        evaluation = PairedEvaluation(handicaps, objective, self._play)
        self.play_more(evaluation, budget)
        return evaluation

    def play_more(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        decisions = self.state.decisions
        size = min(TRIAL, 1 + len(decisions) // TRIAL)
        trials = [Trial(decisions[i][0], i, size) for i in range(0, len(decisions), size)]
        evaluation.run(trials[len(evaluation.trials) :])

    def is_enough(self, fit: Fit) -> bool:
        return True

    @property
    def is_spent(self) -> bool:
        return bool(self.state.rounds >= self.settings.rounds)

    def _play(self, candidate: Any, trials: Sequence[Trial]) -> list[Game]:
        program = simulator(
            self.agent.world.domain.module, self.policy_class.clauses(candidate)
        ).program
        games = []
        for _, first, size, *_ in trials:
            decisions = self.state.decisions[first : first + size]
            agreed = sum(program.choice(state) == action for state, action in decisions)
            games.append(Game(agreed, 0, len(decisions), solved=False, lost=False))
            self.state.work += len(decisions)
        return games
