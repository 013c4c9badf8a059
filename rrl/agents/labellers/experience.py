"""Labels from experience alone, by fitted Q iteration. It never restarts from a state.

Each start is played by every candidate in turn, which is their evaluation, and then explored.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.labellers.base import Labeller
from rrl.agents.labellers.explorer import Explorer
from rrl.agents.labellers.fitted_q import FittedQ
from rrl.agents.labellers.memory import Memory
from rrl.agents.labels import Labels
from rrl.arrays import Floats, Indices
from rrl.features.conditions import Conditions, conditions
from rrl.features.table import Table
from rrl.induction.tree import Tree
from rrl.policy.paired import Objective, PairedEvaluation
from rrl.search.graph import Graph
from rrl.search.simulator import Game, Trial
from rrl.settings import Settings, setting
from rrl.world import Episode, Program, State, transitions

FIRST_FIT, GROWTH = 12, 1.5
"""Episodes before the first fit, and the factor by which they grow before each later one."""
DEEPER_AFTER = 60, 200
"""Episodes before tests of two literals, and of three, are tried."""
ENOUGH_IF_EXACT, ENOUGH = 90, 250
"""Episodes before training may stop."""
MAX_STATES = 250
"""The most states to label, and as many again from best paths."""
NOISE, SMALL_REGRET = 0.2, 0.005
CHANCE_PATIENCE, CHANCE_FAILURES = 8, 0.1
"""Under chance: how often a step may recur, and the share of trials that may fail."""


@dataclass(frozen=True, kw_only=True)
class ExperienceSettings(Settings):
    memory: int = setting(200_000, "steps to remember, plus their states' legal actions", low=1)
    explorations: int = setting(4, "exploring episodes from each start", low=1)


class _State(Struct):
    episodes: int = 0
    fitted_at: int = 0
    turn: int = 0
    """Episodes played from the current start."""
    has_chance: bool = False
    is_merged: bool = False
    has_goal: bool = False
    """Whether solving is known to pay. If not, a loop may be just what pays."""
    seed: int = 0
    """Of the current start."""
    path: int = 0
    """The steps in which some candidate solved it, or 0."""
    is_stale: bool = False
    """Whether it ends at once, and every action has been tried there."""
    success: float = 1.0
    """How often free exploration has lately reached the goal."""
    end_tree: Tree | None = None
    candidates: list[Conditions] = []
    """The short tests on which values rest."""
    candidates_for: int = 0
    """The number of states that they were made to suit."""
    is_exact: bool = False
    """Whether plain tests have been enough for the last fit."""


class ExperienceLabeller(Labeller):
    Saved = _State
    state: _State
    needs_restarts = _derives = False
    regret_weight = price_weight = 0.25  # its candidates play few games

    def __init__(self, agent: Agent, policy_class: PolicyClass[Any]) -> None:
        super().__init__(agent, policy_class)
        self.memory = Memory(self.settings.memory)
        module, roots = agent.world.domain.module, policy_class.language.roots
        self._program = lru_cache(8)(
            lambda candidate: Program(module, policy_class.clauses(candidate))
        )
        self._endings = lru_cache(1)(
            lambda _: Program(module, (self.state.end_tree or Tree.constant(roots)).clauses())
        )

    def learn(self, episode: Episode, evaluation: PairedEvaluation[Any]) -> None:
        self.memory.add_trace(episode)

    def sample(self, evaluation: PairedEvaluation[Any], budget: Budget) -> Episode:
        state, candidates = self.state, list(evaluation.handicaps)
        turn = state.turn % (len(candidates) + self.settings.explorations)
        if turn == 0:
            state.seed, state.path, state.is_stale = self._seed(), 0, False
        if turn < len(candidates):
            episode = self._trial(evaluation, candidates[turn], is_new=turn == 0)
        else:
            episode = self._explore(evaluation.favourite)
        state.episodes, state.turn = state.episodes + 1, turn + 1
        self.memory.add(episode)
        if not state.has_chance and len(episode.transitions) == 1 and episode.end.terminal:
            state.is_stale |= all(
                self.memory.tries[episode.start, a] for a in episode.start.actions
            )
        return episode

    def _trial(self, evaluation: PairedEvaluation[Any], candidate: Any, *, is_new: bool) -> Episode:
        explorer, start = self._explorer(candidate), self.agent.world.start(self.state.seed)
        if not self.state.has_goal:
            explorer.patience = self.settings.max_steps
        episode = self._play(explorer, start)
        if is_new:
            evaluation.trials.append(Trial(start, self.state.seed, self.settings.max_steps))
        game = Game.of(*episode, self.settings.discount)._replace(revisits=explorer.revisits)
        evaluation.note(candidate, game)
        if game.solved and not game.revisits:
            self.state.path = game.steps
        return episode

    def _explore(self, candidate: Any) -> Episode:
        """Play the same start with fresh luck: freely where that is safe, else by one detour."""
        state, rng = self.state, self.agent.rng
        if state.path and not state.is_stale and rng.random() > 0.1 + 0.7 * state.success:
            explorer = self._explorer(candidate, detour=int(rng.integers(state.path)))
            return self._play(explorer, self._same_start())
        # Where like states share their experience, a new start teaches more.
        start = (
            self.agent.world.start() if state.is_merged or state.is_stale else self._same_start()
        )
        delay = int(self.settings.max_steps * rng.uniform(-0.2, 0.6) * state.success)
        episode = self._play(
            self._explorer(candidate, epsilon=rng.uniform(0.1, 0.8), delay=delay), start
        )
        if state.path and episode.end.terminal:
            state.success += 0.1 * (episode.end.solved - state.success)
        return episode

    def _same_start(self) -> State:
        world = self.agent.world
        luck = world.random_state
        start = world.start(self.state.seed)
        world.random_state = luck
        return start

    def _explorer(self, candidate: Any, **habits: Any) -> Explorer:
        policy = None if candidate == self.policy_class.blank() else self._program(candidate)
        patience = CHANCE_PATIENCE if self.state.has_chance else 1
        endings = self._endings(self.state.fitted_at)
        return Explorer(policy, endings, self.memory.tries, patience, self.agent.rng, **habits)

    def _play(self, explorer: Explorer, start: State) -> Episode:
        return Episode(
            start, list(transitions(self.agent.world, explorer.act, start, self.settings.max_steps))
        )

    def labels(self) -> Labels | None:
        state = self.state
        return (
            self.last_labels()
            if state.episodes >= max(FIRST_FIT, GROWTH * state.fitted_at)
            else None
        )

    def last_labels(self) -> Labels | None:
        state, language = self.state, self.policy_class.language
        if 0 < state.episodes == state.fitted_at or not (starts := self.memory.starts()):
            return None
        graph, numbers = Graph.of(self.memory)
        states, matrix = list(numbers), self.policy_class.matrix
        if len(states) > 3 * state.candidates_for:
            state.candidates, state.candidates_for = conditions(language, states, 1), len(states)
            matrix.forget()
        table = Table.of(matrix, state.candidates, states)
        fit = FittedQ(graph, state.candidates, table, self.settings.discount)
        state.has_chance, state.is_merged, state.end_tree = (
            graph.has_chance,
            fit.is_merged,
            fit.end_tree(),
        )
        state.has_goal, state.fitted_at = graph.has_goal(fit.regrets), state.episodes
        if not fit.weights.any():
            return None
        on_path = graph.reachable([numbers[start] for start in starts], fit.regrets < NOISE)
        chosen = np.union1d(
            *(_varied(table.state_classes, w) for w in (fit.weights, fit.weights * on_path))
        )
        examples = np.isin(graph.owners, chosen)
        may_derive = self.settings.derived and language.bias.derived
        self._derives = derives = bool(
            may_derive and state.episodes >= DEEPER_AFTER[0] and not state.is_exact
        )
        return Labels(
            states=[states[i] for i in chosen],
            values=fit.values[examples],
            regrets=fit.regrets[examples],
            trust=fit.trust[examples],
            weights=fit.weights[chosen],
            on_path=on_path[chosen],
            objective=Objective(state.has_goal, fit.scale),
            noise=NOISE,
            depth=1 + sum(state.episodes >= episodes for episodes in DEEPER_AFTER),
            has_gaps=not fit.is_merged,
            q_tree=fit.q_tree,
            derives=derives,
            may_derive=derives,
        )

    def evaluation(
        self, handicaps: Mapping[Any, float], objective: Objective, budget: Budget
    ) -> PairedEvaluation[Any]:
        blank, self.state.turn = self.policy_class.blank(), 0
        return PairedEvaluation(
            {x: cost for x, cost in handicaps.items() if x != blank} or handicaps, objective
        )

    def fails(
        self, evaluation: PairedEvaluation[Any], previous: PairedEvaluation[Any], fit: Fit
    ) -> bool:
        """So few games may miss a fault, which a simple and exact fit then shows."""
        self.state.is_exact = fit.is_exact and not self._derives
        leader = previous.leader()
        allowed = CHANCE_FAILURES * self.state.has_chance * len(previous.trials)
        is_outdone = fit.is_exact and fit.regrets[leader] > SMALL_REGRET
        return len(previous.failed(leader)) > allowed or is_outdone

    def is_enough(self, fit: Fit) -> bool:
        """A world that says when it is solved must have been."""
        has_seen_goal = self.state.has_goal or "solved" not in self.agent.world.domain.defines
        is_long = self.state.episodes >= (ENOUGH_IF_EXACT if fit.is_exact else ENOUGH)
        return has_seen_goal and is_long and not (fit.is_exact and fit.has_threshold)

    def snapshot(self) -> Any:
        return [self.state, self.memory.snapshot()]

    def restore(self, data: Any) -> None:
        super().restore(data[0])
        self.memory.restore(data[1])


def _varied(classes: Indices, weights: Floats) -> Indices:
    """Choose the weightiest states, but not many of one class."""
    order = np.lexsort((-weights, classes))
    rank = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    merit = weights[order] / (1 + rank) ** 2
    best = np.argsort(-merit, kind="stable")[:MAX_STATES]
    return np.sort(order[best[merit[best] > 0]])
