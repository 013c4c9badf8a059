"""The features that are read from a state, by running their goals in Prolog."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rrl.features.bias import NUMBER, Bias, Mode
from rrl.features.derived.constructors import goal
from rrl.features.derived.feature import STATE, Feature, Write, Writer, named
from rrl.logic.definitions import library_call
from rrl.logic.literals import Atom, Comparison, Equality, Negation, Test
from rrl.logic.scopes import Root
from rrl.logic.terms import ANONYMOUS, Compound, Term, substituted


def declared(bias: Bias, far: int = 0) -> Iterator[Feature]:
    """Each predicate gives a concept or a number for each object, and a relation for each two.

    To ask whether it holds of any object at all costs `far` more.
    """
    for mode in bias.modes:
        if isinstance(mode.literals[0], Equality):
            continue
        numbers = [i for i, slot in enumerate(mode.slots) if slot.type == NUMBER]
        objects = [i for i, slot in enumerate(mode.slots) if slot.type not in (NUMBER, "term")]
        inputs = {i for i, slot in enumerate(mode.slots) if slot.direction == "old"}
        for size in range(3):
            for places in itertools.permutations(objects[::-1], size):
                if inputs <= set(places[:1]):
                    concept = _projection(mode, places)
                    yield replace(concept, cost=1 + far) if objects and not size else concept
                    for number in numbers if size == len(objects) else ():
                        f = _projection(mode, places, number)
                        yield replace(f, cost=2) if far and size == 1 else f
    for type_, value in bias.constants:
        if type_ != NUMBER:
            yield _constant(type_, value)


def _projection(mode: Mode, objects: tuple[int, ...], number: int | None = None) -> Feature:
    (literal,), slots = mode.literals, mode.slots
    places = objects if number is None else (*objects, number)
    types = tuple(slots[i].type for i in objects) or (STATE,)

    def write(w: Writer, *terms: Term) -> Test:
        given = dict(zip(places, terms[not objects :], strict=True))
        return (substituted(literal, lambda v: given.get(v.number, ANONYMOUS)),)

    name = "_".join(_words(literal))
    if len(objects) == 1 and number is None and len({slot.type for slot in slots} - {NUMBER}) > 1:
        name += f"_{types[0]}"
    noun = ""
    if number is not None and (numbers := [i for i, s in enumerate(slots) if s.type == NUMBER])[1:]:
        name, noun = f"{name}_number_{numbers.index(number) + 1}", "number"
    is_plain = [getattr(x, "number", None) for x in literal.args] == list(places)
    is_free = all(slot.direction != "old" for slot in slots)
    predicate = literal.name if is_plain else None
    plain = Feature(name, types, number is not None, 1, write, is_free, None, predicate, noun=noun)
    if len(objects) == 2 and objects[0] > objects[1] and is_free:
        return replace(plain, reverses=_projection(mode, objects[::-1], number))
    if len(objects) < 2 and plain.is_number and not is_plain:
        return replace(plain, write=named(name, plain.arguments, write))  # so that it is a function
    return plain


def _words(term: Term) -> list[str]:
    if isinstance(term, Compound):
        return [term.name, *(word for part in term.args for word in _words(part))]
    return [str(term)] if isinstance(term, str | int) else []


def _constant(type_: str, value: Term) -> Feature:
    name = "_".join(["is", *_words(value)])
    return Feature(name, (type_,), False, 1, lambda w, x: (Atom("=", (x, value)),), is_free=True)


def _source(
    name: str, types: Sequence[str], cost: int, write: Write, noun: str = "", is_free: bool = False
) -> Feature:
    """With a `noun` for its value, it is a number."""
    write = named(name, (*types, noun) if noun else types, write)
    return Feature(name, tuple(types), bool(noun), cost, write, is_free, noun=noun)


def legal(root: Root, variable: int) -> Feature:
    """The objects that some legal action has as this argument."""

    def write(w: Writer, x: Term) -> Test:
        return (
            Atom(
                "legal",
                (substituted(root.head, lambda v: x if v.number == variable else ANONYMOUS),),
            ),
        )

    return _source(f"can_{root.head.name}", [root.types[variable]], 2, write, is_free=True)


def legal_count() -> Feature:
    def write(w: Writer, state: Term, value: Term) -> Test:
        return (
            library_call(
                "number_of", (action := w.new("action"), Compound("legal", (action,)), value)
            ),
        )

    return _source("choices", [STATE], 2, write, "count", is_free=True)


def inside(type_: str) -> Iterator[Feature]:
    """The numbers in an object such as `c(3,4)`, and an object that is a number."""

    def coordinate(place: int) -> Write:
        return lambda w, x, value: (
            Atom("functor", (x, ANONYMOUS, 2)),
            Atom("arg", (place, x, value)),
            Atom("number", (value,)),
        )

    def itself(w: Writer, x: Term, value: Term) -> Test:
        return Atom("number", (x,)), Atom("=", (value, x))

    yield _source(f"{type_}_x", [type_], 2, coordinate(1), "x")
    yield _source(f"{type_}_y", [type_], 2, coordinate(2), "y")
    yield _source(f"{type_}_number", [type_], 3, itself, "number")


def summaries(f: Feature) -> Iterator[Feature]:
    """Of a number that has several values for one object."""

    def summary(kind: str) -> Write:
        def write(w: Writer, x: Term, value: Term) -> Test:
            return (
                library_call(
                    f"{kind}_of", (each := w.new(f.value_name), goal(f.write(w, x, each)), value)
                ),
            )

        return write

    names = {"least": f"least_{f.name}", "greatest": f"greatest_{f.name}"}
    for kind, name in (names | {"number": f"{f.name}_count"}).items():
        yield _source(name, f.types, f.cost + 1, summary(kind), kind, f.types == (STATE,))


def _both_ways(name: str, types: Sequence[str], cost: int, write: Write) -> Iterator[Feature]:
    yield (forward := _source(name, types, cost, write, is_free=True))
    yield replace(
        forward,
        types=forward.types[::-1],
        write=lambda w, y, x: forward.write(w, x, y),
        reverses=forward,
    )


def combined(r: Feature, s: Feature) -> Iterator[Feature]:
    """The pairs of a free relation that are not in another, and those that are."""
    for word, wrap in ("not", lambda test: (Negation.of(test),)), ("and", tuple):

        def write(w: Writer, x: Term, y: Term, wrap: Write = wrap) -> Test:
            return r.write(w, x, y) + wrap(s.write(w, x, y))

        yield from _both_ways(f"{r.name}_{word}_{s.name}", r.types, r.cost + s.cost, write)


def anchored(bias: Bias, c: Feature) -> Iterator[Feature]:
    """What a relation of three says of the other two, given the one object in a free concept."""
    for mode in bias.modes:
        types = [slot.type for slot in mode.slots if slot.direction != "old"]
        if len(types) == len(mode.slots) == 3 and not {NUMBER, "term"}.intersection(types):
            for place in (i for i, type_ in enumerate(types) if bias.fits(type_, c.types[0])):

                def write(w: Writer, *ends: Term, mode: Mode = mode, place: int = place) -> Test:
                    terms = [*ends[:place], anchor := w.new(c.types[0]), *ends[place:]]
                    link = substituted(mode.literals[0], lambda v: terms[v.number])
                    return (*c.write(w, anchor), link)

                name = f"{mode.literals[0].name}_{'to' if place else 'from'}_{c.name}"
                yield from _both_ways(name, types[:place] + types[place + 1 :], 1, write)


def siblings(r: Feature) -> Feature:
    """The other objects that a free relation takes to the same one."""

    def write(w: Writer, x: Term, y: Term) -> Test:
        shared = w.new(r.types[1])
        return (*r.write(w, x, shared), *r.write(w, y, shared), Comparison("\\==", (x, y)))

    return _source(f"same_{r.name}", [r.types[0]] * 2, 2 * r.cost, write, is_free=True)


def rising(r: Feature, f: Feature) -> Iterator[Feature]:
    """The pairs of a free relation along which a number rises."""

    def write(w: Writer, x: Term, y: Term) -> Test:
        low, high = w.new(f.value_name), w.new(f.value_name)
        return (
            *r.write(w, x, y),
            *f.write(w, x, low),
            *f.write(w, y, high),
            Comparison("<", (low, high)),
        )

    return _both_ways(f"{r.name}_higher_{f.name}", r.types, r.cost + f.cost + 1, write)


def following(f: Feature) -> Iterator[Feature]:
    """From each object to the next, in the order of a free number."""

    def write(w: Writer, x: Term, y: Term) -> Test:
        own, other, next_ = (w.new(f.value_name) for _ in range(3))
        higher = (*f.write(w, ANONYMOUS, other), Comparison(">", (other, own)))
        return (
            *f.write(w, x, own),
            library_call("least_of", (other, goal(higher), next_)),
            *f.write(w, y, next_),
        )

    return _both_ways(f"next_by_{f.name}", f.types * 2, f.cost + 2, write)


def agreement(r: Feature, s: Feature) -> Feature:
    def write(w: Writer, x: Term) -> Test:
        return (library_call("agree_below", (r.called(w), s.called(w), x)),)

    return _source(f"{r.name}_matches_{s.name}", r.types[:1], r.cost + s.cost + 1, write)


def longest(r: Feature, f: Feature) -> Feature:
    def write(w: Writer, x: Term, value: Term) -> Test:
        return (library_call("longest_path", (r.called(w), f.called(w), x, value)),)

    return _source(f"longest_{f.name}_path", r.types[:1], r.cost + f.cost + 1, write, "length")


def cheapest(c: Feature, r: Feature) -> Feature:
    way, link = ("to", r.reverses) if r.reverses else ("from", r)

    def write(w: Writer, x: Term, value: Term) -> Test:
        return (library_call(f"cost_{way}", (c.called(w), link.called(w), x, value)),)

    name = f"cheapest_{r.name}_{way}_{c.name}"
    return _source(name, c.types, c.cost + r.cost + 2, write, "cost", is_free=True)
