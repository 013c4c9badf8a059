"""Fitted Q iteration over remembered transitions, and each action's regret by those values.

An action that was tried is worth what followed it. One that was not is worth a cautious guess from
its leaf of the Q-tree. So values spread to new states where the tree is exact, and where it is not,
they fall back on experience alone.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rrl.arrays import Floats, Indices
from rrl.features.conditions import Conditions
from rrl.features.table import Table
from rrl.induction.table_tree import TableTree
from rrl.induction.tree import Tree
from rrl.search.graph import Graph

MAX_REGRET = 4.0
REFITS = 3
TOLERANCE = 1e-4
CAUTION = 2
"""Standard deviations of its leaf that are taken from the guess at an untried action."""
GUESS_DOUBT, GUESS_TRUST = 25, 0.3
"""How fast a guess loses weight as its leaf's spread nears a step; and its trust at best."""
PRIOR_WEIGHT = 0.03
"""Of supposing that an untried action wastes one step."""
AGREEMENT, CHANCE_SLACK, MAX_SAY = 0.99, 0.05, 3
"""How often like examples must agree in order to be merged; the most tries of one that count."""


class FittedQ:
    def __init__(
        self, graph: Graph, candidates: Sequence[Conditions], table: Table, discount: float
    ) -> None:
        self.graph, self._candidates, self._table = graph, candidates, table
        visits = np.bincount(graph.owners[graph.sources], graph.counts, len(graph.sizes))
        self.is_merged = self._behave_alike()
        """Whether examples that no test tells apart share their experience."""
        if self.is_merged:
            graph.share(table.example_classes)
        self._firsts = np.zeros(len(graph.groups), np.bool_)  # one example of each group
        self._firsts[np.unique(graph.groups, return_index=True)[1]] = True
        self._tried = tried = graph.tries > 0

        q = graph.solve(discount, tolerance=TOLERANCE)
        for _ in range(REFITS):
            tree = TableTree(
                candidates, table, graph.targets(graph.best(q), discount), self._firsts & tried
            )
            q = graph.solve(
                discount, partial(self._guess, tree, discount), graph.best(q), TOLERANCE
            )
        values, floor = graph.best(q), graph.floor(discount)
        targets = graph.targets(values, discount)
        means, spreads = tree.estimates(targets)
        self.q_tree, self.values = tree.tree(targets), np.where(tried, q, means)

        steps = graph.waiting_costs(q, discount)
        self.scale = float(np.median(steps))
        regrets = np.clip((values[graph.owners] - self.values) / steps, 0, MAX_REGRET)
        resolved = np.where(tried, 1, 1 / (1 + GUESS_DOUBT * (spreads / steps) ** 2))
        regrets = (resolved * regrets + PRIOR_WEIGHT * ~tried) / (resolved + PRIOR_WEIGHT * ~tried)
        explored = np.add.reduceat(resolved, graph.firsts) / graph.sizes
        # A value is only as good as the look that was taken at the state that follows.
        sure = graph.mean(np.append(explored, [1, 1])[graph.afters]) ** 2
        self.trust = 0.01 + np.where(tried, 0.1 + sure, GUESS_TRUST * resolved)
        # Once merged, little stays untried, so that a gap is reason for doubt.
        self.regrets = np.where(tried, regrets * sure, regrets) if self.is_merged else regrets
        matters = (graph.best(self.regrets) > 0.01) & (values > floor + 1e-3 * abs(floor))
        self.weights = explored**2 * (1 + visits) * matters
        """For each state: how much it matters, and how much is known of its actions."""

    def end_tree(self) -> Tree:
        """The chance that an action ends the episode; below 0 for one that is unlike any tried."""
        graph = self.graph
        endings, known = graph.mean((graph.afters < 0).astype(float)), self._firsts & self._tried
        if self.is_merged:
            endings, known = np.where(self._tried, endings, -1), self._firsts
        return TableTree(
            self._candidates, self._table, endings, known, 0.001 if graph.has_chance else 0.3
        ).tree()

    def _guess(self, tree: TableTree, discount: float, targets: Floats) -> Floats:
        graph, (means, spreads) = self.graph, tree.estimates(targets)
        if graph.has_chance:  # one lucky try should not be believed
            targets = (graph.tries * targets + means) / (graph.tries + 1)
        return np.where(
            self._tried, targets, np.maximum(means - CAUTION * spreads, graph.floor(discount))
        )

    def _behave_alike(self) -> bool:
        """Like examples must agree on their outcome as often as one agrees with itself."""
        graph, table = self.graph, self._table
        outcomes = np.append(table.state_classes + 2, [0, 1])[graph.afters]
        outcomes = outcomes * len(outcomes) + np.unique(graph.rewards, return_inverse=True)[1]
        own = self._agreement(graph.sources, outcomes)
        shared = self._agreement(table.example_classes[graph.sources], outcomes) - own
        expected = own[0] / own[1] - CHANCE_SLACK if graph.has_chance else AGREEMENT
        return bool(shared[1] and shared[0] / shared[1] >= expected)

    def _agreement(self, groups: Indices, outcomes: Indices) -> Floats:
        """Count the pairs of steps in one group that had the same outcome, and all such pairs."""
        sources, counts = self.graph.sources, self.graph.counts
        weights = np.minimum(1, MAX_SAY / np.bincount(sources, counts)[sources])
        alike = np.unique(groups * (outcomes.max() + 1) + outcomes, return_inverse=True)[1]
        selves = (counts * weights**2).sum()
        totals = (np.bincount(key, counts * weights) for key in (alike, groups))
        return np.array([round((total**2).sum() - selves, 6) for total in totals])
