"""A finite world as a Gymnasium environment. Importing this registers the id `rrl/World-v0`."""

import random
import string
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from numpy.typing import NDArray

from rrl import engine
from rrl.errors import RRLError, unknown
from rrl.logic.terms import Value
from rrl.world import Action, State, World, play
from rrl.world.loading import WorldLike, open_world

Bits: TypeAlias = NDArray[np.int8]

MAX_TERMS, MAX_TEXT = 1_000_000, 100_000
_SURVEY_EPISODES, _SURVEY_STEPS = 50, 100
_START_TRIES = 1000


class WorldEnv(gymnasium.Env[Bits | str, Any]):
    """An observation has a bit for each of `facts`, and an action is an index into `actions`.

    Those are the world's declarations, filled in with the objects of each type. Objects are found
    by playing the world at random for a while; `objects` adds more, as in `{"number": range(9)}`.
    Facts that hold lists, such as a whole board, are too many to number, so such a world is
    observed as the text of its state.

    An action that is not legal changes nothing, and earns `illegal_reward`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        world: WorldLike,
        *,
        max_steps: int | None = None,
        illegal_reward: float = 0.0,
        objects: Mapping[str, Sequence[Value]] | None = None,
        render_mode: str | None = None,
        **parameters: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown("render_mode", str(render_mode), self.metadata["render_modes"])
        self.world, _ = open_world(world, parameters)
        self.max_steps = max_steps or self.world.defaults.get("max_steps", 100)
        self.has_own_limit = max_steps is not None
        self.illegal_reward, self.render_mode = illegal_reward, render_mode
        states = set(_survey(self.world.with_parameters()))
        self.actions = _instances(self.world, "action", states, objects or {})
        if any("[" in state.facts[1:] for state in states):
            letters = set(string.printable).union(*(state.facts for state in states))
            self.facts = []
            self.observation_space = gymnasium.spaces.Text(
                MAX_TEXT, charset="".join(sorted(letters))
            )
        else:
            self.facts = _instances(self.world, "fluent", states, objects or {})
            self.observation_space = gymnasium.spaces.MultiBinary(len(self.facts))
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._fact_numbers = {fact: number for number, fact in enumerate(self.facts)}
        self._action_numbers = {action: number for number, action in enumerate(self.actions)}
        self._state: State | None = None
        self._steps = 0

    @property
    def state(self) -> State:
        """The current state, as policies take it."""
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Bits | str, dict[str, Any]]:
        """Gymnasium has no episode of no steps, so a start that has already ended is redrawn."""
        super().reset(seed=seed)
        for _ in range(_START_TRIES):
            self._state, self._steps = self.world.start(int(self.np_random.integers(2**62))), 0
            if not self._state.terminal:
                return self._observation(), self._info()
        raise RRLError(f"every episode of {self.world.domain.name} has ended at its start")

    def step(self, action: Any) -> tuple[Bits | str, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise RRLError(f"an action is a number below {len(self.actions)}, not {action!r}")
        term, reward = self.actions[int(action)], float(self.illegal_reward)
        if term in self.state.actions:
            reward, self._state = self.world.step(self.state, term)
        self._steps += 1
        ended = self.state.terminal
        cut_off = self._steps >= self.max_steps or self.world.truncated
        return self._observation(), reward, ended, cut_off and not ended, self._info()

    def action_masks(self) -> Bits:
        """Return a 1 for each legal action. It is also in `info["action_mask"]`."""
        return _bits(self.state.actions, self._action_numbers)

    def action_number(self, action: Action) -> int:
        return self._action_numbers[action]

    def close(self) -> None:
        self.world.close()

    def render(self) -> Any:
        return self.state.facts if self.render_mode else None

    def _observation(self) -> Bits | str:
        text = self.state.facts
        return _bits(_facts(text), self._fact_numbers) if self.facts else text

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks(), "is_success": self.state.solved}


def _bits(terms: Sequence[str], numbers: Mapping[str, int]) -> Bits:
    bits = np.zeros(len(numbers), np.int8)
    try:
        bits[[numbers[term] for term in terms]] = 1
    except KeyError as error:
        raise RRLError(
            f"{error.args[0]} has an object that random play did not show; if the world is "
            "finite, list that type's objects, as in objects={'number': range(100)}"
        ) from None
    return bits


@lru_cache(4096)
def _facts(text: str) -> list[str]:
    return engine.lines("serve:text_term", text)


def _instances(
    world: World, kind: str, states: set[State], objects: Mapping[str, Sequence[Value]]
) -> list[str]:
    """Return every ground `fluent` or `action`, in the standard order of terms."""
    facts = {fact for state in states for fact in _facts(state.facts)}
    actions = {action for state in states for action in state.actions}
    seen = [f"[{','.join(terms)}]" for terms in (facts, actions)]
    given: list[Value] = [[type_, value] for type_, values in objects.items() for value in values]
    found = engine.lines("grounding:instances", world.domain.module, kind, *seen, given, MAX_TERMS)
    if not found:
        raise RRLError(f"random play of {world.domain.name} shows no {kind}")
    return found


def _survey(world: World) -> Iterator[State]:
    chance = random.Random(0)
    for seed in range(_SURVEY_EPISODES):
        start, steps = play(world, lambda state: chance.choice(state.actions), _SURVEY_STEPS, seed)
        yield from (start, *(step.after for step in steps))


def _defer_to_time_limit(env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
    """Let `gymnasium.make(max_episode_steps=N)` replace the default limit, even with a larger N."""
    inner = env.unwrapped
    limit = env.spec and env.spec.max_episode_steps
    if limit and isinstance(inner, WorldEnv) and not inner.has_own_limit:
        inner.max_steps = limit
    return env


gymnasium.register(
    "rrl/World-v0",
    f"{__name__}:WorldEnv",
    additional_wrappers=(WrapperSpec("limit", f"{__name__}:_defer_to_time_limit", {}),),
)
