"""The clauses of derived predicates, and the names that people read them by."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rrl.logic.literals import Atom, Namer, Test, conjunction, variables
from rrl.logic.terms import Compound, Term

LIBRARY = "rrl_"
"""Before the name of a predicate of the runtime, so that a world's own cannot be called instead."""


def library_call(name: str, arguments: tuple[Term, ...]) -> Atom:
    return Atom(LIBRARY + name, arguments)


class Definition(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """The name in its `head` is unique, and so is not for reading."""

    name: str
    head: Atom
    body: Test
    types: tuple[str, ...]
    """Of each variable, to name it by."""
    number: int = 0
    """Which clause of that name it is. Only those that people write have several."""

    def __str__(self) -> str:
        name = namer(self.head, self.body, dict(enumerate(self.types)), keep_head=False)
        return self.head.text(name) + f" :- {conjunction(self.body, name)}" * bool(self.body) + "."


def definition_clauses(definitions: Iterable[Definition]) -> str:
    distinct = {(each.head.name, each.number): each for each in definitions}
    return "".join(f"{each}\n" for each in distinct.values())


def readable_names(
    definitions: Sequence[Definition], tests: Iterable[Test], taken: Collection[str]
) -> dict[str, str]:
    """Give each its own name, with a number after it if that is `taken`.

    A predicate of the runtime that they or the `tests` call gets its plain name, if that is free.
    """
    calls = _library_calls((*tests, *(each.body for each in definitions)))
    names = {name: name.removeprefix(LIBRARY) for name in calls if name not in taken}
    names = {name: plain for name, plain in names.items() if plain not in taken}
    taken = {*taken, *(name.removeprefix(LIBRARY) for name in calls)}
    for each in definitions:
        options = itertools.chain([each.name], (f"{each.name}_{n}" for n in itertools.count(2)))
        free = (name for name in options if name not in taken and name not in names.values())
        names.setdefault(each.head.name, next(free))
    return names


def _library_calls(term: Any) -> list[str]:
    if isinstance(term, Compound):
        return [term.name] * term.name.startswith(LIBRARY) + _library_calls(term.args)
    return [name for part in term for name in _library_calls(part)] if type(term) is tuple else []


def renamed(term: Any, names: Mapping[str, str]) -> Any:
    if isinstance(term, Definition):
        return replace(term, head=renamed(term.head, names), body=renamed(term.body, names))
    if isinstance(term, Compound):
        return type(term)(names.get(term.name, term.name), renamed(term.args, names))
    if isinstance(term, tuple):
        return tuple(renamed(part, names) for part in term)
    return names.get(term, term) if isinstance(term, str) else term


def namer(head: Atom, body: Test, types: Mapping[int, str], *, keep_head: bool = True) -> Namer:
    """Name each variable after its type, as in `Block2`; `_` if it is used once."""
    uses = Counter(variables([head, *body]))
    words = {
        v: _word(types.get(v, ""))
        for v in uses
        if uses[v] > 1 or (keep_head and v in head.variables)
    }
    totals, seen = Counter(words.values()), Counter[str]()
    names = dict.fromkeys(uses, "_")
    for v, word in words.items():
        seen[word] += 1
        names[v] = f"{word}{seen[word]}" if totals[word] > 1 else word
    return names.__getitem__


def _word(type_: str) -> str:
    word = "".join(map(str.capitalize, re.findall("[a-zA-Z]+", type_.split("|")[0])[:2]))
    return "X" if word in ("", "Any", "Object") else word
