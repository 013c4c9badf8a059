"""Features made of others. `c` and `d` are concepts, `f` and `g` numbers, and `r` a relation.

A feature costs the sum of its parts, and 1 more for anything but a conjunction.
"""

from dataclasses import replace
from typing import Any

from rrl.features.derived.feature import STATE, Feature, Write, Writer, named
from rrl.logic.definitions import library_call
from rrl.logic.literals import Atom, Comparison, Negation, Test
from rrl.logic.terms import ANONYMOUS, Compound, Term


def goal(test: Test) -> Term:
    return Compound(",", test) if len(test) > 1 else test[0] if test else "true"


def _made(
    recipe: str,
    parts: tuple[Feature, ...],
    name: str,
    write: Write,
    *,
    extra: int = 1,
    noun: str = "",
    is_free: bool = False,
    is_named: bool = False,
) -> Feature:
    """With a `noun` for its value, it is a number."""
    types, cost = parts[0].types[:1], sum(part.cost for part in parts) + extra
    if is_named:
        write = named(name, (*types, noun) if noun else types, write)
    return Feature(name, types, bool(noun), cost, write, is_free, (recipe, parts), noun=noun)


def _noun(f: Feature) -> str:
    return f.value_name if f.is_number else ""


def everything(type_: str) -> Feature:
    return Feature(type_, (type_,), False, 0, lambda w, x: ())


def members(type_: str) -> Feature:
    """From a state to its objects. What is asked of them must be free, and so finds them."""
    return Feature("", (STATE, type_), False, 0, lambda w, state, x: (), is_free=True)


def home(type_: str) -> Feature:
    return Feature("", (type_, STATE), False, 0, lambda w, x, state: ())


def within(f: Feature, c: Feature) -> Feature:
    """A concept or a number, for the objects in `c` alone."""

    def write(w: Writer, x: Term, *value: Term) -> Test:
        own, other = f.write(w, x, *value), c.write(w, x)
        return other + own if c.is_free and (f.is_number or not f.is_free) else own + other

    name = f"{f.name}_of_{c.name}" if f.is_number else f"{f.name}_{c.name}"
    is_free = f.is_free or c.is_free
    return _made("within", (f, c), name, write, extra=0, noun=_noun(f), is_free=is_free)


def either(c: Feature, d: Feature) -> Feature:
    def write(w: Writer, x: Term) -> Test:
        return (Atom(";", (goal(c.write(w, x)), goal(d.write(w, x)))),)

    name, is_free = f"{c.name}_or_{d.name}", c.is_free and d.is_free
    return _made("or", (c, d), name, write, is_free=is_free, is_named=True)


def complement(c: Feature) -> Feature:
    return _made("not", (c,), f"not_{c.name}", lambda w, x: (Negation.of(c.write(w, x)),))


def _along(r: Feature, f: Feature, w: Writer, x: Term, *value: Term) -> tuple[Term, Test]:
    y = w.new(f.types[0])
    return y, r.write(w, x, y) + f.write(w, y, *value)


def some(r: Feature, f: Feature) -> Feature:
    """The objects that lead to one in a concept; or the number of the one that they lead to."""

    def write(w: Writer, x: Term, *value: Term) -> Test:
        return _along(r, f, w, x, *value)[1]

    name = f"{f.name}_of_{r.name}" if f.is_number and r.name else f"{r.name}_{f.name}".strip("_")
    # `height(stored(X))` reads as a function. Any other way there needs a name.
    is_named = f.is_number and bool(r.name) and not r.predicate
    how: dict[str, Any] = {"noun": _noun(f), "is_free": r.is_free, "is_named": is_named}
    return _made("first", (r, f), name, write, extra=0, **how)


def count(r: Feature, c: Feature) -> Feature:
    def write(w: Writer, x: Term, value: Term) -> Test:
        y, test = _along(r, c, w, x)
        return (library_call("number_of", (y, goal(test), value)),)

    name = f"{c.name if c.cost else r.name}_count"
    return _made("total", (r, c), name, write, noun="count", is_named=True)


