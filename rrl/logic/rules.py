"""Ordered lists of rules, and how they read as text and as Prolog."""

import re
from collections import Counter
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from rrl.logic.complexity import Prices, complexity
from rrl.logic.literals import (
    Atom,
    Equality,
    Namer,
    Negation,
    Test,
    renumbered,
    variables,
)
from rrl.logic.scopes import Scope
from rrl.logic.terms import Variable, show

RULE_PRICE = 0.75
NEGATION_PRICE = 0.02
"""Only enough to break a tie: what holds is easier to read than what fails."""
# An equality folds into the head, and a threshold is apt to suit one size of world only.
PRICES = Prices(0.5, 0.5, variable=0.05, held=0.25, equality=-0.15, threshold=0.75, comparison=0.25)
# A regressed rule is more likely a true cause than its length says.
REGRESSED_PRICES = Prices(0.5, 0.35, long=-0.3, negation=0.2, toward=0.5)


class Condition(Struct, frozen=True, cache_hash=True, omit_defaults=True):
    """A test whose new variables are its own, and whether it must hold or must fail."""

    test: Test
    holds: bool = True
    regressed: bool = False

    def negated(self) -> "Condition":
        return replace(self, holds=not self.holds)

    def complexity(self, scope: Scope) -> float:
        return complexity(self.test, scope, REGRESSED_PRICES if self.regressed else PRICES)


class Rule(Struct, frozen=True, cache_hash=True, dict=True):
    """Proposes each legal action that matches its root's head and meets its conditions."""

    scope: Scope
    """The root, and its *givens*: literals with one solution, which name things for conditions."""
    conditions: tuple[Condition, ...] = ()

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
    def parts(self) -> tuple[Atom, Test]:
        """The head and the body as one clause, with only the givens that it needs.

        Equalities are folded into the head: `move(C,D) if D == floor` is `move(C,floor)`.
        """
        root, size = self.scope.root, len(self.scope.types)
        body: Test = ()
        for condition in sorted(self.conditions, key=lambda condition: not condition.holds):
            test = renumbered(condition.test, size, max([size - 1, *variables(body)]) + 1)
            body += test if condition.holds else (Negation.of(test),)
        needed, known, introducers = set(variables(body)), set(root.head.variables), []
        for literal in (*root.query, *self.scope.held):
            introducers.append((literal, set(literal.variables) - known))
            known.update(literal.variables)
        for literal, introduced in reversed(introducers):
            if introduced & needed:
                needed.update(literal.variables)
                body = (literal, *body)
        return _folded(root.head, body)

    def texts(self, negation: str = "not") -> tuple[str, list[str]]:
        """Write the head, and each literal of the body."""
        (head, body), name = self.parts, self._namer()
        return head.text(name), [show(literal, name, negation=negation) for literal in body]

    def __str__(self) -> str:
        head, body = self.texts()
        return f"{head} if {', '.join(body)}." if body else f"{head}."

    @cached_property
    def _clause(self) -> str:
        """What follows the rule's number. Tests run after `legal/1` binds their inputs."""
        action, goals = self.texts("\\+")
        arguments, body = set(self.scope.root.head.variables), self.parts[1]
        late = (isinstance(x, Negation) or not arguments.isdisjoint(x.variables) for x in body)
        goals.insert([*late, True].index(True), f"legal({action})")
        return f"{action}) :-\n    " + ",\n    ".join(goals) + ".\n"

    def clause(self, number: int = 1) -> str:
        return f"policy_rule({number}, {self._clause}"

    def _namer(self) -> Namer:
        """Name each variable after its type, as in `Block2`; `_` if it is used once."""
        head, body = self.parts
        uses = Counter(variables([head, *body]))
        words = {v: self._word(v) for v in uses if uses[v] > 1 or v in head.variables}
        totals, seen = Counter(words.values()), Counter[str]()
        names = dict.fromkeys(uses, "_")
        for v, word in words.items():
            seen[word] += 1
            names[v] = f"{word}{seen[word]}" if totals[word] > 1 else word
        return names.__getitem__

    def _word(self, variable: int) -> str:
        type_ = self.scope.types[variable].split("|")[0] if variable < len(self.scope.types) else ""
        word = "".join(map(str.capitalize, re.findall("[a-zA-Z]+", type_)))
        return "X" if word in ("", "Any", "Object") else word


Rules: TypeAlias = tuple[Rule, ...]
"""The first rule that proposes a legal action decides."""


def rule_clauses(rules: Rules) -> str:
    clauses = (rule.clause(number) for number, rule in enumerate(rules, 1))
    return "\n".join(clauses) or "policy_rule(1, _) :- fail.\n"


def _folded(head: Atom, body: Test) -> tuple[Atom, Test]:
    for place, literal in enumerate(body):
        sides = [side for side in literal.args if isinstance(side, Variable)]
        if isinstance(literal, Equality) and sides and len(set(literal.args)) == 2:
            old = max(sides, key=lambda v: (v.number in head.variables, v.number))
            (new,) = set(literal.args) - {old}
            rest = tuple(x.replaced(old.number, new) for x in body[:place] + body[place + 1 :])
            return _folded(head.replaced(old.number, new), rest)
    return head, body
