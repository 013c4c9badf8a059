"""Worlds whose dynamics are in Prolog."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rrl import engine
from rrl.errors import PrologError, RRLError, unknown
from rrl.world.domain import Domain, read_reply
from rrl.world.protocol import Action, State

_WORLDS = engine.PROLOG_FOLDER / "worlds"
_generators = engine.NamePool()


def built_in_worlds() -> list[str]:
    return sorted(path.stem for path in _WORLDS.glob("*.pl"))


def load_world(world: str | os.PathLike[str], /, **parameters: Any) -> "PrologWorld":
    """Load a built-in world by name, or a Prolog file by path.

    Each keyword sets a parameter. Given a range or a list, each episode draws one of its values.
    """
    path = Path(world)
    if isinstance(world, str) and world in built_in_worlds():
        path = _WORLDS / f"{world}.pl"
    elif not path.suffix and len(path.parts) == 1 and not path.is_file():
        raise unknown("world", str(world), [*built_in_worlds(), "the path of a .pl file"])
    domain = Domain(path)
    if "start" not in domain.defines:
        raise RRLError(f"{path}: a world must define start/1")
    return PrologWorld(domain, parameters)


class PrologWorld:
    """A `World` that can also step from any state seen before."""

    def __init__(self, domain: Domain, parameters: Mapping[str, Any]) -> None:
        self.domain = domain
        self.parameters: Mapping[str, Any] = domain.checked(parameters)
        self.defaults = domain.defaults
        self.steps = 0
        self.generator = f"rrl_generator_{_generators.take(self)}"
        self._choices = domain.parameters_text(self.parameters)
        engine.call("worlds:seed", self.generator, 0)

    def __repr__(self) -> str:
        return f"<world {self.domain.name} {self._choices}>"

    def with_parameters(self, **parameters: Any) -> "PrologWorld":
        return PrologWorld(self.domain, self.domain.changed(self.parameters) | parameters)

    def start(self, seed: int | None = None) -> State:
        if "start" not in self.domain.defines:
            raise RRLError(
                f"the world {self.domain.name} has no start/1; if its dynamics are in Python, "
                "play the policy there: rrl.evaluate(policy, world)"
            )
        if seed is not None:
            engine.call("worlds:seed", self.generator, seed)
        try:
            reply = engine.lines("worlds:start", self.domain.module, self.generator, self._choices)
        except PrologError as error:
            if self._choices == "[]":
                raise
            raise PrologError(f"{error}\nThe parameters given were {self._choices}.") from error
        return read_reply(reply)[1]

    def step(self, state: State, action: Action) -> tuple[float, State]:
        state.must_allow(action)
        self.steps += 1
        module, generator = self.domain.module, self.generator
        return read_reply(
            engine.lines("worlds:step", module, generator, state.parameters, state.facts, action)
        )

    def close(self) -> None:
        """A Prolog world holds nothing open."""

    @property
    def random_state(self) -> str:
        return engine.call("worlds:generator_state", self.generator)

    @random_state.setter
    def random_state(self, text: str) -> None:
        engine.call("worlds:set_generator_state", self.generator, text)

    def expert(self, state: State) -> Action:
        """Return the move of the world's own expert. It is for recording traces, not learners."""
        if "expert" not in self.domain.defines:
            raise RRLError(f"the world {self.domain.name} has no expert/1")
        module, generator = self.domain.module, self.generator
        return engine.call("worlds:expert", module, generator, state.parameters, state.facts)
