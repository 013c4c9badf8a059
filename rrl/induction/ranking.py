"""Changes that make a rule choose better among its actions: the nearest, or the most.

They gain little in a small problem and much in a large one, so only play can judge them.
"""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from rrl.induction.local_search import put
from rrl.logic.literals import Atom, Key, Test, Toward, as_goal, renumbered, variables
from rrl.logic.rules import Condition, Rule, Rules
from rrl.logic.scopes import Scope
from rrl.logic.terms import Compound, Term, Variable

KEY_PRICE = 0.15
"""Low, since a key only breaks ties, and so can hardly make a list fail."""


def with_a_key(rules: Rules) -> list[Rules]:
    return [put(x, i, rules, instead=True) for i, rule in enumerate(rules) for x in _keyed(rule)]


def merged(rules: Rules) -> list[Rules]:
    """Let two rules that move along one relation become one, for the nearest place of either."""
    found = []
    for (i, first), (j, second) in itertools.combinations(enumerate(rules), 2):
        if first.scope.root == second.scope.root and (both := _either(first, second)):
            found += [put(both, i, rules[:j] + rules[j + 1 :], instead=True)]
            found += [put(both, j - 1, rules[:i] + rules[i + 1 :], instead=True)] * (j > i + 1)
    return found


def _keyed(rule: Rule) -> Iterator[Rule]:
    size = len(rule.scope.types)
    for old in () if any(c.cost for c in rule.conditions) or rule.written else rule.conditions:
        *others, last = old.test
        value = Variable(max([size - 1, *variables(old.test)]) + 1)
        cost = old.complexity(rule.scope) + KEY_PRICE
        rest = tuple(c for c in rule.conditions if c != old)
        if old.holds and isinstance(last, Toward):
            test = (*others, Atom("steps_toward", (*last.args, value)), Key.of(value))
            yield Rule(rule.scope, (*rest, _key(test, size, cost, "steps")))
        elif old.holds and not any(isinstance(x, Toward) for x in others):
            for counted in sorted({v for v in variables(old.test) if v >= size})[:2]:
                # The test stays, in one piece with the key: it saves counting for every action.
                count = Atom("number_of", (Variable(counted), as_goal(old.test), value))
                test = (*old.test, *renumbered([count, Key.of(value)], size, value.number))
                yield Rule(rule.scope, (*rest, _key(test, size, cost, "count").negated()))


def _key(test: Test, size: int, cost: float, word: str) -> Condition:
    """The `word` names the key's value, which is the last new variable."""
    count = len({v for v in variables(test) if v >= size})
    return Condition(test, types=("",) * (count - 1) + (word,), cost=cost)


def _either(first: Rule, second: Rule) -> Rule | None:
    """Each must have no test but `toward`. The second's variables are moved past the first's."""
    tests = [
        x.scope.closed(c.test)
        for x in (first, second)
        for c in x.conditions
        if c.holds and len(x.conditions) == 1
    ]
    if len(tests) < 2 or any(len(x) > 1 or not isinstance(x[0], Toward) for x in tests):
        return None
    scope, size = Scope.of(first.scope.root), len(first.scope.root.types)
    (one,) = renumbered(tests[0], size)
    (other,) = renumbered(tests[1], size, max(one.variables) + 1)
    if one.args[:3] != other.args[:3] or not isinstance(place := other.args[3], Variable):
        return None
    goal = _or(one.args[4], other.replaced(place.number, one.args[3]).args[4])
    test = renumbered([Toward("toward", (*one.args[:4], goal))], size)
    return Rule(scope, (replace(first.conditions[0], test=test, types=()),))


def _or(first: Term, second: Term) -> Term:
    if isinstance(first, Compound) and first.name == ";":
        return Compound(";", (first.args[0], _or(first.args[1], second)))
    return Compound(";", (first, second))
