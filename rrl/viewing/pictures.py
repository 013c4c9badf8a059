"""A state as it is shown: things on a grid, or else its facts."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from rrl.errors import RRLError

Colour: TypeAlias = tuple[int, int, int]
MAX_CELLS = 1100
"""The most cells across a picture, or down it."""


class Sprite(NamedTuple):
    x: int
    y: int
    shape: str
    colour: Colour
    label: str


class Picture(NamedTuple):
    sprites: list[Sprite]
    """Later ones cover earlier ones."""
    caption: str
    facts: list[str]
    """Given only where there are no sprites."""


class Frame(NamedTuple):
    picture: Picture
    notes: tuple[str, ...]
    """Lines that say how the episode is going."""
    last: bool = False


def extent(pictures: Iterable[Picture]) -> tuple[range, range]:
    """Return the columns and rows that hold all the sprites, so that a film keeps still."""
    cells = {(sprite.x, sprite.y) for picture in pictures for sprite in picture.sprites}
    if not cells:
        return range(0), range(0)
    columns, rows = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    if any(span.stop - span.start > MAX_CELLS for span in (columns, rows)):
        raise RRLError(f"the sprites spread over more than {MAX_CELLS:,} columns or rows")
    return columns, rows


def brightness(colour: Colour) -> float:
    """From 0 for black to 1 for white, by the weights of Rec. 601."""
    red, green, blue = colour
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def ink(colour: Colour) -> Colour:
    """Return black or white, whichever reads better on a colour."""
    return (0, 0, 0) if brightness(colour) > 0.5 else (255, 255, 255)
