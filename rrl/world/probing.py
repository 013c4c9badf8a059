"""Finding out, from a few random episodes, how far copies of a world can be trusted."""

import contextlib
import random
from collections.abc import Callable

from rrl.world.episodes import Transition
from rrl.world.protocol import Rewindable
from rrl.world.state import Action, Capabilities, State

EPISODES, STEPS = 12, 15


def probed(world: Rewindable) -> Capabilities:
    """Play each episode in the world, and then in copies: with its luck, and with another."""
    rng, is_certain = random.Random(0), True
    for seed in range(EPISODES):
        lucks = [rng.getrandbits(60) for _ in range(STEPS)]
        start, kept = world.start(seed), None
        with contextlib.suppress(Exception):  # whatever the environment's own parts raise
            kept = world.kept()
        steps = (
            _played(world, start, lambda state: rng.choice(state.actions), lucks) if kept else []
        )
        if not (kept and _repeats(world, kept, steps, lucks)):
            return Capabilities()
        is_certain = is_certain and _repeats(world, kept, steps, [luck + 1 for luck in lucks])
    is_aliased = _is_aliased(world, rng)
    return Capabilities(
        rewindable=True, deterministic=is_certain and not is_aliased, aliased=is_aliased
    )


def _is_aliased(world: Rewindable, rng: random.Random) -> bool:
    """Whether the same facts, action and luck can lead to other facts."""
    afters: dict[tuple[State, Action], State] = {}
    for seed in range(EPISODES):
        steps = _played(world, world.start(seed), lambda x: rng.choice(x.actions), [0] * STEPS)
        if any(afters.setdefault(step[:2], step.after) != step.after for step in steps):
            return True
    return False


def _repeats(world: Rewindable, start: State, steps: list[Transition], lucks: list[int]) -> bool:
    try:
        world.go_to(start)
        for step, luck in zip(steps, lucks, strict=False):
            world.steps += 1
            if world.move(step.action, luck) != (step.reward, step.after):
                return False
    except Exception:  # the original took these steps, so the fault is the copy's
        return False
    return True


def _played(
    world: Rewindable, state: State, act: Callable[[State], Action], lucks: list[int]
) -> list[Transition]:
    steps = []
    for luck in lucks:
        if not state.actions or world.truncated:
            break
        world.steps += 1
        action = act(state)
        steps.append(Transition(state, action, *world.move(action, luck)))
        state = steps[-1].after
    return steps
