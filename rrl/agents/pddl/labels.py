"""How far each action leaves the goal: by exact search of small problems, or by rollouts."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rrl import engine
from rrl.agents.base import Budget
from rrl.agents.pddl.trials import Referee, Rules
from rrl.world import State, World

MAX_LOSS = 3.0
"""What a dead end loses. A wasted step loses 1."""
MAX_ACTIONS = 80
"""A state with more legal actions is labelled only by exact search."""
_NODES_A_CALL = 2000
_NOT_TAKEN, _GOAL = -1, -2
_spaces = engine.NamePool()


class Label(NamedTuple):
    state: State
    steps: list[float]
    """For each legal action, the steps to the goal that begin with it; -1 for a dead end."""

    @property
    def losses(self) -> NDArray[np.float64]:
        steps = np.array(self.steps)
        alive = steps >= 0
        wasted = np.sqrt(np.where(alive, steps - steps[alive].min(), np.inf))
        return np.minimum(wasted, MAX_LOSS)


class Space:
    """The states that a problem can reach. If there are too many, `distances` is empty."""

    def __init__(self, world: World, facts: str, max_steps: int, budget: Budget) -> None:
        self.world = world
        self._number = _spaces.take(self)
        self._rows: list[NDArray[np.int64]] = []
        self.distances = np.zeros(0)
        engine.call("search/spaces:open_space", self._number, world.domain.module, facts)
        limit, found = world.steps + max_steps, 1
        while len(self._rows) < found:
            # Each state in the queue will cost about as much as those before it.
            spent = max_steps - (limit - world.steps)
            if spent * found >= max_steps * max(len(self._rows), 1) or budget.spent:
                return
            first = len(self._rows)
            last = first + min(first + 10, _NODES_A_CALL)
            lines = engine.call("search/spaces:expand", self._number, first, last).split("\n")
            rows = [np.array(line.split(), np.int64) for line in lines]
            targets = np.concatenate(rows)
            world.steps += int((targets >= 0).sum())
            found = max(found, int(targets.max(initial=0)) + 1)
            self._rows += rows
        self.distances = self._distances()

    def close(self) -> None:
        engine.call("search/spaces:close_space", self._number)

    def _distances(self) -> NDArray[np.float64]:
        from scipy.sparse import csgraph, csr_array  # slow to import

        size = len(self._rows)
        sources = np.repeat(np.arange(size), list(map(len, self._rows)))
        targets = np.concatenate(self._rows)
        real = targets >= 0
        backwards = csr_array((np.ones(real.sum()), (targets[real], sources[real])), (size, size))
        goals = sources[targets == _GOAL]
        if not goals.size:
            return np.full(size, np.inf)
        return np.array(csgraph.dijkstra(backwards, indices=goals, unweighted=True, min_only=True))

    def labels(self, count: int, rng: np.random.Generator) -> list[Label]:
        """Label about `count` states on best paths, from the start and from random states."""
        open_ = np.flatnonzero(np.isfinite(self.distances) & (self.distances > 0))
        chosen: dict[int, NDArray[np.float64]] = {}
        for path in range(count if open_.size else 0):
            node = int(rng.choice(open_)) if path % 3 else 0
            while 0 < self.distances[node] < np.inf:
                row = self._rows[node]
                chosen[node] = 1 + self.distances[np.where(row == _NOT_TAKEN, node, row)]
                node = int(rng.choice(row[chosen[node] == self.distances[node]]))
            if len(chosen) >= count:
                break
        return [
            Label(self._state(node), np.where(np.isfinite(steps), steps, -1).tolist())
            for node, steps in chosen.items()
        ]

    def _state(self, node: int) -> State:
        facts = engine.call("search/spaces:node_facts", self._number, node)
        return self.world.domain.read_state(facts, {})


def exact_labels(
    world: World,
    problems: Sequence[str],
    max_steps: int,
    count: int,
    rng: np.random.Generator,
    budget: Budget,
) -> list[Label]:
    """Search the smallest problems. If few are small enough, search others for a goal or two."""
    limit = world.steps + max_steps
    found: list[list[Label]] = []

    def search(facts: str, most: int) -> bool:
        space = Space(world, facts, min(most, limit - world.steps), budget)
        try:
            if labels := space.labels(count // 6, rng):
                found.append(labels)
            return bool(space.distances.size)
        finally:
            space.close()

    by_size, misses = sorted(problems, key=lambda facts: facts.count("(")), 0
    for facts in by_size:
        misses += not search(facts, max_steps // 4)
        if misses == 3:
            break
    for shrink, enough in (("fewer_goals", 8), ("fewer_objects", 1)):
        if not misses or len(found) >= enough:
            break
        larger = by_size[len(found) :][:12]
        for goals, facts in zip([2, 1, 2] * 4, itertools.cycle(larger)):
            seed = int(rng.integers(2**62))
            facts = engine.call(
                f"search/variations:{shrink}", world.domain.module, facts, goals, seed
            )
            search(facts, max_steps // 16)
    # Take from each problem in turn, so that the larger ones make up for the smaller.
    mixed = (label for row in itertools.zip_longest(*found) for label in row if label)
    return list({label.state: label for label in itertools.islice(mixed, count)}.values())


def plan_labels(
    world: World, planned: Mapping[str, int], count: int, rng: np.random.Generator
) -> list[Label]:
    """Label states of given plans, guessing that to leave a plan wastes a step.

    `planned` has the steps that are left in each state of the plans.
    """
    labels, states = [], list(planned)
    for index in rng.permutation(len(states))[:count]:
        state, left = world.domain.read_state(states[index], {}), planned[states[index]]
        if len(state.actions) <= MAX_ACTIONS:
            afters = (world.step(state, action)[1] for action in state.actions)
            steps = [1.0 if a.solved else 1.0 + planned.get(a.facts, left) for a in afters]
            labels.append(Label(state, steps))
    return labels


def rollout_label(
    referee: Referee, rules: Rules, state: State, limit: int, planned: Mapping[str, int]
) -> Label | None:
    """Try each action and then follow `rules`, or a given plan if that is better.

    Return nothing if no action reaches the goal, if all do equally well, or if they are too many.
    """
    if len(state.actions) > MAX_ACTIONS:
        return None
    steps = []
    for action in state.actions:
        after = referee.world.step(state, action)[1]
        effort = min(referee.effort(rules, after.facts, limit), planned.get(after.facts, np.inf))
        steps.append(1.0 + effort if effort < np.inf else -1.0)
    return Label(state, steps) if len(set(steps)) > 1 else None
