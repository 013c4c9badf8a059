"""Changing several files of a folder in one step.

New files are written aside, and one rename makes them count. Moving them into place comes after,
and whoever opens the folder next finishes that if it was interrupted.
"""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from rrl.errors import RRLError
from rrl.formats.files import write_atomically

Files: TypeAlias = dict[str, str | bytes | None]
"""Contents by relative path; `None` for a file to remove."""

_STAGED, _COMMITTED, _REMOVED = ".rrl-staged", ".rrl-committed", ".rrl-removed"


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Make a folder, and keep other processes out. The system frees the lock if this one dies."""
    if path.exists() and not path.is_dir():
        raise RRLError(f"{path} is a file, and a folder is needed")
    lock = FileLock(path / ".lock", blocking=False)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise RRLError(f"{path} is in use: another process is training there") from None
    except OSError as error:
        raise RRLError(f"{path}: cannot write in this folder: {error.strerror}") from error
    try:
        finish_commit(path)
        yield
    finally:
        lock.release()


def commit(folder: Path, files: Files) -> None:
    """Change all of these files, or none. The folder must be `locked`."""
    staged = folder / _STAGED
    shutil.rmtree(staged, ignore_errors=True)
    try:
        for name, content in files.items():
            write_atomically(staged / (name + _REMOVED * (content is None)), content or "")
        staged.rename(folder / _COMMITTED)
    except RRLError as error:
        raise RRLError(str(error).replace(str(staged), str(folder))) from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    finish_commit(folder)


def finish_commit(folder: Path) -> None:
    committed = folder / _COMMITTED
    for path in sorted(committed.rglob("*")):
        target = folder / path.relative_to(committed)
        with contextlib.suppress(FileNotFoundError):  # a reader may be doing the same
            if path.is_dir():
                target.mkdir(exist_ok=True)
            elif path.suffix == _REMOVED:
                target.with_suffix("").unlink(missing_ok=True)
                path.unlink()
            else:
                path.replace(target)
    for path in [*sorted(committed.rglob("*"), reverse=True), committed]:
        with contextlib.suppress(OSError):
            path.rmdir()
