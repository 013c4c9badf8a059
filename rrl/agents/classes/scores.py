"""Trees with linear scores in their leaves, as a policy class."""

from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from rrl.agents.base import Agent, Budget
from rrl.agents.classes.base import Fit, PolicyClass
from rrl.agents.labels import Labels
from rrl.features import Case
from rrl.features.numeric import score_features
from rrl.induction.linear_tree import linear_tree
from rrl.induction.preferences import Options
from rrl.induction.tree import Leaf, Tree
from rrl.logic.scopes import Scope
from rrl.policy import LinearPolicy
from rrl.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(Settings):
    max_splits: int = setting(12, "most relational tests in a tree of scores")
    foresight: int = setting(4, "best actions to look beyond, where the world is foreseeable")


class _State(Struct):
    next_search: int = 0
    """The episode from which to look for relational tests again."""


class ScoreClass(PolicyClass[Tree]):
    Candidate = Tree
    Saved = _State

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent)
        self.features = score_features(self.language)

    def blank(self) -> Tree:
        return Tree(self.language.roots, tuple(Leaf((0.0,) * (1 + len(x))) for x in self.features))

    def policy(self, candidate: Tree) -> LinearPolicy:
        world = self.agent.world
        foresight = self.settings.foresight * ("foreseeable" in world.domain.defines)
        return LinearPolicy(world, candidate, self.features, foresight)

    def clauses(self, candidate: Tree) -> str:
        return self.policy(candidate).with_foresight(0).clauses()

    def fit(self, labels: Labels, incumbent: Tree, budget: Budget) -> Fit:
        options, episodes = self._options(labels), self.agent.episodes + 1
        if not options.matters.any():
            return Fit({incumbent: 0})
        splits = self.settings.max_splits * (episodes >= self.state.next_search)
        tree = linear_tree(self.matrix, options, self.features, splits, lambda: budget.is_late)
        if budget.is_late:
            return Fit({incumbent: 0})
        if splits and not tree.inner_nodes:  # searching is dear, and did not pay
            self.state.next_search = 2 * episodes
        return Fit({tree: 0, incumbent: 0})

    def _options(self, labels: Labels) -> Options:
        """Lay the examples out with a row for each state."""
        if self.matrix.is_full:
            self.matrix.forget()
        sizes = np.array([len(state.actions) for state in labels.states])
        present = np.arange(max(sizes.max(), 2)) < sizes[:, None]
        rows, kinds = np.zeros(present.shape, np.intp), np.full(present.shape, -1)
        rows[present] = self.matrix.rows(Case(state, state.actions) for state in labels.states)
        kinds[present] = [k for x in labels.states for k in self.language.kinds(x, x.actions)]
        numbers = np.zeros((*present.shape, 1 + max(map(len, self.features))))
        numbers[..., 0] = 1
        for kind, (root, features) in enumerate(
            zip(self.language.roots, self.features, strict=True)
        ):
            closed = [self.language.closed(Scope.of(root), feature) for feature in features]
            first = self.matrix.ranges(root, closed, rows[kinds == kind]).first
            numbers[kinds == kind, 1 : 1 + len(features)] = np.nan_to_num(first)
        values, counts = np.zeros((2, *present.shape))
        values[present], counts[present] = labels.values, labels.trust
        return Options(rows, kinds, numbers, values, counts)
