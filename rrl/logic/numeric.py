"""Numbers that a state gives, as data."""

from collections.abc import Iterable

from msgspec import Struct

from rrl.logic.literals import Atom, Test, Threshold, letter
from rrl.logic.terms import ANONYMOUS, Compound, Variable, show, substituted


class NumericFeature(Struct, frozen=True, cache_hash=True):
    """The values of `variable` in the solutions of `test`. With no test, it is in scope already."""

    test: Test
    variable: int

    @classmethod
    def bounded_by(cls, test: Test) -> "NumericFeature | None":
        """Return the feature that a test puts a threshold on, if it ends in one."""
        return cls(test[:-1], test[-1].variables[0]) if isinstance(test[-1], Threshold) else None

    def bounded(self, relation: str, bound: float) -> Test:
        return (*self.test, Threshold.of(self.variable, relation, bound))

    def first_value(self, fixed: int, first: int) -> tuple[Test, int]:
        """Return a goal that gives its first value, or else 0, and the variable that holds that.

        Its variables from `fixed` up are numbered from `first`.
        """
        if not self.test:
            return (), self.variable
        shift = first - fixed
        goals = substituted(self.test, lambda v: Variable(v.number + shift * (v.number >= fixed)))
        found = Compound("->", (Compound(",", goals) if goals[1:] else goals[0], "true"))
        otherwise = Compound("=", (Variable(self.variable + shift), 0))
        return (Atom(";", (found, otherwise)),), self.variable + shift

    def name(self, fixed: int) -> str:
        """Write it as a function of the variables below `fixed`, as in `holes(A,B)`."""
        if not self.test:
            return letter(self.variable)
        first, own = self.test[0], Variable(self.variable)
        unread = ANONYMOUS in first.args or len({v for v in first.variables if v >= fixed}) > 1
        if len(self.test) == 1 and first.args[-1] == own and not unread:
            return Atom(first.name, first.args[:-1]).text()

        def name(v: int) -> str:
            return letter(v) if v < fixed else "#" if v == self.variable else "_"

        return ", ".join(show(literal, name) for literal in self.test)


def first_values(features: Iterable[NumericFeature], fixed: int) -> tuple[Test, list[int]]:
    """Return the goals that read these features, and the variable that holds each."""
    goals: Test = ()
    results = []
    for feature in features:
        first = max([fixed - 1, *(v for literal in goals for v in literal.variables)]) + 1
        goal, result = feature.first_value(fixed, first)
        goals += goal
        results.append(result)
    return goals, results


def rounded(weight: float) -> float:
    """Two digits are as many as people want to read."""
    return float(f"{weight:.2g}")
