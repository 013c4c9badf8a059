"""Learning a model of the world from transitions (section 3.1 of the poster)."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rrl import engine
from rrl.features import Candidate, Language
from rrl.formats.records import typed
from rrl.induction.tg import TG, TGSettings
from rrl.induction.tilde import Tilde, TildeSettings
from rrl.induction.tree import Tree
from rrl.logic.literals import Threshold
from rrl.policy.model import PARTS, Model, vocabulary
from rrl.policy.model.accuracy import Accuracy, Verdict
from rrl.world import Program, State, Transition, World

# Chances do not drift as Q-values do, so a leaf is a plain mean. The F-test is strict, because
# thousands of tests are tried again and again on what may be pure chance.
_CHANCES = TGSettings(min_examples=100, significance=1e-8, min_rate=0, max_leaves=200)
_OUTCOMES = TildeSettings(minimal_cases=1, ftest=0.01, literal_cost=0.05, max_depth=6)
_MEMORY = 150


class _SmallNumbersFirst(Language):
    """Of two tests that fit alike, the one with the smaller threshold carries to more sizes.

    On five blocks, "under 2 stacks" and "a height of 5" are the same test.
    """

    def candidates(self, *arguments: Any, **options: Any) -> list[Candidate]:
        def order(candidate: Candidate) -> tuple[int, float]:
            last = candidate.test[-1]
            return len(candidate.test), abs(last.bound) if isinstance(last, Threshold) else 0

        return sorted(super().candidates(*arguments, **options), key=order)


class ModelLearner:
    """Judges its model on each new episode, and only then learns from it.

    TG grows the trees for facts, and for whether an action acts. They pass over what they were
    sure of and right about, so a model that is complete costs little to keep.

    A reward or an end may come once in a hundred steps, and the first few fit many tests. TG could
    never take such a test back, so those trees are rebuilt by TILDE when they prove wrong, from
    their mistakes and the latest transitions.
    """

    def __init__(self, world: World) -> None:
        self.model = Model(world)
        self._biases = vocabulary(world.domain)
        self._acts = TG(Language(world.domain.module, self._biases.actions), _CHANCES)
        self._facts = TG(Language(world.domain.module, self._biases.facts), _CHANCES)
        self._used: set[int] = set()  # the roots of `_facts` that have had an example
        self._latest: deque[Transition] = deque(maxlen=_MEMORY)
        self._mistakes: deque[Transition] = deque(maxlen=_MEMORY)
        self._wrong: set[str] = set()  # of `reward` and `end`, since they were last rebuilt
        self._seen = self._rebuild_at = 0

    def learn(self, transitions: Sequence[Transition]) -> None:
        verdicts = [self.model.judge(transition) for transition in transitions]
        accuracy = Accuracy(dict(self.model.accuracy.scores))
        if shapes := [shape for verdict in verdicts for shape in verdict.shapes]:
            reach = engine.ask("model/dynamics:widest", [*self.model.reach, *shapes])
            self.model = replace(self.model, reach=tuple(reach))
        for verdict in verdicts:
            accuracy.add(verdict)
            self._learn_changes(verdict)
            self._remember(verdict)
        trees = self.model.trees | {"acts": self._acts.tree(), "fact": self._fact_tree()}
        # A model that cannot say what changes will never be trusted, so spare it the work.
        sayable = all(finding.sayable for verdict in verdicts for finding in verdict.findings)
        if self._wrong and sayable and self._seen >= self._rebuild_at:
            trees = self._rebuilt(trees)
        ordered = {part: trees[part] for part in PARTS if part in trees and trees[part].roots}
        self.model = replace(self.model, trees=ordered, accuracy=accuracy)

    def _learn_changes(self, verdict: Verdict) -> None:
        state, action, _, after = verdict.transition
        if verdict.acts != verdict.acted or "acts" not in self.model.trees:
            self._acts.learn(state, action, float(verdict.acted))
        names = [x.name for x in verdict.findings if x.sayable and not (x.right and x.sure)]
        if names:
            lines = engine.lines(
                "model/dynamics:examples", *self.model.place(state), action, after.facts, names
            )
            targets = dict(zip(lines[::2], map(float, lines[1::2]), strict=True))
            self._used.update(self._facts.language.kinds(state, list(targets)))
            self._facts.predict(state, list(targets))  # sorts them all in one call
            for subject, target in targets.items():
                self._facts.learn(state, subject, target)

    def _fact_tree(self) -> Tree:
        tree, used = self._facts.tree(), sorted(self._used)
        return Tree(tuple(tree.roots[i] for i in used), tuple(tree.nodes[i] for i in used))

    def _remember(self, verdict: Verdict) -> None:
        self._seen += 1
        self._latest.append(verdict.transition)
        rights = {"reward": verdict.reward_right, "end": verdict.end_right}
        if wrong := {part for part, right in rights.items() if not right}:
            self._wrong |= wrong
            self._mistakes.append(verdict.transition)

    def _rebuilt(self, trees: dict[str, Tree]) -> dict[str, Tree]:
        memory = list(dict.fromkeys([*self._mistakes, *self._latest]))
        error = 0.0
        if "end" in self._wrong:
            states = (state for x in memory for state in (x.after, x.state))
            ends = [(state, "state", float(state.terminal)) for state in dict.fromkeys(states)]
            trees["end"], error = self._fitted("states", ends)
        if "reward" in self._wrong:
            after = [(x.after, x.action, x.reward) for x in memory]
            fits = {"bonus": self._fitted("actions", after)}
            if fits["bonus"][1]:
                fits["reward"] = self._fitted("actions", [x[:3] for x in memory])
            best = min(fits, key=lambda part: fits[part][1])
            trees = {part: tree for part, tree in trees.items() if part not in ("reward", "bonus")}
            trees[best], error = fits[best][0], error + fits[best][1]
        self._wrong.clear()
        # What no tree fits is tried ever more rarely.
        self._rebuild_at = int(self._seen * (2 if error else 1.1))
        return trees

    def _fitted(self, bias: str, examples: list[tuple[State, str, float]]) -> tuple[Tree, float]:
        """Return a tree, and its squared error on the examples."""
        module = self.model.world.domain.module
        tilde = Tilde(_SmallNumbersFirst(module, getattr(self._biases, bias)), _OUTCOMES)
        tree = tilde.regress(examples, sample=2 * len(self._mistakes) + 20)
        program = Program(module, tree.clauses())
        error = sum((program.values(state, [x])[0] - y) ** 2 for state, x, y in examples)
        return tree, round(error, 9)

    def snapshot(self) -> dict[str, Any]:
        return {
            "model": self.model.to_data(),
            "acts": self._acts.snapshot(),
            "facts": self._facts.snapshot(),
            "used": sorted(self._used),
            "latest": list(self._latest),
            "mistakes": list(self._mistakes),
            "wrong": sorted(self._wrong),
            "counts": [self._seen, self._rebuild_at],
        }

    def restore(self, data: dict[str, Any]) -> None:
        self.model = Model.from_data(self.model.world, data["model"])
        self._acts.restore(data["acts"])
        self._facts.restore(data["facts"])
        self._used, self._wrong = set(data["used"]), set(data["wrong"])
        self._latest.extend(typed(data["latest"], list[Transition]))
        self._mistakes.extend(typed(data["mistakes"], list[Transition]))
        self._seen, self._rebuild_at = data["counts"]
