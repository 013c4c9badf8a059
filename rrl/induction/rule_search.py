"""The shortest ordered list of rules with little regret, given each action's.

In each state the first rule that proposes an action decides. Since objects' names are arbitrary,
the state's regret is then the mean of those actions'. A list is scored by

    log(mean regret + NEGLIGIBLE) + penalty * complexity

so that each test must remove a share of the regret that remains. Noise buys few tests that way,
while a rare true exception is still worth a rule once the rest is exact. Lower is better.
"""

import copy
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rrl.arrays import Bits, Floats
from rrl.features.conditions import Conditions
from rrl.features.table import Table
from rrl.induction.local_search import climb, put, reordered, without_a_condition, without_a_rule
from rrl.induction.rule_table import RuleTable
from rrl.logic.rules import RULE_PRICE, Rule, Rules

BEAM = 5
MAX_CONDITIONS = 5
MAX_RULES = 12
NEGLIGIBLE = 0.01


class _Draft(NamedTuple):
    """A rule as a root's number and columns of its table. Column `~c` is the negation of `c`."""

    kind: int
    columns: frozenset[int] = frozenset()


def total_complexity(rules: Rules) -> float:
    return sum(rule.complexity for rule in rules)


class RuleSearch:
    def __init__(
        self,
        candidates: Sequence[Conditions],
        table: Table,
        regrets: Floats,
        weights: Floats,
        *,
        trust: Floats | None = None,
        noise: float = 0,
        penalty: float = 0.1,
    ) -> None:
        """Take a regret for each example, about 1 for a wasted step, and a weight for each state.

        States that no test tells apart become one. Their regrets are averaged, by `trust`, and
        differences up to `noise` are ignored.
        """
        self.candidates, self.table, self.penalty = candidates, table, penalty
        self.weights = self._class_weights(weights)
        trust = np.ones(len(regrets)) if trust is None else trust
        self._kinds, self._floors = RuleTable.of(candidates, table, regrets, trust, noise)
        self._numbers = [{c.test: i for i, c in enumerate(each.items)} for each in candidates]
        self._outcomes: dict[Rule, Floats] = {}
        totals = sum(
            kind.totals(np.arange(len(kind.bits)), len(self.weights)) for kind in self._kinds
        )
        self._default = np.divide(*np.asarray(totals))

    def _class_weights(self, weights: Floats) -> Floats:
        # A kind of state that is rare here may be common in a larger world.
        roots: Floats = np.sqrt(np.bincount(self.table.state_classes, weights))
        return roots / float(roots.sum())

    def changed(
        self, *, weights: Floats | None = None, penalty: float | None = None
    ) -> "RuleSearch":
        """Return the same search with other weights for the states, or another penalty."""
        search = copy.copy(self)
        search.weights = self.weights if weights is None else self._class_weights(weights)
        search.penalty = self.penalty if penalty is None else penalty
        return search

    def regret(self, rules: Rules) -> float:
        return float(self.weights @ self._class_regrets(rules))

    def floor(self) -> float:
        """Return the mean regret that no list of these tests avoids. `regret` is on top of it."""
        return float(self.weights @ self._floors)

    def is_exact(self, rules: Rules) -> bool:
        return self.regret(rules) < NEGLIGIBLE / 2 and self.floor() < NEGLIGIBLE

    def score(self, rules: Rules) -> float:
        return math.log(self.regret(rules) + NEGLIGIBLE) + self.penalty * total_complexity(rules)

    def restated(self, rules: Rules) -> Rules:
        """Return as much of some rules as these candidates can say, in the simplest terms."""
        kinds = {each.scope.root: each.scope for each in self.candidates}
        moved = (rule.within(kinds[rule.scope.root]) for rule in rules)
        return tuple(self._rule(draft) for draft in map(self._draft, moved) if draft)

    def best(self, known: Rules = (), tolerances: Sequence[float] = (0.05, 0.4)) -> Rules:
        """Return the best list found, from `known` rules and from none."""
        lists = [self.improve(self.restated(known))] if known else []
        for tolerance in tolerances:
            lists.append(self.improve(self.cover(tolerance)))
            if min(map(self.regret, lists)) < NEGLIGIBLE / 2:
                break
        return min(lists, key=self.score)

    def cover(self, tolerance: float) -> Rules:
        """Keep taking the rule that decides most states with a regret under `tolerance`."""
        rules: Rules = ()
        while len(rules) < MAX_RULES:
            weights = self._undecided(rules)
            charge = tolerance * self.penalty * (NEGLIGIBLE + 0.1 * weights.sum())
            if not (best := self._best_rule(weights, np.full(len(weights), tolerance), charge)):
                break
            rules += (best,)
        return rules

    def improve(self, rules: Rules) -> Rules:
        """Climb: learn each rule again knowing those after it, and try a new one at each place."""
        turns = itertools.count()

        def relearned(rules: Rules) -> Iterator[Rules]:
            for turn in itertools.islice(turns, 2 * len(rules) + 1):
                place, instead = divmod(turn % (2 * len(rules) + 1), 2)
                stakes = (
                    self._undecided(rules[:place]),
                    self._class_regrets(rules[place + instead :]),
                )
                best = self._best_rule(
                    *stakes, 0.7 * self.penalty * (self.regret(rules) + NEGLIGIBLE)
                )
                if best and best not in rules:
                    yield self.prune(put(best, place, rules, instead=bool(instead)))

        return climb(self.prune(rules), relearned, self._is_better)

    def prune(self, rules: Rules) -> Rules:
        def best_edit(rules: Rules) -> list[Rules]:
            edits = without_a_rule(rules) + without_a_condition(rules) + reordered(rules)
            return [min(edits, key=self.score, default=rules)]

        return climb(rules, best_edit, self._is_better)

    def rivals(self, rules: Rules) -> list[Rules]:
        """Return lists that score nearly as well with one test swapped, the best first.

        The regrets cannot tell them from the given list, so only playing them can.
        """
        found = []
        for place, (number, columns) in enumerate(filter(None, map(self._draft, rules))):
            kind, rows = self._kinds[number], self._kinds[number].rows(columns)
            stakes = self._undecided(rules[:place]), self._class_regrets(rules[place + 1 :])
            for column in sorted(columns):
                rest = _Draft(number, columns - {column})
                gains, _ = kind.refinements(rest.columns, *stakes)
                gains -= self.penalty * NEGLIGIBLE * kind.prices
                swaps = (
                    self._refined(rest, i) for i in np.argsort(-gains, kind="stable")[:4].tolist()
                )
                others = (x for x in swaps if not np.array_equal(kind.rows(x.columns), rows))
                found += [
                    put(self._rule(x), place, rules, instead=True)
                    for x in itertools.islice(others, 1)
                ]
        limit = self.score(rules) + self.penalty
        return sorted((rival for rival in found if self.score(rival) < limit), key=self.score)

    def proposed(self, rule: Rule) -> tuple[int, Bits]:
        """Return the number of a rule's root, and which of that root's examples it proposes."""
        kind = self._kind(rule)
        bits, numbers = self.table.bits[kind], self._numbers[kind]
        wanted = np.array([c.holds for c in rule.conditions], np.bool_)
        return kind, np.asarray(
            (bits[:, [numbers[c.test] for c in rule.conditions]] == wanted).all(axis=1)
        )

    def _is_better(self, rules: Rules, other: Rules) -> bool:
        return len(rules) <= MAX_RULES and self.score(rules) < self.score(other) - 1e-9

    def _kind(self, rule: Rule) -> int:
        return next(
            i for i, each in enumerate(self.candidates) if each.scope.root == rule.scope.root
        )

    def _draft(self, rule: Rule) -> _Draft | None:
        """Leave out conditions that are no candidates. A rule that never fires has no draft."""
        kind, columns = self._kind(rule), set[int]()
        for condition in rule.conditions:
            if (test := self._numbers[kind].get(condition.test)) is not None:
                if (column := self._kinds[kind].columns[test]) is not None:
                    columns.add(column if condition.holds else ~column)
                elif (self.table.bits[kind][:1, test] != condition.holds).any():
                    return None
        return _Draft(kind, frozenset(columns))

    def _rule(self, draft: _Draft) -> Rule:
        each, tests = self.candidates[draft.kind], self._kinds[draft.kind].tests
        ordered = sorted(draft.columns, key=lambda c: max(c, ~c))
        items = (
            each.items[tests[c]] if c >= 0 else each.items[tests[~c]].negated() for c in ordered
        )
        return Rule(each.scope, tuple(items))

    def _refined(self, draft: _Draft, index: int) -> _Draft:
        size = len(self._kinds[draft.kind].tests)
        return _Draft(draft.kind, draft.columns | {index if index < size else ~(index - size)})

    def _outcome(self, rule: Rule) -> Floats:
        """The rule's regret in each class of states; not a number where it proposes nothing."""
        if rule not in self._outcomes:
            draft, kind = self._draft(rule), self._kinds[self._kind(rule)]
            rows = kind.rows(draft.columns) if draft else np.zeros(0, np.intp)
            with np.errstate(invalid="ignore"):
                self._outcomes[rule] = np.divide(*kind.totals(rows, len(self.weights)))
        return self._outcomes[rule]

    def _class_regrets(self, rules: Rules) -> Floats:
        regrets: Floats = self._default
        for rule in reversed(rules):
            outcome = self._outcome(rule)
            regrets = np.where(np.isnan(outcome), regrets, outcome)
        return regrets

    def _undecided(self, rules: Rules) -> Floats:
        weights = self.weights
        for rule in rules:
            weights = weights * np.isnan(self._outcome(rule))
        return weights

    def _best_rule(self, weights: Floats, otherwise: Floats, charge: float) -> Rule | None:
        """Beam search for the rule that gains most on the regret that states `otherwise` have."""
        best, best_gain = None, 1e-12
        stake = float(weights @ otherwise)
        if stake <= charge * RULE_PRICE:
            return None
        caution = 2 * stake / weights.sum()
        for number, kind in enumerate(self._kinds):
            beam = [_Draft(number)]
            gain = (
                np.nansum(weights * (otherwise - self._outcome(self._rule(beam[0]))))
                - charge * RULE_PRICE
            )
            if gain > best_gain:
                best, best_gain = beam[0], gain
            for _ in range(MAX_CONDITIONS if kind.bits.size else 0):
                options: dict[_Draft, tuple[float, float]] = {}
                for draft in beam:
                    gains, hopes = kind.refinements(draft.columns, weights, otherwise)
                    # Like recall times precision: what it may gain, and at how little harm.
                    promise = hopes**2 / (hopes + caution * (hopes - gains) + 1e-12)
                    size = RULE_PRICE + sum(
                        kind.complexities[max(c, ~c)] for c in sorted(draft.columns)
                    )
                    charges = charge * (size + kind.prices)
                    gains, hopes, promise = (
                        gains - charges,
                        hopes - charges - charge,
                        promise - charges,
                    )
                    if gains.max() > best_gain + 1e-9:
                        best, best_gain = self._refined(draft, int(gains.argmax())), gains.max()
                    hopeful = np.flatnonzero(hopes > best_gain)
                    for i in hopeful[np.argsort(-promise[hopeful], kind="stable")[:BEAM]].tolist():
                        options[self._refined(draft, i)] = promise[i], hopes[i]
                alive = [draft for draft, (_, hope) in options.items() if hope > best_gain]
                beam = sorted(alive, key=lambda draft: -options[draft][0])[:BEAM]
        return best and self._rule(best)
