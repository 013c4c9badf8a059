"""The one kind of callback: every long call takes `on_progress`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Progress:
    share_done: float
    note: str = ""


OnProgress: TypeAlias = Callable[[Progress], object]


def quietly(progress: Progress) -> None:
    """The default callback."""
