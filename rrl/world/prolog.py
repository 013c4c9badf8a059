"""Worlds whose dynamics are in Prolog."""

from collections.abc import Mapping
from typing import Any

from rrl import engine
from rrl.errors import PrologError, RRLError
from rrl.world.domain import Domain, read_reply
from rrl.world.state import Action, State

_generators = engine.NamePool()


class PrologWorld:
    """A `World` that can also step from any state seen before."""

    def __init__(self, domain: Domain, parameters: Mapping[str, Any]) -> None:
        self.domain = domain
        self.parameters: Mapping[str, Any] = domain.checked(parameters)
        self.defaults = domain.defaults
        self.capabilities = domain.capabilities._replace(restartable="start" in domain.defines)
        self.truncated = False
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

    @property
    def maker(self) -> type["PrologWorld"]:
        return PrologWorld

    def close(self) -> None:
        """A Prolog world holds nothing open."""

    @property
    def random_state(self) -> str:
        return engine.call("worlds:generator_state", self.generator)

    @random_state.setter
    def random_state(self, text: str) -> None:
        engine.call("worlds:set_generator_state", self.generator, text)

    def expert(self, state: State) -> Action:
        if "expert" not in self.domain.defines:
            raise RRLError(
                f"the world {self.domain.name} has no expert/1: "
                "name a saved run instead, or play it yourself with `rrl play`"
            )
        module, generator = self.domain.module, self.generator
        return engine.call("worlds:expert", module, generator, state.parameters, state.facts)
