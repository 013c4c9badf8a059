"""Distances on a grid, for a world that gives coordinates and no links."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rrl.features.bias import NUMBER, Bias, Mode
from rrl.features.derived.constructors import goal
from rrl.features.derived.feature import STATE, Feature, Write, Writer, named
from rrl.logic.definitions import library_call
from rrl.logic.literals import Atom, Test
from rrl.logic.terms import ANONYMOUS, Compound, Term, substituted


class Point(NamedTuple):
    """A pair of numbers that objects of one type have, or that a state has."""

    name: str
    type: str
    write: Write


def declared_points(bias: Bias) -> Iterator[Point]:
    """Such as `position(site, number, number)` and `crater(number, number)`."""
    for mode in bias.modes:
        types = [slot.type for slot in mode.slots]
        is_free = all(slot.direction != "old" for slot in mode.slots)
        if types.count(NUMBER) == 2 and len(types) <= 3 and is_free:
            yield Point(
                mode.literals[0].name, next((t for t in types if t != NUMBER), STATE), _call(mode)
            )


def _call(mode: Mode) -> Write:
    def write(w: Writer, owner: Term, *numbers: Term) -> Test:
        left = list(numbers)
        terms = [left.pop(0) if slot.type == NUMBER else owner for slot in mode.slots]
        return (substituted(mode.literals[0], lambda v: terms[v.number] if v != ANONYMOUS else v),)

    return write


def compound_point(x: Feature, y: Feature) -> Point:
    return Point(
        x.types[0], x.types[0], lambda w, owner, u, v: x.write(w, owner, u) + y.write(w, owner, v)
    )


def among(point: Point, c: Feature) -> Point:
    """The points of the objects in a free concept, as points of the state."""

    def write(w: Writer, state: Term, x: Term, y: Term) -> Test:
        return c.write(w, owner := w.new(point.type)) + point.write(w, owner, x, y)

    return Point(c.name, STATE, write)


def grid_distance(point: Point, other: Point, cost: int) -> Feature:
    """From a point to the nearest of the state's `other` points, along the axes."""

    def write(w: Writer, owner: Term, value: Term) -> Test:
        x, y, u, v, each = map(w.new, ["x", "y", "x", "y", "distance"])
        sides: Sequence[Term] = [
            Compound("abs", (Compound("-", pair),)) for pair in ((x, u), (y, v))
        ]
        length = Atom("is", (each, Compound("+", tuple(sides))))
        test = (*point.write(w, owner, x, y), *other.write(w, ANONYMOUS, u, v), length)
        return (library_call("least_of", (each, goal(test), value)),)

    name = f"{point.name if point.type == STATE else 'distance'}_to_{other.name}"
    write_named = named(name, (point.type, "distance"), write)
    return Feature(name, (point.type,), True, cost, write_named, point.type == STATE)
