"""The files of ACE, the original system for TILDE: `.s` settings, `.kb` examples and `.bg`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.nesting import read_prolog
from rrl.logic.terms import Compound

UNKNOWN = "?"


class Example(NamedTuple):
    """Each part is Prolog text."""

    name: str
    facts: str
    """Those of its model; none in key format, where all facts hold together."""
    subject: str
    value: str


@dataclass(frozen=True)
class Task:
    """The three files, loaded into a Prolog module."""

    module: str
    regression: bool
    head: Compound
    """The mode of the subject, followed by what `root/1` adds."""
    modes: list[Compound]
    options: list[tuple[int, str, Any]]
    """The line, name and value of each setting of TILDE itself."""
    examples: list[Example]
    background: tuple[str, str]
    """Its path and its text."""
    loaded: list[str]
    """The other files that the background loads."""
    preamble: str
    """Prolog text that declares the data's predicates, with the facts that examples share."""
    notes: list[str]
    """Whatever was read and has no effect."""

    def new_examples(self, path: Path) -> tuple[str, list[Example]]:
        """Load more examples, which may have no value, into a module of their own."""
        inputs = self.module, *self.background, str(path), read_prolog(path)
        module, rows = engine.ask("ace/ace:read_new", *inputs)
        return module, _examples(rows)


def read_task(path: Path) -> Task:
    """Read `NAME.s` and, beside it, `NAME.kb` and any `NAME.bg`."""
    if path.suffix.lower() != ".s":
        raise RRLError(f"{path}: name the settings file, which ends in .s")
    kb, bg = (path.with_suffix(s.upper() if path.suffix == ".S" else s) for s in (".kb", ".bg"))
    background = str(bg.absolute()), read_prolog(bg) if bg.exists() else ""
    module, kind, head, modes, options, rows, preamble, loaded, notes = engine.ask(
        "ace/ace:read_task", str(path), read_prolog(path), *background, str(kb), read_prolog(kb)
    )
    return Task(
        module=module,
        regression=kind == "number",
        head=head,
        modes=modes,
        options=[tuple(option) for option in options],
        examples=_examples(rows),
        background=background,
        loaded=[path for path, _ in loaded],
        preamble=preamble.text,
        notes=[note.text for note in notes],
    )


def _examples(rows: list[Any]) -> list[Example]:
    return [Example(*(part.text for part in row)) for row in rows]
