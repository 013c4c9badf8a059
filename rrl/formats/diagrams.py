"""Trees and rule lists as boxes and arrows, in SVG and in Graphviz's language."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

_CHAR, _LINE, _PAD, _GAP_X, _GAP_Y = 7.3, 15, 7, 38, 24
_FILLS = {"title": "#eeeeee", "test": "#e3eefa", "leaf": "#e6f4e1"}


@dataclass(frozen=True)
class Box:
    """A test has both branches, a title only `yes`, and a leaf neither."""

    text: str
    yes: "Box | None" = None
    no: "Box | None" = None

    @property
    def fill(self) -> str:
        return _FILLS["test" if self.no else "title" if self.yes else "leaf"]


class _Placed(NamedTuple):
    box: Box
    lines: list[str]
    x: float
    y: float

    @property
    def right(self) -> float:
        return self.x + round(_CHAR * max(map(len, self.lines))) + 2 * _PAD

    @property
    def bottom(self) -> float:
        return self.y + _LINE * len(self.lines) + 2 * _PAD


def svg(tops: Sequence[Box]) -> str:
    """Draw each yes-branch to the right, and each no-branch below. It needs no other program."""
    placed: list[_Placed] = []
    parts: list[str] = []

    def arrow(x: float, y: float, path: str, label: str, shift: int) -> None:
        parts.append(f'<path d="M{x} {y}{path}" stroke="#555" fill="none"/>')
        parts.append(f'<text x="{x + 6}" y="{y + shift}" font-size="11">{label}</text>')

    def place(box: Box | None, x: float, y: float) -> float:
        """Return where the next thing can go, below all of this."""
        while box:
            lines = textwrap.wrap(box.text, 30, break_long_words=False, break_on_hyphens=False)
            placed.append(here := _Placed(box, lines or [""], x, y))
            below = here.bottom + _GAP_Y
            if box.no:
                arrow(here.right, y + 14, f"h{_GAP_X}m-5 -4l5 4l-5 4", "yes", -5)
                below = max(below, place(box.yes, here.right + _GAP_X, y))
            if box.yes:
                label = "no" if box.no else ""
                arrow(x + 14, here.bottom, f"V{below}m-4 -5l4 5l4 -5", label, 15)
            box, y = box.no or box.yes, below
        return y

    y = float(_PAD)
    for top in tops:
        y = place(top, _PAD, y)
    width = max((each.right for each in placed), default=0) + _PAD
    height = max((each.bottom for each in placed), default=0) + _PAD
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="monospace" font-size="12">'
        f'<rect width="{width}" height="{height}" fill="white"/>'
        f"{''.join(parts)}{''.join(part for each in placed for part in _drawn(each))}</svg>"
    )


def _drawn(at: _Placed) -> Iterator[str]:
    yield (
        f'<rect x="{at.x}" y="{at.y}" width="{at.right - at.x}" height="{at.bottom - at.y}" '
        f'rx="4" fill="{at.box.fill}" stroke="#777"/>'
    )
    for number, line in enumerate(at.lines, 1):
        yield f'<text x="{at.x + _PAD}" y="{at.y + number * _LINE + 3}">{escape(line)}</text>'


def dot(tops: Sequence[Box]) -> str:
    """Write a graph for Graphviz."""
    import graphviz

    style = {"shape": "box", "style": "rounded,filled", "fontname": "monospace"}
    graph, boxes = graphviz.Digraph(node_attr=style), list(tops)
    for number, box in enumerate(boxes):  # it grows, as branches are met
        graph.node(str(number), dot_label(box.text, "\\l"), fillcolor=box.fill)
        for label, branch in ("yes" if box.no else "", box.yes), ("no", box.no):
            if branch:
                graph.edge(str(number), str(len(boxes)), label)
                boxes.append(branch)
    return str(graph.source)


def dot_label(text: str, line_end: str = "\\n") -> str:
    """Keep Graphviz from reading escapes, entities or HTML in a user's text."""
    import graphviz

    lines = graphviz.escape(text).replace("&", "&amp;").split("\n")
    return str(graphviz.nohtml(line_end.join(lines) + line_end * (len(lines) > 1)))
