"""How a trained policy does on fresh starts, at each size, beside random play and the optimum."""

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from rrl import engine
from rrl.agents.labellers.exact_labels import Solution
from rrl.agents.labellers.trials import STEPS_A_FACT
from rrl.errors import RRLError
from rrl.induction.preferences import mean_and_error
from rrl.policy import Policy
from rrl.policy.contrast import Difference
from rrl.runs.changes import changes
from rrl.runs.diagnosis import diagnose
from rrl.runs.train import Run
from rrl.search import exact, sizes
from rrl.search.simulator import RANDOM, Game, Trial, play_game
from rrl.seeds import derived_seed
from rrl.world import State, World, transitions

STARTS, RANDOM_STARTS, MIN_STARTS = 20, 8, 3
SECONDS = 1.0
"""For each player at each size, after which it plays no more starts."""
MAX_STEPS = 1000
"""Of a game, unless its size calls for more: a good player of Tetris would go on for minutes."""
SEARCH_STEPS = 6000
"""For the optimum of one start."""
ENOUGH_SOLVED, ENOUGH_GAIN = 0.9, 0.75
"""The share of starts, and the share of the way from random play to the optimum."""


class Scores(NamedTuple):
    """The games at one size. Random play has the first few starts of the policy."""

    size: str
    policy: list[Game]
    random: list[Game]
    optimum: list[Game]
    """Empty unless it is known for every start."""
    has_goal: bool
    before: list[Game]
    """Of the rules that training started from, if any."""

    def gain(self) -> str:
        pairs = list(zip(self.policy, self.before, strict=False))
        returns = Difference.of([new.total - old.total for new, old in pairs])
        steps = Difference.of([new.steps - old.steps for new, old in pairs])
        return f"At {self.size}, the return changed by {returns}, and the steps by {steps}."

    def fault(self) -> str | None:
        """Say what is poor, if anything is."""
        solved = sum(game.solved for game in self.policy)
        if self.has_goal and solved < ENOUGH_SOLVED * len(self.policy):
            return f"it reaches the goal from only {solved} of {len(self.policy)} starts"
        pairs = zip(self.policy, self.random, strict=False)
        gain, error = mean_and_error(np.array([self._worth(a) - self._worth(b) for a, b in pairs]))
        if not self.optimum:
            return "it does no better than random play" if gain < error or not gain else None
        pairs = zip(self.optimum, self.policy, strict=True)
        loss = statistics.fmean(self._worth(a) - self._worth(b) for a, b in pairs)
        if loss > 1e-9 and gain < ENOUGH_GAIN * (gain + loss):
            return "it is far from the optimum"
        return None

    def _worth(self, game: Game) -> float:
        """Where returns are equal, it is better to be quick."""
        return game.total - 1e-6 * game.steps * self.has_goal


@dataclass(frozen=True)
class Summary:
    scores: list[Scores]
    """For the training size, and then for each larger one."""
    advice: list[str]
    """If the policy is poor: the likely cause, and what to try."""
    changes: str = ""
    """If training started from rules, what became of them."""

    @property
    def is_poor(self) -> bool:
        return any(each.fault() for each in self.scores)

    def __str__(self) -> str:
        rows = []
        for each in self.scores:
            players = {"policy": each.policy, "before": each.before}
            players |= {"random": each.random, "optimum": each.optimum}
            for player, games in players.items():
                if games:
                    means = np.mean([(x.total, x.solved, x.steps) for x in games], axis=0)
                    cells = [
                        f"{means[0]:.0f}" if abs(means[0]) >= 1000 else f"{means[0]:.4g}",
                        f"{means[1]:.0%}" * each.has_goal,
                        f"{means[2]:.1f}",
                    ]
                    rows.append([each.size * (player == "policy"), player, len(games), *cells])
        heads = ["fresh starts", "player", "games", "return", "solved", "steps"]
        sides = ["left"] * 2 + ["right"] * 4
        table = tabulate(rows, heads, "plain", colalign=sides, disable_numparse=True)
        faults = "; ".join(f"at {x.size} {x.fault()}" for x in self.scores if x.fault())
        verdict = [f"This policy is poor: {faults}."] if faults else []
        gains = "\n".join(each.gain() for each in self.scores if each.before)
        return "\n\n".join(filter(None, [*verdict, *self.advice, self.changes, gains, table]))


