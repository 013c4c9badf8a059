"""PDDL text as nested lists of words that know their lines. Letter case does not matter."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from rrl.errors import RRLError

MAX_DEPTH = 150
_GRAMMAR = r"""
    start: _item*
    _item: WORD | group
    group: OPEN _item* ")"
    OPEN: "("
    WORD: /\?[^\s()?;]*|[^\s()?;]+/
    %ignore /(\s|;[^\n]*)+/
"""


class Group(list["Node"]):
    """What stands between two brackets."""

    __slots__ = "depth", "line"
    depth: int
    line: int

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""


Node: TypeAlias = Group | Token


class Source:
    """One file."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        try:
            parsed: Any = _parser().parse(text.lower())
        except UnexpectedInput as error:
            raise RRLError(f"{path}:{max(error.line, 1)}: {_cause(error, text)}") from None
        self.items: list[Node] = parsed
        for item in self.items:
            if isinstance(item, Group) and item.depth > MAX_DEPTH:
                raise self.fault(item, f"brackets are nested more than {MAX_DEPTH} deep")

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
            type_ = node.update(value=node[1:]) if node[1:] else next(stream, None)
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


class _Groups(Transformer[Token, Any]):
    def start(self, items: list[Node]) -> list[Node]:
        return items

    def group(self, items: list[Any]) -> Group:
        group = Group(items[1:])
        group.line = items[0].line
        group.depth = 1 + max((x.depth for x in group if isinstance(x, Group)), default=0)
        return group


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Groups())


def _cause(error: UnexpectedInput, text: str) -> str:
    code = re.sub(";.*", "", text)
    surplus = code.count("(") - code.count(")")
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return f"the file ends too soon; {surplus} ) missing"
    return "this ) closes nothing" + f"; the file has {-surplus} too many" * (surplus < 0)
