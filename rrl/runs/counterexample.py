"""An episode in which a policy fails, and the action that it should have taken."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rrl.policy import Policy, RulePolicy
from rrl.search import exact
from rrl.search.graph import SOLVED
from rrl.search.reach import TRIES, Reach
from rrl.search.starts import listed
from rrl.world import Action, State, World

SEARCH_STEPS = 300_000
DISCOUNT = 0.98
MAX_SHOWN = 30


class Step(NamedTuple):
    facts: str
    action: Action
    rule: int | None
    """For a list of rules, the number of the one that fired, or 0 if none did."""


@dataclass(frozen=True)
class Counterexample:
    start: str
    parameters: str
    steps: list[Step]
    end: str
    """The facts of the dead end, or of the state that comes again."""
    loops_to: int | None
    """If it is a loop, the index of the step that would come next."""
    blamed: int | None
    """The index of a step that has a `better` action, if search found one."""
    better: Action | None
    rule: str
    """The text of the rule that fired at that step."""
    is_searched: bool
    """Whether search could cover every way on from these states."""

    @classmethod
    def of(cls, policy: Policy, reach: Reach) -> "Counterexample":
        world, numbers = reach.world, reach.shortest_failure
        states = [listed(world, state) for state in reach.states(numbers)]
        actions = list(itertools.starmap(reach.action, itertools.pairwise(numbers)))
        steps = [
            Step(x.facts, action, policy.rule_number(x, action))
            for x, action in zip(states, actions, strict=False)
        ]
        loops_to = numbers.index(numbers[-1]) if states[-1].actions else None
        # In a loop the first wasted move is at fault; before a dead end, the last real choice.
        first = len(steps) if loops_to is None else loops_to
        suspects = [*range(first, len(steps)), *reversed(range(first))]
        blamed, better, is_searched = _better(world, states, actions, suspects)
        number = steps[blamed].rule if blamed is not None else None
        rule = policy.lines()[number - 1] if number and isinstance(policy, RulePolicy) else ""
        start, end = states[0], states[-1].facts
        return cls(
            start.facts, start.parameters, steps, end, loops_to, blamed, better, rule, is_searched
        )

    def __str__(self) -> str:
        under = f", with {self.parameters}" * (self.parameters != "[]")
        lines = [f"The smallest counterexample starts from these facts{under}:", f"  {self.start}"]
        sources = {None: "", 0: ", as no rule fires"}
        moves = [
            f"  step {n}: {action}{sources.get(rule, f', by rule {rule}')}"
            for n, (_, action, rule) in enumerate(self.steps, 1)
        ]
        half = MAX_SHOWN // 2
        lines += moves if len(moves) <= MAX_SHOWN else [*moves[:half], "  ...", *moves[-half:]]
        if self.loops_to is None:
            lines += ["This is a dead end:", f"  {self.end}"]
        else:
            lines.append(f"This is a loop: the state before step {self.loops_to + 1} is back.")
        if self.blamed is None:
            found = "There is no" if self.is_searched else "The case is too large to find a"
            return "\n".join([*lines, f"{found} better action at any of these steps."])
        facts, action, _ = self.steps[self.blamed]
        lines.append(f"At step {self.blamed + 1}, {self.better} is better than {action}.")
        lines += [f"  The facts: {facts}"] * (facts != self.start)
        return "\n".join(lines + [f"  The rule: {self.rule}"] * bool(self.rule))


def _better(
    world: World, states: Sequence[State], actions: Sequence[Action], suspects: Sequence[int]
) -> tuple[int | None, Action | None, bool]:
    """Find the first suspect step where another action is a surer or shorter way to the goal."""
    limit = world.steps + SEARCH_STEPS
    for index in suspects:
        state = states[index]
        if not (space := exact.search(world, state, limit - world.steps, 1, 2 * TRIES)):
            return None, None, False
        graph = replace(space.graph, rewards=(space.graph.afters == SOLVED).astype(np.float64))
        values = graph.solve(DISCOUNT)[: len(state.actions)]
        noise = 0.1 if graph.has_chance else 1e-6
        if values[state.actions.index(actions[index])] < (1 - noise) * values.max():
            return index, state.actions[values.argmax()], True
    return None, None, True
