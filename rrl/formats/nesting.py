"""Refusing text nested so deeply that Prolog's reader, which recurses in C, would crash."""

import itertools
import re
from pathlib import Path

from rrl.errors import RRLError
from rrl.formats.files import read_text

MAX_DEPTH = 500
# Quoted text and comments are matched whole, so that brackets within them do not count.
_BRACKET = re.compile(
    r"""[][(){}]|%.*|/\*(?s:.*?)(?:\*/|\Z)|\b0'\\?.|(['"`])(?:\\x?\w+\\|\\.|(?!\1).)*+\1?"""
)
_QUOTE_OR_COMMENT = re.compile(r"""['"`%/]""")
_NO_BRACKET = re.compile(r"[^][(){}]+")
_NESTS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def read_prolog(path: Path) -> str:
    """Return the text of a file of Prolog terms."""
    return shallow(read_text(path), str(path))


def shallow(text: str, source: str) -> str:
    """Return the text, unless its brackets nest too deeply."""
    if _is_flat(text):
        return text
    depth = 0
    for match in _BRACKET.finditer(text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth > MAX_DEPTH:
            line = text.count("\n", 0, match.start()) + 1
            raise RRLError(f"{source}:{line}: brackets are nested more than {MAX_DEPTH} deep")
    return text


def _is_flat(text: str) -> bool:
    """A quick check, which is enough for most lists of facts."""
    if len(text) <= MAX_DEPTH or _QUOTE_OR_COMMENT.search(text):
        return len(text) <= MAX_DEPTH
    brackets = _NO_BRACKET.sub("", text)
    return max(itertools.accumulate(map(_NESTS.__getitem__, brackets)), default=0) <= MAX_DEPTH
