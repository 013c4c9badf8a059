"""Logs in JSON Lines: a decision on each line.

{"episode": 7, "facts": ["waiting(a)", ["minutes", "a", 12]], "action": "print(a)", "reward": -12}
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from rrl.errors import RRLError
from rrl.formats.files import read_text


class Entry(msgspec.Struct):
    """Other fields are ignored. With no `action`, it is the state in which an episode ended."""

    facts: str | list[Any] | dict[str, Any]
    action: str | list[Any] | None = None
    reward: float | None = None
    episode: int | float | str | None = None
    done: bool = False
    """Whether this decision ended its episode."""


def is_json(path: Path) -> bool:
    return (
        path.suffix.lower() in (".jsonl", ".ndjson", ".json") or read_text(path).lstrip()[:1] == "{"
    )


def read_log(path: Path) -> list[list[tuple[int, Entry]]]:
    """Return each episode's entries, with their lines. If no episode is marked, each is one."""
    entries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                entry = msgspec.json.decode(line, type=Entry, strict=False)
                entry.facts, entry.action = _facts(entry.facts), _tupled(entry.action)
                entries.append((number, entry))
        except (msgspec.DecodeError, RecursionError) as error:
            form = "each line is one JSON object, with facts and an action"
            raise RRLError(f"{path}:{number}: {error}; {form}") from None
    is_marked = any(x.done or x.episode is not None or x.action is None for _, x in entries)
    episodes: list[list[tuple[int, Entry]]] = []
    latest: dict[object, list[tuple[int, Entry]]] = {}
    for number, entry in entries:
        last = latest[entry.episode][-1][1] if entry.episode in latest else None
        if not (is_marked and last) or last.action is None or (last.done and entry.action):
            latest[entry.episode] = []
            episodes.append(latest[entry.episode])
        latest[entry.episode].append((number, entry))
    return episodes


def _facts(value: Any) -> Any:
    """JSON's keys are strings. One of digits is a number, unless a value is that same string."""
    strings = set(_strings(value))

    def read(part: Any) -> Any:
        if isinstance(part, dict):
            is_number = {k: re.fullmatch(r"-?[1-9]\d*|0", k) and k not in strings for k in part}
            return {int(k) if is_number[k] else k: read(x) for k, x in part.items()}
        return list(map(_tupled, part)) if isinstance(part, list) else part

    return read(value)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for part in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _strings(part)


def _tupled(value: Any) -> Any:
    """JSON has no tuples, so an array is a term."""
    return tuple(map(_tupled, value)) if isinstance(value, list) else value
