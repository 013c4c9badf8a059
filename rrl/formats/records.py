"""The JSON files of a run folder. Each carries the folder's format version."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from rrl.errors import RRLError
from rrl.formats.files import read_text

FORMAT = 2

_MISSHAPEN = (
    *(LookupError, TypeError, ValueError, AttributeError),
    *(StopIteration, ArithmeticError, RecursionError, msgspec.MsgspecError),
)


def plain(value: Any, other: Callable[[Any], Any] | None = None) -> Any:
    """Return typed data as lists and dictionaries. `other` converts what msgspec does not know."""
    return msgspec.to_builtins(value, enc_hook=other)


def typed(data: Any, kind: Any) -> Any:
    """Return plain data as a `kind`, or raise an error that says where it does not fit."""
    return msgspec.convert(data, kind)


def record_text(record: dict[str, Any], *, indent: int | None = 2) -> str:
    return json.dumps(plain({"format": FORMAT} | record), indent=indent, ensure_ascii=False) + "\n"


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise RRLError(f"{path}:{error.lineno}: the file is damaged ({error.msg})") from error
    except (RecursionError, ValueError) as error:
        raise RRLError(f"{path}: the file is damaged (too deep, or too long a number)") from error
    check_format(path, record)
    return dict(record)


def check_format(path: Path, record: Any) -> None:
    version = record.get("format") if isinstance(record, dict) else None
    if type(version) is not int or version < 1:
        raise RRLError(f"{path}: the file is damaged (it has no format version)")
    if version > FORMAT:
        raise RRLError(
            f"{path}: format {version} is from a newer rrl; this one reads up to {FORMAT}"
        )


@contextmanager
def expecting_fields(path: Path) -> Iterator[None]:
    """Report a record that lacks a field, or has one of the wrong shape, as damage to its file."""
    try:
        yield
    except _MISSHAPEN as error:
        raise RRLError(f"{path}: the file is damaged ({type(error).__name__}: {error})") from error
