"""Whether a policy always reaches the goal, from the starts of one size of its world."""

import math
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from rrl import engine
from rrl.agents.labellers.exact_labels import Solution
from rrl.errors import RRLError
from rrl.policy import Policy
from rrl.policy.base import PolicyLike
from rrl.policy.loading import player_and_world
from rrl.progress import OnProgress, quietly
from rrl.runs.counterexample import DISCOUNT, Counterexample
from rrl.search import exact
from rrl.search.reach import TRIES, Reach
from rrl.search.simulator import Game, Trial, play_game
from rrl.search.starts import listed
from rrl.seeds import derived_seed
from rrl.world import State
from rrl.world.loading import Parameters, WorldLike

DRAWN_FACTS, EXPLORED_FACTS = 240_000, 1_200_000
"""The default limits, which are divided by the facts of a start: a few seconds' work."""
SEARCH_STEPS = 100_000
"""To find optima, in a world with no `optimal_steps/1`."""


@dataclass(frozen=True)
class Regret:
    """The most that the policy loses against the optimum, and where."""

    amount: float
    unit: str
    """`steps`, or `return` if the policy ever earns less."""
    start: str
    starts: int
    """How many had an optimum that could be computed."""


@dataclass(frozen=True)
class Verification:
    starts: list[str]
    """The facts of each start that was found."""
    draws: int
    has_all_starts: bool
    """Whether further draws had long given no new one. That is evidence, and no proof."""
    states: int
    is_whole: bool
    """Whether those are all that were found from these starts."""
    has_chance: bool
    failing: int
    """The starts from which the policy can miss the goal."""
    has_reached_goal: bool
    """Whether it was seen to do so at all."""
    counterexample: Counterexample | None
    regret: Regret | None

    @property
    def ok(self) -> bool:
        return self.has_reached_goal and not self.failing

    @property
    def is_proof(self) -> bool:
        """Whether the policy is sure to reach the goal from each of `starts`."""
        return self.ok and self.is_whole and not self.has_chance

    def to_data(self) -> dict[str, Any]:
        return {"ok": self.ok, "is_proof": self.is_proof} | asdict(self)

    def __str__(self) -> str:
        count = len(self.starts)
        more = "it had long given no new one" if self.has_all_starts else "it may have more"
        lines = [f"Starts: the {count:,} that start/1 gave in {self.draws:,} draws; {more}."]
        if self.is_whole and not self.has_chance:
            lines.append(f"States: all {self.states:,} that the policy reaches from them.")
        else:
            causes = [f"each step with chance was sampled {TRIES} times or more"] * self.has_chance
            causes += ["the limit on states was reached"] * (not self.is_whole)
            lines.append(f"States: a sample of {self.states:,}; {', and '.join(causes)}.")
        if self.counterexample:
            can = "In this sample, the policy can fail" if self.has_chance else "The policy fails"
            lines += [f"{can} from {self.failing:,} of these starts.", ""]
            return "\n".join([*lines, str(self.counterexample)])
        if self.is_proof:
            lines.append("The policy reaches the goal from each of these starts.")
        elif not self.has_reached_goal:
            lines.append("The policy never reached the goal in this sample.")
        else:
            lines.append("The policy did not fail in this sample. That is not a proof.")
        if regret := self.regret:
            some = f"the {regret.starts:,} starts whose optimum was computed"
            among = "all of them" if regret.starts == count else some
            amount = f"{regret.amount:g} in {regret.unit}" if regret.amount else "0"
            lines.append(f"Worst regret: {amount}, over {among}.")
            lines += [f"  It is from {regret.start}"] * bool(regret.amount)
        return "\n".join(lines)


@engine.exclusively()
def verify(
    policy: PolicyLike,
    world: WorldLike | None = None,
    *,
    parameters: Parameters = None,
    draws: int | None = None,
    max_states: int | None = None,
    seed: int = 0,
    on_progress: OnProgress = quietly,
) -> Verification:
    """Explore every state that a policy can reach, from every start that drawing finds.

    Args:
        draws: the most starts to draw. By default 240,000 divided by the facts of a start.
        max_states: the most states to explore. By default five times that.
    """
    player, world = player_and_world(policy, world, parameters)
    if not (isinstance(player, Policy) and world.capabilities.restartable):
        raise RRLError("to be verified, both the policy and the world's dynamics must be in Prolog")
    if [*player.world.domain.sources.values()] != [*world.domain.sources.values()]:
        raise RRLError("a run is verified in its own world; for another, give its rules as a file")
    if not world.domain.has_goal:
        raise RRLError(
            f"the world {world.domain.name} has no goal to reach; score it with rrl eval"
        )
    if any(limit is not None and limit < 1 for limit in (draws, max_states)):
        raise RRLError("the limits on draws and states must be 1 or more")
    size = max(world.start(0).size, 10)
    limits = draws or math.ceil(DRAWN_FACTS / size), max_states or math.ceil(EXPLORED_FACTS / size)
    reach = Reach(world, player.clauses(), derived_seed(seed, "verify"), limits, on_progress)
    starts = reach.states(reach.starts.tolist())
    failing = int(np.isfinite(reach.steps_to(np.flatnonzero(reach.is_trapped))).sum())
    return Verification(
        starts=[start.facts for start in starts],
        draws=reach.draws,
        has_all_starts=reach.is_saturated,
        states=reach.count,
        is_whole=reach.is_whole,
        has_chance=reach.has_chance,
        failing=failing,
        has_reached_goal=bool(reach.goals.size),
        counterexample=Counterexample.of(player, reach) if failing else None,
        regret=None if failing or reach.has_chance else _regret(player, reach, starts),
    )


def _regret(policy: Policy, reach: Reach, starts: list[State]) -> Regret | None:
    steps = reach.steps_to(reach.goals)
    if (known := np.flatnonzero(np.isfinite(steps) & (reach.optimal_steps >= 0))).size:
        wasted = (steps - reach.optimal_steps)[known]
        return Regret(
            float(wasted.max()), "steps", starts[known[wasted.argmax()]].facts, len(known)
        )
    finished = {x: int(n) for x, n in zip(starts, steps, strict=True) if math.isfinite(n)}
    losses = []
    for start, best in _optima(reach, finished):
        own = play_game(reach.world, policy.clauses(), Trial(start, 0, finished[start]), False)
        losses.append((round(best.total - own.total, 9), own.steps - best.steps, start.facts))
    if not losses:
        return None
    lost, extra, facts = max(losses, key=lambda x: x[:2])
    amount, unit = (lost, "return") if lost > 0 else (max(extra, 0), "steps")
    return Regret(amount, unit, facts, len(losses))


def _optima(reach: Reach, starts: Collection[State]) -> Iterator[tuple[State, Game]]:
    """Yield the best game from each start in turn, until the steps for search are spent."""
    world, known = reach.world, dict[State, Game | None]()
    limit, are_few = world.steps + SEARCH_STEPS, reach.draws > 1.5 * len(reach.starts)
    for start in starts:
        if start not in known and (whole := listed(world, start)).actions:
            space = exact.search(world, whole, limit - world.steps, 1, 2)
            if not space or space.graph.has_chance:
                return
            solution = Solution(space, DISCOUNT, haste=1e-3)
            # Where starts are few, many lie in the space of another.
            for number in range(len(space.graph.sizes) if are_few else 1):
                if (state := start._replace(facts=space.state(number).facts)) in starts:
                    known[state] = solution.best_game(number)
        if best := known.get(start, Game(0, 0, 0, True, False)):
            yield start, best
