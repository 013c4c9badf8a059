"""Learned clauses, running in Prolog on top of a world."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from rrl import engine
from rrl.world.state import Action, State

_pools: defaultdict[str, engine.NamePool] = defaultdict(engine.NamePool)


class Program:
    """Clauses as `prolog/runtime/choice.pl` describes them, in a module of their own."""

    def __init__(self, world_module: str, text: str) -> None:
        self._world = world_module
        self.module = f"{world_module}_program_{_pools[world_module].take(self)}"
        engine.call("programs:install", self.module, world_module, text)

    def values(self, state: State, subjects: Sequence[str]) -> list[float]:
        """Return the `q_value/2` of each subject."""
        if not subjects:
            return []
        values = engine.lines("programs:values", *self._at(state), f"[{','.join(subjects)}]")
        return list(map(float, values))

    def choice(self, state: State) -> Action:
        return engine.call("programs:choice", *self._at(state))

    def best_actions(self, state: State) -> list[Action]:
        """Return those that tie for the choice."""
        return engine.lines("programs:best", *self._at(state))

    def answer(self, state: State, visited: Sequence[State] | None = None) -> Action | None:
        """Return what `best_action` of `policy.pl` would, after its checks of a user's facts."""
        seen = "none" if visited is None else f"[{','.join(each.facts for each in visited)}]"
        return next(iter(engine.lines("programs:answer", *self._at(state), seen)), None)

    def reasons(self, state: State, action: Action) -> list[str]:
        return engine.lines("programs:explanation", *self._at(state), action)

    def verdicts(self, state: State) -> Any:
        return engine.ask("programs:verdicts", *self._at(state))

    def _at(self, state: State) -> tuple[str, str, str, str]:
        return self.module, self._world, state.parameters, state.facts
