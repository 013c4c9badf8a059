"""Games and rollouts that run inside Prolog, here or in worker processes.

An answer never depends on where. A policy is given as its clauses.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rrl import engine
from rrl.arrays import Floats
from rrl.seeds import derived_seed
from rrl.world import Action, Program, State, Transition, World
from rrl.world.domain import Domain, read_reply
from rrl.world.workers import Workers

T = TypeVar("T")

WARM_UP_SECONDS = 2.0
"""Work done here before workers are worth starting."""
RANDOM = ""
"""In place of clauses, for random play."""
_STEPS_A_CALL = 200
_REMEMBERED_CHOICES = 2000


class Trial(NamedTuple):
    """A start, the luck that follows it, and a step limit."""

    start: State
    seed: int
    limit: int
    is_pooled: bool = False
    """Whether each step takes its luck from a small pool, which pairs games more closely."""
    max_skips: int = 0
    """If not 0, a policy that skips visited states is stuck after so many proposals."""
    is_strict: bool = False
    """Whether it is stuck as soon as it would skip one, or no rule fires."""


class Game(NamedTuple):
    """How a policy did in a trial."""

    total: float
    discounted: float
    steps: int
    solved: bool
    lost: bool
    """Whether it ended unsolved, and not at the limit."""
    revisits: int = 0
    """Steps at which the policy first proposed a way back to a visited state."""
    defaults: int = 0
    """Steps at which no rule fired."""
    unmet: float = 0
    """The goals left, as a share of those at the start."""
    effects: int = 0
    """Simulator steps, the skipped proposals included."""

    @classmethod
    def of(cls, start: State, steps: Iterable[Transition], discount: float = 1) -> "Game":
        total, discounted, count, end = 0.0, 0.0, 0, start
        for _, _, reward, end in steps:  # noqa: B007
            total, discounted, count = (
                total + reward,
                discounted + discount**count * reward,
                count + 1,
            )
        return cls(
            total, discounted, count, end.solved, end.terminal and not end.solved, effects=count
        )


class RolloutPlan(NamedTuple):
    actions: int
    repeats: int
    horizon: int
    discount: float


class Rollouts(NamedTuple):
    """How paired rollouts go on; see `paired.pl`."""

    horizon: int
    limit: int
    discount: float
    epsilon: float


class Estimate(NamedTuple):
    """A state whose `actions` are those tried. Features are an action's kind, then its numbers."""

    state: State
    features: list[list[float]]
    rollouts: list[list[list[float]]]
    """For each action and repeat: the discounted and the total return, the steps, whether it was
    lost and, if it was cut off, the next action's features."""


