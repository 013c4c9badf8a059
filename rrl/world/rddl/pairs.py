"""Pairs as objects. RDDL has no cell of a grid, only an x and a y that stand side by side."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping

from rrl.formats.rddl_model import FIXED, NEXT, STATE, Signature
from rrl.logic.scopes import pair_type
from rrl.logic.terms import show
from rrl.world.compiling import free_name, term
from rrl.world.rddl.names import Names


class Pairs:
    """Background predicates that say of a pair `X-Y` what fluents say of its parts."""

    def __init__(self, names: Names) -> None:
        self._names, self._used = names, {*names.fluents.values(), *names.types.values()}
        self._declarations: list[str] = []
        self._clauses: list[str] = []
        self.replaced: set[str] = set()
        """The fluents that tests read only through these predicates."""
        if pair := _commonest_pair(names.signatures):
            self._pair, self._parts = pair, [names.types[x] for x in pair]
            self._type = show(pair_type(*self._parts))
            self._define("pair", [self._type], ["X-Y"], [self._any(0, "X"), self._any(1, "Y")])
            for name, signature in names.signatures.items():
                if signature.kind in (STATE, FIXED):
                    self._restate(name, signature)

    def __iter__(self) -> Iterator[str]:
        return iter(self._declarations + self._clauses)

    def _restate(self, name: str, signature: Signature) -> None:
        """A fluent of one part alone holds whatever the other part is."""
        names, (_, own, range_) = self._names, signature
        types = [*own, *[range_] * (range_ != "bool")]
        flat = [f"V{i}" for i in range(len(types))]
        args, goals = list(flat), [names.atom(name, flat)]
        declared = [show(names.types.get(x, "number")) for x in types]
        for i in reversed(range(len(own) - 1)):
            if tuple(own[i : i + 2]) == self._pair:
                args[i : i + 2], declared[i : i + 2] = [f"{flat[i]}-{flat[i + 1]}"], [self._type]
        for place, form in enumerate(["{}-Other", "Other-{}"]):
            if set(own) == {self._pair[place]}:
                args[: len(own)] = map(form.format, flat[: len(own)])
                declared[: len(own)] = [self._type] * len(own)
                goals.append(self._any(1 - place, "Other"))
        if args != flat:
            self._define(f"{names.fluents[name]}_pair", declared, args, goals)
            self.replaced.add(name)

    def _any(self, place: int, variable: str) -> str:
        return term(self._parts[place], [variable])

    def _define(self, name: str, types: list[str], args: list[str], goals: list[str]) -> None:
        name = free_name(name, name in self._used, used=self._used)
        self._declarations.append(f"background({term(name, types)}).")
        self._clauses.append(f"{term(name, args)} :- {', '.join(goals)}.")


def _commonest_pair(signatures: Mapping[str, Signature]) -> tuple[str, str] | None:
    """Two types that stand side by side in a fluent of the state, and in some other."""
    pairs = [
        (pair, kind)
        for kind, types, _ in signatures.values()
        for pair in dict.fromkeys(itertools.pairwise(types))
        if kind != NEXT and pair[0] != pair[1]
    ]
    counts = Counter(pair for pair, _ in pairs).most_common()
    return next((pair for pair, count in counts if count > 1 and (pair, STATE) in pairs), None)
