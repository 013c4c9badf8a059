"""TG with one `Prolog.query` for each test and example: what `rrl bench` compares against."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from rrl.agents.tg import TGAgent, TGAgentSettings
from rrl.features import Candidate, Case, Language, Pack
from rrl.features.plain import PlainPack
from rrl.induction.tg import TG
from rrl.induction.tree import Leaf, Tree
from rrl.logic.scopes import Scope
from rrl.world import Program, State, World


class PlainLanguage(Language):
    def pack(self, scope: Scope, candidates: Sequence[Candidate]) -> Pack:
        return PlainPack(self.module, scope.root, [scope.closed(c.test) for c in candidates])


class _PlainSorter(Program):
    """Walks a tree of one root in Python, and asks Prolog at each node."""

    def __init__(self, language: Language, tree: Tree) -> None:
        self._language, self._tree = language, tree

    def values(self, state: State, subjects: Sequence[str]) -> list[float]:
        return [self._value(Case(state, [subject])) for subject in subjects]

    def _value(self, case: Case) -> float:
        scope, node = Scope.of(self._tree.roots[0]), self._tree.nodes[0]
        while not isinstance(node, Leaf):
            if self._language.pack(scope, [Candidate(node.test)]).cover([case])[0, 0]:
                scope, node = scope.extended(node.test), node.yes
            else:
                node = node.no
        return cast(float, node.value)


class _PlainTG(TG):
    def _compiled(self, tree: Tree) -> Program:
        return _PlainSorter(self.language, tree)


class PlainTGAgent(TGAgent):
    def __init__(self, world: World, settings: TGAgentSettings, rng: np.random.Generator) -> None:
        super().__init__(world, settings, rng)
        self.q = _PlainTG(PlainLanguage.of(world), settings)
