"""Paired evaluation: choosing among candidate policies by playing them on the same trials."""

import math
import statistics
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rrl.arrays import Floats
from rrl.induction.preferences import mean_and_error
from rrl.search.simulator import Game, Trial

T = TypeVar("T", bound=Hashable)
Player: TypeAlias = Callable[[T, Sequence[Trial]], Iterable[Game]]

FAILURE = 4.0
"""The cost of missing the goal. Reaching it costs at most 3, and 0.7 if it takes twice as long."""
STRICT_REVISIT_STEPS = 50
"""A revisit costs a step or two in a small case, but may cost thousands in a large one."""
MIN_TRIALS = 3
FIRST_HEAT = 8


class Objective(NamedTuple):
    """What makes one game better than another."""

    has_goal: bool = False
    """If so, an episode that is not solved has failed."""
    scale: float = 1
    """The return that one poor move loses."""
    loss_fine: float = 0
    """Taken from the return of an episode that ends unsolved."""
    skip_visited: bool = False
    """Whether the policy will be run so. If not, a revisit is a loop."""
    revisit_steps: float = 2
    """What a revisit costs, or a step where no rule fires. Both foretell failure when larger."""
    counts_steps: bool = False
    """Whether all that matters is to reach the goal in few steps."""
    caution: float = 0
    """What a failure costs on top, where it is likely to be more common in larger cases."""
    is_noisy: bool = False
    """Whether luck sways a game more than a small change of policy does."""

    def strict(self) -> "Objective":
        return self._replace(revisit_steps=STRICT_REVISIT_STEPS)

    def value(self, game: Game) -> float:
        return game.total - self.loss_fine * game.lost + 1e-6 * game.discounted

    def fails(self, game: Game) -> bool:
        return self.has_goal and (not game.solved or (game.revisits > 0 and not self.skip_visited))

    def regret(self, game: Game, best: Game) -> float:
        """Return how many poor moves' worth a game falls short of another."""
        extra = self.revisit_steps * (game.revisits + game.defaults)
        if self.has_goal and game.solved and best.solved and math.isclose(game.total, best.total):
            return game.steps - best.steps + extra
        return (self.value(best) - self.value(game)) / self.scale + extra

    def cost(self, game: Game, best: Game, length: float, unit: float = 0) -> float:
        """Return about how much worse than the best a game is, as a share of a usual `length`.

        If known, `unit` is the return that a game of that length has at stake.
        """
        regret = (self._replace(scale=unit / length) if unit else self).regret(game, best)
        if not self.has_goal:
            return regret / length
        if not game.solved:
            return FAILURE + self.caution + min(game.unmet, 2) + min(max(regret / length, 0), 1)
        if not best.solved:
            own = math.log((1 + game.steps + self.regret(game, game)) / (1 + best.steps))
        elif math.isclose(game.total, best.total):
            own = math.log1p(regret / (1 + best.steps))
        else:
            own = regret / length
        return min(own + FAILURE / 2 * self.fails(game), FAILURE - 1) + self.caution * self.fails(
            game
        )


