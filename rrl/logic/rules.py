"""Ordered lists of rules, and how they read as text and as Prolog."""

import itertools
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from rrl.logic.complexity import Prices, complexity
from rrl.logic.definitions import Definition, definition_clauses, namer, readable_names, renamed
from rrl.logic.literals import (
    Atom,
    Equality,
    Key,
    Literal,
    Namer,
    Negation,
    Test,
    renumbered,
    variables,
)
from rrl.logic.scopes import Scope
from rrl.logic.terms import Compound, Term, Variable, show, substituted

ARITHMETIC = "<", ">", "=<", ">=", "=:="
RULE_PRICE = 0.75
NEGATION_PRICE = 0.02
"""Only enough to break a tie: what holds is easier to read than what fails."""
# An equality folds into the head, and a threshold is apt to suit one size of world only.
PRICES = Prices(0.5, 0.5, variable=0.05, held=0.25, equality=-0.15, threshold=0.75, comparison=0.25)
# A regressed rule is more likely a true cause than its length says.
REGRESSED_PRICES = Prices(0.5, 0.35, long=-0.3, negation=0.2, toward=0.4)


class Condition(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """A test whose new variables are its own, and whether it must hold or must fail.

    One that ends in a `Key` ranks actions, by the least value if it `holds` and else the greatest.
    An action for which it has no value is not proposed.
    """

    test: Test
    holds: bool = True
    regressed: bool = False
    types: tuple[str, ...] = ()
    """Of its new variables, to name them by."""
    cost: float = 0
    """Its complexity, if it is of derived features."""
    definitions: tuple[Definition, ...] = ()

    @property
    def is_key(self) -> bool:
        return isinstance(self.test[-1], Key)

    def negated(self) -> "Condition":
        return replace(self, holds=not self.holds)

    def complexity(self, scope: Scope) -> float:
        prices = REGRESSED_PRICES if self.regressed else PRICES
        return self.cost or complexity(self.test, scope, prices)


class Clause(NamedTuple):
    head: Atom
    tests: Test
    keys: Test
    """The goals that give each key its value, each followed by that key."""
    name: Namer


class Written(Struct, frozen=True, cache_hash=True):
    """A rule as somebody wrote it. Its goals run in that order, since one may guard the next."""

    head: Atom
    tests: Test
    keys: Test
    types: tuple[str, ...]
    """Of each variable, to name it by."""
    is_query: bool
    """Whether any order of its goals means the same."""


class Rule(Struct, frozen=True, cache_hash=True, dict=True, omit_defaults=True):
    """Proposes each legal action that matches its root's head and meets its conditions."""

    scope: Scope
    """The root, and its *givens*: literals with one solution, which name things for conditions."""
    conditions: tuple[Condition, ...] = ()
    written: Written | None = None
    """If so, that is what runs, and the conditions only stand for it in learning."""

    @cached_property
    def complexity(self) -> float:
        prices = (
            c.complexity(self.scope) + NEGATION_PRICE * (not c.holds) for c in self.conditions
        )
        return RULE_PRICE + sum(prices)

    def within(self, scope: Scope) -> "Rule":
        """Return the same rule for another scope of the same root."""
        if scope == self.scope:
            return self
        moved = (replace(c, test=scope.opened(self.scope.closed(c.test))) for c in self.conditions)
        return Rule(scope, tuple(moved))

    @cached_property
    def parts(self) -> Clause:
        """The rule as one clause, with only the givens that it needs.

        Equalities are folded into the head: `move(C,D) if D == floor` is `move(C,floor)`.
        """
        if own := self.written:
            name = namer(own.head, own.tests + own.keys, dict(enumerate(own.types)))
            return Clause(own.head, own.tests, own.keys, name)
        root, size = self.scope.root, len(self.scope.types)
        types, ranking = dict(enumerate(self.scope.types)), 0
        body: Test = ()
        for condition in sorted(self.conditions, key=lambda c: 2 if c.is_key else not c.holds):
            test = renumbered(condition.test, size, first := max([size - 1, *variables(body)]) + 1)
            types |= dict(enumerate(condition.types, first))
            if condition.is_key:
                body += (*test[:-1], Key("least" if condition.holds else "greatest", test[-1].args))
                ranking += len(test)
            else:
                body += test if condition.holds else (Negation.of(test),)
        needed, known, introducers = set(variables(body)), set(root.head.variables), []
        for literal in (*root.query, *self.scope.held):
            introducers.append((literal, set(literal.variables) - known))
            known.update(literal.variables)
        for literal, introduced in reversed(introducers):
            if introduced & needed:
                needed.update(literal.variables)
                body = (literal, *body)
        head, body = _folded(root.head, body)
        split = len(body) - ranking
        return Clause(head, body[:split], body[split:], namer(head, body, types))

    def texts(self) -> tuple[str, str, str]:
        """Write its head, its tests, and its keys, whose goals are written as functions."""
        head, tests, goals, name = self.parts
        values: dict[Variable, Term] = {Variable(v): Variable(v) for v in variables([head, *tests])}
        keys, functions = [], _functions(goals, set(variables([head, *tests])))
        for goal in goals:
            *inputs, last = substituted(goal.args, lambda v: values.get(v, v)) or [""]
            if isinstance(goal, Key):
                keys.append(f"by {goal.name} {show(last, name)}")
            elif goal in functions and isinstance(last, Variable):
                values[last] = Compound(goal.name, tuple(inputs))
            else:
                tests += (substituted(goal, lambda v: values.setdefault(v, v)),)
        conditions = ", ".join(show(literal, name, negation="not") for literal in tests)
        return head.text(name), conditions, ", then ".join(keys)

    def __str__(self) -> str:
        head, conditions, keys = self.texts()
        rest = ", ".join(filter(None, [conditions and f"if {conditions}", keys]))
        return f"{head} {rest}".strip() + "."

    @cached_property
    def _clause(self) -> str:
        """What follows the rule's number. What does not depend on the action comes first."""
        head, tests, ranking, name = self.parts
        readings = tuple(x for x in ranking if not isinstance(x, Key))
        if self.written:
            free = itertools.takewhile(lambda x: set(head.variables).isdisjoint(x.variables), tests)
            count = len(list(free))
            first, rest = tests[:count], tests[count:]
        else:
            first, rest, readings = *self._hoisted(head, tests + readings), ()
        early, late = ([x.text(name) for x in part] for part in (first, rest))
        if self.written and not self.written.is_query:  # so that no planner reorders them
            early, late = ([f"call(({', '.join(part)}))"] * bool(part) for part in (early, late))
        late += [x.text(name) for x in readings]
        if keys := [x.text(name) for x in ranking if isinstance(x, Key)]:
            late.append(f"ranked_by([{', '.join(keys)}])")
        goals = [*early, f"legal({head.text(name)})", *late]
        return f"{head.text(name)}) :-\n    " + ",\n    ".join(goals) + ".\n"

    def _hoisted(self, head: Atom, body: Test) -> tuple[Test, Test]:
        early, late, bound = list[Literal](), list[Literal](), set(head.variables)
        is_derived = any(condition.cost for condition in self.conditions)
        for literal in body:
            if bound.isdisjoint(literal.variables) and (
                is_derived or not (late or isinstance(literal, Negation))
            ):
                early.append(literal)
            else:
                late.append(literal)
                bound.update(literal.variables)
        return tuple(early), tuple(late)

    def clause(self, number: int = 1) -> str:
        return f"policy_rule({number}, {self._clause}"


Rules: TypeAlias = tuple[Rule, ...]
"""The first rule that proposes a legal action decides."""


def definitions_of(rules: Rules) -> list[Definition]:
    return [each for rule in rules for c in rule.conditions for each in c.definitions]


def readable(rules: Rules, taken: Collection[str]) -> Rules:
    """Return the same rules, with a name of its own for each derived predicate."""
    tests = (c.test for rule in rules for c in rule.conditions if c.cost)
    names = readable_names(definitions_of(rules), tests, taken)

    def named(c: Condition) -> Condition:
        return replace(c, test=renamed(c.test, names), definitions=renamed(c.definitions, names))

    def own(x: Written | None) -> Written | None:
        return x and replace(x, tests=renamed(x.tests, names), keys=renamed(x.keys, names))

    return tuple(Rule(x.scope, tuple(map(named, x.conditions)), own(x.written)) for x in rules)


def rule_clauses(rules: Rules) -> str:
    clauses = [rule.clause(number) for number, rule in enumerate(rules, 1)]
    definitions = definition_clauses(definitions_of(rules))
    return (
        "\n".join([*clauses, *[definitions] * bool(definitions)]) or "policy_rule(1, _) :- fail.\n"
    )


def _functions(goals: Test, known: set[int]) -> set[Literal]:
    """Return the goals of keys whose last argument is new, and is read only as a key's value is."""
    functions, read, tested = set[Literal](), set[int](), set[int]()
    for place, goal in reversed(list(enumerate(goals))):
        last = goal.args[-1] if goal.args else None
        earlier = known.union(variables(goals[:place]), goal.variables[:-1])
        is_call = isinstance(goal, Atom) and goal.name not in ("=", "is")
        if is_call and isinstance(last, Variable) and last.number in read - tested - earlier:
            functions.add(goal)
        is_arithmetic = isinstance(goal, Key) or goal.name in ARITHMETIC
        (read if is_arithmetic or goal in functions else tested).update(goal.variables)
    return functions


def _folded(head: Atom, body: Test) -> tuple[Atom, Test]:
    for place, literal in enumerate(body):
        sides = [side for side in literal.args if isinstance(side, Variable)]
        if isinstance(literal, Equality) and sides and len(set(literal.args)) == 2:
            old = max(sides, key=lambda v: (v.number in head.variables, v.number))
            (new,) = set(literal.args) - {old}
            rest = tuple(x.replaced(old.number, new) for x in body[:place] + body[place + 1 :])
            return _folded(head.replaced(old.number, new), rest)
    return head, body
