"""What is wrong with RDDL, and where. The parsed tree has no lines, so the text is searched."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rrl.errors import RRLError

_OF_INSTANCE = re.compile("instance|init-state|non-fluents block|Initial values|repeated object")
_DOMAIN_SECTIONS = "domain", "reward", "cpfs", "pvariables"


class Source(NamedTuple):
    path: Path
    text: str

    def lines(self, pattern: str, first: int = 1) -> Iterator[int]:
        """Yield the number of each line that has this pattern, outside comments."""
        for number, line in enumerate(self.text.split("\n")[first - 1 :], first):
            if re.search(rf"(?<![\w-]){pattern}", line.partition("//")[0]):
                yield number

    def place(self, word: str, formula: str = "") -> str:
        """Return the first line with this word. A formula's name says where to start looking."""
        heads = self.lines(rf"{re.escape(formula)}\s*(\([^()]*\)\s*)?=(?![=>])")
        start = next(heads, 0) if formula else 0
        uses = self.lines(rf"{re.escape(word)}(?![^\W_]|-)", start or 1)
        line = next(uses, start) if word else start
        return f"{self.path}:{line}" if line else ""


class NotCovered(Exception):
    """RDDL that rrl does not compile. It has a word of the file, and what to call it."""

    formula = ""
    """The name of the one that it is in, if that is known."""


@contextmanager
def compiling(domain: Source) -> Iterator[None]:
    try:
        yield
    except NotCovered as error:
        word, what = error.args
        place = domain.place(word, error.formula) or domain.path
        raise RRLError(f"{place}: rrl does not cover {what}") from error
    except RecursionError as error:
        cause = "a formula has too many terms in a row; split it with an interm-fluent"
        raise RRLError(f"{domain.path}: {cause}") from error


@contextmanager
def in_formula(name: str) -> Iterator[None]:
    try:
        yield
    except NotCovered as error:
        error.formula = name
        raise


def fault(error: Exception, domain: Source, instance: Source) -> RRLError:
    """Restate an error of pyRDDLGym, which has read the two files as one text."""
    message = re.sub(r"\x1b\[\d+m", "", str(error)) or repr(error)
    first, *rest = message.splitlines()
    if found := re.search(r"(?:on|at) line (\d+)", first):
        stray = ascii(first[: found.start()].removesuffix(" ")[-1])
        cause = rest[-1] if rest else f"RDDL has no character {stray}"
        return _syntax_fault(int(found[1]), cause, domain, instance)
    if isinstance(error, AttributeError | KeyError):  # its parser has no message for these
        section = str(error.name if isinstance(error, AttributeError) else error.args[0])
        if section == "lineno":
            return RRLError(f"{instance.path}: the file ends inside a block")
        path = domain.path if section in _DOMAIN_SECTIONS else instance.path
        return RRLError(f"{path}: `{section.replace('_', '-')}` is missing")
    word, formula = (
        _group(r"<([^<>]+)>", first),
        _group(r"expression for (?:CPF )?(\S+)\.", message),
    )
    files = (instance, domain) if _OF_INSTANCE.search(first) else (domain, instance)
    if expression := _group(r"\n>> (.{1,60})\nPlease", message):
        first = f"in `{expression}`: {first}"
    place = files[0].place(word, formula) or files[1].place(word)
    return RRLError(f"{place or f'{domain.path} with {instance.path}'}: {first}")


def _syntax_fault(line: int, cause: str, domain: Source, instance: Source) -> RRLError:
    if line <= (length := domain.text.count("\n") + 1):
        return RRLError(f"{domain.path}:{line}: {cause}")
    if (line := line - length) == next(instance.lines(r"\S"), 0) and "reserved" in cause:
        return RRLError(f"{domain.path}: the file ends inside a block")
    if line in instance.lines(r"discount\s*=\s*\d+\s*;"):
        cause = "the discount needs a decimal point, as in 1.0"
    return RRLError(f"{instance.path}:{line}: {cause}")


def _group(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""
