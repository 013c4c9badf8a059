"""The worked example of section 4.3: Table 4, and Figures 5 and 6."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rrl.agents.tilde import TildeAgent, TildeAgentSettings
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.features import Candidate, Case, Language
from rrl.induction.criteria import majority
from rrl.induction.tilde import Tilde
from rrl.induction.tree import Tree
from rrl.logic.literals import Atom, Equality, Test, terms_of
from rrl.logic.scopes import Scope
from rrl.logic.terms import Compound
from rrl.policy import TreePolicy
from rrl.policy.p_trees import PTreePolicy, optimality
from rrl.world import Episode, State, World, transitions
from rrl.world.loading import load_world

START = "clear(c), on(c,b), on(b,a), on(a,floor), goal(on(a,b))"
MOVES = "move(c,floor)", "move(b,c)", "move(a,b)"
# Four examples can pass no test of significance.
SETTINGS = TildeAgentSettings(terminal_examples=True, minimal_cases=1, ftest=1, pruning="none")
A, B, MOVED, ONTO = range(4)
FIGURE_TESTS: list[Test] = [
    (Atom("on", terms_of(A, B)),),
    (Atom("clear", terms_of(A)),),
    (Atom("clear", terms_of(ONTO)),),
    (Atom("above", terms_of(MOVED, A)),),
    (Equality("==", (Compound("move", terms_of(MOVED, ONTO)), Compound("move", terms_of(A, B)))),),
]


class FigureOrder(Language):
    """The figures' tests first, so that they win ties; then the world's other single literals."""

    def candidates(self, scope: Scope, cases: Sequence[Case], **options: Any) -> list[Candidate]:
        others = (c for c in super().candidates(scope, cases, **options) if len(c.test) == 1)
        return [*map(Candidate, FIGURE_TESTS), *others]


def table_4(world: World) -> list[tuple[State, str, float]]:
    """Return the examples that the learner makes of Figure 4's episode, in order of play."""
    start, moves = world.domain.read_state(START, world.parameters), iter(MOVES)
    agent = TildeAgent(world, SETTINGS, np.random.default_rng(0))
    agent.learn(Episode(start, list(transitions(world, lambda _: next(moves), start, len(MOVES)))))
    return [(state, action, q) for (state, action), q in reversed(agent.kept.items())]


def true_labels(world: World, states: Sequence[State]) -> list[tuple[State, str, str]]:
    def closeness(state: State) -> dict[str, float]:
        return {a: -world.domain.optimal_steps(world.step(state, a)[1]) for a in state.actions}

    return optimality(states, closeness, 0)


def figures_5_6(_study: Study) -> str:
    """Table 4's examples from Figure 4's episode, and the trees of Figures 5 and 6."""
    world = load_world("blocks", blocks=3, goal="on")
    examples = table_4(world)
    states = [state for state, _, _ in examples if not state.terminal]
    labels = true_labels(world, states)
    lines = [(f"`{state.facts}`", f"`{action}`", f"{q:.4g}") for state, action, q in examples]
    parts = ["Table 4:", markdown(["state", "action", "Q"], lines)]
    biases = {"the world's own bias": Language, "a bias in the figures' order": FigureOrder}
    for name, language in biases.items():
        tilde = Tilde(language.of(world), SETTINGS)
        q = TreePolicy(world, tilde.regress(examples))
        p = PTreePolicy(world, q, tilde.classify(labels))
        error = max(abs(q.program.values(state, [a])[0] - value) for state, a, value in examples)
        agreed = len(set(optimality(states, q.values, 0)) & set(labels))
        parts += [
            f"Under {name}, the Q-tree has {q.q_tree.inner_nodes} inner nodes, "
            f"and its largest error on Table 4 is {error:.2g}:",
            f"```\n{q}\n```",
            f"It gives the true label, optimal or not, to {agreed} of the {len(labels)} actions "
            f"possible in the episode. From the true labels, the P-tree has "
            f"{p.p_tree.inner_nodes} inner nodes, and fits {_fitted(p.p_tree)}:",
            f"```\n{p}\n```",
        ]
    return "\n\n".join(parts)


def _fitted(tree: Tree) -> int:
    return sum(counts[majority(counts)] for counts in tree.leaves())


STUDIES = {"figures-5-6": figures_5_6}
