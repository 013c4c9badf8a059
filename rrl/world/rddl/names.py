"""What an RDDL domain's fluents, types and values are called in Prolog."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from rrl.formats.rddl_model import NEXT, Instance, Signature, Value
from rrl.logic.terms import show
from rrl.world.compiling import free_name, term

OWN_NAMES = (
    *("noop", "chosen", "clock", "instance", "problem", "rddl", "useful", "allowed", "addable"),
    *("changing", "computed_first", "with_values", "cpf", "paid", "case", "ending", "product"),
    *("transition", "bernoulli", "discrete", "poisson", "binomial", "must_be_chance", "type"),
    *("timer", "aggregate_all", "foldl", "times_factor"),
    *("sprite", "max_lookahead", "caption", "key", "foreseeable"),
)
NUMBERS = {"int": int, "real": float}


class Names:
    """Names stay as they are, quoted if need be. One that is `taken` gains a `_`.

    A type is also a fluent. A fluent that is not Boolean has its value as one more argument.
    """

    def __init__(
        self, fluents: Mapping[str, Signature], types: Iterable[str], taken: Collection[str]
    ) -> None:
        self.signatures, self.taken = fluents, sorted(taken)
        used = set(fluents)
        free = partial(free_name, used=used)
        self.fluents = {x: free(x, x in taken) for x, own in fluents.items() if own.kind != NEXT}
        # The type `number` would be compared, and `term` never read.
        self.types = {x: free(x, x in {*taken, *used, "number", "term"}) for x in types}

    def atom(self, name: str, args: Iterable[str]) -> str:
        return term(self.fluents[name.removesuffix("'")], args)

    def declared(self, name: str) -> str:
        _, types, range_ = self.signatures[name]
        own = types if range_ == "bool" else [*types, range_]
        return self.atom(name, (show(self.types.get(x, "number")) for x in own))

    def pattern(self, name: str, argument: str = "_") -> str:
        _, types, range_ = self.signatures[name]
        return self.atom(name, [argument] * (len(types) + (range_ != "bool")))

    def facts(self, values: Iterable[tuple[str, tuple[str, ...], Value]]) -> Iterator[str]:
        for name, objects, value in values:
            if (range_ := self.signatures[name].range) != "bool":
                yield self.atom(name, map(show, (*objects, NUMBERS.get(range_, str)(value))))
            elif value:
                yield self.atom(name, map(show, objects))

    def start(self, instance: Instance) -> list[str]:
        objects, values, *limits = instance
        typed = (term(self.types[t], [show(x)]) for t, own in objects.items() for x in own)
        return [*typed, *self.facts(values), term("instance", map(show, limits)), "clock(0)"]
