"""The candidate tests of TG's leaves, which share them where they can.

Under a derived bias a leaf has two sets: the tests on the root's variables, which mean the same
in every leaf, and the tests that use a variable of its own yes-branch.
"""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from rrl.features import Candidate, Case, Language, Pack
from rrl.logic.complexity import Prices, complexity
from rrl.logic.literals import renumbered, variables
from rrl.logic.scopes import Scope

# A split is never undone, so beware of long tests, and of those that ignore the subject.
PRICES = Prices(variable=1, idle=4)
_RENEWAL = 6
"""Levels of the tree after which thresholds are chosen afresh."""


class CandidateSet:
    """Candidates for a scope. They are kept compressed: a large tree has very many."""

    def __init__(self, language: Language, scope: Scope, candidates: Sequence[Candidate]) -> None:
        self.scope = scope
        self.complexities = np.array([complexity(c.test, scope, PRICES) for c in candidates])
        self.pack: Pack = language.pack(scope, candidates)
        self._packed = zlib.compress(msgspec.json.encode(candidates), 1)

    def candidate(self, index: int, scope: Scope) -> Candidate:
        """Return a candidate, with its new variables numbered to follow those of `scope`."""
        items = msgspec.json.decode(zlib.decompress(self._packed), type=list[msgspec.Raw])
        test, types, source = msgspec.json.decode(items[index], type=Candidate)
        return Candidate(renumbered(test, len(self.scope.types), len(scope.types)), types, source)

    def snapshot(self) -> tuple[Scope, Any]:
        return self.scope, np.frombuffer(self._packed, np.uint8)

    @classmethod
    def restored(cls, language: Language, scope: Scope, packed: Any) -> "CandidateSet":
        text = zlib.decompress(packed.tobytes())
        return cls(language, scope, msgspec.json.decode(text, type=list[Candidate]))


def inherited(sets: list[CandidateSet], scope: Scope, depth: int) -> list[CandidateSet]:
    """Return those of a parent's sets that mean the same in its child."""
    if depth % _RENEWAL == 0:
        return []

    def is_unchanged(each: CandidateSet) -> bool:
        fixed, since = len(scope.root.types), scope.held[len(each.scope.held) :]
        return not each.scope.held or all(v < fixed for v in variables(since))

    return list(filter(is_unchanged, sets))


def completed(
    sets: list[CandidateSet], language: Language, scope: Scope, cases: Sequence[Case]
) -> list[CandidateSet]:
    """Add the sets that a leaf lacks, with thresholds to suit `cases`."""
    if not language.bias.derived:
        kept = [each for each in sets if each.scope == scope]
        return kept or [CandidateSet(language, scope, language.candidates(scope, cases))]
    top = Scope.of(scope.root)
    sets = sets or [CandidateSet(language, top, language.candidates(top, cases))]
    if len(sets) == 1 and scope.types != top.types:
        sets = [*sets, CandidateSet(language, scope, language.candidates(scope, cases, local=True))]
    return sets
