"""The project's own measurements, which live in `benchmarks/` of a clone and are not installed."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rrl.errors import RRLError
from rrl.progress import OnProgress, quietly

PROJECT = Path(__file__).resolve().parents[2]
ADVICE = "needs a clone of the project: run it there, with ./run"


def benchmarks(name: str) -> ModuleType | None:
    """Return a module of `benchmarks/`, or nothing if rrl was installed without it."""
    if not (PROJECT / "benchmarks" / "speed.py").is_file():
        return None
    if str(PROJECT) not in sys.path:
        sys.path.append(str(PROJECT))
    return import_module(f"benchmarks.{name}")


def bench(*, full: bool = False, on_progress: OnProgress = quietly) -> dict[str, Any]:
    """Measure now. `full` adds each learner and command in each world, and growth in memory."""
    if not (speed := benchmarks("speed")):
        raise RRLError(f"rrl bench {ADVICE}")
    return dict(speed.measure(full, on_progress))
