"""Choosing the cases that are small enough to search whole, and labelling their states."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec import Struct

from rrl.agents.labellers.exact_labels import Label, Solution
from rrl.agents.labellers.trials import Trials
from rrl.policy.paired import Objective
from rrl.search import exact, sizes
from rrl.search.exact import Space
from rrl.search.sizes import Size
from rrl.search.starts import listed, shrunk
from rrl.world import Program, State

LUCKS = 5
"""Times that an effect which draws random numbers is tried."""
SMALL_SPACE = 4000
"""Steps. Many small spaces teach more than a few large ones."""
MAX_MISSES = 3
"""Starts too large to search, after which no more are tried."""
HASTE = 0.1
"""So that an action which costs nothing is still not worth taking idly."""
MIN_SPACES, LABELS_A_SPACE = 8, 10


class Searched(Struct):
    """What search has shown so far."""

    size: Size | None = None
    """The largest, up to the world's own, whose spaces are small."""
    is_hopeless: bool = False
    """Whether every start has been too large."""
    starts: list[str] = []
    """The facts of each that has been tried."""
    objective: Objective | None = None


@dataclass
class Spaces:
    trials: Trials
    known: Searched
    is_late: Callable[[], bool]

    def labels(self, count: int, steps: float) -> list[Label]:
        """Label about `count` states, or as many as so many `steps` allow.

        Search the smallest starts. If few are small enough, search others for a goal or two.
        """
        agent, known = self.trials.agent, self.known
        world, most = agent.world, agent.settings.search_steps
        if known.size is None or known.size in self.trials.sizes.dropped:
            known.size = self._small_size()
        fixed = [] if known.size else self.trials.fixed_starts()
        found: list[tuple[bool, list[Label]]] = []

        def search(start: State, most: int) -> bool:
            """Return whether the start was small enough."""
            solution = None if start.terminal else self._solved(start, most)
            share = count if len(fixed) == 1 else math.ceil(count / 6)
            if solution and (labels := solution.labels(share, agent.rng)):
                found.append((solution.objective.counts_steps, labels))
            return bool(solution) or start.terminal

        seen = set(known.starts if world.capabilities.deterministic else ())
        misses: list[State] = []
        limit = world.steps + steps
        each = most // 4 if fixed or not self.trials.sizes.counts else 3 * SMALL_SPACE
        for start in fixed or map(self.trials.start, [known.size] * (2 * count)):
            has_enough = sum(min(len(labels), LABELS_A_SPACE) for _, labels in found) >= count
            if (has_enough and not fixed) or (found and world.steps >= limit) or self.is_late():
                break
            if start.facts not in seen:
                seen.add(start.facts)
                known.starts.append(start.facts)
                if not search(start, each):
                    misses.append(start)
            if len(misses) == MAX_MISSES + (0 if fixed else len(found)):
                break
        for how, enough in (("fewer_goals", MIN_SPACES), ("fewer_objects", 1)):
            if misses and len(found) < enough and world.capabilities.strips and not agent.episodes:
                larger = fixed[fixed.index(misses[0]) :][:12] if fixed else misses
                for start in shrunk(world, larger, how, agent.rng):
                    search(start, most // 16)
        known.is_hopeless = not known.objective
        # Take from each start in turn, so that the larger ones make up for the smaller.
        in_steps = known.objective and known.objective.counts_steps
        alike = (labels for counts_steps, labels in found if counts_steps == in_steps)
        return [label for row in itertools.zip_longest(*alike) for label in row if label]

    def mistakes(self, clauses: str, starts: Sequence[State]) -> list[Label]:
        """Label the states where a policy loses most, from those starts that are small enough."""
        agent, labels = self.trials.agent, []
        policy = Program(agent.world.domain.module, clauses).choice
        for start in (listed(agent.world, each) for each in starts):
            if start.actions and (solution := self._solved(start, SMALL_SPACE)):
                labels += solution.mistakes(policy, LABELS_A_SPACE, agent.rng)
        return labels

    def _space(self, start: State, steps: int) -> Space | None:
        with self.trials.at(start):
            luck = self.trials.luck()
            return exact.search(
                self.trials.agent.world, start, steps, luck, LUCKS, self.is_late, timeless=True
            )

    def _solved(self, start: State, steps: int) -> Solution | None:
        """Also learn from it what the world pays for."""
        if not (space := self._space(start, steps)):
            return None
        old = self.known.objective
        settings = self.trials.agent.settings
        solution = Solution(space, settings.discount, old, HASTE if settings.goal_first else None)
        new = solution.objective
        if not old or (solution.matters.any() and old._replace(scale=new.scale) != new):
            self.known.objective = new
        return solution

    def _small_size(self) -> Size:
        known = self.trials.sizes

        def is_small(size: Size) -> bool:
            starts = (self.trials.start(size) for _ in range(3))
            small = (x for x in starts if x.terminal or self._space(x, SMALL_SPACE))
            return len(list(itertools.islice(small, 2))) == 2

        if not known.counts:
            return {}
        options = itertools.chain([{}], sizes.smaller(self.trials.agent.world, known.counts))
        return next((x for x in options if x not in known.dropped and is_small(x)), {})
