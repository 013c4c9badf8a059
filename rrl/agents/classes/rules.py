"""Ordered lists of rules, as a policy class."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from msgspec import Struct

from rrl.agents.base import Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.classes.chaining import MAX_RULES, Chaining
from rrl.agents.labels import Labels
from rrl.features import Candidate
from rrl.features.conditions import MAX_CONDITIONS, Conditions, conditions
from rrl.features.derived.actions import DerivedFeatures
from rrl.features.derived.candidates import DerivedTable, imagined_steps
from rrl.features.regression import Regression, links
from rrl.features.table import Table
from rrl.features.thresholds import exact_thresholds
from rrl.induction import local_search, ranking
from rrl.induction.rule_search import RuleSearch, total_complexity
from rrl.induction.splits import explained_by
from rrl.induction.table_tree import TableTree
from rrl.induction.tree import Tree
from rrl.logic.literals import Comparison, Key, Threshold
from rrl.logic.rules import Condition, Rule, Rules, rule_clauses
from rrl.logic.scopes import Scope
from rrl.policy import Policy, RulePolicy
from rrl.seeds import derived_seed
from rrl.settings import Settings, setting
from rrl.world import State

SIMPLE = 8
"""An exact list of this complexity, some three rules, is not worth trying to beat."""
FEW_CANDIDATES = 200
"""With no more than these, longer tests cost so little that they are always tried."""
MAX_LIBRARY, MAX_REGRESSED = 60, 600
OFF_PATH_WEIGHT = 1e-4
PENALTY_FACTORS, TOLERANCES = (0.5, 1, 2), (0.05, 0.2, 0.5)
"""From which the settings of a perturbed search are drawn."""
THRESHOLD_PASSES, FOCUS_PASSES = 3, 2
SAMPLE, SAMPLE_FACTS = 90, 16_000
"""States on which derived features must differ."""
THRIFT = 3
"""The factor on `price` in a search for lists that are simpler than the best."""
EDITS, CHEAP_KEYS = 3, 8
"""For each slot of a list, the changes that climbing tries: those that fit best, and others."""
KEY_COST = 1.01
"""That of a declared number, as `features/derived/candidates.py` prices it."""
HOPELESS = 0.15
"""A list with so much more regret than its neighbour is not worth playing."""


@dataclass(frozen=True, kw_only=True)
class RuleSettings(Settings):
    price: float = setting(0.1, "the share of the remaining regret that a test must remove")
    lists: int = setting(4, "rule lists proposed in a round", low=1)
    derived: bool = setting(
        True, "with search: derive features, and rank, where plain tests fall short"
    )
    max_literals: int = setting(3, "most literals in a test, regressed ones apart", low=1, high=3)


class _State(Struct):
    q_tree: Tree | None = None
    library: list[Rule] = []
    """The rules of recent lists, the latest first."""
    given: Rules = ()
    """Those that training started from."""
    sample: list[State] = []
    read: set[int] = set()
    """A digest of each state whose derived features are known."""
    links: list[str] = []
    chains: bool = True
    """Until a chain has grown to its limit, which is slow and seldom of use."""


class RuleClass(PolicyClass[Rules]):
    Candidate = Rules
    Saved = _State
    state: _State
    _regression: Regression
    _last: RuleSearch | None = None
    _is_noisy = False
    _derived: DerivedTable | None = None

    def blank(self) -> Rules:
        return ()

    def policy(self, candidate: Rules) -> RulePolicy:
        q_tree = self.state.q_tree or Tree.constant(self.language.roots)
        return RulePolicy(self.agent.world, candidate, q_tree)

    def clauses(self, candidate: Rules) -> str:
        return rule_clauses(candidate)

    def adopted(self, policy: Policy) -> Rules | None:
        if not isinstance(policy, RulePolicy):
            return None
        self.state.library, self.state.given = list(policy.rules), policy.rules
        return policy.rules

    def complexity(self, candidate: Rules) -> float:
        return total_complexity(candidate)

    def fit_size(self, states: Sequence[State]) -> float:
        """For n tests of one literal there are about n * n / 2 of two."""
        counts = [len(each.items) for each in conditions(self.language, states, 1)]
        kinds = (kind for state in states for kind in self.language.kinds(state, state.actions))
        return sum(min(counts[kind] ** 2 / 2, MAX_CONDITIONS) for kind in kinds)

    def fit(self, labels: Labels, incumbent: Rules, budget: Budget) -> Fit:
        """Propose the best list, and several others unless that one is simple and exact."""
        if self.matrix.is_full:
            self.matrix.forget()
        plains = self._candidates(labels, incumbent)
        fit = self._derived_fit if labels.derives else self._plain_fit
        searches, best = fit(labels, plains, incumbent, budget)
        search = searches[-1]
        is_exact = _is_exact(search, best)
        # Where numbers are compared, a derived one may serve better, unless one rule is enough.
        compares = any(_ranks(rule.scope, c) for rule in best for c in rule.conditions)
        is_final = is_exact and not (compares and len(best) > 1)
        if labels.may_derive and not (labels.derives or is_final):
            return Fit({best: search.regret(best)}, is_premature=True)
        self._last, self._is_noisy = search, labels.objective.is_noisy
        on_paths = search.changed(
            weights=labels.weights * np.where(labels.on_path, 1, OFF_PATH_WEIGHT)
        )
        lists = [best, *search.rivals(best)[: 2 * labels.has_gaps]]
        if not is_exact or labels.derives:
            others = itertools.islice(
                self._others(labels, searches, on_paths, best), self.settings.lists - 1
            )
            lists += itertools.takewhile(lambda _: not budget.spent, others)
        if labels.may_derive and not labels.derives:
            lists += {tuple(map(_with_keys, best))} - {best}
        if labels.planned and self.state.chains and not is_exact and not budget.spent:
            tools = self.matrix, self._regression, self.agent.rng, lambda: budget.spent
            lists.insert(1, Chaining(self.agent.world, *tools).rules(labels.planned))
            self.state.chains = len(lists[1]) < MAX_RULES
        rules = itertools.chain(*lists, self.state.library)
        self.state.library = list(dict.fromkeys(rules))[:MAX_LIBRARY]
        if self.state.given:
            lists[0] = _as_given(self.state.given, best, search)
        by_text = {rule_clauses(rules): rules for rules in [*lists, incumbent]}
        regrets = {rules: on_paths.regret(search.restated(rules)) for rules in by_text.values()}
        return Fit(regrets, is_exact, _has_threshold(best))

    def simpler(self, candidate: Rules) -> Iterator[Rules]:
        yield from self._shuffled(local_search.without_a_rule(candidate))
        yield from self._shuffled(
            local_search.without_a_condition(candidate) + local_search.without_a_literal(candidate)
        )

    def neighbours(self, candidate: Rules) -> Iterator[Rules]:
        """A rule less, a test less, and then in turn: edits that fit best, cheap ones, and any."""
        if not (search := self._last) or not (search.has_keys or self._is_noisy):
            yield from self.simpler(candidate)
            yield from self._blind(candidate)
            return
        restated = search.restated(candidate)
        most = search.regret(restated) + HOPELESS
        yield from (x for x in self.simpler(candidate) if search.regret(search.restated(x)) <= most)
        searches = [search, search.changed(penalty=THRIFT * search.penalty)]
        excepted: list[Rules] = []
        if self._is_noisy:
            yield from local_search.retuned(candidate)
            searches[1] = search.changed(penalty=search.penalty / THRIFT)
            excepted = searches[1].excepted(restated)
        edits = [each.edits(restated, EDITS, new_rules=True) for each in searches]
        keyed = search.rekeyed(restated, CHEAP_KEYS)
        reused = search.reused(restated)[:EDITS]
        rows = itertools.zip_longest(excepted, reused, *edits, keyed, self._blind(candidate))
        yield from (x for row in rows for x in row if x)

    def repairs(self, candidate: Rules) -> Iterator[Rules]:
        """Other rules keep their words: tests that the labels cannot tell apart may play apart."""
        if search := self._last:
            restated, originals = search.restated(candidate), _originals(candidate, search)
            for rules in search.edits(restated, EDITS, new_rules=True):
                yield tuple(originals.get(rule, rule) for rule in rules)

    def refinements(self, candidate: Rules) -> Iterator[Rules]:
        yield from self._shuffled(ranking.merged(candidate))
        yield from self._shuffled(ranking.with_a_key(candidate))

    def _blind(self, candidate: Rules) -> Iterator[Rules]:
        if not hasattr(self, "_regression"):  # this is a copy that only climbs
            self._regression = Regression(self.language, self.state.links, is_cheap=True)
        rules = [*self.state.library[: MAX_LIBRARY // 2], *self._regression.first_rules]
        rules = list(dict.fromkeys(rules + self._regression.preparing(candidate)))
        lenders = self.state.library if self.settings.polish_steps else []
        return self._shuffled(
            local_search.reordered(candidate)
            + local_search.with_another_condition(candidate, lenders)
            + local_search.with_another_rule(candidate, rules, self.agent.rng)
        )

    def _shuffled(self, lists: list[Rules]) -> Iterator[Rules]:
        return (lists[i] for i in self.agent.rng.permutation(len(lists)))

    def _plain_fit(
        self, labels: Labels, plains: Iterator[list[Conditions]], incumbent: Rules, budget: Budget
    ) -> tuple[list[RuleSearch], Rules]:
        """Try ever longer conditions, until a simple list is exact."""
        searches, best = [], incumbent
        for plain in plains:
            search = self._search(labels, plain := [_with_those_of(best, each) for each in plain])
            known = min(map(search.restated, [incumbent, best]), key=search.score)
            search, best = self._with_exact_thresholds(labels, plain, search, search.best(known))
            searches.append(search)
            is_cheap = sum(len(x.complexities) for x in searches[0].candidates) < FEW_CANDIDATES
            if budget.spent or (_is_exact(search, best) and not is_cheap):
                break
        return searches, best

    def _derived_fit(
        self, labels: Labels, plains: Iterator[list[Conditions]], incumbent: Rules, budget: Budget
    ) -> tuple[list[RuleSearch], Rules]:
        def is_kept(scope: Scope, c: Condition) -> bool:
            return not _ranks(scope, c) and not (labels.is_local and _is_about_any(scope, c))

        plain = [
            Conditions(each.scope, tuple(c for c in each.items if is_kept(each.scope, c)))
            for each in list(plains)[-1]
        ]
        search = self._with_derived(labels, plain, incumbent)
        best = self._best_of_many(search, incumbent, budget)
        if (
            not labels.is_local
            and _has_threshold(best)
            and (finer := self._finer(labels, plain, search, best)) != plain
        ):
            search = self._with_derived(labels, finer, incumbent)
            best = self._best_of_many(search, best, budget)
        return [search], best

    def _with_derived(
        self, labels: Labels, plain: Sequence[Conditions], incumbent: Rules
    ) -> RuleSearch:
        world, state = self.agent.world, self.state
        table = Table.of(self.matrix, plain, labels.states)
        imagined_steps()
        is_new = not state.sample or bool(labels.unlike)
        if is_new:
            more = labels.unlike or labels.states
            state.sample = _sample([*state.sample, *more[:: math.ceil(len(more) / SAMPLE)]])
            self._derived, state.read = None, set()
        if not self._derived:
            features = DerivedFeatures(
                self.language,
                state.sample,
                looks_ahead=world.capabilities.restartable,
                is_local=labels.is_local,
            )
            self._derived = DerivedTable(features)
            self._derived.read([x for x in labels.states if _digest(x) in state.read])
            world.steps += imagined_steps() * is_new  # after a checkpoint, they have been counted
        for kind, each in enumerate(plain):
            own = [
                rule.within(each.scope)
                for rule in (*incumbent, *state.library)
                if rule.scope.root == each.scope.root
            ]
            self._derived.recognise(kind, (c for rule in own for c in rule.conditions), each.scope)
        candidates, table = self._derived.widened(
            plain, table, labels.states, labels.regrets, labels.gains
        )
        state.read = set(map(_digest, labels.states))
        world.steps += imagined_steps()
        return self._search(labels, candidates, table)

    def _best_of_many(self, search: RuleSearch, known: Rules, budget: Budget) -> Rules:
        """Search among the columns that promise most, and see which promise most after that."""
        for rules in dict.fromkeys([(), known := search.restated(known)]):
            search.focus(rules)
        best = search.best(known)
        for _ in range(FOCUS_PASSES):
            if budget.spent or not search.focus(best):
                break
            before, best = best, search.improve(best)
            if best == before:
                break
        return best

    def _candidates(self, labels: Labels, incumbent: Rules) -> Iterator[list[Conditions]]:
        """Yield tests of one literal, then two, and so on; and regressed ones."""
        shortest = conditions(self.language, labels.states, 1)
        self.state.q_tree = labels.q_tree or self._q_tree(labels, shortest)
        seen = links(self.language, [*labels.states, *labels.planned])
        self.state.links = sorted({*self.state.links, *seen})
        self._regression = regression = Regression(
            self.language, self.state.links, is_cheap=not labels.may_derive
        )
        sources = [
            *incumbent,
            *regression.first_rules,
            *regression.preparing(regression.first_rules),
        ]
        regressed = regression.preparing([*sources, *self.state.library])[:MAX_REGRESSED]
        deepest = min(labels.depth, self.settings.max_literals)
        for depth in range(1, deepest + 1):
            plain = (
                shortest
                if depth == 1
                else conditions(self.language, labels.states, depth, shortest)
            )
            yield [_with_those_of([*sources, *regressed], each) for each in plain]

    def _search(
        self, labels: Labels, candidates: Sequence[Any], table: Table | None = None
    ) -> RuleSearch:
        table = table or Table.of(self.matrix, candidates, labels.states)
        how = {
            "noise": labels.noise,
            "penalty": max(self.settings.price * labels.price_share, labels.least_price),
        }
        how["negligible"] = labels.floor
        return RuleSearch(
            candidates, table, labels.regrets, labels.weights, trust=labels.trust, **how
        )

    def _with_exact_thresholds(
        self, labels: Labels, plain: list[Conditions], search: RuleSearch, best: Rules
    ) -> tuple[RuleSearch, Rules]:
        """Add the thresholds that best explain a list's regrets, while that helps."""
        for _ in range(THRESHOLD_PASSES):
            if (
                search.is_exact(best)
                or (candidates := self._finer(labels, plain, search, best)) == plain
            ):
                break
            search, plain, before = self._search(labels, candidates), candidates, best
            best = min(search.best(), search.improve(search.restated(best)), key=search.score)
            if best == before:
                break
        return search, best

    def _finer(
        self, labels: Labels, plain: list[Conditions], search: RuleSearch, rules: Rules
    ) -> list[Conditions]:
        candidates = list(plain)
        for kind, found in self._thresholds(labels, search, rules):
            candidates[kind] = candidates[kind].plus([found])
        return candidates

    def _thresholds(
        self, labels: Labels, search: RuleSearch, rules: Rules
    ) -> Iterator[tuple[int, Condition]]:
        """Among the actions that each rule is asked about, with and without each condition."""
        table, undecided = search.table, np.ones(len(labels.states), np.bool_)
        for rule in (*rules, *(Rule(each.scope) for each in search.candidates if not rules)):
            for dropped in (None, *rule.conditions):
                kind, proposed = search.proposed(
                    Rule(rule.scope, tuple(c for c in rule.conditions if c != dropped))
                )
                at = proposed & undecided[table.owners[table.examples[kind]]]
                regrets = labels.regrets[table.examples[kind][at]]
                if regrets.size and np.ptp(regrets):
                    leader = Candidate(dropped.test) if dropped and not dropped.cost else None
                    merit = partial(explained_by, targets=regrets)
                    where = self.matrix, rule.scope, table.rows[kind][at]
                    offered = merit(table.bits[kind][at]).max(initial=0)
                    for exact, _ in exact_thresholds(*where, leader, merit, offered):
                        yield kind, Condition(exact.test)
            kind, proposed = search.proposed(rule)
            undecided[table.owners[table.examples[kind][proposed]]] &= not rules

    def _others(
        self, labels: Labels, searches: list[RuleSearch], on_paths: RuleSearch, best: Rules
    ) -> Iterator[Rules]:
        """Yield lists that fit the best paths, and then ones that fit states weighted at random."""
        rng, price = self.agent.rng, on_paths.penalty
        if labels.lenient is not None and labels.derives:
            share = 0.5 if labels.objective.is_noisy else 1
            lenient = searches[-1].changed(regrets=labels.lenient, penalty=share * price)
            yield self._best_of_many(lenient, best, Budget())
        if labels.objective.is_noisy:
            yield on_paths.changed(penalty=price / 2).improve(best)
            yield on_paths.changed(penalty=price * 2).improve(best)
            return
        yield (fitted := on_paths.improve(best))
        thrifty = on_paths.changed(penalty=THRIFT * price)
        yield thrifty.improve(fitted) if labels.derives else thrifty.prune(fitted)
        # Among short and regressed tests there is little to overfit with.
        for each in itertools.cycle(dict.fromkeys([searches[0], searches[-1]])):
            weights = labels.weights * rng.exponential(size=len(labels.states)) ** 2
            search = each.changed(
                weights=weights, penalty=price * float(rng.choice(PENALTY_FACTORS))
            )
            yield (covering := search.cover(float(rng.choice(TOLERANCES))))
            yield search.improve(covering)

    def _q_tree(self, labels: Labels, candidates: Sequence[Conditions]) -> Tree:
        """It answers for `value/3`, and never chooses an action."""
        table = Table.of(self.matrix, candidates, labels.states)
        return TableTree(candidates, table, labels.values, labels.trust > 0).tree()


