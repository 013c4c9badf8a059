"""A Gymnasium environment as a world. Its dynamics stay in Python; what facts mean is in Prolog."""

import copy
import json
import math
import os
import random
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from rrl.errors import RRLError
from rrl.seeds import derived_seed
from rrl.world.domain import Domain
from rrl.world.state import Action, Capabilities, State

_REMEMBERED_STATES = 10_000


def from_gymnasium(
    env: Any,
    declarations: str | os.PathLike[str],
    /,
    *,
    facts: Callable[[Any], Iterable[str] | str],
    actions: Sequence[str] | Mapping[str, Any] | Callable[[Action], Any],
    **parameters: Any,
) -> "GymWorld":
    """Make a world of any Gymnasium environment.

    Args:
        env: an id, or a function that makes the environment; either is given the world's
            parameters as keywords. Or an environment, which is copied.
        declarations: a Prolog file with the fluents, the actions, `legal/1` and any background.
        facts: gives the ground facts of an observation, as in `["taxi(0,3)", "aboard"]`.
        actions: the term for each action of a `Discrete` space, in order; or a mapping, or a
            function, from such a term to the environment's action.
    """
    domain = Domain(Path(declarations))
    if "solved" in domain.defines and "terminal" not in domain.defines:
        raise RRLError(f"{declarations}: solved/0 is read only where terminal/0 holds; define both")
    if isinstance(actions, Mapping):
        actions = {domain.read_action(term): action for term, action in actions.items()}
    elif not callable(actions):
        actions = list(map(domain.read_action, actions))
    return GymWorld(Adapter(env, facts, actions), domain, parameters)


@dataclass(frozen=True)
class Adapter:
    """The Python half of a Gymnasium world."""

    env: Any
    facts: Callable[[Any], Iterable[str] | str]
    actions: Sequence[Action] | Mapping[Action, Any] | Callable[[Action], Any]

    def make(self, parameters: Mapping[str, Any]) -> Any:
        if not isinstance(self.env, str):
            return self.env(**parameters) if callable(self.env) else copy.deepcopy(self.env)
        try:
            import gymnasium
        except ImportError:
            raise RRLError("this needs Gymnasium: pip install 'relational-rl[gymnasium]'") from None
        try:
            return gymnasium.make(self.env, **parameters)
        except (gymnasium.error.Error, TypeError) as error:
            raise RRLError(f"cannot make the environment {self.env}: {error}") from error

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
    """A `World` that goes only forward, from the state that it is in.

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
        self._close: Callable[[], object] = lambda: None
        # An environment is made now, so that a mistake shows at once, and to ask its step limit.
        self._open({n: v[-1] if type(v) is list else v for n, v in self.parameters.items()})
        self.defaults = _step_limit(self._env) | domain.defaults
        self.close()

    def _open(self, drawn: dict[str, Any]) -> None:
        self.close()
        self._env = self.adapter.make(drawn)
        self._close = weakref.finalize(self, self._env.close)
        self._action = self.adapter.translator(self._env.action_space)
        self._read = lru_cache(_REMEMBERED_STATES)(
            partial(self.domain.read_state, parameters=drawn)
        )
        self._drawn = drawn

    def close(self) -> None:
        """Close the environment. The next episode makes another."""
        self._close()
        self._drawn = self._state = None

    def __repr__(self) -> str:
        return f"<world {self.domain.name} {self.domain.parameters_text(self.parameters)}>"

    def with_parameters(self, **parameters: Any) -> "GymWorld":
        return self.maker(self.domain, self.domain.changed(self.parameters) | parameters)

    def start(self, seed: int | None = None) -> State:
        if seed is not None:
            self._seed, self._episodes = int(seed), 0
        chance = random.Random(derived_seed(self._seed, "episode", self._episodes))
        self._episodes += 1
        drawn = {n: chance.choice(v) if type(v) is list else v for n, v in self.parameters.items()}
        if drawn != self._drawn:
            self._open(drawn)
        observation, _ = self._env.reset(seed=chance.getrandbits(31))
        return self._arrive(observation, terminated=False, truncated=False)

    def step(self, state: State, action: Action) -> tuple[float, State]:
        if state != self._state or self.truncated:
            raise RRLError(
                f"{self.domain.name} is a Gymnasium world, so it cannot restart from a state: "
                "it goes on only from the last state of an episode that is still running"
            )
        state.must_allow(action)
        self.steps += 1
        observation, reward, terminated, truncated, _ = self._env.step(self._action(action))
        if not math.isfinite(reward):
            raise RRLError(f"the reward for {action} in {state.facts} is {reward}")
        return float(reward), self._arrive(observation, terminated, truncated)

    def expert(self, state: State) -> Action:
        raise RRLError(f"{self.domain.name} is a Gymnasium world, which has no expert")

    def _arrive(self, observation: Any, terminated: bool, truncated: bool) -> State:
        state = self._read(self.adapter.text(observation))
        self._state = state._replace(actions=()) if terminated else state
        self.truncated = bool(truncated)
        return self._state

    @property
    def random_state(self) -> str:
        return json.dumps([self._seed, self._episodes])

    @random_state.setter
    def random_state(self, text: str) -> None:
        self._seed, self._episodes = map(int, json.loads(text))


def _step_limit(env: Any) -> dict[str, Any]:
    try:
        return {"max_steps": env.get_wrapper_attr("_max_episode_steps")}
    except AttributeError:
        return {}