def aggregate(kind: str, r: Feature, f: Feature) -> Feature:
    """`kind` is `total`, `least` or `greatest`."""

    def write(w: Writer, x: Term, value: Term) -> Test:
        y, test = _along(r, f, w, x, each := w.new(f.value_name))
        return (library_call(f"{kind}_of", (each, *(y,) * (kind == "total"), goal(test), value)),)

    return _made(kind, (r, f), f"{kind}_{f.name}", write, noun=kind, is_named=True)


def weights(kind: str, r: Feature, c: Feature, extra: int = 1) -> Feature:
    """The `total` or the `least` of a relation's weights, to the objects in a concept."""

    def write(w: Writer, x: Term, value: Term) -> Test:
        y, each = w.new(r.types[1]), w.new(r.value_name)
        own, other = r.write(w, x, y, each), c.write(w, y)
        test = other + own if c.is_free else own + other
        return (library_call(f"{kind}_of", (each, *(y,) * (kind == "total"), goal(test), value)),)

    recipe, start = ("weight", "total_") if kind == "total" else ("lightest", "")
    name = f"{start}{r.name}_{'from' if r.reverses else 'to'}_{c.name}"
    return _made(recipe, (r, c), name, write, extra=extra, noun=kind, is_named=True)


def steps(c: Feature, r: Feature, through: Feature) -> Feature:
    """The fewest steps along `r` from an object in `c`."""
    way, link = ("to", r.reverses) if r.reverses else ("from", r)

    def write(w: Writer, x: Term, value: Term) -> Test:
        limit = (through.called(w),) if through.cost else ()
        return (library_call(f"steps_{way}", (c.called(w), link.called(w), *limit, x, value)),)

    name = f"steps_{way}_{c.name}" + (f"_via_{through.name}" if through.cost else "")
    return _made("steps", (c, r, through), name, write, noun="steps", is_free=True, is_named=True)


def closure(c: Feature, r: Feature, through: Feature, *, strict: bool) -> Feature:
    """The objects that `r` leads to from one in `c`; if `strict`, those in `c` apart."""
    way, link = ("to", r.reverses) if r.reverses else ("from", r)

    def write(w: Writer, x: Term) -> Test:
        limit, value = (through.called(w),) if through.cost else (), w.new("steps")
        found = library_call(f"steps_{way}", (c.called(w), link.called(w), *limit, x, value))
        return (found, Comparison(">", (value, 0))) if strict else (found,)

    name = f"{'leads_to' if r.reverses else 'reached_from'}_{c.name}"
    recipe, parts = "positive" if strict else "defined", (steps(c, r, through),)
    return _made(recipe, parts, name, write, extra=0, is_free=True, is_named=True)


def positive(f: Feature) -> Feature:
    def write(w: Writer, x: Term) -> Test:
        return (*f.write(w, x, value := w.new(f.value_name)), Comparison(">", (value, 0)))

    return _made("positive", (f,), f"has_{f.name}", write, is_free=f.is_free)


def compared(recipe: str, f: Feature, g: Feature) -> Feature:
    """The objects whose `f` is `less` than their `g`, or `equal` to it."""
    relation, word = ("<", "under") if recipe == "less" else ("=:=", "at")

    def write(w: Writer, x: Term) -> Test:
        values = w.new(f.value_name), w.new(g.value_name)
        own, other = f.write(w, x, values[0]), g.write(w, x, values[1])
        return (*(own + other if f.is_free else other + own), Comparison(relation, values))

    return _made(recipe, (f, g), f"{f.name}_{word}_{g.name}", write, is_free=f.is_free or g.is_free)


def extreme(f: Feature, of_state: Feature) -> Feature:
    """The objects whose `f` is the least or the greatest of the state, as `of_state` gives it."""

    def write(w: Writer, x: Term) -> Test:
        best, value = w.new(of_state.value_name), w.new(f.value_name)
        return (
            *of_state.write(w, ANONYMOUS, best),
            *f.write(w, x, value),
            Comparison("=:=", (value, best)),
        )

    made = _made("equal", (f, of_state), f"has_{of_state.name}", write, is_free=True, is_named=True)
    return replace(made, cost=f.cost + 2)