def _sample(states: list[State]) -> list[State]:
    """Leave some out if there are too many facts for the columns of all features."""
    return states[:: math.ceil(sum(state.size for state in states) / SAMPLE_FACTS) or 1]


def _is_exact(search: RuleSearch, rules: Rules) -> bool:
    return search.is_exact(rules) and total_complexity(rules) <= SIMPLE


def _has_threshold(rules: Rules) -> bool:
    return any(isinstance(c.test[-1], Threshold) for rule in rules for c in rule.conditions)


def _ranks(scope: Scope, condition: Condition) -> bool:
    """Whether it compares with the number of any other object, as a key does far more plainly."""
    *readings, last = condition.test
    loose = (x for x in readings if min(x.variables, default=0) >= len(scope.types))
    return isinstance(last, Comparison) and len(readings) == 2 and any(x.args[1:] for x in loose)


def _is_about_any(scope: Scope, condition: Condition) -> bool:
    """Whether it asks about objects that nothing links to the action, or bounds an object's number.

    In a few small problems, either may serve only to tell which object or problem this is.
    """
    first = condition.test[0]
    is_number = isinstance(condition.test[-1], Threshold | Comparison) and len(first.variables) == 1
    is_loose = min(first.variables, default=len(scope.types)) >= len(scope.types)
    is_bound = isinstance(condition.test[-1], Threshold) and len(first.args) > 1
    return is_bound or (bool(first.args) and is_loose and not is_number)


