"""Labels under noise, by rollouts on common random numbers.

search starts whole, for as long as they are small enough; after that
    walk with the leader or a rival, and stop in a state
    try each action on two lucks, then those that may yet be best on as many again, and so on

Each round gathers more evidence than the last, since the gains that are left are smaller.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct, field

from rrl.agents.base import Budget
from rrl.agents.labellers.base import NothingToLabel, TrialLabeller
from rrl.agents.labellers.evidence import Evidence, Row, Visit
from rrl.agents.labellers.exact_labels import Label, Solution, rescaled
from rrl.agents.labellers.trials import Sizes
from rrl.agents.labellers.visits import Visitor
from rrl.agents.labels import Labels
from rrl.arrays import Bits
from rrl.policy.paired import Objective, PairedEvaluation, Player
from rrl.search import exact
from rrl.search.racing import FIRST_HEAT
from rrl.search.simulator import Game, Rollouts, Trial
from rrl.settings import Settings, setting
from rrl.world import Episode, Program, State

GROWTH, MAX_GROWTH = 1.5, 5
"""Of the work, from one round to the next and in all."""
CALM = 11
"""Rounds with the same leader that end the run."""
FEW_LEFT = 0.1
TRIES, SEARCHES, STATES_A_SPACE = 20, 5, 100
"""In exact search: the tries of an effect, the starts of a round, and the labels from each."""
SMALLEST_SPACE = 30
"""In one with fewer states, rollouts see all that search would."""
MAX_NEW = 700
"""States in a round."""
LONG, SHORT = Rollouts(60, 0, 1, 0), Rollouts(15, 0, 0.9, 0.1)
"""Rounds take turns. Short rollouts are less noisy, and their random moves shake off a habit."""
BRIEF = Rollouts(6, 0, 1, 0)
"""These show a gain that the luck of later turns hides, but may be short-sighted."""
SPELL = 2
"""Rounds with the same leader, after which it turns to brief rollouts, or back from them."""
FIRST_ROUND = 2
"""Times the usual work. Random play meets all kinds of state, so its labels teach most."""
RIVAL_WALKS = 0.4
TRUST, TRUST_LENGTH = 0.3, 10
"""The regret that is added for departing from the leader, once walks are so long. An estimate
holds for one departure, and in a long episode a rule makes many."""
SHORT_GAME = 2
"""Steps. In so short a game a rollout is as good as play, and there are far more of them."""
SHORT_PRICE = 0.5
"""Of a test's usual price. There the fit decides, so play will not add what it leaves out."""
LOCAL_PRICE = 0.5
"""Of a test's usual price in play, where the starts are few and fixed."""
FEW_VISITS = 25
"""With so many, a test has its usual price in a fit. With four times as many it has half."""
NOISY_FLOOR, EXACT_FLOOR = 1, 0.002
BATCH, FEW_TRIALS = 8, 48
PLAY_SHARE = 1 / 30
"""Of the work of a round's labels, for each candidate's games."""


@dataclass(frozen=True, kw_only=True)
class PairedSettings(Settings):
    round_steps: int = setting(30_000, "steps of the first round of paired rollouts", low=1)
    lucks: int = setting(8, "most paired rollouts of an action, in one visit to a state", low=2)


class _State(Struct):
    rounds: int = 0
    calm: int = 0
    work: float = 0
    sizes: Sizes | None = None
    searches: bool = True
    """Until a start has been too large."""
    is_partial: bool = False
    """Whether some came before that one. They are searched in a second round, to mend the first."""
    evidence: Evidence = field(default_factory=Evidence)
    is_brief: bool = False
    aside: Evidence = field(default_factory=Evidence)
    """Brief rollouts and the others may disagree, so the evidence of one kind waits here."""
    leader: str = ""
    rivals: list[str] = []
    """The clauses of the lists that fit best. If they play worse, the labels lack their states."""
    lengths: list[int] = []
    lucks: int = FIRST_HEAT
    trials: int = 0
    """Of the last evaluation."""
    traces: list[Episode] = []


