"""What every policy can do. A policy is a Prolog program, whichever language asks it."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from rrl.errors import RRLError
from rrl.formats.diagrams import Box, dot, svg
from rrl.formats.facts import Facts
from rrl.formats.files import PathLike
from rrl.formats.folders import Files, commit, locked
from rrl.formats.records import plain, typed
from rrl.policy import folder
from rrl.policy.explanation import Explanation
from rrl.world import Action, Program, State, World

_KINDS: dict[str, type["Policy"]] = {}


class Policy(ABC):
    """A subclass gives its clauses and its picture (`__str__`), and does not change.

    Where a method takes `facts`, they are a `State`, text such as `"on(a,floor), clear(a)"`,
    tuples such as `[("on", "a", "floor")]`, or a dictionary such as `{"on": [("a", "floor")]}`.
    Any thread may call it.
    """

    kind: ClassVar[str]
    """Its name in `policy.json`."""
    stored: ClassVar[dict[str, Any]] = {}
    """The type of each attribute that is saved, and that its constructor takes after the world."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            _KINDS[cls.kind] = cls

    def __init__(self, world: World) -> None:
        self.world = world
        self.record: dict[str, Any] = {}
        """How it was trained, as in `run.json`."""

    @abstractmethod
    def clauses(self) -> str:
        """Return the policy as Prolog, as `prolog/runtime/choice.pl` describes it."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of rules, leaves or table entries that choose its actions."""

    @property
    def is_blank(self) -> bool:
        """Whether nothing has been learned."""
        return not self.size

    @cached_property
    def program(self) -> Program:
        return Program(self.world.domain.module, self.clauses())

    def with_parameters(self, **parameters: Any) -> Self:
        """Return the same policy for another size, where `legal/1` or the background reads one."""
        policy = copy.copy(self)
        policy.world = self.world.with_parameters(**parameters)
        return policy

    def act(self, state: State) -> Action:
        return self.program.choice(state)

    def best_action(
        self, facts: State | Facts, visited: Sequence[State | Facts] | None = None
    ) -> Action:
        """Return the policy's choice. A tie goes to the first action in the standard order.

        Given `visited` states, it passes over the actions that lead back here or to one of them.
        """
        state = self._state(facts)
        action = self.program.answer(
            state, None if visited is None else list(map(self._state, visited))
        )
        if state.terminal:
            raise RRLError(f"there is no action to take: the episode has ended in {state.facts}")
        if action is None:
            raise RRLError(f"every action leads to a visited state from {state.facts}")
        return action

    def values(self, facts: State | Facts) -> dict[Action, float]:
        """Return the Q-value of each legal action."""
        state = self._state(facts)
        if not isinstance(facts, State):
            self.program.answer(state)  # which refuses the facts of another size
        return dict(zip(state.actions, self.program.values(state, state.actions), strict=True))

    def why(self, facts: State | Facts, action: Action | None = None) -> list[str]:
        """Return the tests on the way to an action, by default the chosen one, with bindings."""
        state = self._state(facts)
        best = self.best_action(state)
        action = self.world.domain.read_action(action) if action else best
        state.must_allow(action)
        return self.program.reasons(state, action)

    def explain(self, facts: State | Facts) -> Explanation:
        """Return, for each legal action, the tests that it passed and why it lost."""
        self.best_action(state := self._state(facts))  # which refuses what it cannot answer
        return Explanation.of(self.program.verdicts(state), has_rules=self.kind == "rules")

    def rule_number(self, state: State, action: Action) -> int | None:
        """Return the number of the first rule that proposes an action, or 0; nothing for a tree."""
        return None

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a run folder, whose `policy.pl` needs only SWI-Prolog."""
        with locked(out := Path(path)):
            folder.claim(out, overwrite=overwrite)
            files = folder.world_files(self.world) | self.files()
            commit(out, files | {folder.CHECKPOINT: None, folder.CURVE: None})

    def files(self) -> Files:
        return folder.policy_files(
            self.world, str(self), self.clauses(), self.to_data(), self.record
        )

    def to_data(self) -> dict[str, Any]:
        return {"kind": self.kind} | {name: plain(getattr(self, name)) for name in self.stored}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any], **more: Any) -> Self:
        """Return a policy of this kind. `more` has the arguments that are not `stored`."""
        return cls(
            world, **{name: typed(data[name], kind) for name, kind in cls.stored.items()}, **more
        )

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

    def _state(self, facts: State | Facts) -> State:
        if isinstance(facts, State):
            return facts
        return self.world.domain.read_state(facts, self.world.parameters)


PolicyLike = Policy | PathLike


def policy_from_data(world: World, data: dict[str, Any]) -> Policy:
    return _KINDS[data["kind"]].from_data(world, data)
