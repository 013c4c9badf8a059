"""Key presses, one at a time, from a terminal or a pipe."""

import codecs
import os
import re
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_KEY = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\r\n|.", re.DOTALL)
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES = {f"\x1b{lead}{letter}": name for lead in "[O" for letter, name in _ARROWS.items()}
_NAMES |= dict.fromkeys(["\n", "\r", "\r\n"], "enter") | dict.fromkeys("\b\x7f", "backspace")
_NAMES |= dict.fromkeys("\x1b\x04", "escape") | {" ": "space", "\t": "tab"}
_UNFINISHED = re.compile(rb"\x1b(\[[0-?]*|O)?\Z")


def key_names(text: str) -> list[str]:
    r"""Split what a terminal sent into keys.

    >>> key_names("w\x1b[A \r\x1b")
    ['w', 'up', 'space', 'enter', 'escape']
    """
    return [_NAMES.get(key, key) for key in _KEY.findall(text)]


@contextmanager
def keyboard() -> Iterator[Iterator[str]]:
    """Yield the keys pressed, with no echo and no wait for Enter. They end with the input."""
    source = sys.stdin.fileno()
    if not os.isatty(source):
        yield _presses(source)
        return

    import termios
    import tty

    before = termios.tcgetattr(source)
    tty.setcbreak(source, termios.TCSANOW)
    try:
        yield _presses(source)
    finally:
        termios.tcsetattr(source, termios.TCSADRAIN, before)


def _presses(source: int) -> Iterator[str]:
    decode = codecs.getincrementaldecoder("utf-8-sig")(errors="replace").decode
    while data := os.read(source, 4096):
        # An arrow key starts as Escape does, and the rest may come a moment later.
        if _UNFINISHED.search(data) and select.select([source], [], [], 0.05)[0]:
            data += os.read(source, 4096)
        yield from key_names(decode(data))
