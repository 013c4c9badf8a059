"""Names for things that live in Prolog as long as a Python object does."""

import itertools
import weakref


class NamePool:
    """Hands out numbers, and takes each back when its owner is collected.

    Prolog never frees a predicate or a module, so we use them again. A finaliser
    may run in the middle of a call, so it only notes that the number is free.
    """

    def __init__(self) -> None:
        self._fresh = itertools.count(1)
        self._free: list[int] = []

    def take(self, owner: object) -> int:
        try:
            number = self._free.pop()
        except IndexError:
            number = next(self._fresh)
        weakref.finalize(owner, self._free.append, number)
        return number
