"""The graph of the states that a policy can reach. See `prolog/bridge/search/reach.pl`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from rrl import engine
from rrl.arrays import Bits, Floats, Indices, read_rows
from rrl.progress import OnProgress, Progress
from rrl.search.graph import SOLVED, adjacency, strong_components
from rrl.world import Action, Program, State, World

TRIES = 12
"""Of each step with chance, at least."""
SPARE_TRIES, MOST_TRIES = 60_000, 20_000
"""Shared among all such steps, and again among those that seem never to lead out of a loop."""
MIN_DRAWS, DRAWS_A_START = 300, 10
"""Drawing stops once so many in a row, and so many for each start found, gave no new start."""
MAX_RETRIED = 200
_BATCH = 500


class Reach:
    """Prolog holds the states of one at a time. A *trap* is a part that no step leaves."""

    def __init__(
        self, world: World, clauses: str, seed: int, limits: tuple[int, int], report: OnProgress
    ) -> None:
        """`limits` are the most starts to draw, and the most states to explore."""
        self.world, self._program = world, Program(world.domain.module, clauses)
        self.draws = self.idle_draws = self.explored = 0
        """The second counts the draws since the last new start."""
        self.is_whole = True
        """Whether every state that was found has been explored."""
        (most_draws, self._most_states), self._rows = limits, list[Indices]()
        starts, choices = np.zeros((0, 3)), world.domain.parameters_text(world.parameters)
        engine.call("search/reach:begin", seed)
        while self.is_whole and self.draws < most_draws and not self._is_saturated(len(starts)):
            count = min(1 + self.draws, _BATCH, most_draws - self.draws)
            new = _rows("draw_starts", world.domain.module, choices, count)
            self.idle_draws = count - int(new[-1, 0]) if len(new) else self.idle_draws + count
            starts, self.draws = np.concatenate([starts, new]), self.draws + count
            self._explore()
            report(
                Progress(min(max(self.draws / most_draws, self.explored / self._most_states), 1))
            )
        self.starts: Indices = starts[:, 1].astype(np.intp)
        self.optimal_steps: Floats = starts[:, 2]
        """For each start, by the world's oracle; negative if it has none."""
        self.is_saturated = self._is_saturated(len(starts))
        self._connect()
        if self.is_whole and 0 < TRIES * len(self._uncertain) < SPARE_TRIES:
            self._retry(self._uncertain.tolist())
        self._make_sure_of_loops()

    def _is_saturated(self, found: int) -> bool:
        return self.idle_draws >= max(MIN_DRAWS, DRAWS_A_START * found)

    def _explore(self) -> None:
        module = self.world.domain.module
        while (left := self._most_states - self.explored) > 0:
            rows = _rows("explore", self._program.module, module, TRIES, min(left, _BATCH))
            self._rows.append(rows.astype(np.intp))
            self.explored += (count := len(np.unique(rows[:, 0])))
            if count < min(left, _BATCH):
                return
        self.is_whole = False

    def _make_sure_of_loops(self) -> None:
        """Under chance, a way out may only be rare."""
        retried: set[int] = set()
        while True:
            doubtful = np.intersect1d(np.flatnonzero(self.is_trapped), self._uncertain).tolist()
            if not (new := [x for x in doubtful if x not in retried][: MAX_RETRIED - len(retried)]):
                break
            retried.update(new)
            self._retry(new, len(retried))
        unsure = np.isin(self.parts, self.parts[[x for x in doubtful if x not in retried]])
        self.is_trapped &= ~unsure
        self.is_whole &= not unsure.any()

    def _retry(self, numbers: list[int], among: int = 0) -> None:
        tries = min(SPARE_TRIES // (among or len(numbers)), MOST_TRIES)
        engine.call("search/reach:reopen", numbers, tries)
        self.explored -= len(numbers)
        self._explore()
        self._connect()

    def _connect(self) -> None:
        froms, tos, chances = np.concatenate(self._rows).T
        size, going = int(max(froms.max(), tos.max(), self.starts.max())) + 1, tos >= 0
        self.links = adjacency(froms[going], tos[going], size)
        self.parts = strong_components(self.links)
        self._uncertain, self.goals = np.unique(froms[chances > 0]), froms[tos == SOLVED]
        self.count = len(np.unique(froms))
        """The states explored."""
        self.has_chance = bool(chances.any())
        leaving = froms[going][self.parts[froms[going]] != self.parts[tos[going]]]
        is_open = np.isin(self.parts, self.parts[[*leaving, *self.goals]])
        self.is_trapped: Bits = np.isin(np.arange(size), froms) & ~is_open
        """Which states are dead ends, or in a loop with no way out."""

    def steps_to(self, targets: Indices) -> Floats:
        """Return, for each start, the fewest steps of the policy to one of these states."""
        if not len(targets):
            return np.full(len(self.starts), np.inf)
        return np.asarray(_distances(self.links.T.tocsr(), targets)[0][self.starts])

    @cached_property
    def shortest_failure(self) -> list[int]:
        """The states from a start to a dead end, or once round a loop; none if there is no trap."""
        if not (trapped := np.flatnonzero(self.is_trapped)).size:
            return []
        steps, before = _distances(self.links, self.starts)
        lengths = steps[trapped] + np.bincount(self.parts)[self.parts[trapped]]
        nearest = trapped[lengths == lengths.min()][:_BATCH].tolist()
        end = min(zip(self.states(nearest), nearest, strict=True), key=lambda x: len(x[0].facts))[1]
        nexts = self.links.indices[self.links.indptr[end] : self.links.indptr[end + 1]]
        loop = _path(_distances(self.links, nexts)[1], end) if len(nexts) else []
        return _path(before, end) + loop

    def states(self, numbers: Iterable[int]) -> list[State]:
        """Return some states, with their legal actions left out."""
        lines = engine.lines("search/reach:reached", list(numbers))
        return [State(x, (), False, own) for own, x in zip(lines[::2], lines[1::2], strict=True)]

    def action(self, before: int, after: int) -> Action:
        return engine.call("search/reach:action_between", before, after)


def _rows(predicate: str, *inputs: Any) -> Floats:
    return read_rows(engine.lines(f"search/reach:{predicate}", *inputs), 3)


def _distances(links: Any, sources: Indices) -> tuple[Floats, Indices]:
    """Return each state's steps from the nearest source, and the state before it on that way."""
    from scipy.sparse import csgraph, csr_matrix  # slow to import

    narrow = links.data, links.indices.astype(np.int32), links.indptr.astype(np.int32)
    how = {"unweighted": True, "min_only": True, "return_predecessors": True}
    steps, before, _ = csgraph.dijkstra(csr_matrix(narrow, links.shape), indices=sources, **how)
    return steps, before


def _path(before: Indices, end: int) -> list[int]:
    path = [end]
    while before[path[-1]] >= 0:
        path.append(int(before[path[-1]]))
    return path[::-1]
