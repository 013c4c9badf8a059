"""A list of rules that is built backwards from the goal, as a teleo-reactive program is.

It begins with the actions that meet a goal. While there are states where no rule fires, it adds
a rule that prepares for one that it has, if the list then goes on from those states to meet a
goal. Such a list may be far longer than any that fitting finds, and climbing then shortens it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rrl.arrays import Indices
from rrl.features import FeatureMatrix
from rrl.features.conditions import Conditions
from rrl.features.regression import Regression
from rrl.features.table import Table
from rrl.induction.local_search import climb, without_a_literal
from rrl.logic.literals import Toward
from rrl.logic.rules import Rule, Rules, rule_clauses
from rrl.logic.scopes import Scope
from rrl.search.simulator import Trial, play_game
from rrl.world import State, World

MAX_RULES = 20
PLAYS, PLAY_STEPS = 30, 40
"""Games in which a new rule must lead to a goal, in all but a fifteenth."""
THRIFT, FAR = 0.1, 0.5
"""What a unit of complexity takes from the logarithm of the states where a rule fires, and
what is added if it works at any distance."""


@dataclass
class Chaining:
    world: World
    matrix: FeatureMatrix
    regression: Regression
    rng: np.random.Generator
    is_late: Callable[[], bool]

    def rules(self, states: Sequence[State]) -> Rules:
        """The states should lie at every distance from a goal."""
        stuck = [states[i] for i in self.rng.permutation(len(states))]
        rules: Rules = ()
        while stuck and len(rules) < MAX_RULES and not self.is_late():
            for rule, fires in self._ranked(rules, stuck):
                if self._meets_goals((*rules, rule), [stuck[i] for i in fires[:PLAYS]]):
                    rules = (*rules, self._shortest(rule, states))
                    stuck = [stuck[i] for i in np.delete(np.arange(len(stuck)), fires)]
                    break
            else:
                break
        return rules

    def _ranked(self, rules: Rules, states: Sequence[State]) -> Iterator[tuple[Rule, Indices]]:
        """Yield each rule that could come next, and where it fires: the most general first."""
        firsts = [rule for rule in self.regression.first_rules if rule.conditions]
        new = [
            x for x in [*firsts, *self.regression.preparing(rules, of_tests=True)] if x not in rules
        ]
        owners, proposals = self._proposals(new, states)
        found = []
        for rule, examples in proposals.items():
            if (fires := np.unique(owners[examples])).size:
                goes_far = isinstance(rule.conditions[0].test[-1], Toward)
                worth = np.log(len(fires)) - THRIFT * rule.complexity + FAR * goes_far
                found.append((rule not in firsts, -worth, rule, fires))
        return (each[2:] for each in sorted(found, key=lambda each: each[:2]))

    def _shortest(self, rule: Rule, states: Sequence[State]) -> Rule:
        """Leave out literals that make no difference, or every later rule would inherit them."""

        def alike(rule: Rule) -> list[Rule]:
            shorter = [x for (x,) in without_a_literal((rule,))]
            for some in states[::10], states:  # a few states refute most
                if shorter:
                    _, proposals = self._proposals([rule, *shorter], some)
                    shorter = [x for x in shorter if np.array_equal(proposals[x], proposals[rule])]
            return shorter

        return climb(rule, alike, lambda *_: True)

    def _proposals(
        self, rules: Sequence[Rule], states: Sequence[State]
    ) -> tuple[Indices, dict[Rule, Indices]]:
        """Return the state of each example, and the examples that each rule proposes."""
        roots = self.matrix.language.roots
        kinds = [[rule for rule in rules if rule.scope.root == root] for root in roots]
        candidates = [
            Conditions(Scope.of(root), tuple(rule.conditions[0] for rule in own))
            for root, own in zip(roots, kinds, strict=True)
        ]
        table = Table.of(self.matrix, candidates, states)
        return table.owners, {
            rule: examples[column]
            for own, examples, bits in zip(kinds, table.examples, table.bits, strict=True)
            for rule, column in zip(own, bits.T, strict=True)
        }

    def _meets_goals(self, rules: Rules, states: Sequence[State]) -> bool:
        clauses, failures = rule_clauses(rules), 0
        for number, state in enumerate(states):
            luck = 0 if self.world.capabilities.deterministic else number + 1
            trial = Trial(state, luck, PLAY_STEPS, is_strict=True)
            failures += play_game(self.world, clauses, trial, True).unmet >= 1
            if failures > len(states) // 15:
                return False
        return True
