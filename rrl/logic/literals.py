"""Literals, and tests made of them. A literal's class, never its name, says what it means."""

import string
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any, Self, TypeAlias

from rrl.logic.terms import ANONYMOUS, Compound, Term, Variable, show, substituted, variables_in

Namer: TypeAlias = Callable[[int], str]


def letter(variable: int) -> str:
    """Name a variable as the papers do.

    >>> letter(0), letter(27)
    ('A', 'B1')
    """
    lap, index = divmod(variable, 26)
    return string.ascii_uppercase[index] + (str(lap) if lap else "")


class _Literal(Compound, frozen=True):
    @cached_property
    def variables(self) -> tuple[int, ...]:
        """Their numbers, with repeats, in order of appearance."""
        return tuple(v.number for v in variables_in(self) if v != ANONYMOUS)

    @cached_property
    def form(self) -> str:
        """Its text with `{}` for each variable: a key for literals that differ only in those."""
        text = show(self, lambda _: "\0").replace("{", "{{").replace("}", "}}")
        return text.replace("\0", "{}")

    def text(self, name: Namer = letter) -> str:
        return self.form.format(*map(name, self.variables))

    def over(self, variables: tuple[int, ...]) -> Self:
        """Return the same literal with these in place of its `variables`."""
        other: Self = self if variables == self.variables else _over(self, variables)
        return other

    def replaced(self, variable: int, term: Term) -> Self:
        other: Self = substituted(self, lambda v: term if v.number == variable else v)
        return other


class Atom(_Literal, frozen=True):
    """A call of a predicate, such as `on(A,floor)`. An action's pattern is one too."""


class Equality(_Literal, frozen=True):
    """`A == B`, or a call of a predicate that a world defines to mean just that."""


class Comparison(_Literal, frozen=True):
    r"""`A > B`, `A < B`, `A =:= B` or `A \== B`."""


class Threshold(_Literal, frozen=True):
    """`A >= 3` or `A =< 3`."""

    @staticmethod
    @lru_cache(2**14)
    def of(variable: int, relation: str, bound: float) -> "Threshold":
        whole = float(bound).is_integer()
        return Threshold(relation, (Variable(variable), int(bound) if whole else float(bound)))

    @property
    def bound(self) -> Any:
        return self.args[1]


class Toward(_Literal, frozen=True):
    """`toward(Link, From, To, Place, Goal)`, of `prolog/runtime/concepts.pl`."""


class Key(_Literal, frozen=True):
    """`least(Expression)` or `greatest(Expression)`, by which a rule ranks its actions."""

    @classmethod
    def of(cls, expression: Term) -> "Key":
        return cls("least", (expression,))


class Negation(_Literal, frozen=True):
    """Holds if the conjunction of its `args` has no solution."""

    args: tuple["Literal", ...] = ()

    @classmethod
    def of(cls, test: "Test") -> "Negation":
        return cls("\\+", test)


Literal: TypeAlias = Atom | Equality | Comparison | Threshold | Toward | Key | Negation
Test: TypeAlias = tuple[Literal, ...]
"""A conjunction, which holds if it has a solution."""


@lru_cache(2**16)
def _over(literal: Literal, variables: tuple[int, ...]) -> Any:
    new = iter(variables)
    other = substituted(literal, lambda v: v if v == ANONYMOUS else Variable(next(new)))
    vars(other).update(variables=variables, form=literal.form)  # known, and slow to work out
    return other


def terms_of(*variables: int) -> tuple[Variable, ...]:
    return tuple(map(Variable, variables))


def read_literal(
    goal: Any, numbers: Mapping[Variable, int], identities: Collection[str] = ()
) -> Literal:
    """Return a goal from Prolog as a literal. Variables that `numbers` lacks become anonymous.

    `identities` name the predicates that are defined as equality.
    """
    term = substituted(goal, lambda v: Variable(numbers[v]) if v in numbers else ANONYMOUS)

    def literal(term: Any) -> Literal:
        match term:
            case Compound("\\+", (inner,)):
                return Negation.of(tuple(map(literal, conjuncts(inner))))
            case Compound(name, (_, _) as args) if name == "==" or name in identities:
                return Equality(name, args)
            case Compound(">=" | "=<" as name, (Variable(), int() | float()) as args):
                return Threshold(name, args)
            case Compound(">" | "<" | "=:=" | "\\==" as name, (_, _) as args):
                return Comparison(name, args)
            case Compound("toward", (Compound() | str(), _, _, _, Compound() | str()) as args):
                return Toward("toward", args)
            case Compound(name, args):
                return Atom(name, args)
        return Atom(term)

    return literal(term)


def conjuncts(goal: Term) -> list[Term]:
    if isinstance(goal, Compound) and goal.name == ",":
        return [part for each in goal.args for part in conjuncts(each)]
    return [goal]


def as_goal(test: Iterable[Term]) -> Term:
    """Return a conjunction as a term, to be the argument of a literal."""

    def plain(term: Term) -> Term:
        if isinstance(term, Negation):
            return Compound(term.name, (as_goal(term.args),))
        return (
            (Compound(term.name, term.args) if term.args else term.name)
            if isinstance(term, _Literal)
            else term
        )

    first, *rest = map(plain, test)
    return Compound(",", (first, as_goal(rest))) if rest else first


def conjunction(test: Iterable[Literal], name: Namer = letter) -> str:
    return ", ".join(literal.text(name) for literal in test) or "true"


def variables(test: Iterable[Literal]) -> list[int]:
    """Return the variables of a test, with repeats, in order of appearance."""
    return [variable for literal in test for variable in literal.variables]


def renumbered(test: Iterable[Literal], fixed: int, first: int | None = None) -> Test:
    """Keep the variables below `fixed`, and number the others in order, from `first` or `fixed`."""
    offset = fixed if first is None else first
    new: dict[int, int] = {}
    return tuple(
        x.over(tuple(v if v < fixed else new.setdefault(v, offset + len(new)) for v in x.variables))
        for x in test
    )


def with_plain_arguments(test: Iterable[Literal]) -> Test:
    """A literal that is the argument of another, as the goal of a count is, is only a term."""

    def plain(term: Term) -> Term:
        if isinstance(term, Compound):
            return Compound(term.name, tuple(map(plain, term.args)))
        return term

    return tuple(
        Negation.of(with_plain_arguments(x.args))
        if isinstance(x, Negation)
        else type(x)(x.name, tuple(map(plain, x.args)))
        for x in test
    )