class PairedLabeller(TrialLabeller):
    Saved = _State
    state: _State
    _new: Sequence[State] = ()
    _is_exact = False
    """Whether all the evidence is from search."""
    _steps: Sequence[int] = ()
    """Of each of the leader's games."""

    @property
    def _is_local(self) -> bool:
        """Whether it has only a few starts, and no larger ones to show what carries."""
        return bool(self._trials.fixed_starts()) and not self._trials.sizes.larger

    @property
    def _is_short(self) -> bool:
        """Whether a game takes only a move or two. Before any is played, walks must tell."""
        return bool(np.mean(self._steps or self.state.lengths or [0]) <= SHORT_GAME)

    @property
    def work(self) -> float:
        return self._trials.work / float(min(GROWTH ** min(self.state.rounds, 20), MAX_GROWTH))

    @property
    def price(self) -> float:
        """More trials can show a smaller gain, but not that one on a few problems will carry."""
        share = math.sqrt(FEW_TRIALS / max(self.state.trials, FEW_TRIALS))
        return super().price * (LOCAL_PRICE if self._is_local else share)

    @property
    def is_spent(self) -> bool:
        state = self.state
        is_calm = state.calm >= (1 if state.searches and not state.is_partial else CALM)
        is_flawless = not self._new and self._plan(state.rounds - 1) == LONG
        is_done = state.work >= self.settings.max_work or is_calm or is_flawless
        return bool(is_done and self.settings.stop_early)

    def renew(self) -> None:
        super().renew()
        old = self.state
        evidence = old.aside if old.is_brief else old.evidence
        self.state = _State(evidence=evidence, leader=old.leader, traces=old.traces)

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        """Some walks begin in a trace."""
        if self.agent.world.capabilities.restartable and episode not in self.state.traces:
            self.state.traces.append(episode)

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        state, leader = self.state, evaluation.leader()
        self._trials.work, state.calm = 0, state.calm + 1
        if (clauses := self.policy_class.clauses(leader)) != state.leader:
            state.leader, state.calm = clauses, 0
            state.evidence.fade()
            state.aside.fade()
        self._steps = [game.steps for game in evaluation.games[leader].values()]
        is_blank = leader == self.policy_class.blank()
        is_stalled = state.calm > 0 and state.calm % SPELL == 0
        may_be_brief = not (state.searches or self._is_short or is_blank)
        if (is_stalled and may_be_brief) or (state.is_brief and not may_be_brief):
            state.evidence, state.aside = state.aside, state.evidence
            state.is_brief = not state.is_brief
        deadline = (time.monotonic() + budget.deadline) / 2  # leave time to fit and to play

        def is_late() -> bool:
            return budget.spent or time.monotonic() >= deadline

        state.searches &= not self.agent.world.capabilities.aliased
        labels = self._searched(is_late) if state.searches else []
        self._new, self._is_exact = [label.state for label in labels], bool(labels)
        if labels:
            state.evidence.merge([Row(*label[:3]) for label in rescaled(labels)[0]])
        else:
            visits = self._visits(is_blank, is_late)
            returns = {game.total for game in evaluation.games[leader].values()}
            if len(returns) == 1 and len(visits) < FEW_LEFT * len(state.evidence.rows):
                state.calm, visits = CALM, []  # it always earns the same, and little is at stake
            state.evidence.add(visits, self._chooser())
            self._new = [each for each, _ in visits]
        if not (state.evidence.rows or state.aside.rows or is_late()):
            raise NothingToLabel("in random play, no action made any difference to the return")
        state.rounds, state.work = state.rounds + 1, state.work + 2 * self._trials.work

    def _searched(self, is_late: Callable[[], bool]) -> list[Label]:
        """Rollouts follow a policy, and so miss what pays only after several good moves."""
        world, trials, labels = self.agent.world, self._trials, list[Label]()
        most, fixed = self.settings.round_steps, trials.fixed_starts()
        for start in (x for x in fixed or map(trials.start, [{}] * SEARCHES) if x.actions):
            before = world.steps
            space = exact.search(world, start, most, trials.luck(), TRIES, is_late, timeless=True)
            trials.work += world.steps - before
            if not space or len(space.graph.sizes) < SMALLEST_SPACE:
                self.state.searches = bool(labels) and not self.state.rounds
                self.state.is_partial |= self.state.searches
                break
            solution = Solution(space, self.settings.discount)
            labels += solution.labels(STATES_A_SPACE, self.agent.rng)
        return labels

    def _plan(self, round_: int) -> Rollouts:
        return BRIEF if self.state.is_brief else SHORT if round_ % 2 else LONG

    def _visits(self, is_blank: bool, is_late: Callable[[], bool]) -> list[Visit]:
        state, settings, rng = self.state, self.settings, self.agent.rng
        plan = LONG._replace(epsilon=1) if is_blank else self._plan(state.rounds)
        plan = plan._replace(
            limit=settings.max_steps, discount=min(plan.discount, settings.discount)
        )
        guided = [step.state for trace in state.traces for step in trace.transitions]
        visitor = Visitor(self._trials, state.lengths, guided)
        visits, seen = list[Visit](), set[State]()
        limit = self.work + settings.round_steps * (FIRST_ROUND if is_blank else 1)
        while self.work < limit and len(seen) < MAX_NEW and not is_late():
            rivals = state.rivals if state.rivals and rng.random() < RIVAL_WALKS else [state.leader]
            if visit := visitor.visit(
                rivals[rng.integers(len(rivals))], state.leader, plan, state.lucks
            ):
                visits.append(visit)
                seen.add(visit[0])
        # More states teach more than more lucks, until there are as many as a fit can take.
        if len(seen) == MAX_NEW:
            state.lucks = min(2 * state.lucks, settings.lucks)
        elif len(seen) < MAX_NEW / 2:
            state.lucks = max(state.lucks // 2, FIRST_HEAT)
        return visits

    def _chooser(self) -> Callable[[State], Bits]:
        leader = Program(self.agent.world.domain.module, self.state.leader)

        def is_chosen(state: State) -> Bits:
            return np.isin(state.actions, leader.best_actions(state))

        return is_chosen

    def labels(self) -> Labels | None:
        if not self._new:
            return None
        rows, is_exact = self.state.evidence.rows, self._is_exact
        states, weights = [x.state for x in rows], np.array([x.weight for x in rows])
        regrets, length = (
            np.concatenate([x.regrets for x in rows]),
            np.mean(self.state.lengths or [0]),
        )
        is_short = not is_exact and self._is_short
        trust = 0 if is_exact or is_short else TRUST * min(length / TRUST_LENGTH, 1)
        departs = ~np.concatenate(list(map(self._chooser(), states))) if trust else 0
        price_share = math.sqrt(FEW_VISITS / weights.sum()) * (SHORT_PRICE if is_short else 1)
        is_unlike = self.state.rounds - self.state.is_partial in (2, 4)  # early rounds of rollouts
        return Labels(
            states=states,
            values=np.concatenate([x.values for x in rows]),
            regrets=regrets + trust * departs,
            lenient=regrets if trust else None,
            gains=np.concatenate([np.mean(x.regrets) - np.array(x.regrets) for x in rows]),
            trust=np.ones(len(regrets)),
            weights=weights**2,  # a fit takes their roots
            on_path=np.ones(len(states), np.bool_),
            objective=Objective(is_noisy=True),
            noise=0,
            floor=EXACT_FLOOR if is_exact else NOISY_FLOOR,
            price_share=0.5 if is_exact else price_share,
            depth=1,
            derives=True,
            may_derive=True,
            is_local=self._is_local,
            is_decisive=bool(self.state.searches or is_short),
            unlike=self._new if is_unlike and self._is_local else (),
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        """What is at stake at a size is the spread of the best candidate's returns."""
        self.state.rivals = [self.policy_class.clauses(x) for x in list(handicaps)[:2]]
        evaluation = PairedEvaluation(handicaps, objective, self.player(objective))
        self.play_more(evaluation, budget)
        totals = [[game.total for game in games.values()] for games in evaluation.games.values()]
        best = np.array(max(totals, key=sum))
        sizes = np.array([trial.start.parameters for trial in evaluation.trials])
        for size in dict.fromkeys(sizes.tolist()):
            own = best[sizes == size]
            evaluation.units[size] = 2 * max(float(own.std()), abs(float(own.mean())) / 10) or 1
        return evaluation

    def play_more(self, evaluation: PairedEvaluation[Any], budget: Budget) -> None:
        first = len(evaluation.trials)
        limit = self.work + PLAY_SHARE * self.settings.round_steps * len(evaluation.handicaps)
        while len(evaluation.trials) == first or (self.work < limit and not budget.spent):
            evaluation.run(self._trials.draw(max(BATCH, (len(evaluation.trials) - first) // 4), {}))
        self.state.trials = len(evaluation.trials)

    def player(self, objective: Objective) -> Player[Any]:
        def play(candidate: Any, trials: Sequence[Trial]) -> list[Game]:
            clauses = self.policy_class.clauses(candidate)
            return [self._trials.game(clauses, trial, False) for trial in trials]

        return play
