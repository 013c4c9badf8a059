"""Ordered lists of rules, as a policy class."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec import Struct

from rrl.agents.base import Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.labels import Labels
from rrl.features import Candidate
from rrl.features.conditions import Conditions, conditions
from rrl.features.regression import Regression
from rrl.features.table import Table
from rrl.features.thresholds import exact_thresholds
from rrl.induction import local_search
from rrl.induction.rule_search import RuleSearch, total_complexity
from rrl.induction.splits import explained_by
from rrl.induction.table_tree import TableTree
from rrl.induction.tree import Tree
from rrl.logic.literals import Threshold
from rrl.logic.rules import Condition, Rule, Rules, rule_clauses
from rrl.policy import RulePolicy
from rrl.settings import Settings, setting

SIMPLE = 8
"""An exact list of this complexity, some three rules, is not worth trying to beat."""
FEW_CANDIDATES = 200
"""With no more than these, longer tests cost so little that they are always tried."""
MAX_LIBRARY, MAX_REGRESSED = 60, 600
OFF_PATH_WEIGHT = 1e-4
PENALTY_FACTORS, TOLERANCES = (0.5, 1, 2), (0.05, 0.2, 0.5)
"""From which the settings of a perturbed search are drawn."""
THRESHOLD_PASSES = 3


@dataclass(frozen=True, kw_only=True)
class RuleSettings(Settings):
    price: float = setting(0.1, "the share of the remaining regret that a test must remove")
    lists: int = setting(4, "rule lists proposed in a round", low=1)
    max_literals: int = setting(3, "most literals in a test, regressed ones apart", low=1, high=3)


class _State(Struct):
    q_tree: Tree | None = None
    library: list[Rule] = []
    """The rules of recent lists, the latest first."""


class RuleClass(PolicyClass[Rules]):
    Candidate = Rules
    Saved = _State
    state: _State
    _regression: Regression

    def blank(self) -> Rules:
        return ()

    def policy(self, candidate: Rules) -> RulePolicy:
        q_tree = self.state.q_tree or Tree.constant(self.language.roots)
        return RulePolicy(self.agent.world, candidate, q_tree)

    def clauses(self, candidate: Rules) -> str:
        return rule_clauses(candidate)

    def complexity(self, candidate: Rules) -> float:
        return total_complexity(candidate)

    def fit(self, labels: Labels, incumbent: Rules, budget: Budget) -> Fit:
        """Try ever longer tests, until a simple list is exact. If none is, propose several."""
        if self.matrix.is_full:
            self.matrix.forget()
        searches: list[RuleSearch] = []
        best = incumbent
        for search in self._searches(labels, incumbent):
            known = min(map(search.restated, [incumbent, best]), key=search.score)
            search, best = self._with_exact_thresholds(labels, search, search.best(known))
            searches.append(search)
            is_exact = search.is_exact(best) and total_complexity(best) <= SIMPLE
            is_cheap = sum(len(each.items) for each in searches[0].candidates) < FEW_CANDIDATES
            if budget.spent or (is_exact and not is_cheap):
                break
        on_paths = search.changed(
            weights=labels.weights * np.where(labels.on_path, 1, OFF_PATH_WEIGHT)
        )
        lists = [best, *search.rivals(best)[: 2 * labels.has_gaps]]
        if not is_exact:
            others = self._others(labels, searches, on_paths, best)
            lists += itertools.takewhile(
                lambda _: not budget.spent, itertools.islice(others, self.settings.lists - 1)
            )
        rules = itertools.chain(*lists, self.state.library)
        self.state.library = list(dict.fromkeys(rules))[:MAX_LIBRARY]
        by_text = {tuple(map(str, rules)): rules for rules in [*lists, incumbent]}
        regrets = {rules: on_paths.regret(search.restated(rules)) for rules in by_text.values()}
        bounded = (isinstance(c.test[-1], Threshold) for rule in best for c in rule.conditions)
        return Fit(regrets, is_exact, any(bounded))

    def neighbours(self, candidate: Rules) -> Iterator[Rules]:
        """A rule less, a test less, and then all other changes, mixed."""
        rng, regression = self.agent.rng, self._regression
        others = [
            *self.state.library[: MAX_LIBRARY // 2],
            *regression.first_rules,
            *regression.preparing(candidate),
        ]
        for group in (
            local_search.without_a_rule(candidate),
            local_search.without_a_condition(candidate) + local_search.without_a_literal(candidate),
            local_search.reordered(candidate)
            + local_search.with_another_rule(candidate, list(dict.fromkeys(others)), rng),
        ):
            yield from (group[i] for i in rng.permutation(len(group)))

    def _searches(self, labels: Labels, incumbent: Rules) -> Iterator[RuleSearch]:
        """Yield a search among tests of one literal, then two, and so on; and regressed ones."""
        shortest = conditions(self.language, labels.states, 1)
        self.state.q_tree = labels.q_tree or self._q_tree(labels, shortest)
        self._regression = regression = Regression(self.language, labels.states)
        sources = [
            *incumbent,
            *regression.first_rules,
            *regression.preparing(regression.first_rules),
        ]
        regressed = regression.preparing([*sources, *self.state.library])[:MAX_REGRESSED]
        for depth in range(1, min(labels.depth, self.settings.max_literals) + 1):
            plain = (
                shortest
                if depth == 1
                else conditions(self.language, labels.states, depth, shortest)
            )
            yield self._search(labels, [_with_those_of([*sources, *regressed], x) for x in plain])

    def _search(self, labels: Labels, candidates: Sequence[Conditions]) -> RuleSearch:
        table = Table.of(self.matrix, candidates, labels.states)
        how = {"noise": labels.noise, "penalty": self.settings.price}
        return RuleSearch(
            candidates, table, labels.regrets, labels.weights, trust=labels.trust, **how
        )

    def _with_exact_thresholds(
        self, labels: Labels, search: RuleSearch, best: Rules
    ) -> tuple[RuleSearch, Rules]:
        """Add the thresholds that best explain a list's regrets, while that helps."""
        for _ in range(THRESHOLD_PASSES):
            candidates = list(search.candidates)
            if search.is_exact(best):
                break
            for kind, found in self._thresholds(labels, search, best):
                candidates[kind] = candidates[kind].plus([found])
            if candidates == list(search.candidates):
                break
            search, before = self._search(labels, candidates), best
            best = min(search.best(), search.improve(search.restated(best)), key=search.score)
            if best == before:
                break
        return search, best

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
                    leader = Candidate(dropped.test) if dropped else None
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
        rng, price = self.agent.rng, self.settings.price
        yield (fitted := on_paths.improve(best))
        yield on_paths.changed(penalty=3 * price).prune(fitted)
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


def _with_those_of(rules: Sequence[Rule], candidates: Conditions) -> Conditions:
    scope = candidates.scope
    return candidates.plus(
        c for rule in rules if rule.scope.root == scope.root for c in rule.within(scope).conditions
    )
