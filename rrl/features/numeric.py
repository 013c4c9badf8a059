"""The numbers that a world gives for an action: what a linear score is made of."""

from collections.abc import Sequence
from typing import TypeAlias

from rrl.features.bias import NUMBER
from rrl.features.candidates import Language
from rrl.logic.literals import conjunction, letter, variables
from rrl.logic.numeric import NumericFeature, first_values
from rrl.logic.scopes import Root, Scope

ScoreFeatures: TypeAlias = tuple[tuple[NumericFeature, ...], ...]
"""For each root."""


def score_features(language: Language) -> ScoreFeatures:
    """Return each number that one literal gives from a root's variables, naming no new object.

    Those of the state alone serve only actions with no arguments. Elsewhere they would set one
    kind of action against another by the size of the world, which does not carry to a larger one.
    """

    def features(root: Root) -> tuple[NumericFeature, ...]:
        own = set(root.head.variables)
        found = (
            feature
            for giver, feature in language.numeric_features(Scope.of(root))
            if set(giver.types) <= {NUMBER}
            if own.intersection([feature.variable, *variables(giver.test)])
            or (giver.test and not own)
        )
        return tuple(dict.fromkeys(found))

    return tuple(map(features, language.roots))


def feature_clauses(roots: Sequence[Root], features: ScoreFeatures) -> str:
    """Write `'$features'(+Action, -Kind, -Numbers)`. Kind is the index of the action's root."""
    clauses = []
    for kind, (root, each) in enumerate(zip(roots, features, strict=True)):
        goals, results = first_values(each, len(root.types))
        head = f"'$features'({root.head.text()}, {kind}, [{','.join(map(letter, results))}])"
        clauses.append(f"{head} :- {conjunction(root.query + goals)}.\n")
    return "".join(clauses)
