"""Rules that were read from text, with what the learner needs to know of them.

The terms are those of `prolog/bridge/rules/rule_files.pl`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rrl.logic.definitions import Definition
from rrl.logic.literals import (
    Atom,
    Equality,
    Key,
    Literal,
    Negation,
    Test,
    read_literal,
    renumbered,
    variables,
)
from rrl.logic.rules import Condition, Rule, Written
from rrl.logic.scopes import Root, Scope
from rrl.logic.terms import Compound, Term, Variable, substituted, variables_in

Numbers = dict[Variable, int]


def definitions_from(terms: Sequence[Any]) -> list[Definition]:
    """Return the clauses, with those of each name together."""
    found: dict[str, list[Definition]] = {}
    for head, goals, names in terms:
        numbers = {v: n for n, v in enumerate(dict.fromkeys(variables_in([head, goals])))}
        literal, words = read_literal(head, numbers), _words(names, numbers)
        body, own = _test(goals, numbers), found.setdefault(literal.name, [])
        types = tuple(words.get(number, "") for number in numbers.values())
        own.append(
            Definition(literal.name, Atom(literal.name, literal.args), body, types, len(own))
        )
    return [each for own in found.values() for each in own]


def rule_from(term: Any, roots: Sequence[Root], definitions: Sequence[Definition]) -> Rule:
    """Return a rule that runs as it is written."""
    head, goals, keys, names, kind = term
    numbers = {v: n for n, v in enumerate(dict.fromkeys(variables_in([head, goals, keys])))}
    words, ranking, literal = _words(names, numbers), list[Literal](), read_literal(head, numbers)
    for order, reading, expression in keys:
        value = substituted(expression, lambda v: Variable(numbers[v]))
        ranking += [*_test(reading, numbers), Key(order, (value,))]
    types = tuple(words.get(number, "") for number in numbers.values())
    tests, action = _test(goals, numbers), Atom(literal.name, literal.args)
    written = Written(action, tests, tuple(ranking), types, kind == "query")
    root, pairs = next((x, pairs) for x in roots if (pairs := _matched(x.head, head)) is not None)
    is_flat = all(isinstance(x, Variable) or not any(variables_in(x)) for _, x in pairs)
    if kind != "other" and is_flat:
        return Rule(Scope.of(root), _conditions(root, pairs, goals, names), written)
    # The learner could not tell what dropping a part would do, so it sees just one condition.
    body = (*tests, *(x for x in ranking if not isinstance(x, Key))) or (Atom("true"),)
    used = _called(body, definitions)
    cost = 0.5 * (1 + len(body) + len(used))  # about that of a derived feature of this length
    whole = Condition(renumbered(body, 0, len(root.types)), cost=cost, definitions=used)
    return Rule(Scope.of(root), (whole,), written)


def _conditions(
    root: Root, pairs: Iterable[tuple[Variable, Term]], goals: list[Term], names: Sequence[Any]
) -> tuple[Condition, ...]:
    """Split plain tests into conditions that share no variable but the action's."""
    numbers: Numbers = {}
    size, equalities = len(root.types), []
    for slot, argument in pairs:
        if isinstance(argument, Variable) and argument not in numbers:
            numbers[argument] = slot.number
        else:
            other = substituted(argument, lambda v: Variable(numbers[v]))
            equalities.append(Condition((Equality("==", (slot, other)),)))
    for variable in variables_in(goals):
        numbers.setdefault(variable, size + len(numbers))
    words, conditions = _words(names, numbers), []
    for test in _linked(_test(goals, numbers), size):
        types = tuple(words.get(v, "") for v in dict.fromkeys(variables(test)) if v >= size)
        first, *rest = test
        positive = first.args if isinstance(first, Negation) and not rest else test
        conditions.append(Condition(renumbered(positive, size), positive is test, types=types))
    return (*equalities, *conditions)


def _matched(pattern: Term, term: Term) -> list[tuple[Variable, Term]] | None:
    """Pair each variable of an action's pattern with what stands there, if `term` has that form."""
    if isinstance(pattern, Variable):
        return [(pattern, term)]
    (name, slots), (other, arguments) = (
        (x.name, x.args) if isinstance(x, Compound) else (x, ()) for x in (pattern, term)
    )
    if name != other or len(slots) != len(arguments):
        return None
    parts = list(map(_matched, slots, arguments))
    return None if None in parts else [pair for part in parts for pair in part or ()]


def _linked(test: Test, size: int) -> list[Test]:
    """Group the literals that variables from `size` up link together."""
    groups: list[list[int]] = []
    for place, literal in enumerate(test):
        own = {v for v in literal.variables if v >= size}
        near = [g for g in groups if not own.isdisjoint(variables(test[i] for i in g))]
        joined = sorted([place, *(i for group in near for i in group)])
        groups = [group for group in groups if group not in near] + [joined]
    return [tuple(test[i] for i in group) for group in sorted(groups)]


def _called(test: Iterable[Term], definitions: Sequence[Definition]) -> tuple[Definition, ...]:
    names, used = {name for literal in test for name in _names(literal)}, list[Definition]()
    while used != (found := [each for each in definitions if each.name in names]):
        used = found
        names.update(name for each in used for literal in each.body for name in _names(literal))
    return tuple(used)


def _names(term: Term) -> Iterator[str]:
    if isinstance(term, str):
        yield term
    elif isinstance(term, Compound):
        yield term.name
        for argument in term.args:
            yield from _names(argument)


def _test(goals: Iterable[Term], numbers: Numbers) -> Test:
    return tuple(read_literal(goal, numbers) for goal in goals)


def _words(names: Sequence[Any], numbers: Numbers) -> dict[int, str]:
    """Keep the writer's names for the variables, as the words that they are printed from."""
    return {
        numbers[variable]: re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
        for name, variable in names
        if isinstance(variable, Variable) and variable in numbers
    }
