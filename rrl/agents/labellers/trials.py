"""Starts at the training size and at others, and the games that are played from them."""

import contextlib
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import cast

import numpy as np
from msgspec import Struct

from rrl.agents.base import Agent
from rrl.errors import RRLError
from rrl.search import sizes
from rrl.search.simulator import RANDOM, Game, Simulator, Trial, simulator
from rrl.search.sizes import Size
from rrl.search.starts import fixed_starts, unmet_goals, varied
from rrl.search.stepper import Stepper
from rrl.world import Action, State, World
from rrl.world.protocol import Rewindable

STEPS_A_FACT = 4
"""The step limit at a larger size."""
MAX_SKIPS = 60
"""For a policy that will not be run so, skipping only shows how near to working it is."""
RANDOM_TRIALS = 6
"""At each size, to see what random play earns."""
SMALL_LOAD = 40
"""The facts of a state in which a step counts as twice the work of one in an empty state."""


class SizeFails(Exception):
    """The world raised an error at a size that nobody asked for, which has now been dropped."""


class Sizes(Struct):
    counts: dict[str, int]
    """The parameters that are sizes."""
    larger: list[Size]
    guessed: dict[str, Size] = {}
    """By a start's `parameters`, each size that was not asked for."""
    dropped: list[Size] = []
    is_stretched: bool = False
    further: list[Size] = []
    """Those of `larger` that stretching added."""

    @classmethod
    def of(cls, agent: Agent) -> "Sizes":
        counts = sizes.size_parameters(agent.world)
        grows = agent.settings.grow and not agent.validate_on
        return cls(counts, sizes.larger(agent.world, counts) if grows else agent.validate_on)


class Trials:
    def __init__(self, agent: Agent, known: Sizes) -> None:
        self.agent, self.sizes = agent, known
        self.work = 0.0
        """Steps, where one in a large state counts for more."""
        self._fixed: Callable[..., list[State]] = cache(
            lambda world: fixed_starts(world.with_parameters())
        )
        self._load: Callable[[State], float] = lru_cache(2000)(self._work_of_a_step)

    def _work_of_a_step(self, state: State) -> float:
        """A rule tests each legal action, except in a STRIPS world, where it is a query.

        A step that passes through Python takes about twice as long.
        """
        actions = 0 if self.agent.world.capabilities.strips else len(state.actions)
        load = 1 + (state.size + 2 * actions) / SMALL_LOAD
        return load * (2 if self.agent.world.capabilities.rewindable else 1)

    def fixed_starts(self) -> list[State]:
        world = self.agent.world
        return self._fixed(world) if world.capabilities.restartable else []

    def start(self, size: Size) -> State:
        world = self.agent.world
        if not size:
            return _kept(world, world.start())
        other = world.with_parameters(**size)
        if size in self.agent.validate_on:
            return _kept(other, other.start(self.seed()))
        with self._dropping(size):
            start = _kept(other, sizes.short_start(other, self.seed()))
        self.sizes.guessed[start.parameters] = size
        return start

    def stretch(self, failed: Sequence[Trial]) -> None:
        """Once, add twice the guessed size that has most failures."""
        known = self.sizes
        guessed = [x.start.parameters for x in failed if x.start.parameters in known.guessed]
        worst = known.guessed[statistics.mode(guessed)] if guessed else None
        if known.is_stretched or worst not in known.larger:
            return
        known.is_stretched = True
        known.further = sizes.doubled(self.agent.world, worst)
        known.larger += known.further

    def at(self, start: State) -> contextlib.AbstractContextManager[None]:
        """Within this, an error drops the size of `start`, if that was only a guess."""
        size = self.sizes.guessed.get(start.parameters)
        return self._dropping(size) if size else contextlib.nullcontext()

    def playable(self, trials: Sequence[Trial]) -> list[Trial]:
        """Leave out those of a size that has been dropped."""
        sizes_ = self.sizes
        return [x for x in trials if sizes_.guessed.get(x.start.parameters) not in sizes_.dropped]

    @contextlib.contextmanager
    def _dropping(self, size: Size) -> Iterator[None]:
        try:
            yield
        except RRLError as error:
            self.sizes.dropped.append(size)
            raise SizeFails from error

    def draw(self, count: int, planned: dict[str, int], *, larger: bool = True) -> list[Trial]:
        """Take the sizes in turn, the larger more often. Vary the few starts of a STRIPS world."""
        world, rng, trials = self.agent.world, self.agent.rng, []
        others = [size for size in self.sizes.larger if larger and size not in self.sizes.dropped]
        turns = [{}, *others, *others, *others[1:2]]
        is_strips = world.capabilities.strips
        varies = is_strips or self.agent.settings.shuffle
        fixed = self.fixed_starts() if varies and not others else []
        for number, index in enumerate(np.resize(rng.permutation(len(fixed) or 1), count)):
            size = turns[number % len(turns)]
            start = fixed[index] if fixed else self.start(size)
            limit = self.agent.settings.max_steps
            if world.domain.has_ending:
                by_goals = 30 + 15 * len(unmet_goals(world, start))
                by_size = STEPS_A_FACT * start.size if size else 0
                limit = max(limit, by_goals, by_size, 3 * planned.get(start.facts, 0))
            if fixed:
                steps = int(rng.integers(min(limit // 2, 60))) * int(rng.random() < 0.6)
                start = varied(world, start, steps * is_strips, self.seed())._replace(actions=())
            skips = 0 if self.agent.settings.skip_visited else MAX_SKIPS
            trials.append(Trial(start, self.luck(), limit, is_pooled=True, max_skips=skips))
        return trials

    def simulator(self, clauses: str) -> Simulator | Stepper:
        world = self.agent.world
        own = simulator(world.domain.module, clauses)
        return Stepper(cast(Rewindable, world), own) if world.capabilities.rewindable else own

    def game(
        self, clauses: str, trial: Trial, skip_visited: bool, first: Action | None = None
    ) -> Game:
        with self.at(trial.start):
            game = self.simulator(clauses).game(
                trial, skip_visited, self.agent.settings.discount, first
            )
        self.count(trial.start, game.effects)
        return game

    def count(self, start: State, steps: int, games: int = 1) -> None:
        """Add the steps of some games, and their work."""
        self.agent.world.steps += steps
        self.work += (2 * games + steps) * self._load(start._replace(origin=""))

    def units(self, trials: Sequence[Trial], bests: Sequence[Game]) -> dict[str, float]:
        """Return what is at stake at each size: the gain over random play, or the whole return."""
        units = {}
        for size in dict.fromkeys(trial.start.parameters for trial in trials):
            pairs = [x for x in zip(trials, bests, strict=True) if x[0].start.parameters == size]
            best = statistics.fmean(game.total for _, game in pairs[-RANDOM_TRIALS:])
            randoms = (self.game(RANDOM, trial, False) for trial, _ in pairs[-RANDOM_TRIALS:])
            gap = best - statistics.fmean(game.total for game in randoms)
            units[size] = float(np.clip(abs(best), gap / 10, gap)) if gap > 0 else 0
        return units

    def seed(self) -> int:
        return int(self.agent.rng.integers(1, 2**62))

    def luck(self) -> int:
        return 0 if self.agent.world.capabilities.deterministic else self.seed()


def _kept(world: World, start: State) -> State:
    return cast(Rewindable, world).kept() if world.capabilities.rewindable else start