@engine.exclusively()
def summarize(run: Run) -> Summary:
    """Play the policy on starts that training did not see: at its own size, and at larger ones."""
    if run.logs:
        raise RRLError("a run that learned from logs has no return to show: see rrl.agreement")
    world, agent = run.policy.world.with_parameters(), run.agent
    grows = world.capabilities.restartable and getattr(agent.settings, "grow", True)
    guessed = sizes.larger(world, sizes.size_parameters(world))[:2] if grows else []
    scores = [_scores(run, world, {})]
    for size in agent.validate_on or guessed + agent.further_sizes:
        try:
            scores.append(_scores(run, world, size))
        except RRLError:
            if agent.validate_on:  # the world need not work at a size that was only guessed
                raise
    return Summary(scores, _advice(run, scores), changes(run))


def _advice(run: Run, scores: Sequence[Scores]) -> list[str]:
    if scores[0].fault():
        return diagnose(run) or [
            "The predicates may not show what matters, or much may be luck. Add a background "
            "predicate for what a person would look at, or give examples with --guide."
        ]
    if failing := [each.size for each in scores if each.fault()]:
        options = " ".join(f"-p {each}" for each in failing[0].split(", "))
        return [
            "It does well at the training size, so small cases may not show what matters in large "
            f"ones, or large ones may be harder for any policy. Try training with {options}."
        ]
    return []


def _scores(run: Run, trained: World, size: sizes.Size) -> Scores:
    world, settings = trained.with_parameters(**size), run.agent.settings
    skips = getattr(settings, "skip_visited", False)

    def played(count: int, game: Callable[[Trial], Game | None]) -> Iterator[Game]:
        deadline = time.monotonic() + SECONDS
        for number in range(count):
            start = world.start(seed := derived_seed(0, "summary", number))
            by_size = STEPS_A_FACT * start.size * world.domain.has_goal
            limit = max(min(settings.max_steps, MAX_STEPS), by_size)
            is_late = number >= MIN_STARTS and time.monotonic() > deadline
            if is_late or not (found := game(Trial(start, seed + 1, limit, is_pooled=True))):
                return
            yield found

    own = list(played(STARTS, lambda trial: _game(world, run.policy, trial, skips)))
    random = list(played(min(RANDOM_STARTS, len(own)), lambda trial: _game(world, None, trial)))
    optimum = list(played(len(own), lambda trial: _best_game(world, trial, settings.discount)))
    has_changed = run.before is not None and str(run.before) != str(run.policy)
    before = list(played(len(own) * has_changed, lambda x: _game(world, run.before, x, skips)))
    world.close()
    domain = world.domain
    has_goal = domain.has_goal and ("solved" in domain.defines or not _avoids_ending(own, random))
    name = ", ".join(f"{name}={value}" for name, value in size.items()) or "the training size"
    return Scores(name, own, random, optimum if len(optimum) == len(own) else [], has_goal, before)


def _avoids_ending(own: Sequence[Game], random: Sequence[Game]) -> bool:
    """Without `solved/0`, an ending may be a crash, which a policy is right to avoid."""
    best_ending = max((game.total for game in (*own, *random) if game.solved), default=0)
    return any(not game.solved and game.total > min(best_ending, 0) for game in own)


def _game(world: World, policy: Policy | None, trial: Trial, skip_visited: bool = False) -> Game:
    """With no policy, play at random."""
    if world.capabilities.restartable:
        return play_game(world, policy.clauses() if policy else RANDOM, trial, skip_visited)
    rng = np.random.default_rng(trial.seed)

    def act(state: State) -> str:
        return policy.act(state) if policy else state.actions[rng.integers(len(state.actions))]

    return Game.of(trial.start, transitions(world, act, trial.start, trial.limit))


def _best_game(world: World, trial: Trial, discount: float) -> Game | None:
    """It is known only where there is no chance, and all that the start can reach is small."""
    capabilities, start = world.capabilities, trial.start
    if not (capabilities.restartable and capabilities.deterministic and world.domain.has_ending):
        return None
    if not start.actions:
        return Game.of(start, [])
    space = exact.search(world, start, SEARCH_STEPS)
    return Solution(space, discount).best_game() if space else None
