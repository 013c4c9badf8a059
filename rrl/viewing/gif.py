"""Frames as an animated GIF."""

import io
import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from rrl.errors import RRLError
from rrl.formats.files import write_atomically
from rrl.viewing.pictures import Colour, Frame, Sprite, extent, ink

MAX_PIXELS = 10**9
"""Over all frames, since they are held in memory together."""
_MARGIN, _LINE, _FONT_SIZE, _MIN_WIDTH, _FACTS_PER_LINE = 12, 19, 14, 280, 64
_LAST_FRAME_SECONDS = 1.5


def write_gif(path: Path, frames: Sequence[Frame], seconds: float) -> None:
    """Write a looping GIF that shows each frame for `seconds`, and rests at an episode's end."""
    columns, rows = extent(frame.picture for frame in frames)
    cell = max(2, min(40, 900 // (len(columns) or 1), 560 // (len(rows) or 1)))
    texts = [_lines(frame) for frame in frames]
    font = _font(_FONT_SIZE)
    text_width = max(int(font.getlength(line)) for lines in texts for line in lines)
    width = max(cell * len(columns), text_width, _MIN_WIDTH) + 2 * _MARGIN
    text_top = _MARGIN + (cell * len(rows) + _MARGIN // 2 if rows else 0)
    height = text_top + _LINE * max(map(len, texts)) + _MARGIN // 2
    if width * height * len(frames) > MAX_PIXELS or max(width, height) >= 2**16:
        raise RRLError(
            f"{len(frames):,} frames of {width} x {height} are too much for a GIF; "
            "ask for fewer episodes or steps"
        )
    left = (width - cell * len(columns)) // 2

    def image(frame: Frame, lines: list[str]) -> Image.Image:
        canvas = Image.new("RGB", (width, height), "white")
        for sprite in frame.picture.sprites:
            tile = _tile(sprite._replace(x=0, y=0), cell)
            place = left + cell * columns.index(sprite.x), _MARGIN + cell * rows.index(sprite.y)
            canvas.paste(tile, place, tile)
        for number, line in enumerate(lines):
            ImageDraw.Draw(canvas).text((_MARGIN, text_top + _LINE * number), line, "black", font)
        return canvas.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    # Browsers slow down any frame that is shorter than 20 ms.
    times = [1000 * max(seconds, _LAST_FRAME_SECONDS if f.last else 0.02) for f in frames]
    images, data = map(image, frames, texts), io.BytesIO()
    next(images).save(data, "GIF", save_all=True, append_images=images, duration=times, loop=0)
    write_atomically(path, data.getvalue())


def _lines(frame: Frame) -> list[str]:
    facts = textwrap.wrap(", ".join(frame.picture.facts), _FACTS_PER_LINE)
    return [*facts, *frame.picture.caption.splitlines(), *frame.notes]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _tile(sprite: Sprite, cell: int) -> Image.Image:
    """Draw one sprite large, then shrink it, for smooth edges."""
    size = 4 * cell
    tile = Image.new("RGBA", (size, size), (*sprite.colour, 0))
    draw, middle, near, far = ImageDraw.Draw(tile), size // 2, size // 12, size - size // 12
    if sprite.shape == "square":
        draw.rectangle((0, 0, size - 1, size - 1), sprite.colour, _edge(sprite.colour), 4)
    elif sprite.shape == "circle":
        draw.ellipse((near, near, far, far), sprite.colour)
    else:
        draw.polygon([(middle, near), (far, middle), (middle, far), (near, middle)], sprite.colour)
    font = _font(max(1, int(size * min(0.6, 1.5 / (len(sprite.label) or 1)))))
    draw.text((middle, middle), sprite.label, ink(sprite.colour), font, anchor="mm")
    return tile.reduce(4)


def _edge(colour: Colour) -> tuple[int, ...]:
    """A faint line between squares, except where they stand for the white page."""
    if min(colour) == 255:
        return colour
    return tuple(part + (goal - part) // 10 for part, goal in zip(colour, ink(colour), strict=True))
