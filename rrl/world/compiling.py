"""What the front ends share: writing clauses, and worlds that start from problem files."""

import itertools
import os
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import Paths, read_text
from rrl.logic.terms import show
from rrl.world.domain import Domain
from rrl.world.prolog import PrologWorld
from rrl.world.protocol import World
from rrl.world.state import State

_TOKEN = re.compile(r"'(?:\\x\w+\\|\\.|[^'\\])*'|\w+")


def term(name: str, args: Iterable[str]) -> str:
    """Write a term whose arguments are written already."""
    inside = ", ".join(args)
    return f"{show(name)}({inside})" if inside else show(name)


def taken_names(wanted: list[tuple[str, int]], own: Iterable[str]) -> set[str]:
    """Return those of these names, each with its arity, that Prolog, rrl or `own` has taken."""
    return {name for name, _ in wanted}.intersection(own).union(engine.ask("pddl:taken", wanted))


def free_name(name: str, clashes: bool, used: set[str]) -> str:
    """Add `_` to a name that clashes, until it is not `used`. Then it is."""
    while clashes:
        name += "_"
        clashes = name in used
    used.add(name)
    return name


def all_of(goals: Sequence[str], *, bracketed: bool = False) -> str:
    text = ", ".join(goals) or "true"
    return f"( {text} )" if bracketed else text


def any_of(branches: Sequence[str]) -> str:
    return f"( {' ; '.join(branches) or 'fail'} )"


class OneClause:
    """Writes one clause, in which no two variables share a name."""

    def __init__(self, *taken: str) -> None:
        self._taken = set(taken)

    def fresh(self, word: str) -> str:
        """`?loc-to` becomes `LocTo`."""
        name = "".join(map(str.capitalize, re.findall("[a-z0-9]+", word.lower())))
        name = name if name[:1].isalpha() else f"X{name}"
        options = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(2)))
        self._taken.add(name := next(x for x in options if x not in self._taken))
        return name

    def clause(self, head: str, goals: Sequence[str]) -> str:
        """A variable that is used once becomes `_`."""
        text = f"{head} :-\n    " + ",\n    ".join(goals) + "." if goals else f"{head}."
        uses = Counter(_TOKEN.findall(text))
        return _TOKEN.sub(lambda x: "_" if x[0] in self._taken and uses[x[0]] == 1 else x[0], text)


def problem_clause(name: str, facts: list[str]) -> str:
    joined = " ".join(f"{fact},".replace(", ", ",") for fact in facts)[:-1]
    lines = textwrap.wrap(joined, 96, break_long_words=False, break_on_hyphens=False)
    return f"problem({show(name)}, [\n" + "".join(f"    {line}\n" for line in lines) + "]).\n"


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def generated_path(name: str, background: Path | None) -> Path:
    """Return where a compiled world counts as being: beside the background that it includes."""
    stem = file_stem(name)
    if not background:
        return Path(f"{stem}.pl")
    read_text(background)  # so that a missing file is reported as such
    return background.with_name(f"{stem}{'-world' * (background.stem.lower() == stem.lower())}.pl")


def files_by_name(
    problems: Paths, is_problem: Callable[[Path], bool], language: str
) -> dict[str, Path]:
    """Return the files given, and the problems in the folders given."""
    found: dict[str, Path] = {}
    given = [problems] if isinstance(problems, str | os.PathLike) else list(problems)
    for path in map(Path, given):
        inside = sorted(filter(is_problem, path.iterdir())) if path.is_dir() else [path]
        if not inside:
            raise RRLError(f"{path}: there is no {language} problem in this folder")
        for file in inside:
            name = file.stem
            while found.get(name, file) != file:
                name += "_"
            found[name] = file
    if not found:
        raise RRLError(f"a domain in {language} needs problems to learn from (--problems)")
    return found


def source_of(world: World, language: str) -> Any:
    """Return the text of a world's domain and its taken names, if it is in `pddl` or `rddl`."""
    return engine.ask("pddl:source", world.domain.module, language)


def origin_of(world: World, language: str) -> object:
    """Return what a world was made from, whichever release wrote it, if from this language."""
    if source := source_of(world, language):
        problems = engine.lines("pddl:problems", world.domain.module)
        return source, problems, [*world.domain.sources.values()][1:]
    return None


class OneProblem(PrologWorld):
    """A world whose every episode starts from the same facts."""

    def __init__(self, domain: Domain, parameters: Mapping[str, Any], facts: str) -> None:
        super().__init__(domain, parameters)
        self._facts = facts

    def with_parameters(self, **parameters: Any) -> "OneProblem":
        return OneProblem(
            self.domain, self.domain.changed(self.parameters) | parameters, self._facts
        )

    def start(self, seed: int | None = None) -> State:
        if seed is not None:
            engine.call("worlds:seed", self.generator, seed)
        return self.domain.read_state(self._facts, self.parameters)
