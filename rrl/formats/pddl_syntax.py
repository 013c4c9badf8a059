"""PDDL text as nested lists of words that know their lines. Letter case does not matter."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from rrl.errors import RRLError

MAX_DEPTH = 150
_COMMENT, _PART = re.compile(";.*"), re.compile(r"[()]|\?[^\s()?]*|[^\s()?]+")


class Token(str):
    """A word."""

    __slots__ = ("line",)
    line: int

    @classmethod
    def at(cls, line: int, text: str) -> "Token":
        token = cls(text)
        token.line = line
        return token


class Group(list["Node"]):
    """What stands between two brackets."""

    __slots__ = ("line",)
    line: int

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""


Node: TypeAlias = Group | Token


class Source:
    """One file."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.items: list[Node] = _nested(path, text.lower())

    def fault(self, where: Node, cause: str) -> RRLError:
        return RRLError(f"{self.path}:{where.line}: {cause}")

    def group(self, node: Node, wanted: str, size: int | None = None) -> Group:
        """Return a node that must be in brackets, perhaps with so many items."""
        if not isinstance(node, Group) or size not in (None, len(node)):
            raise self.fault(node, f"expected {wanted}, not `{shown(node)}`")
        return node

    def word(self, node: Node, wanted: str) -> Token:
        if isinstance(node, Group):
            raise self.fault(node, f"expected {wanted}, not `{shown(node)}`")
        return node

    def definition(self, kind: str) -> tuple[Token, list[Group]]:
        """Return the name and the sections of the file's `(define (KIND name) ...)`."""
        wanted = f"(define ({kind} NAME) ...)"
        items = [x for x in self.items if not (isinstance(x, Group) and x.head == "in-package")]
        if not items:
            raise RRLError(f"{self.path}:1: the file ends too soon: expected {wanted}")
        found = [x for x in items if _kind(x) == kind]
        if not found and (other := _kind(items[0])):
            raise self.fault(items[0], f"this is a PDDL {other}, and a {kind} is needed here")
        # A domain and its problem may share a file.
        for item in [x for x in items if not _kind(x)] + found[1:]:
            raise self.fault(item, f"expected just one {wanted}, not `{shown(item)}`")
        _, title, *sections = self.group(found[0], wanted)
        name = self.word(self.group(title, f"({kind} NAME)", 2)[1], "a name")
        return name, [self.group(section, "a section, such as (:init ...)") for section in sections]

    def typed_list(self, nodes: Sequence[Node]) -> Iterator[tuple[Node, list[Token]]]:
        """Yield each item of `a b - t c` with its type: several for `either`, or none."""
        items, stream = list[Node](), iter(nodes)
        for node in stream:
            if isinstance(node, Group) or not re.match(r"-(?!\d)", node):
                items.append(node)
                continue
            type_ = Token.at(node.line, node[1:]) or next(stream, None)
            if type_ is None or (isinstance(type_, Group) and type_.head != "either"):
                raise self.fault(node, "after `-` comes a type, or (either ...)")
            names = type_[1:] if isinstance(type_, Group) else [type_]
            yield from ((item, [self.word(x, "a type") for x in names]) for item in items)
            items = []
        yield from ((item, []) for item in items)


def shown(node: Node) -> str:
    text = f"({' '.join(map(shown, node[:8]))})" if isinstance(node, Group) else str(node)
    return text if len(text) <= 60 else f"{text[:56]} ..."


def _kind(item: Node) -> str:
    is_definition = isinstance(item, Group) and item.head == "define" and len(item) > 1
    return item[1].head if is_definition and isinstance(item[1], Group) else ""


def _nested(path: Path, text: str) -> Group:
    """A problem may have a million words, for which a general parser takes five times as long."""
    lines, open_ = _COMMENT.sub("", text).split("\n"), [group := Group()]
    for number, line in enumerate(lines, 1):
        for part in _PART.findall(line):
            if part == ")":
                open_.pop()
                if not open_:
                    surplus = sum(x.count(")") - x.count("(") for x in lines)
                    count = f"; the file has {surplus} too many" * (surplus > 0)
                    raise RRLError(f"{path}:{number}: this ) closes nothing{count}")
                group = open_[-1]
                continue
            group.append(node := Group() if part == "(" else Token(part))
            node.line = number
            if isinstance(node, Group):
                open_.append(group := node)
                if len(open_) > MAX_DEPTH + 1:
                    raise RRLError(
                        f"{path}:{number}: brackets are nested more than {MAX_DEPTH} deep"
                    )
    if missing := len(open_) - 1:
        last = max(number for number, line in enumerate(lines, 1) if line.strip())
        raise RRLError(f"{path}:{last}: the file ends too soon; {missing} ) missing")
    return group
