"""Reading users' text files, and writing ours so that nothing is lost."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from rrl.errors import RRLError

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Sequence[PathLike]

MAX_FILE_BYTES = 64 * 2**20
LEDGER = ".rrl-written"
OVERWRITE = "or ask to overwrite it (--overwrite, or overwrite=True)"


def read_text(path: Path, errors: str = "strict") -> str:
    """Return a UTF-8 file's text, whatever its line ends, with no byte-order mark."""
    with _reading(path):
        return path.read_text(encoding="utf-8-sig", errors=errors)


def read_verbatim(path: Path) -> str:
    """Return any file as text that `write_atomically` turns back into the same bytes."""
    with _reading(path):
        return path.read_bytes().decode(errors="surrogateescape")


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RRLError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
        yield
    except OSError as error:
        raise RRLError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RRLError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(_encoded(content))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise RRLError(f"{path}: cannot write: {error.strerror}") from error


def claim(path: Path, *, overwrite: bool) -> None:
    """Make sure, before the work is done, that a file can go here and nothing is lost by it."""
    if not os.path.lexists(path):
        write_atomically(path, "")
        path.unlink()
    elif not path.is_file():
        raise RRLError(f"{path} is not an ordinary file; choose another name")
    elif path.stat().st_size and not overwrite:
        raise RRLError(f"{path} already exists; choose another name, {OVERWRITE}")


def write_outputs(
    files: Mapping[Path, str | bytes], *, overwrite: bool, ledger: Path | None = None
) -> None:
    """Write all the files, or none if one would replace something that cannot be made again.

    A `ledger` is a file that lists what was written before. Unless edited since, that may go.
    """
    written: list[str] = []
    if ledger:
        with contextlib.suppress(RRLError, ValueError):
            written = json.loads(read_text(ledger))
    digests = {path: _digest(_encoded(content)) for path, content in files.items()}
    for path, digest in digests.items():
        ours = path.is_file() and _digest(path.read_bytes()) in [digest, *written]
        claim(path, overwrite=overwrite or ours)
    if ledger:
        write_atomically(ledger, json.dumps(sorted({*written, *digests.values()})))
    for path, content in files.items():
        write_atomically(path, content)


def _encoded(content: str | bytes) -> bytes:
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
