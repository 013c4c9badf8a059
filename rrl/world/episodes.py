"""The episode loop, for training and for evaluation."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from rrl.world.protocol import World
from rrl.world.state import Action, State

Actor: TypeAlias = Callable[[State], Action]


class Transition(NamedTuple):
    state: State
    action: Action
    reward: float
    after: State


class Episode(NamedTuple):
    """If its last state is not terminal, it was cut off, and that state still has a future."""

    start: State
    transitions: list[Transition]

    @property
    def end(self) -> State:
        return self.transitions[-1].after if self.transitions else self.start

    @property
    def total_reward(self) -> float:
        return sum(transition.reward for transition in self.transitions)


MIN_LIMIT = 1000
LOOP_REVISITS = 200
"""Returns to a state that show an episode to be going nowhere."""


def step_limits(world: World, start: State) -> tuple[int, int]:
    """Return the default limit for an episode that goes in circles, and for one that does not.

    The second grows with the case: sorting n things by swaps takes some n squared steps.
    """
    least = max(MIN_LIMIT, world.defaults.get("max_steps", 0))
    if not world.domain.has_ending:
        return least, least
    values = (
        v for each in world.parameters.values() for v in (each if type(each) is list else [each])
    )
    largest = max((value for value in values if type(value) is int), default=0)
    return least, max(least, start.size**2 + 10 * largest)


def transitions(
    world: World, act: Actor, state: State, max_steps: int | None = None
) -> Iterator[Transition]:
    """Act from `state` until the episode ends, or for `max_steps`; by default `step_limits`."""
    least, most = step_limits(world, state) if max_steps is None else (max_steps, max_steps)
    seen: set[int] = set()
    for steps in range(most):
        if not state.actions or (steps >= least and steps - len(seen) >= LOOP_REVISITS):
            return
        if least < most:
            seen.add(hash(state.facts))
        action = act(state)
        reward, after = world.step(state, action)
        yield Transition(state, action, reward, after)
        if world.truncated:
            return
        state = after


def play(
    world: World, act: Actor, max_steps: int | None = None, seed: int | None = None
) -> Episode:
    """Play one episode from a new start."""
    start = world.start(seed)
    return Episode(start, list(transitions(world, act, start, max_steps)))
