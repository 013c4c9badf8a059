"""A Gymnasium environment as a world. Its dynamics stay in Python; what facts mean is in Prolog."""

import copy
import json
import math
import random
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from rrl.errors import RRLError
from rrl.seeds import derived_seed
from rrl.world.domain import Domain
from rrl.world.gym_copies import Luck
from rrl.world.probing import probed
from rrl.world.protocol import MAX_KEPT
from rrl.world.state import Action, Capabilities, State

_REMEMBERED_STATES = 10_000
_Origin: TypeAlias = tuple[dict[str, Any], int, list[tuple[Action, int]]]
"""The parameters, the seed of the reset, and each move since with its luck."""


def made(env: Any, parameters: Mapping[str, Any]) -> Any:
    if not isinstance(env, str):
        return env(**parameters) if callable(env) else copy.deepcopy(env)
    try:
        import gymnasium
    except ImportError:
        raise RRLError("this needs Gymnasium: pip install 'relational-rl[gymnasium]'") from None
    try:
        return gymnasium.make(env, **parameters)
    except Exception as error:  # each environment refuses its parameters in its own way
        given = "".join(f", {name}={value}" for name, value in parameters.items())
        cause = f"{type(error).__name__}: {error}"
        raise RRLError(f"cannot make the environment {env}{given}: {cause}") from error


@dataclass(frozen=True)
class Adapter:
    """The Python half of a Gymnasium world."""

    env: Any
    facts: Callable[[Any], Iterable[str] | str]
    actions: Sequence[Action] | Mapping[Action, Any] | Callable[[Action], Any]

    def text(self, observation: Any) -> str:
        facts = self.facts(observation)
        try:
            return facts if isinstance(facts, str) else f"[{','.join(facts)}]"
        except TypeError:
            raise RRLError(f"facts must be texts, as in ['taxi(0,3)'], not {facts!r}") from None

    def translator(self, space: Any) -> Callable[[Action], Any]:
        """Return the function from a term to its action in `space`."""
        if callable(self.actions):
            return self.actions
        if isinstance(self.actions, Mapping):
            known = self.actions
        elif (
            type(space).__name__ == "Discrete"
            and len(set(self.actions)) == len(self.actions) == space.n
        ):
            known = {term: number for number, term in enumerate(self.actions, int(space.start))}
        else:
            raise RRLError(
                f"the list of {len(self.actions)} actions does not fit the space {space}: give a "
                "term of its own to each action of a Discrete space, or else a mapping"
            )

        def action(term: Action) -> Any:
            if term not in known:
                raise RRLError(f"legal/1 gives {term}, but `actions` has only {', '.join(known)}")
            return known[term]

        for term, value in known.items():
            if np.isscalar(value) and not space.contains(value):
                raise RRLError(f"the action {value!r} of {term} is not in the space {space}")
        return action


