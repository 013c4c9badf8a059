"""Prolog terms as Python values, with their one printer and their one reader.

An atom is a `str`, and numbers are themselves. A `Value` may also be a Python list, which inside a
literal becomes a compound named `LIST`.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeGuard, Union

from msgspec import Struct

from rrl.errors import RRLError


class Variable(Struct, frozen=True, tag=True):
    number: int


class String(Struct, frozen=True, tag=True):
    text: str


class Compound(Struct, frozen=True, tag=True, cache_hash=True, dict=True):
    name: str
    args: tuple["Term", ...] = ()

    def __repr__(self) -> str:
        return show(self)  # so that any message has the user's own syntax


Term: TypeAlias = str | int | float | Compound | Variable | String
Value: TypeAlias = Union[Term, Sequence["Value"]]  # noqa: UP007

ANONYMOUS = Variable(-1)
LIST, OPEN_LIST = "[]", "[|]"
"""The last argument of an open list is its tail."""

_PRIORITIES = {
    ";": 1100,
    "->": 1050,
    ",": 1000,
    "\\+": 900,
    "+": 500,
    "-": 500,
    "*": 400,
    "/": 400,
    "mod": 400,
}
_PRIORITIES |= dict.fromkeys(
    ["=", "\\=", "==", "\\==", "<", ">", "=<", ">=", "=:=", "=\\=", "is"], 700
)
_ARGUMENT = 999
_PLAIN_ATOM = re.compile(r"[a-z][a-zA-Z0-9_]*")
_OPERATOR_WORDS = {
    *("as", "discontiguous", "div", "divmod", "dynamic", "initialization", "is", "meta_predicate"),
    *("mod", "module_transparent", "multifile", "public", "rdiv", "rem", "table", "tdiv"),
    *("thread_initialization", "thread_local", "tnot", "volatile", "xor"),
}
_NEEDS_ESCAPE = re.compile(r"""[\\'"\x00-\x1f\x7f]""")


def show(
    term: Value,
    name: Callable[[int], str] = "_{}".format,
    *,
    negation: str = "\\+",
    priority: int = _ARGUMENT,
) -> str:
    r"""Write a term so that Prolog reads the same term back, naming each variable by its number.

    >>> print(show(Compound("on", ("a", "it's", [1, -2.5, True]))))
    on(a,'it\'s',[1,-2.5,true])
    """

    def part(inner: Value, priority: int = _ARGUMENT) -> str:
        return show(inner, name, negation=negation, priority=priority)

    match term:
        case Variable(number):
            return "_" if term == ANONYMOUS else name(number)
        case bool():
            return "true" if term else "false"
        case str():
            plain = _PLAIN_ATOM.fullmatch(term) and term not in _OPERATOR_WORDS
            return term if plain else _quoted(term, "'")
        case Compound("\\+", (_, *more) as goals):
            text = f"{negation} {part(Compound(',', goals) if more else goals[0], 699)}"
            return f"({text})" if priority < _PRIORITIES["\\+"] else text
        case Compound(operator, (first, _, *_) as args) if _is_operation(term):
            own = _PRIORITIES[operator]
            left, right = (own, own - 1) if own < 700 else (own - 1, own - (own == 700))
            parts = [part(first, left), *(part(each, right) for each in args[1:])]
            text = (", " if operator == "," else f" {operator} ").join(parts)
            return f"({text})" if priority < own else text
        case Compound("[]", items):
            return part(items)
        case Compound("[|]", (*items, tail)):
            return f"{part(items)[:-1]}|{part(tail)}]"
        case Compound(functor, args):
            return f"{show(functor)}({','.join(map(part, args))})" if args else show(functor)
        case Integral():
            return str(int(term))
        case Real():
            return _float(float(term))
        case String():
            return _quoted(term.text, '"')
        case list() | tuple():
            return f"[{','.join(map(part, term))}]"
    raise RRLError(f"{term!r} cannot be written as a Prolog term")


def _is_operation(term: Compound) -> bool:
    """A conjunction may have any number of parts."""
    return term.name in _PRIORITIES and (len(term.args) == 2 or term.name == ",")


def variables_in(term: Value) -> Iterator[Variable]:
    """Yield a term's variables, with repeats, in order of appearance."""
    if isinstance(term, Variable):
        yield term
    for part in term.args if isinstance(term, Compound) else term if _is_list(term) else ():
        yield from variables_in(part)


def substituted(term: Any, value: Callable[[Variable], Term]) -> Any:
    """Return a term of the same types, with a value in place of each variable."""
    if isinstance(term, Variable):
        return value(term)
    if isinstance(term, Compound):
        return type(term)(term.name, substituted(term.args, value))
    if isinstance(term, list):
        return Compound(LIST, substituted(tuple(term), value))
    return tuple(substituted(part, value) for part in term) if isinstance(term, tuple) else term


def _is_list(term: Value) -> TypeGuard[Sequence[Value]]:
    return isinstance(term, list | tuple)


def _quoted(text: str, quote: str) -> str:
    def escape(match: re.Match[str]) -> str:
        char = match[0]
        return f"\\{char}" if char in "\\'\"" else f"\\x{ord(char):x}\\"

    return quote + _NEEDS_ESCAPE.sub(escape, text) + quote


def _float(number: float) -> str:
    if math.isfinite(number):
        digits, e, exponent = repr(number).partition("e")
        return (digits if "." in digits else f"{digits}.0") + e + exponent
    return "1.5NaN" if math.isnan(number) else "1.0Inf" if number > 0 else "-1.0Inf"


_TOKEN = re.compile(
    r"""\s*(?:(?P<number>-?\d+(?:\.\d+(?:[eE][+-]?\d+|Inf|NaN)?|[eE][+-]?\d+|r\d+)?)
    |(?P<name>'(?:\\x[0-9a-fA-F]+\\|\\\d+\\|\\.|[^'\\])*'|\w+|\{\}|[!;]|[^\w\s()\[\]{},|'"!;]+)(?P<open>\()?
    |(?P<string>"(?:\\x[0-9a-fA-F]+\\|\\\d+\\|\\.|[^"\\])*")
    |(?P<mark>\S))""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]+)\\|(\d+)\\|u(.{4})|U(.{8})|(.))")
_CONTROLS = dict(zip("abfnrtves", "\a\b\f\n\r\t\v\x1b ", strict=True))


def parse(text: str) -> Any:
    """Read a term that Prolog wrote, quoted and with no operators.

    >>> parse("on(a,['B',-1,2.5])")
    on(a,['B',-1,2.5])
    """
    stack: list[tuple[str | None, list[Any]]] = []
    name: str | None = None
    items: list[Any] = []
    numbers: dict[str, int] = {}
    for token in _TOKEN.finditer(text):
        number, word, opens, string, mark = token.groups()
        if number:
            items.append(_number(number))
        elif string:
            items.append(String(_unquoted(string)))
        elif word and not opens:
            unbound = word[0] == "_"
            items.append(
                Variable(numbers.setdefault(word, len(numbers))) if unbound else _unquoted(word)
            )
        elif word or mark in "[{":
            stack.append((name, items))
            name, items = _unquoted(word) if word else "{}" if mark == "{" else None, []
        elif mark in ")]}":
            term = items if name is None else Compound(name, tuple(items))
            name, items = stack.pop()
            items.append(term)
        elif mark == "|" and name is None:
            name = OPEN_LIST
        elif mark != ",":
            raise RRLError(f"cannot read the term {text[:200]}")
    if stack or len(items) != 1:
        raise RRLError(f"cannot read the term {text[:200]}")
    return items[0]


def _number(text: str) -> int | float:
    if text.endswith(("Inf", "NaN")):
        return float(text.replace("1.0", "").replace("1.5", ""))
    if "r" in text:
        numerator, denominator = text.split("r")
        return int(numerator) / int(denominator)
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _unquoted(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        hexadecimal, octal, short, long, other = match.groups()
        if other:
            return _CONTROLS.get(other, other)
        return chr(int(octal, 8) if octal else int(hexadecimal or short or long, 16))

    return _ESCAPE.sub(character, text[1:-1]) if text[0] in "'\"" else text
