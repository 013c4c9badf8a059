"""The shortest ordered list of rules with little regret, given each action's.

In each state the first rule that proposes an action decides. Since objects' names are arbitrary,
the state's regret is then the mean of those actions'. A list is scored by

    log(mean regret + negligible) + penalty * complexity

so that each test must remove a share of the regret that remains. Noise buys few tests that way,
while a rare true exception is still worth a rule once the rest is exact. Lower is better.
"""

import copy
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rrl.arrays import Bits, Floats
from rrl.features.conditions import Candidates
from rrl.features.table import Table
from rrl.induction.local_search import climb, put, reordered, without_a_condition, without_a_rule
from rrl.induction.rule_table import RuleTable
from rrl.logic.rules import RULE_PRICE, Rule, Rules

BEAM, BEAM_WITH_KEYS = 5, 3
MAX_CONDITIONS = 5
MAX_RULES = 12
MAX_KEYS = 3
FOCUS, CHEAPEST = 12, 60
"""Where columns are many, those that are tried: the best for each slot, and the cheapest."""
NEGLIGIBLE = 0.01


class _Draft(NamedTuple):
    """A rule as a root's number and columns of its table: the tests, sorted, and then the keys."""

    kind: int
    columns: tuple[int, ...] = ()


class _Slot(NamedTuple):
    """Where a column could go: into a rule of a list, between `draft` and the keys `after` it."""

    draft: _Draft
    after: tuple[int, ...]
    place: int
    instead: bool
    stakes: tuple[Floats, Floats]


def total_complexity(rules: Rules) -> float:
    return sum(rule.complexity for rule in rules)


def _promise(gains: Floats, hopes: Floats, weights: Floats, otherwise: Floats) -> Floats:
    """Like recall times precision: what a rule may gain, and at how little harm."""
    caution = 2 * (weights @ otherwise) / weights.sum()
    return np.asarray(hopes**2 / (hopes + caution * (hopes - gains) + 1e-12))


