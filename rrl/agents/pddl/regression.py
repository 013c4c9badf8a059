"""Longer tests from shorter rules. `prolog/bridge/regression.pl` says how."""

from collections.abc import Iterator, Sequence
from typing import Any

from rrl import engine
from rrl.engine.terms import Compound, Term, Variable, show
from rrl.induction.rules import Condition, Rule
from rrl.language import Literal, Scope
from rrl.language.bias import literal_of
from rrl.language.literals import renumbered
from rrl.world import World

MAX_LITERALS = 12


def goal_rules(world: World, scopes: Sequence[Scope]) -> list[Rule]:
    """Return the rules that take an action if it meets a goal. `scopes` has one for each action."""
    return list(_rules(engine.ask("search/regression:goal_tests", world.domain.module), scopes))


def regressed(world: World, rule: Rule, scopes: Sequence[Scope]) -> list[Rule]:
    """Return rules for the actions that prepare for `rule`."""
    tests = engine.ask("search/regression:regressions", world.domain.module, rule.clause(1))
    return list(_rules(tests, scopes))


def _rules(tests: list[list[Any]], scopes: Sequence[Scope]) -> Iterator[Rule]:
    by_head = {scope.root.head.template: scope for scope in scopes}
    for head, goals in tests:
        arguments = _variables(head)
        scope = by_head[literal_of(head, dict.fromkeys(arguments, 0)).template]
        index = dict(zip(arguments, scope.root.head.args, strict=True))
        for variable in _variables(goals):
            index.setdefault(variable, len(scope.types) + len(index))
        test = renumbered((_literal(goal, index) for goal in goals), len(scope.types))
        if sum(literal.template.count("(") for literal in test) <= MAX_LITERALS:
            yield Rule(scope, (Condition(test, True),))


def _variables(term: Term) -> list[Variable]:
    if isinstance(term, Variable):
        return [term]
    parts = term.args if isinstance(term, Compound) else term if isinstance(term, list) else ()
    return [variable for part in parts for variable in _variables(part)]


def _literal(goal: Term, index: dict[Variable, int]) -> Literal:
    """As `literal_of`, but with negations and conjunctions written as people write them."""
    if not (isinstance(goal, Compound) and goal.name in ("\\+", ",", "toward")):
        return literal_of(goal, index)
    parts = [_literal(part, index) for part in goal.args]
    texts = [part.template for part in parts]
    if goal.name == ",":
        template = f"({texts[0]}, {texts[1][1:-1] if texts[1][0] == '(' else texts[1]})"
    elif goal.name == "toward":
        template = f"{show(goal.name)}({','.join(texts)})"
    else:
        template = f"\\+ {texts[0]}"
    return Literal(template, tuple(v for part in parts for v in part.args))
