"""One world file, loaded into Prolog."""

import os
import re
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rrl import engine
from rrl.errors import RRLError, unknown
from rrl.formats.assignments import read_assignments
from rrl.formats.facts import Facts, facts_text, term_text
from rrl.formats.files import read_text, read_verbatim, write_atomically
from rrl.formats.nesting import read_prolog, shallow
from rrl.logic.terms import LIST, Compound, String, show
from rrl.world.state import Action, Capabilities, State

MAX_CHOICES = 100_000
COPIES = ".copies"
_COPY = "rrl-world-"


class Origin(NamedTuple):
    """Where the lines of a generated world come from, from `first` on."""

    first: int
    file: str
    line: int


class Domain:
    """A world's declarations and predicates, shared by all its parameter settings.

    Each load is a fresh Prolog module, so an edited file never changes a world in use.
    """

    def __init__(self, path: Path, text: str | None = None, origins: Sequence[Origin] = ()) -> None:
        """Load the file at `path`, or `text` as if it were that file, made from `origins`."""
        text = read_prolog(path) if text is None else text
        path = path.absolute()
        module, notes, files, aliases, parameters, defaults, defined, capabilities, names = (
            engine.ask("worlds:load", str(path), text)
        )
        if origins:
            engine.call("worlds:note_origins", module, str(path), list(map(list, origins)))
        for note in notes:
            warnings.warn(note.text, stacklevel=2)
        self.name = path.stem
        self.module: str = module
        self.defines = frozenset[str](defined)
        """Which of the optional predicates it has."""
        self.predicates = frozenset[str](names)
        self.capabilities = Capabilities(**dict.fromkeys(capabilities, True))
        """What its clauses show."""
        self.parameters = {name: _python(value) for name, value, _ in parameters}
        self.parameter_help = {name: _python(help_) for name, _, help_ in parameters}
        self.defaults = {name: _python(value) for name, value in defaults}
        """Settings for learners, from `default/2`."""
        self.sources = _sources(path, text, files, aliases)
        """The text of its files as loaded, the main one first, by relative path."""

    @property
    def has_ending(self) -> bool:
        return not self.defines.isdisjoint({"solved", "terminal"})

    @cached_property
    def has_goal(self) -> bool:
        """Whether an ending can count as solved, which `solved :- fail` denies."""
        return engine.call("worlds:has_goal", self.module) == "true"

    def checked(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Return every parameter's value. A list holds the values that episodes draw from."""
        values = dict(self.parameters)
        for name, value in parameters.items():
            if name not in values:
                raise unknown("parameter", name, values)
            if isinstance(value, str) and ".." in value:
                value = read_assignments([f"{name}={value}"])[name]
            if isinstance(value, range | list | tuple):
                if not 0 < len(value) <= MAX_CHOICES:
                    raise RRLError(f"{name} needs from 1 to {MAX_CHOICES:,} values to draw from")
                value = [_plain(item) for item in value]
            values[name] = _plain(value)
        return values

    def parameters_text(self, parameters: Mapping[str, Any], *, drawn: bool = False) -> str:
        """Write the parameters that differ from their defaults, for Prolog.

        A list becomes `one_of(List)` or, if `drawn`, its last value.
        """

        def term(value: Any) -> Any:
            if not isinstance(value, list):
                return value
            return value[-1] if drawn else Compound("one_of", (Compound(LIST, tuple(value)),))

        changed = self.changed(parameters).items()
        return show([Compound("=", (name, term(value))) for name, value in changed])

    def changed(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """Return the parameters that differ from their defaults."""
        return {n: v for n, v in parameters.items() if repr(v) != repr(self.parameters[n])}

    @cached_property
    def _unary(self) -> list[str]:
        return list(engine.ask("worlds:unary_fluents", self.module))

    def read_state(self, facts: Facts, parameters: Mapping[str, Any]) -> State:
        """Return the state that a user gave, as in `on(a,floor), clear(a)`."""
        facts = facts_text(facts, self._unary)
        text = self.parameters_text(parameters, drawn=True)
        return read_reply(
            engine.lines("worlds:read_state", self.module, text, shallow(facts.strip(), "facts"))
        )[1]

    def read_action(self, action: str | Sequence[Any]) -> Action:
        """Return the action that a user wrote, spelt as in `State.actions`."""
        return engine.call("worlds:read_data", self.module, shallow(term_text(action), "action"))

    def optimal_steps(self, state: State) -> float:
        """Ask the world's oracle. It is for evaluation, not for learners."""
        return float(
            engine.call("worlds:optimal_steps", self.module, state.parameters, state.facts)
        )


@lru_cache(maxsize=8)
def copied_domain(sources: tuple[tuple[str, str], ...]) -> Domain:
    """Load a domain from its `sources`, as another process must: the files may have changed."""
    with (
        tempfile.TemporaryDirectory(prefix=_COPY) as folder,
        warnings.catch_warnings(action="ignore"),
    ):
        for name, text in sources:
            write_atomically(Path(folder, name), text)
        return Domain(Path(folder, sources[0][0]))


def without_copy_paths(message: str) -> str:
    """Name a copied domain's files as its `sources` do."""
    return re.sub(rf"\S*{_COPY}\w+{re.escape(os.sep)}", "", message)


def _sources(
    main: Path, text: str, files: list[list[str]], aliases: list[list[str]]
) -> dict[str, str]:
    """Lay the files out for a copy that stands alone; see `prolog/runtime/dependencies.pl`."""
    main = Path(os.path.normpath(main))
    texts = {main: text}
    for file, use in files:
        texts.setdefault(Path(file), (read_text if use == "source" else read_verbatim)(Path(file)))
    if aliases:
        copies = (f"copy({s}, {show(os.path.relpath(p, main.parent))}).\n" for s, p in aliases)
        texts[main.with_name(main.name + COPIES)] = "".join(copies)
    base = os.path.commonpath([file.parent for file in texts])
    return {file.relative_to(base).as_posix(): text for file, text in texts.items()}


def read_reply(reply: list[str]) -> tuple[float, State]:
    """Return the reward and the state that `prolog/bridge/worlds.pl` describes."""
    reward, parameters, solved, facts, *actions = reply
    return float(reward), State(facts, tuple(actions), solved == "true", parameters)


def _python(term: Any) -> Any:
    if isinstance(term, String):
        return term.text
    if isinstance(term, list):
        return tuple(term)  # one value, where a list would be values to draw from
    return {"true": True, "false": False}.get(term, term) if isinstance(term, str) else term


def _plain(value: Any) -> Any:
    """Turn a numpy number into Python's own."""
    return value.item() if hasattr(value, "item") else value
