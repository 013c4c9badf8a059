"""Features of an action itself: its own numbers, and what it would change."""

from collections.abc import Iterator, Sequence

from rrl.features.candidates import Language
from rrl.features.derived.constructors import goal
from rrl.features.derived.feature import Feature, Write, Writer
from rrl.features.derived.sheet import action_type
from rrl.features.numeric import score_features
from rrl.logic.definitions import library_call
from rrl.logic.literals import Atom, Test, variables
from rrl.logic.numeric import NumericFeature
from rrl.logic.scopes import Root
from rrl.logic.terms import ANONYMOUS, Compound, Term, Variable, substituted

COST = 2
"""Of looking a step ahead, on top of what is looked at."""


def own_numbers(language: Language, kind: int) -> Iterator[Feature]:
    """An argument that is a number, and what a predicate gives of several arguments together."""
    root = language.roots[kind]
    for feature in score_features(language)[kind]:
        used = {v for v in variables(feature.test) if v < len(root.types)}
        if not feature.test and feature.variable in root.head.variables:
            yield Feature("", (action_type(kind),), True, 0, _argument(feature.variable))
        elif len(used) > 1 and used <= set(root.head.variables):
            yield Feature(
                feature.test[0].name, (action_type(kind),), True, 1, _reading(feature, root)
            )


def _argument(variable: int) -> Write:
    return lambda w, action, value: (Atom("=", (value, Variable(variable))),)


def _reading(feature: NumericFeature, root: Root) -> Write:
    def write(w: Writer, action: Term, value: Term) -> Test:
        def term(v: Variable) -> Term:
            return (
                value
                if v.number == feature.variable
                else v
                if v.number < len(root.types)
                else ANONYMOUS
            )

        return tuple(substituted(feature.test, term))

    return write


def outcomes(kind: int) -> list[Feature]:
    """The first is the reward, which has a value wherever the effect is certain."""

    def call(name: str) -> Write:
        return lambda w, *terms: (library_call(name, terms),)

    names = {"move_reward": True, "move_wins": False, "move_loses": False}
    return [
        Feature(name[5:], (action_type(kind),), is_number, COST + 2, call(name))
        for name, is_number in names.items()
    ]


def after(kind: int, f: Feature) -> Feature:
    """A number of the state that the action leads to."""

    def body(w: Writer, action: Term, value: Term) -> Test:
        return (library_call("after_move", (action, goal(f.write(w, ANONYMOUS, value)))),)

    def write(w: Writer, action: Term, value: Term) -> Test:
        return (Atom(w.define(f"{f.name}_after", ["action", f.value_name], body), (action, value)),)

    name, cost = f"{f.name}_after", COST + f.cost
    return Feature(name, (action_type(kind),), True, cost, write, source=body, noun=f.value_name)


def searches(kind: int, fluent: Term, roots: Sequence[Root]) -> Iterator[Feature]:
    """The moves left, after this one, to the goal or to where something else can be done."""
    patterns = {root.head.name: substituted(root.head, lambda _: ANONYMOUS) for root in roots}
    wants: dict[str, Term] = {"goal": "solved", "work": ANONYMOUS}
    for name, wanted in (wants | patterns).items():

        def body(w: Writer, action: Term, value: Term, wanted: Term = wanted) -> Test:
            return (library_call("moves_until", (action, fluent, wanted, value)),)

        def write(w: Writer, *terms: Term, name: str = name, body: Write = body) -> Test:
            return (Atom(w.define(f"moves_to_{name}", ["action", "moves"], body), terms),)

        yield Feature("moves", (action_type(kind),), True, COST + 2, write)


def indicator(name: str, arity: int) -> Term:
    return Compound("/", (name, arity))