class PairedEvaluation(Generic[T]):
    """A candidate's *score* is its mean cost plus its handicap. Lower is better."""

    def __init__(
        self,
        handicaps: Mapping[T, float],
        objective: Objective,
        play: Player[T] | None = None,
        margin: float = 0,
    ) -> None:
        """Take what is held against each candidate beforehand, the favourite first.

        Args:
            play: plays trials when their games are needed. With none, `note` them.
            margin: the standard errors by which the favourite must be beaten.
        """
        self.handicaps, self.objective, self.margin = dict(handicaps), objective, margin
        self.trials: list[Trial] = []
        self.games: dict[T, dict[int, Game]] = {candidate: {} for candidate in handicaps}
        self.units: dict[str, float] = {}
        """By a trial's parameters, the return that is at stake."""
        self._play = play
        self._references: tuple[list[Game], float] = [], 1
        self._referred = 0, len(handicaps)

    @property
    def favourite(self) -> T:
        return next(iter(self.handicaps))

    @property
    def can_play(self) -> bool:
        return self._play is not None

    def run(self, trials: Iterable[Trial]) -> None:
        """Play every candidate on more trials."""
        self.trials += trials
        for candidate in self.handicaps:
            self._games(candidate, range(len(self.trials)))

    def rematch(
        self, handicaps: Mapping[T, float], earlier: "PairedEvaluation[T]"
    ) -> "PairedEvaluation[T]":
        """Return an evaluation of other candidates, which begins with the trials of `earlier`."""
        new = PairedEvaluation(handicaps, self.objective, self._play)
        new.trials, new.units = list(earlier.trials), self.units | earlier.units
        new.games = {each: dict(earlier.games.get(each, {})) for each in handicaps}
        return new

    def keep_last(self, count: int) -> None:
        """Forget all but so many trials."""
        if (first := len(self.trials) - count) > 0:
            self.trials, self._referred = self.trials[first:], (0, 0)
            for games in self.games.values():
                kept = {index - first: game for index, game in games.items() if index >= first}
                games.clear()
                games.update(kept)

    def between(self, holder: T, play: Player[T] | None) -> "PairedEvaluation[T]":
        """Return a copy in which `play` judges rivals of `holder`. With none, it can be pickled."""
        new = PairedEvaluation(self.handicaps, self.objective, play)
        new.trials, new.units = self.trials, self.units
        new.games = {each: dict(self.games[each]) for each in (holder, *self.handicaps)}
        return new

    def note(self, candidate: T, game: Game) -> None:
        """Take the game of a candidate on the last trial."""
        self.games[candidate][len(self.trials) - 1] = game

    def leader(self) -> T:
        """Return the best candidate, by the trials that all have played."""
        if len(self.best_games()) < MIN_TRIALS:
            return self.favourite
        best = min(self.handicaps, key=self.score)
        _, error = mean_and_error(self.costs(self.favourite) - self.costs(best))
        beaten = self.score(best) + self.margin * error < self.score(self.favourite)
        return best if beaten else self.favourite

    def prefer_simple(self) -> None:
        """Let the lead go to the least handicap that is within a standard error of the best."""
        best = self.ranking()[0]

        def is_close(candidate: T) -> bool:
            _, error = mean_and_error(self.costs(candidate) - self.costs(best))
            is_as_safe = len(self.failed(candidate)) <= len(self.failed(best))
            return is_as_safe and self.score(candidate) <= self.score(best) + error

        simplest = min(filter(is_close, self.ranking()), key=self.handicaps.__getitem__)
        self.handicaps, self.margin = {simplest: 0.0} | self.handicaps, 1

    def ranking(self) -> list[T]:
        return sorted(self.handicaps, key=self.score)

    def score(self, candidate: T) -> float:
        costs = self.costs(candidate)
        return self.handicaps.get(candidate, math.inf) + (float(costs.mean()) if costs.size else 0)

    def costs(self, candidate: T) -> Floats:
        count = len(self.best_games())
        return np.array(
            [self._cost(i, game) for i, game in enumerate(self._games(candidate, range(count)))]
        )

    def sure_gain(self, rival: T, holder: T) -> float:
        """Return what `rival` gains in play, less a standard error."""
        mean, error = mean_and_error(self.costs(holder) - self.costs(rival))
        return mean - error

    def failed(self, candidate: T) -> list[Trial]:
        games = self.games[candidate].items()
        return [self.trials[index] for index, game in sorted(games) if self.objective.fails(game)]

    def wandered(self, candidate: T) -> list[Trial]:
        """Return the trials, with no chance in them, where it had to skip a visited state."""
        games = sorted(self.games[candidate].items())
        return [self.trials[i] for i, game in games if game.revisits and not self.trials[i].seed]

    def faults(self, candidate: T) -> list[Trial]:
        """Return the trials that it failed or, if there are none, those where it wandered."""
        return self.failed(candidate) or self.wandered(candidate)

    def beats(self, rival: T, holder: T, handicap: float) -> bool:
        """Whether `rival` scores better, with so much more `handicap`.

        It plays the trials where `holder` has most to lose first, and gives up once hope is gone.
        """
        if self.objective.is_noisy:
            return self._beats_surely(rival, holder, handicap)
        costs = self.costs(holder)
        room = np.maximum(costs, 0) + 0.05
        needed, gained, seen = handicap * len(costs) + 1e-9, 0.0, 0.0
        for count, index in enumerate(np.argsort(-room, kind="stable").tolist()):
            gained += costs[index] - self._cost(index, self._games(rival, [index])[0])
            seen += room[index]
            if gained + (room.sum() - seen) * (max(gained / seen, 0) + 1 / (count + 2)) < needed:
                return False
        return gained > needed

    def _beats_surely(self, rival: T, holder: T, handicap: float) -> bool:
        """Double the trials while it may yet win. A longer one must win by a standard error."""
        costs = self.costs(holder)
        count = max(min(FIRST_HEAT, len(costs) // 4), 1)
        while True:
            games = self._games(rival, range(min(count, len(costs))))
            gains = [costs[i] - self._cost(i, game) for i, game in enumerate(games)]
            mean, error = mean_and_error(np.array(gains))
            if count >= len(costs):
                return mean - error * (handicap >= 0) > handicap
            if mean + error * (1 - 2 * count / len(costs)) < handicap:
                return False
            count *= 2

    def _games(self, candidate: T, indices: Sequence[int]) -> list[Game]:
        known = self.games.setdefault(candidate, {})
        if self._play and (new := [index for index in indices if index not in known]):
            known.update(zip(new, self._play(candidate, list(map(self._trial, new))), strict=False))
        return [known[index] for index in indices if index in known]

    def _trial(self, index: int) -> Trial:
        """Once a trial has been solved, a far longer game is not worth playing out."""
        trial, bests = self.trials[index], self._references[0]
        if self.objective.has_goal and index < len(bests) and bests[index].solved:
            return trial._replace(limit=min(trial.limit, 10 + 4 * bests[index].steps))
        return trial

    def _cost(self, index: int, game: Game) -> float:
        bests, length = self._references
        unit = self.units.get(self.trials[index].start.parameters, 0) if self.units else 0
        return self.objective.cost(game, bests[index], length, unit)

    def best_games(self) -> list[Game]:
        """Return the best game of each trial that all have played."""
        objective, count = self.objective, min(len(self.games[each]) for each in self.handicaps)
        if self._referred != (count, len(self.handicaps)):
            self._referred = count, len(self.handicaps)
            rows = [[self.games[each][index] for each in self.handicaps] for index in range(count)]
            bests = [
                min(row, key=lambda x: (objective.fails(x), -objective.value(x), x.steps))
                for row in rows
            ]
            self._references = (
                bests,
                statistics.fmean([max(best.steps, 1) for best in bests] or [1]),
            )
        return self._references[0]
