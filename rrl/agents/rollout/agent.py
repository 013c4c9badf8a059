"""Policy iteration on rollouts, with linear scores in the leaves of a relational tree.

    repeat:
        walk with the current policy, and pick states, most of them near an ending
        in each, take a few promising actions, and follow each with the current policy
        now and then:
            fit a tree to the differences between those returns; it becomes the current policy
            play it against the best policy so far

Unlike the other learners, it restarts the world from states that it has visited.
"""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrl import engine
from rrl.agents.base import Agent, AgentSettings, Budget
from rrl.agents.rollout.probes import Probes
from rrl.agents.rollout.simulators import Plan, Result, Simulator, Simulators
from rrl.errors import RRLError
from rrl.induction.linear_tree import linear_tree
from rrl.induction.preferences import mean_and_error
from rrl.induction.tree import Leaf, Tree
from rrl.language import Language
from rrl.language.gauges import feature_clauses, gauges
from rrl.policy import Episode, Policy, play
from rrl.policy.linear import LinearPolicy
from rrl.settings import setting
from rrl.world import Action, PrologWorld, State, World

STATES_A_WALK = 20
MAX_WALK, MAX_SHOWN = 1000, 200
"""Steps of a walk, and of the episode that shows how learning is going."""
MAX_INTERVAL = 16
"""Rounds between two fits."""
MEMORY = 20_000
"""States."""


@dataclass(frozen=True, kw_only=True)
class RolloutSettings(AgentSettings):
    walks: int = setting(24, "walks in a round, which counts as one episode", low=1, high=10_000)
    actions: int = setting(3, "actions to try in a state", low=2, high=100)
    horizon: int = setting(12, "steps of a rollout", low=1, high=10_000)
    caution: float = setting(100.0, "steps of mean reward that an unsolved ending is fined")
    max_splits: int = setting(12, "most relational tests in the tree")
    foresight: int = setting(4, "best actions to look beyond, where the world is foreseeable")
    workers: int = setting(0, "processes; 0 for one on each core. Changes only the speed", high=256)


class RolloutAgent(Agent):
    Settings = RolloutSettings
    default_episodes = 32
    settings: RolloutSettings

    def __init__(self, world: World, settings: RolloutSettings, rng: np.random.Generator) -> None:
        if not isinstance(world, PrologWorld):
            raise RRLError(
                f"the rollout learner must restart from visited states, and {world.domain.name} "
                "cannot, since its dynamics are not in Prolog; choose another learner"
            )
        super().__init__(world, settings, rng)
        self.language = Language.of(world)
        roots = self.language.roots
        self.gauges = [gauges(self.language, root) for root in roots]
        sizes = list(map(len, self.gauges))
        self.current = self.best = Tree(roots, tuple(Leaf([0] * (1 + n)) for n in sizes))
        self.probes = Probes(settings.actions, sizes, settings.caution)
        self.next_search = 0
        """The round from which to look for relational tests again."""
        self.simulators = Simulators(world.domain, settings.workers)

    def train(self, budget: Budget) -> Episode:
        settings, rounds = self.settings, self.episodes + 1
        # Ctrl-C waits for the end of the round, so that a resumed run is like an unbroken one.
        self.simulators.deadline = budget.deadline
        # The better the policy, the smaller the differences that are left to measure.
        repeats = min(1 + rounds // 25, 10)
        plan = self._plan(repeats)
        walk = min(settings.max_steps, MAX_WALK), STATES_A_WALK // repeats, plan
        jobs = [(self.world.start(), self._seed(), *walk) for _ in range(settings.walks)]
        walks = self.simulators.map(Simulator.explore, self._clauses(self.current), jobs)
        self.world.steps += sum(steps for steps, _ in walks)
        self.world.steps += self.probes.add([p for _, each in walks for p in each], rounds, plan)
        self.probes.forget(rounds // 2, MEMORY)
        # Fit after each of the first 8 rounds, then four times whenever their number doubles.
        interval = min(1 << max((rounds // 4).bit_length() - 1, 0), MAX_INTERVAL)
        if rounds % interval == 0:
            self._improve(rounds, games=16 * (1 + interval))
        return play(self.world, self._policy(self.best).act, min(settings.max_steps, MAX_SHOWN))

    def act(self, state: State) -> Action:
        return self._policy(self.current).act(state)

    def learn(self, episode: Episode) -> None:
        """Probe some states of a trace, trying its action among the others."""
        choices = [step for step in episode.transitions if len(step.state.actions) > 1]
        picked = [choices[i] for i in self.rng.permutation(len(choices))[: 5 * STATES_A_WALK]]
        jobs = [(step.state, self._seed(), [step.action], self._plan(1)) for step in picked]
        probes = self.simulators.map(Simulator.probe, self._clauses(self.current), jobs)
        self.world.steps += self.probes.add(probes, self.episodes + 1, self._plan(1))

    def _improve(self, rounds: int, games: int) -> None:
        settings = self.settings
        if (options := self.probes.options()).matters.any():
            splits = settings.max_splits * (rounds >= self.next_search)
            tree = linear_tree(self.language, options, self.gauges, splits, self._late)
            if self._late():
                return
            self.current = tree
            if splits and not tree.inner_nodes:  # searching is dear, and did not pay
                self.next_search = 2 * rounds
            if self.current != self.best and self._wins(games):
                self.best = self.current

    def _wins(self, games: int) -> bool:
        """Play the current policy and the best from the same states, with the same luck.

        The current one rests on more data, so it wins unless it is worse by a standard error.
        """
        states, settings = self.probes.states, self.settings
        rules = 4 * settings.horizon, settings.discount
        jobs = [(states[i], self._seed(), *rules) for i in self.rng.choice(len(states), games)]
        new, old = (
            self.simulators.map(Simulator.game, self._policy(tree).clauses(), jobs)
            for tree in (self.current, self.best)
        )
        self.world.steps += int(sum(game.steps for game in new + old))
        if self._late():
            return False
        more = Result(*(np.array(new) - np.array(old)).T)
        for differences in more.total - self.probes.penalty * more.lost, more.discounted:
            if differences.any():
                lead, error = mean_and_error(differences)
                return lead > -error
        return self.current.inner_nodes <= self.best.inner_nodes

    def _late(self) -> bool:
        return time.monotonic() >= self.simulators.deadline

    def _plan(self, repeats: int) -> Plan:
        return Plan(self.settings.actions, repeats, self.settings.horizon, self.settings.discount)

    def _seed(self) -> int:
        return int(self.rng.integers(1 << 62))

    def _policy(self, tree: Tree) -> LinearPolicy:
        return LinearPolicy(self.world, tree, self.gauges)

    def _clauses(self, tree: Tree) -> str:
        return self._policy(tree).clauses() + feature_clauses(self.language.roots, self.gauges)

    def policy(self) -> Policy:
        foresees = engine.call("search/rollouts:foresees", self.world.domain.module) == "true"
        return self._policy(self.best).with_foresight(self.settings.foresight * foresees)

    def finish(self) -> Policy:
        self.simulators.close()
        return self.policy()

    def snapshot(self) -> dict[str, Any]:
        trees = {"current": self.current.to_data(), "best": self.best.to_data()}
        return trees | {"probes": self.probes.snapshot(), "next_search": self.next_search}

    def restore(self, data: dict[str, Any]) -> None:
        self.current, self.best = Tree.from_data(data["current"]), Tree.from_data(data["best"])
        self.probes.restore(data["probes"])
        self.next_search = data["next_search"]
