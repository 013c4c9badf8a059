"""What is wrong with a world, as far as its clauses show without playing it."""

import difflib
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rrl import engine
from rrl.features import Bias
from rrl.features.bias import NUMBER
from rrl.logic.scopes import pair_type
from rrl.world import World


class Finding(NamedTuple):
    kind: str
    """`error`; `slip`, all but surely an error; `chance`, a possible stray draw; or `warning`."""
    message: str


def proofread(world: World) -> list[Finding]:
    found = [Finding(*each) for each in engine.ask("checks:reading", world.domain.module)]
    return list(dict.fromkeys([*found, *_misspelt_predicates(world), *_misspelt_types(world)]))


def _misspelt_predicates(world: World) -> Iterator[Finding]:
    """A misspelt head is no error to Prolog: it defines a predicate that nothing calls."""
    predicates = engine.ask("checks:unused", world.domain.module)
    contract = set(map(tuple, engine.ask("checks:contract_names")))
    called = {(name, arity) for name, arity, _, used in predicates if used == "true"}
    for name, arity, where, used in predicates:
        if used == "true":
            continue
        for kind, known in (("slip", contract), ("warning", called)):
            meant = [
                f"{n}/{a}"
                for n, a in sorted(known)
                if n == name or (a == arity and _alike(name, [n]))
            ]
            if meant:
                yield Finding(
                    kind, f"{where}nothing calls {name}/{arity} (did you mean {meant[0]}?)"
                )
                break


def _misspelt_types(world: World) -> Iterator[Finding]:
    """No test can say anything of an action's argument if nothing else has its type."""
    types, bias = engine.ask("checks:types", world.domain.module), Bias.of(world)
    read = sorted({type_ for kind, type_, _ in types if kind != "action"})
    named = [*read, *(type_ for type_, _ in bias.constants), NUMBER, "term"]
    # An argument is also read as half of a pair.
    own = [type_ for kind, type_, _ in types if kind == "action"]
    named += [
        x for pair in itertools.permutations(own, 2) if pair_type(*pair) in read for x in pair
    ]
    for kind, type_, where in types:
        if kind == "action" and bias.derived and not any(bias.fits(type_, t) for t in named):
            cause = f"{where}no fluent, background predicate or constant has the type {type_}"
            if meant := _alike(type_, read):
                yield Finding("slip", f"{cause} (did you mean {meant}?)")
            else:
                yield Finding("warning", f"{cause}, so no test can tell these actions apart by it")


def _alike(name: str, known: Iterable[str]) -> str | None:
    for other in known:
        swapped = len(name) > 3 and sorted(name) == sorted(other)
        if swapped or difflib.SequenceMatcher(None, name, other).ratio() > 0.8:
            return other
    return None