def _with_keys(rule: Rule) -> Rule:
    """Rank by a number, in place of each test that no other object's is greater, or less."""

    def keyed(condition: Condition) -> Condition:
        *readings, last = condition.test
        if condition.holds or last.name not in ("<", ">") or not _ranks(rule.scope, condition):
            return condition
        own = min(readings, key=lambda x: min(x.variables, default=0))
        if own.args[-1] not in last.args or own.variables[0] >= len(rule.scope.types):
            return condition
        is_least = (last.args[0] == own.args[-1]) == (last.name == ">")
        return Condition(
            (own, Key.of(own.args[-1])), is_least, types=condition.types, cost=KEY_COST
        )

    return Rule(rule.scope, tuple(map(keyed, rule.conditions)))


def _originals(rules: Iterable[Rule], search: RuleSearch) -> dict[Rule, Rule]:
    """Map each rule, as the search restates it, back to its own words."""
    return {same: rule for rule in rules for same in search.restated((rule,))}


def _as_given(given: Rules, rules: Rules, search: RuleSearch) -> Rules:
    """Put back the words of the given rules and, if it does no harm, their order."""
    plain = (rule for rule in given if not any(c.cost for c in rule.conditions))
    originals = _originals(plain, search)
    worded = tuple(originals.get(rule, rule) for rule in rules)
    kept = iter(sorted((rule for rule in worded if rule in given), key=given.index))
    ordered = tuple(next(kept) if rule in given else rule for rule in worded)
    return min(ordered, worded, key=lambda x: search.regret(search.restated(x)))


def _digest(state: State) -> int:
    return derived_seed(0, *map(str, state[:4]))


def _with_those_of(rules: Sequence[Rule], candidates: Conditions) -> Conditions:
    own = (
        rule.within(candidates.scope) for rule in rules if rule.scope.root == candidates.scope.root
    )
    return candidates.plus(c for rule in own for c in rule.conditions if not c.cost)