class RuleSearch:
    def __init__(
        self,
        candidates: Sequence[Candidates],
        table: Table,
        regrets: Floats,
        weights: Floats,
        *,
        trust: Floats | None = None,
        noise: float = 0,
        penalty: float = 0.1,
        negligible: float = NEGLIGIBLE,
    ) -> None:
        """Take a regret for each example, about 1 for a wasted step, and a weight for each state.

        States that no test tells apart become one. Their regrets are averaged, by `trust`, and
        differences up to `noise` are ignored.
        """
        self.candidates, self.table, self.penalty = candidates, table, penalty
        self.negligible, self.weights = negligible, self._class_weights(weights)
        self._tiny = min(negligible, NEGLIGIBLE)
        self._doubts = np.ones(len(regrets)) if trust is None else trust, noise
        self._rules: dict[_Draft, Rule] = {}
        kinds, self._floors = RuleTable.of(candidates, table, regrets, *self._doubts)
        self._use(kinds)

    def _class_weights(self, weights: Floats) -> Floats:
        # A kind of state that is rare here may be common in a larger world.
        roots: Floats = np.sqrt(np.bincount(self.table.state_classes, weights))
        return roots / float(roots.sum())

    def changed(
        self,
        *,
        weights: Floats | None = None,
        penalty: float | None = None,
        regrets: Floats | None = None,
    ) -> "RuleSearch":
        """Return the same search with other weights for the states, penalty or regrets."""
        search = copy.copy(self)
        search.weights = self.weights if weights is None else self._class_weights(weights)
        search.penalty = self.penalty if penalty is None else penalty
        if regrets is not None:
            merged, search._floors = RuleTable.merged(self.table, regrets, *self._doubts)
            search._use([replace(kind, regrets=merged[kind.examples]) for kind in self._kinds])
        return search

    def _use(self, kinds: list[RuleTable]) -> None:
        self._kinds = kinds
        self._outcomes: dict[Rule, Floats] = {}
        totals = sum(kind.totals(np.arange(len(kind.bits)), len(self.weights)) for kind in kinds)
        self._default = np.divide(*np.asarray(totals))

    def regret(self, rules: Rules) -> float:
        return float(self.weights @ self._class_regrets(rules))

    def floor(self) -> float:
        """Return the mean regret that no list of these tests avoids. `regret` is on top of it."""
        return float(self.weights @ self._floors)

    def is_exact(self, rules: Rules) -> bool:
        return self.regret(rules) < self._tiny / 2 and self.floor() < self._tiny

    def score(self, rules: Rules) -> float:
        return math.log(self.regret(rules) + self.negligible) + self.penalty * total_complexity(
            rules
        )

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
            if min(map(self.regret, lists)) < self._tiny / 2:
                break
        return min(lists, key=self.score)

    def cover(self, tolerance: float) -> Rules:
        """Keep taking the rule that decides most states with a regret under `tolerance`."""
        rules: Rules = ()
        while len(rules) < MAX_RULES:
            weights = self._undecided(rules)
            charge = tolerance * self.penalty * (self.negligible + 0.1 * weights.sum())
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
                    *stakes, 0.7 * self.penalty * (self.regret(rules) + self.negligible)
                )
                if best and best not in rules:
                    yield self.prune(put(best, place, rules, instead=bool(instead)))

        def changes(rules: Rules) -> Iterator[Rules]:
            yield from map(self.prune, self.edits(rules, 1)[:3] if self.has_keys else ())
            yield from relearned(rules)

        return climb(self.prune(rules), changes, self._is_better)

    def prune(self, rules: Rules) -> Rules:
        def best_edit(rules: Rules) -> list[Rules]:
            edits = without_a_rule(rules) + without_a_condition(rules) + reordered(rules)
            return [min(edits, key=self.score, default=rules)]

        return climb(rules, best_edit, self._is_better)

    @property
    def has_keys(self) -> bool:
        return any(kind.ranks.shape[1] for kind in self._kinds)

    def focus(self, rules: Rules) -> bool:
        """Try from now on the columns that promise most for a list. Return whether any is new."""
        before = self._focus_size()
        found = [
            np.argsort(kind.complexities, kind="stable")[:CHEAPEST].tolist() for kind in self._kinds
        ]
        for draft in filter(None, map(self._draft, rules)):
            found[draft.kind] += [max(column, ~column) for column in draft.columns]
        whole = [replace(kind, focus=None) for kind in self._kinds]
        charge = self.penalty * (self.regret(rules) + self.negligible)
        for draft, _, _, _, stakes in self._slots(rules, new_rules=True):
            kind = whole[draft.kind]
            gains, hopes = kind.refinements(draft.columns, *stakes)
            for merits in (
                gains,
                gains - charge * kind.prices,
                gains - 3 * charge * kind.prices,
                _promise(gains, hopes, *stakes) - charge * kind.prices,
            ):
                found[draft.kind] += (
                    np.argsort(-merits, kind="stable")[:FOCUS] % len(kind.tests)
                ).tolist()
        self._kinds = [
            kind.focused(columns) for kind, columns in zip(self._kinds, found, strict=True)
        ]
        return self._focus_size() > before

    def _focus_size(self) -> int:
        return sum(len(kind.focus) for kind in self._kinds if kind.focus is not None)

    def edits(self, rules: Rules, count: int, *, new_rules: bool = False) -> list[Rules]:
        """Return lists with one test or key swapped or added, a few for each slot, best first."""
        found, charge = [], self.penalty * (self.regret(rules) + self.negligible)
        for draft, after, place, instead, stakes in self._slots(rules, new_rules=new_rules):
            kind = self._kinds[draft.kind]
            gains, _ = kind.refinements(draft.columns, *stakes)
            merits = np.where(gains != 0, gains - charge * kind.prices, -np.inf)
            seen = {self._outcome(rules[place]).tobytes()} if instead else set()
            best = (
                i
                for i in np.argsort(-merits, kind="stable")[: 4 * count].tolist()
                if merits[i] > -np.inf
            )
            drafts = (self._refined(draft, index, after) for index in best)
            for rule in (self._rule(each) for each in drafts if self._is_short(each)):
                if (outcome := self._outcome(rule).tobytes()) not in seen and len(
                    seen
                ) < count + instead:
                    seen.add(outcome)
                    found.append(put(rule, place, rules, instead=instead))
        return sorted(dict.fromkeys(found), key=self.score)

    def rekeyed(self, rules: Rules, count: int) -> Iterator[Rules]:
        """Yield lists with one of the cheapest keys added or swapped in, however badly they fit.

        Small cases often cannot show which tie-break is best in large ones.
        """
        slots = list(self._slots(rules, new_rules=False))
        for index in range(count):
            for draft, after, place, _, _ in slots:
                kind, old = self._kinds[draft.kind], rules[place]
                key = kind.bits.shape[1] + index
                for column in (key, key + len(kind.tests)) if key < len(kind.tests) else ():
                    new = self._refined(draft, column, after)
                    rule = self._rule(new)
                    differs = self._outcome(rule).tobytes() != self._outcome(old).tobytes()
                    if differs and self._is_short(new):
                        yield put(rule, place, rules, instead=True)

    def reused(self, rules: Rules) -> list[Rules]:
        """Return lists that fit better by reading one of their own features again, best first.

        Where many tests fit alike, one that has been of use already is the likeliest to be right.
        """
        found = []
        for place, draft in enumerate(map(self._draft, rules)):
            if draft:
                each, kind = self.candidates[draft.kind], self._kinds[draft.kind]
                tests = (c.test for x in rules if self._kind(x) == draft.kind for c in x.conditions)
                numbers = (number for number in map(each.number, tests) if number is not None)
                columns = (kind.columns[other] for n in numbers for other in each.kin(n))
                for column in (x for c in columns if c is not None for x in (c, ~c)):
                    new = self._drafted(draft.kind, (*draft.columns, column))
                    if self._is_short(new):
                        found.append(put(self._rule(new), place, rules, instead=True))
        better = (x for x in dict.fromkeys(found) if self.regret(x) < self.regret(rules))
        return sorted(better, key=self.score)

    def excepted(self, rules: Rules) -> list[Rules]:
        """Return lists that withhold a kind of action where two tests both hold, best first.

        That splits each of its rules in two. No edit leads there, as either half alone loses.
        """
        drafts, found = list(filter(None, map(self._draft, rules))), []
        charge = self.penalty * (self.regret(rules) + self.negligible)
        for number in dict.fromkeys(draft.kind for draft in drafts):
            whole = drafts + [_Draft(other) for other in range(len(self._kinds)) if other != number]
            otherwise = self._class_regrets(tuple(self._rule(x) for x in whole if x.kind != number))
            weights = self.weights * (self._class_regrets(rules) != otherwise)
            kind = replace(self._kinds[number], focus=None)
            for pair in kind.harmful_pairs(weights, otherwise, charge):
                halves = [
                    self._drafted(number, (*x.columns, ~column)) if x.kind == number else x
                    for x in whole
                    for column in pair
                    if x.kind != number or column not in x.columns
                ]
                if all(map(self._is_short, halves)):
                    found.append(self.prune(tuple(map(self._rule, dict.fromkeys(halves)))))
        new = (x for x in dict.fromkeys(found) if x != rules and len(x) <= MAX_RULES)
        return sorted(new, key=self.score)

    def rivals(self, rules: Rules) -> list[Rules]:
        """Return lists that score nearly as well, with one test swapped. Only play can tell."""
        limit, size = self.score(rules) + self.penalty, sum(len(rule.conditions) for rule in rules)
        swapped = (
            x for x in self.edits(rules, 1) if sum(len(rule.conditions) for rule in x) == size
        )
        return [rival for rival in swapped if self.score(rival) < limit]

    def _slots(self, rules: Rules, *, new_rules: bool) -> Iterator[_Slot]:
        for place, draft in enumerate(map(self._draft, rules)):
            stakes = self._undecided(rules[:place]), self._class_regrets(rules[place + 1 :])
            for dropped in (None, *draft.columns) if draft and stakes[0].any() else ():
                assert draft
                is_key = dropped is not None and self._kinds[draft.kind].is_key(dropped)
                end = draft.columns.index(dropped) if is_key else len(draft.columns)
                rest = tuple(column for column in draft.columns[:end] if column != dropped)
                yield _Slot(_Draft(draft.kind, rest), draft.columns[end + 1 :], place, True, stakes)
        for place in range(len(rules) + 1) if new_rules else ():
            stakes = self._undecided(rules[:place]), self._class_regrets(rules[place:])
            drafts = [_Draft(kind) for kind in range(len(self._kinds))]
            # A special case of a rule, put before it, says which of its actions to prefer.
            for old in filter(None, map(self._draft, rules[place : place + 1])):
                tests = itertools.filterfalse(self._kinds[old.kind].is_key, old.columns)
                drafts.append(_Draft(old.kind, tuple(tests)))
            for new in dict.fromkeys(drafts) if stakes[0] @ stakes[1] > 1e-9 else ():
                yield _Slot(new, (), place, False, stakes)

    def _is_short(self, draft: _Draft) -> bool:
        keys = sum(map(self._kinds[draft.kind].is_key, draft.columns))
        return keys <= MAX_KEYS and len(draft.columns) <= MAX_CONDITIONS + keys

    def proposed(self, rule: Rule) -> tuple[int, Bits]:
        """Return the number of a rule's root, and which of that root's examples pass its tests."""
        kind, tests = self._kind(rule), [c for c in rule.conditions if not c.is_key]
        bits = self.table.bits[kind][:, [self.candidates[kind].number(c.test) or 0 for c in tests]]
        return kind, np.asarray((bits == np.array([c.holds for c in tests], np.bool_)).all(axis=1))

    def _is_better(self, rules: Rules, other: Rules) -> bool:
        return len(rules) <= MAX_RULES and self.score(rules) < self.score(other) - 1e-9

    def _kind(self, rule: Rule) -> int:
        return next(
            i for i, each in enumerate(self.candidates) if each.scope.root == rule.scope.root
        )

    def _draft(self, rule: Rule) -> _Draft | None:
        """Leave out conditions that are no candidates. A rule that never fires has no draft."""
        kind, columns = self._kind(rule), list[int]()
        for condition in rule.conditions:
            if (test := self.candidates[kind].number(condition.test)) is not None:
                if (column := self._kinds[kind].columns[test]) is not None:
                    columns.append(column if condition.holds else ~column)
                elif (self.table.bits[kind][:1, test] != condition.holds).any():
                    return None
        return self._drafted(kind, columns)

    def _drafted(self, number: int, columns: Iterable[int]) -> _Draft:
        kind = self._kinds[number]
        places = {c: len(kind.tests) if kind.is_key(c) else max(c, ~c) for c in columns}
        return _Draft(number, tuple(sorted(places, key=places.__getitem__)))

    def _rule(self, draft: _Draft) -> Rule:
        if draft not in self._rules:
            each, tests = self.candidates[draft.kind], self._kinds[draft.kind].tests
            items = (
                each.item(tests[c]) if c >= 0 else each.item(tests[~c]).negated()
                for c in draft.columns
            )
            self._rules[draft] = Rule(each.scope, tuple(items))
        return self._rules[draft]

    def _refined(self, draft: _Draft, index: int, after: tuple[int, ...] = ()) -> _Draft:
        size = len(self._kinds[draft.kind].tests)
        return self._drafted(
            draft.kind, (*draft.columns, index if index < size else ~(index - size), *after)
        )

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
        best, best_gain, width = None, 1e-12, BEAM_WITH_KEYS if self.has_keys else BEAM
        stake = float(weights @ otherwise)
        if stake <= charge * RULE_PRICE:
            return None
        for number, kind in enumerate(self._kinds):
            beam = [_Draft(number)]
            gain = (
                np.nansum(weights * (otherwise - self._outcome(self._rule(beam[0]))))
                - charge * RULE_PRICE
            )
            if gain > best_gain:
                best, best_gain = beam[0], gain
            for _ in range(MAX_CONDITIONS if kind.tests.size and kind.owners.size else 0):
                options: dict[_Draft, tuple[float, float]] = {}
                for draft in beam:
                    gains, hopes = kind.refinements(draft.columns, weights, otherwise)
                    promise = _promise(gains, hopes, weights, otherwise)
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
                    for i in hopeful[np.argsort(-promise[hopeful], kind="stable")[:width]].tolist():
                        options[self._refined(draft, i)] = promise[i], hopes[i]
                alive = [
                    x for x, (_, hope) in options.items() if hope > best_gain and self._is_short(x)
                ]
                beam = sorted(alive, key=lambda draft: -options[draft][0])[:width]
        return best and self._rule(best)
