"""Frames as text for a terminal."""

from rich.color import Color
from rich.style import Style
from rich.text import Text

from rrl.viewing.pictures import Colour, Frame, Sprite, brightness, ink

_MARKS = {"circle": "()", "diamond": "<>", "square": ""}
_SHADES = "█▓▒░ "


def frame_text(frame: Frame, columns: range, rows: range, *, colour: bool) -> Text:
    """Draw a frame. With no colour, a blank square is shaded by how dark it is."""
    picture = frame.picture
    cells: dict[tuple[int, int], list[Sprite]] = {}
    for sprite in picture.sprites:
        cells.setdefault((sprite.x, sprite.y), []).append(sprite)
    width = max([2, *(len(sprite.label) for sprite in picture.sprites)])
    lines = [
        Text.assemble(*(_cell(cells.get((x, y), []), width, colour) for x in columns)) for y in rows
    ]
    lines += [Text(", ".join(picture.facts))] if picture.facts else []
    lines += [Text(line) for line in (picture.caption, *frame.notes) if line]
    return Text("\n").join(lines)


def _cell(sprites: list[Sprite], width: int, colour: bool) -> tuple[str, Style]:
    if not sprites:
        return " " * width, Style()
    top = sprites[-1]
    text = (top.label or _MARKS[top.shape]).center(width)
    if top.label or top.shape == "square":
        if not colour and not top.label:
            text = _SHADES[round(brightness(top.colour) * 4)] * width
        return text, _style(ink(top.colour), top.colour)
    return text, _style(top.colour, sprites[-2].colour if len(sprites) > 1 else None)


def _style(front: Colour, back: Colour | None) -> Style:
    return Style(color=Color.from_rgb(*front), bgcolor=back and Color.from_rgb(*back), bold=True)