class Simulator:
    """Plays one policy. The methods' work is described in `prolog/bridge/search`."""

    def __init__(self, module: str, clauses: str) -> None:
        self.world, self.is_random = module, clauses == RANDOM
        self.program = Program(module, clauses)
        self.actions: list[Action] = []
        """Those of the last game."""
        self.choice = lru_cache(_REMEMBERED_CHOICES)(self.program.choice)

    @engine.exclusively()
    def game(
        self,
        trial: Trial,
        skip_visited: bool,
        discount: float = 1,
        first: Action | None = None,
        gives_up: Callable[[float], bool] | None = None,
    ) -> Game:
        """Play a trial, perhaps with a given `first` action.

        Every few steps, `gives_up` is told how many were revisits or had no rule.
        """
        start, seed, limit, is_pooled, max_skips, is_strict = trial
        self.actions = [first] if first else []
        where = self.world, start.parameters, start.facts
        goals, reward = engine.lines(
            "search/games:begin", *where, seed, is_pooled, f"[{first or ''}]"
        )
        sums, ending = [float(reward)] * 2 + [0.0] * 3, "more"
        skipping = "strict" if is_strict else f"skipping({max_skips})"
        manner = "random" if self.is_random else skipping if skip_visited else "greedy"
        while ending == "more":
            steps = len(self.actions)
            plan = (
                manner,
                seed * is_pooled,
                steps,
                min(steps + (10 if gives_up else _STEPS_A_CALL), limit),
            )
            ending, *reply = engine.lines(
                "search/games:play", self.program.module, self.world, *plan, discount
            )
            sums = [old + float(new) for old, new in zip(sums, reply, strict=False)]
            self.actions += reply[5:]
            if ending == "stopped" and len(self.actions) < limit:
                ending = "stopped" if gives_up and gives_up(sums[2] + sums[3]) else "more"
        unmet = 0 if ending == "solved" else self.unmet()
        steps, (revisits, defaults, skipped) = len(self.actions), map(int, sums[2:])
        outcome = ending == "solved", ending in ("lost", "stuck"), revisits, defaults
        return Game(sums[0], sums[1], steps, *outcome, unmet / max(int(goals), 1), steps + skipped)

    @engine.exclusively()
    def long_game(
        self, trial: Trial, skip_visited: bool, gives_up: Callable[[float], bool]
    ) -> Game:
        """The same as `game`, but quicker in a large state; see `views.pl`."""
        engine.call("worlds:enter", self.world, trial.start.parameters, trial.start.facts)
        try:
            engine.call("search/views:keep_views", self.program.module, self.world)
            return self.game(trial, skip_visited, gives_up=gives_up)
        finally:
            engine.call("search/views:drop_views", self.program.module, self.world)

    def unmet(self) -> int:
        """Return the number of goals that are unmet where the game is."""
        return int(engine.call("search/games:unmet_count", self.world))

    def here(self, *, listing: bool = True) -> State:
        """Return the state where the last game ended; without `listing`, leave out its actions."""
        return read_reply(engine.lines("search/games:here", self.world, listing))[1]

    def returns(
        self, state: State, firsts: Sequence[Action | None], seeds: Sequence[int], plan: Rollouts
    ) -> tuple[Floats, Floats]:
        """Return the returns of paired rollouts, with a row for each seed; and their steps."""
        where = self.program.module, self.world, state.parameters, state.facts
        text = ",".join(f"[{first or ''}]" for first in firsts)
        reply = engine.lines("search/paired:paired_returns", *where, f"[{text}]", seeds, list(plan))
        numbers = np.array(reply, float).reshape(len(seeds), len(firsts), 2)
        return numbers[..., 0], numbers[..., 1]

    def last_choice(self, seed: int) -> int:
        """Go on to the last choice of this turn, and return the steps that it took."""
        return int(engine.call("search/paired:last_choice", self.program.module, self.world, seed))

    def estimate(
        self, state: State, seed: int, shown: Sequence[Action], plan: RolloutPlan
    ) -> Estimate:
        lines = self._lines("estimate", state, seed, f"[{','.join(shown)}]", list(plan))
        size = 2 + plan.repeats
        blocks = [list(map(_numbers, lines[i + 1 : i + size])) for i in range(0, len(lines), size)]
        tried = state._replace(actions=tuple(lines[::size]))
        return Estimate(tried, [block[0] for block in blocks], [block[1:] for block in blocks])

    def explore(self, trial: Trial, count: int, plan: RolloutPlan) -> tuple[int, list[Estimate]]:
        """Walk, and estimate the actions of some of the states met. Also return the length."""
        steps, *states = self._lines("walk", *trial[:3], count)
        return int(steps), [
            self.estimate(
                trial.start._replace(facts=facts), derived_seed(trial.seed, number), (), plan
            )
            for number, facts in enumerate(states)
        ]

    def _lines(self, name: str, state: State, *more: Any) -> list[str]:
        where = self.program.module, self.world, state.parameters, state.facts
        return engine.lines(f"search/rollouts:{name}", *where, *more)


@lru_cache(maxsize=8)
def simulator(module: str, clauses: str) -> Simulator:
    return Simulator(module, clauses)


def play_game(world: World, clauses: str, trial: Trial, skip_visited: bool, **more: Any) -> Game:
    """Play a trial in this process, and count its steps."""
    game = simulator(world.domain.module, clauses).game(trial, skip_visited, **more)
    world.steps += game.effects
    return game


class Simulators:
    """One for each worker; 0 workers means one for each core."""

    def __init__(self, world: World, workers: int) -> None:
        self._domain, self._workers, self._seconds = world.domain, Workers(workers), 0.0
        self.close = self._workers.close

    def map(
        self, method: Callable[..., T], clauses: str, jobs: Sequence[Sequence[Any]]
    ) -> Iterator[T]:
        """Call a method of `Simulator` with the arguments of each job."""
        if self._seconds >= WARM_UP_SECONDS and self._workers.count > 1:
            yield from self._workers.map_in(self._domain, partial(_work, method, clauses), jobs)
            return
        for job in jobs:
            began = time.monotonic()
            yield _work(method, clauses, self._domain, job)
            self._seconds += time.monotonic() - began


def _work(method: Callable[..., T], clauses: str, domain: Domain, job: Sequence[Any]) -> T:
    return method(simulator(domain.module, clauses), *job)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text[1:-1].split(",")]