class GymWorld:
    """A `Rewindable`: it steps on from the state that it is in, or from a copy that it kept.

    Each episode resets the environment with a seed of its own, so that a run can be resumed.
    """

    def __init__(self, adapter: Adapter, domain: Domain, parameters: Mapping[str, Any]) -> None:
        self.adapter, self.domain = adapter, domain
        self.parameters: Mapping[str, Any] = domain.checked(parameters)
        self.maker = partial(GymWorld, adapter)
        self.capabilities = Capabilities()
        self.steps = 0
        self.truncated = False
        self._seed = self._episodes = 0
        self._drawn: dict[str, Any] | None = None
        self._state: State | None = None
        self._origin: _Origin = {}, 0, []
        self._copies: dict[str, tuple[Callable[[], Any], State]] = {}
        self._luck = Luck()
        self._read = lru_cache(_REMEMBERED_STATES)(partial(_read, domain))
        self._close: Callable[[], object] = lambda: None
        # An environment is made now, so that a mistake shows at once, and to ask its step limit.
        self._open(last_values(self.parameters))
        self.defaults = _step_limit(self._env) | domain.defaults
        self.close()

    def _open(self, drawn: dict[str, Any]) -> None:
        self._close()
        self._env = self._own = made(self.adapter.env, drawn)
        self._close = weakref.finalize(self, self._env.close)
        self._action = self.adapter.translator(self._env.action_space)
        self._drawn = drawn

    def close(self) -> None:
        """Close the environment. The next episode makes another."""
        self._close()
        self._drawn = self._state = None
        self._copies.clear()

    def __repr__(self) -> str:
        return f"<world {self.domain.name} {self.domain.parameters_text(self.parameters)}>"

    def with_parameters(self, **parameters: Any) -> "GymWorld":
        other = self.maker(self.domain, self.domain.changed(self.parameters) | parameters)
        other.capabilities = self.capabilities
        return other

    def start(self, seed: int | None = None) -> State:
        if seed is not None:
            self._seed, self._episodes = int(seed), 0
        chance = random.Random(derived_seed(self._seed, "episode", self._episodes))
        self._episodes += 1
        drawn = {n: chance.choice(v) if type(v) is list else v for n, v in self.parameters.items()}
        return self._reset(drawn, chance.getrandbits(31))

    def _reset(self, drawn: dict[str, Any], seed: int) -> State:
        if drawn != self._drawn:
            self._open(drawn)
        self._env, self._origin = self._own, (drawn, seed, [])
        observation, _ = self._env.reset(seed=seed)
        return self._arrive(observation, terminated=False, truncated=False)

    def step(self, state: State, action: Action) -> tuple[float, State]:
        if state != self._state or self.truncated:
            raise RRLError(
                f"{self.domain.name} is a Gymnasium world, so it cannot restart from a state: "
                "it goes on only from the last state of an episode that is still running"
            )
        state.must_allow(action)
        self.steps += 1
        return self._step(action)

    def _step(self, action: Action) -> tuple[float, State]:
        state = self._state
        observation, reward, terminated, truncated, _ = self._env.step(self._action(action))
        if not math.isfinite(reward):
            raise RRLError(f"the reward for {action} in {state and state.facts} is {reward}")
        return float(reward), self._arrive(observation, terminated, truncated)

    def try_copying(self) -> None:
        probe = self.with_parameters()  # so that this one's episodes stay as they were
        self.capabilities = probed(probe)
        self.steps += probe.steps
        probe.close()

    def kept(self) -> State:
        assert self._state
        origin = json.dumps(self._origin)
        if origin not in self._copies:
            if len(self._copies) >= MAX_KEPT:
                del self._copies[next(iter(self._copies))]
            self._copies[origin] = self._luck.copier(self._env), self._state
        return self._state._replace(origin=origin)

    def go_to(self, state: State) -> None:
        drawn, seed, path = json.loads(state.origin)
        if state.origin not in self._copies:
            self._reset(drawn, seed)
            self._env = self._luck.copier(self._env)()
            for action, luck in path:
                self.move(action, luck)
            self.steps += len(path)
            self.kept()
        copier, self._state = self._copies[state.origin]
        self._env, self._origin = copier(), (drawn, seed, path)
        self.truncated = False

    def even_lucks(self, count: int, seed: int) -> list[int]:
        pool = self._luck.in_order
        return [pool[int((i + seed % 1000 / 1000) * len(pool) / count)] for i in range(count)]

    def move(self, action: Action, luck: int) -> tuple[float, State]:
        if self._env is self._own and not self._origin[2]:
            self._luck.lend(self._env)
        self._luck.set(luck)
        self._origin[2].append((action, luck))
        reward, after = self._step(action)
        # Where nothing says what an ending means, search must not take it for a dead end.
        is_end = after.terminal and not self.domain.has_ending
        return reward, after._replace(solved=True) if is_end else after

    def expert(self, state: State) -> Action:
        raise RRLError(f"{self.domain.name} is a Gymnasium world, which has no expert")

    def _arrive(self, observation: Any, terminated: bool, truncated: bool) -> State:
        state = self._read(self.adapter.text(observation), json.dumps(self._origin[0]))
        self._state = state._replace(actions=()) if terminated else state
        self.truncated = bool(truncated)
        return self._state

    @property
    def random_state(self) -> str:
        return json.dumps([self._seed, self._episodes])

    @random_state.setter
    def random_state(self, text: str) -> None:
        self._seed, self._episodes = map(int, json.loads(text))


def last_values(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Take the last of each parameter's values, where episodes draw from several."""
    return {n: v[-1] if isinstance(v, list | range | tuple) else v for n, v in parameters.items()}


def _read(domain: Domain, facts: str, parameters: str) -> State:
    return domain.read_state(facts, json.loads(parameters))


def _step_limit(env: Any) -> dict[str, Any]:
    try:
        return {"max_steps": env.get_wrapper_attr("_max_episode_steps")}
    except AttributeError:
        return {}
