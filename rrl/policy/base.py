"""What every policy can do. A policy is a Prolog program, whichever language asks it."""

import os
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from rrl.errors import RRLError
from rrl.formats.folders import commit, locked
from rrl.induction.diagrams import Box, dot, svg
from rrl.language import Program
from rrl.policy import folder
from rrl.world import Action, State, World


class Policy(ABC):
    """A subclass gives its clauses, its picture (`__str__`) and its data, and does not change.

    Where a method takes `facts`, they are a `State`, or text such as `"on(a,floor), clear(a)"`.
    """

    kind: ClassVar[str]
    """Its name in `policy.json`, and in `rrl.policy.loading`."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.record: dict[str, Any] = {}
        """How it was trained, as in `run.json`."""

    @abstractmethod
    def clauses(self) -> str:
        """Return the policy as Prolog, as `prolog/choice.pl` describes it."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of rules, leaves or table entries that choose its actions."""

    @property
    @abstractmethod
    def is_blank(self) -> bool:
        """Whether nothing has been learned."""

    @abstractmethod
    def to_data(self) -> dict[str, Any]:
        """Return what `from_data` needs, fit for JSON."""

    @classmethod
    @abstractmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> Self: ...

    @cached_property
    def program(self) -> Program:
        return Program(self.world.domain.module, self.clauses())

    def act(self, state: State) -> Action:
        return self.program.choice(state)

    def best_action(self, facts: State | str) -> Action:
        """Return the policy's choice. A tie goes to the first action in the standard order."""
        state = self._state(facts)
        if state.terminal:
            raise RRLError(f"there is no action to take: the episode has ended in {state.facts}")
        return self.act(state)

    def values(self, facts: State | str) -> dict[Action, float]:
        """Return the Q-value of each legal action."""
        state = self._state(facts)
        return dict(zip(state.actions, self.program.values(state, state.actions), strict=True))

    def why(self, facts: State | str, action: Action | None = None) -> list[str]:
        """Return the tests on the way to an action, by default the chosen one, with bindings."""
        state = self._state(facts)
        action = self.world.domain.read_action(action) if action else self.best_action(state)
        state.must_allow(action)
        return self.program.reasons(state, action)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a run folder, whose `policy.pl` needs only SWI-Prolog."""
        with locked(out := Path(path)):
            folder.claim(out, overwrite=overwrite)
            files = folder.world_files(self.world) | folder.policy_files(self)
            commit(out, files | {folder.CHECKPOINT: None, folder.CURVE: None})

    def diagram(self) -> list[Box]:
        """Return the policy as boxes and arrows. One that has none is shown as its text."""
        return []

    def to_dot(self) -> str:
        """Return the policy for Graphviz."""
        return dot(self.diagram() or [Box(str(self))])

    def _repr_svg_(self) -> str | None:
        return svg(boxes) if (boxes := self.diagram()) else None

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _state(self, facts: State | str) -> State:
        if isinstance(facts, State):
            return facts
        if not isinstance(facts, str):
            raise RRLError(f"facts are text, such as 'on(a,floor), clear(a)', not {facts!r}")
        return self.world.domain.read_state(facts, self.world.parameters)
