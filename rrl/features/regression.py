"""Longer conditions from shorter rules. `prolog/bridge/regression.pl` says how."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rrl import engine
from rrl.features.candidates import Language
from rrl.logic.complexity import literal_count
from rrl.logic.literals import read_literal, renumbered
from rrl.logic.rules import Condition, Rule
from rrl.logic.scopes import Scope
from rrl.logic.terms import variables_in
from rrl.world import State

MAX_LITERALS = 14
_SAMPLE = 12


def links(language: Language, states: Sequence[State]) -> list[str]:
    """Return the fixed relations that a rule may move along."""
    sample = sorted(states, key=lambda state: -len(state.facts))[:: len(states) // _SAMPLE or 1]
    found = (engine.ask("regression:links", language.module, x.parameters, x.facts) for x in sample)
    return sorted({link for each in found for link in each})


class Regression:
    """Regresses rules through the actions of a world, as far as its schemas are known."""

    def __init__(self, language: Language, links: Sequence[str], *, is_cheap: bool) -> None:
        """If `is_cheap`, its conditions cost less than their length says."""
        self._is_cheap, self._links = is_cheap, list(links)
        self._module, self._roots = (
            language.module,
            {root.head.form: root for root in language.roots},
        )
        self._known: dict[tuple[Rule, bool], list[Rule]] = {}
        self.first_rules = list(self._rules(engine.ask("regression:goal_tests", self._module)))
        """Those that need no labels: an action that meets a goal, and any action."""
        self.first_rules += [Rule(Scope.of(root)) for root in language.roots]

    def preparing(self, rules: Iterable[Rule], *, of_tests: bool = False) -> list[Rule]:
        """Return the rules for actions that make any of these legal, or also make it fire."""
        found = []
        for rule in rules:
            if any(condition.cost for condition in rule.conditions):
                continue  # what a derived feature needs is not known
            if (rule, of_tests) not in self._known:
                asked = self._module, rule.clause(), self._links, of_tests
                tests = engine.ask("regression:regressions", *asked)
                self._known[rule, of_tests] = list(self._rules(tests))
            found += self._known[rule, of_tests]
        return list(dict.fromkeys(found))

    def _rules(self, tests: list[list[Any]]) -> Iterator[Rule]:
        for head, goals in tests:
            arguments = list(variables_in(head))
            # An action that is declared with a pattern inside it gets no regressed rule.
            if root := self._roots.get(read_literal(head, dict.fromkeys(arguments, 0)).form):
                numbers = dict(zip(arguments, root.head.variables, strict=True))
                for variable in variables_in(goals):
                    numbers.setdefault(variable, len(root.types) + len(numbers))
                test = renumbered((read_literal(goal, numbers) for goal in goals), len(root.types))
                if literal_count(test) <= MAX_LITERALS:
                    yield Rule(Scope.of(root), (Condition(test, regressed=self._is_cheap),))
