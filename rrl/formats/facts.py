"""Facts and actions that are given as Python data, or as JSON.

A tuple is a term: its name, and then its arguments. Within one, a string is only ever a name.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from rrl.errors import RRLError
from rrl.logic.terms import Compound, show

Facts: TypeAlias = str | Mapping[str, Any] | Iterable[str | tuple[Any, ...]]
_FORMS = """'on(a,b), clear(a)', [("on", "a", "b"), ("clear", "a")] or {"on": [("a", "b")]}"""


def facts_text(facts: Facts, unary: Collection[str]) -> str:
    """Write facts for Prolog to read. `unary` names the fluents that have just one argument.

    >>> facts_text({"on": [("a", "B")], "size": {"a": 2}, "wet": True, "dry": False}, [])
    "[on(a,'B'),size(a,2),wet]"
    >>> facts_text(["clear(a)", ("goal", ("on", "a", "b"))], [])
    '[clear(a),goal(on(a,b))]'
    """
    if isinstance(facts, str):
        return facts
    if isinstance(facts, Mapping):
        facts = [fact for name, x in facts.items() for fact in _facts(name, x, name in unary)]
    if not isinstance(facts, Iterable) or isinstance(facts, bytes):
        raise RRLError(f"facts are given as {_FORMS}, not as {facts!r}")
    return f"[{','.join(map(term_text, facts))}]"


def term_text(term: Any) -> str:
    """Write a fact or an action that is given as text, or as a tuple or a list."""
    if isinstance(term, str):
        return term.strip().removesuffix(".")
    if not isinstance(term, tuple | list):
        raise RRLError(f'{term!r} is neither text nor a tuple such as ("on", "a", "b")')
    return show(_term(tuple(term)))


def _facts(name: str, value: Any, is_unary: bool) -> Iterator[tuple[Any, ...]]:
    """In a list, a tuple for a predicate of one argument can only be that argument."""
    if is_unary and isinstance(value, tuple) and value[1:]:
        raise RRLError(
            f"{name}: {value!r} could be several facts or one; put them, or it, in a list"
        )
    for row in _rows(value):
        is_one = is_unary and row[1:] and not isinstance(value, Mapping)
        yield (name, row) if is_one else (name, *row)


def _rows(value: Any) -> Iterator[tuple[Any, ...]]:
    """Yield the arguments of each fact that a dictionary's value stands for."""
    if isinstance(value, bool):
        yield from [()] * value
    elif isinstance(value, Mapping):
        yield from ((*_row(key), *row) for key, inner in value.items() for row in _rows(inner))
    elif isinstance(value, list | set | frozenset | range):
        yield from map(_row, value)
    else:
        yield _row(value)


def _row(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def _term(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_term, value))
    if not isinstance(value, tuple):
        return value
    if not value or not isinstance(value[0], str):
        raise RRLError(f'{value!r} does not start with a name, as ("on", "a", "b") does')
    return Compound(value[0], tuple(map(_term, value[1:])))
