"""A problem's goal, with its quantifiers spelt out over the objects."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from rrl.errors import RRLError
from rrl.formats.pddl_model import (
    FALSE,
    TRUE,
    Atom,
    Comparison,
    Formula,
    Junction,
    Operation,
    PDDLDomain,
    Problem,
    Quantified,
    conjuncts,
    junction,
)

MAX_CASES = 2_000_000


def ground_goals(problem: Problem, domain: PDDLDomain) -> list[Formula]:
    """Return parts that must all hold. Most are literals, which is what rules can test.

    Within a quantifier or a choice, what no action changes is decided now.
    """
    init, cases = set(problem.init), itertools.count()

    def ground(formula: Formula, values: Mapping[str, str]) -> Formula:
        match formula:
            case Junction(is_and, parts):
                return junction(is_and, (ground(part, values) for part in parts))
            case Quantified(is_forall, _, body):
                return junction(is_forall, (ground(body, x) for x in bindings(formula, values)))
        literal: Atom | Comparison = _with_values(formula, values)
        if isinstance(literal, Comparison) or literal.name in domain.changing:
            return literal
        is_true = (
            len(set(literal.args)) == 1
            if literal.name == "="
            else literal._replace(holds=True) in init
        )
        return TRUE if is_true == literal.holds else FALSE

    def bindings(formula: Quantified, values: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
        types = formula.variables.values()
        ranges = [[x for x, own in problem.objects.items() if domain.is_a(own, t)] for t in types]
        for objects in itertools.product(*ranges):
            if next(cases) == MAX_CASES:
                raise RRLError(
                    f"{problem.path}: the goal's quantifiers have over {MAX_CASES:,} cases"
                )
            yield {**values, **dict(zip(formula.variables, objects, strict=True))}

    parts = (
        x if isinstance(x, Atom) and x.name != "=" else ground(x, {})
        for x in conjuncts(problem.goal)
    )
    return [goal for part in parts for goal in conjuncts(part)]


def _with_values(piece: Any, values: Mapping[str, str]) -> Any:
    if isinstance(piece, Atom):
        return piece._replace(args=tuple(values.get(arg, arg) for arg in piece.args))
    if isinstance(piece, Comparison | Operation):
        return piece._replace(parts=tuple(_with_values(part, values) for part in piece.parts))
    return piece
