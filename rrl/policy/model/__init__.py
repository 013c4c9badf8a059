"""A learned model of a world: its trees, its clauses, and the questions that it answers."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from rrl import engine
from rrl.features import Bias, Mode
from rrl.features.bias import roots_of
from rrl.formats.records import plain, typed
from rrl.formats.templates import filled
from rrl.induction.tree import Leaf, Node, Tree
from rrl.logic.literals import Atom, Equality, Literal, Test, letter, variables
from rrl.logic.scopes import Root
from rrl.logic.terms import Compound
from rrl.policy.model.accuracy import Accuracy, Finding, Tally, Verdict
from rrl.world import Action, Domain, Program, PrologWorld, State, Transition, World

PARTS = {
    "acts": "The chance that an action changes anything",
    "fact": "If it does, the chance that a fact within its reach holds next",
    "reward": "The reward, from the state before the action",
    "bonus": "The reward, from the state reached",
    "end": "The chance that the episode ends in the state reached",
}
"""Each is a predicate `model_PART/2` of `prolog/runtime/model.pl`."""


class Vocabulary(NamedTuple):
    """The bias of a model's trees, for each kind of subject."""

    actions: Bias
    facts: Bias
    states: Bias


@lru_cache(16)
def vocabulary(domain: Domain) -> Vocabulary:
    """Derive it from the declared types: a world's root query and rmodes are made for Q-trees."""
    found = engine.ask("model/dynamics:vocabulary", domain.module)
    actions, facts, tests = ([Mode.from_term(x, found[3]) for x in modes] for modes in found[:3])
    # Without a world's own name for it, tests use ==, which the network can read.
    modes = tuple(dict.fromkeys(x for x in tests if not isinstance(x.literals[0], Equality)))
    bias = replace(Bias.of(PrologWorld(domain, {})), modes=modes, derived=True)
    heads = actions, facts, [Mode((Atom("state"),), ())]
    return Vocabulary(*(replace(bias, roots=roots_of(Mode((), ()), each)) for each in heads))


@dataclass(frozen=True)
class Model:
    """A relational dynamic Bayesian network, as `prolog/runtime/model.pl` describes it.

    Where a method takes `facts`, they are a `State`, or text such as `"on(a,floor), clear(a)"`.
    """

    world: World
    trees: dict[str, Tree] = field(default_factory=dict)
    """Some of `PARTS`."""
    reach: tuple[str, ...] = ()
    """The shapes of the changes seen, such as `after(move(A,_),on(A,_))`."""
    accuracy: Accuracy = field(default_factory=Accuracy)
    """On the transitions of training, each before it was learned from."""

    def chance(self, facts: State | str, action: Action, fact: str) -> float:
        """Return how likely `fact` is to hold after `action`."""
        (chance,) = self._chances(facts, action, self.world.domain.read_action(fact)).values()
        return chance

    def chances(self, facts: State | str, action: Action) -> dict[str, float]:
        """Return that chance for each fact that holds now, or may after `action`."""
        return self._chances(facts, action, "_")

    def check(self, transitions: Iterable[Transition]) -> Accuracy:
        """Score the model on transitions, which may come from a larger world."""
        accuracy = Accuracy()
        for transition in transitions:
            accuracy.add(self.judge(transition))
        return accuracy

    def judge(self, transition: Transition) -> Verdict:
        state, action, _, after = transition
        acts, reward, end, found, likely, shapes = engine.ask(
            "model/dynamics:judge", *self.place(state), action, after.facts
        )
        findings = [Finding(name, *map(bool, bits)) for name, *bits in found]
        return Verdict(transition, acts, reward, end, findings, bool(likely), shapes)

    def situation(self, facts: State | str, action: Action) -> tuple[State, Action]:
        """Read a state, and an action that is legal in it."""
        domain = self.world.domain
        state = (
            facts if isinstance(facts, State) else domain.read_state(facts, self.world.parameters)
        )
        action = domain.read_action(action)
        state.must_allow(action)
        return state, action

    def place(self, state: State) -> tuple[str, str, str, str]:
        """Return the first inputs of a call about this model in `state`."""
        return self._program.module, self.world.domain.module, state.parameters, state.facts

    def _chances(self, facts: State | str, action: Action, fact: str) -> dict[str, float]:
        state, action = self.situation(facts, action)
        lines = engine.lines("model/dynamics:chances", *self.place(state), action, fact)
        return dict(zip(lines[::2], map(float, lines[1::2]), strict=True))

    @cached_property
    def _program(self) -> Program:
        return Program(self.world.domain.module, self.clauses)

    @cached_property
    def clauses(self) -> str:
        """The model as Prolog."""
        sections = [
            *(f"% {PARTS[part]}.\n{x.clauses(f'model_{part}')}" for part, x in self.trees.items()),
            "".join(f"model_reach({shape}).\n" for shape in self.reach),
            "".join(self._suspects("model_may_go", held=True)),
            "".join(self._suspects("model_may_come", held=False)),
        ]
        return filled("model", parts="\n".join(filter(None, sections)))

    def _suspects(self, predicate: str, *, held: bool) -> Iterator[str]:
        """Run the trees backwards: the way to each leaf that changes a fact finds those facts."""
        finders = vocabulary(self.world.domain).facts.free_forms()
        tree = self.trees.get("fact", Tree((), ()))
        for root, top in zip(tree.roots, tree.nodes, strict=True):
            for path in _changing_paths(root, top, (), held):
                goals: list[Literal] = [Atom("=", x.args) for x in path if isinstance(x, Equality)]
                goals += [x for x in path if x.form in finders]
                yield _rule(predicate, root.head, goals)

    def __str__(self) -> str:
        sections = [f"{PARTS[part]}:\n\n{x.picture(head='{}')}" for part, x in self.trees.items()]
        if self.reach:
            reach = "\n".join(self.reach)
            sections.append(f"The facts within each action's reach; others stay:\n\n{reach}")
        if self.accuracy.scores:
            sections.append(f"Right before learning, in training:\n\n{self.accuracy}")
        return "\n\n".join(sections) or "Nothing has been learned."

    def to_data(self) -> dict[str, Any]:
        return {"trees": plain(self.trees), "reach": self.reach, "accuracy": self.accuracy.scores}

    @classmethod
    def from_data(cls, world: World, data: dict[str, Any]) -> "Model":
        trees, scores = (
            typed(data["trees"], dict[str, Tree]),
            typed(data["accuracy"], dict[str, Tally]),
        )
        return cls(world, trees, tuple(data["reach"]), Accuracy(scores))


def _changing_paths(root: Root, node: Node, path: Test, held: bool) -> Iterator[Test]:
    """Yield the tests that hold on the way to each leaf where a fact, `held` or not, may flip."""
    if isinstance(node, Leaf):
        if node.value != held:
            yield path
        return
    first = node.test[0]
    about_itself = root.head.args[1] == (
        Compound(first.name, first.args) if first.args else first.name
    )
    if held or not about_itself:
        yield from _changing_paths(root, node.yes, path + node.test, held)
    if not (held and about_itself and len(node.test) == 1):
        yield from _changing_paths(root, node.no, path, held)


def _rule(predicate: str, head: Atom, goals: list[Literal]) -> str:
    body = [Atom("model_reach", (head,)), *goals]
    uses = Counter(variables(itertools.chain([head], body)))

    def name(variable: int) -> str:
        return letter(variable) if uses[variable] > 1 else "_"

    return f"{predicate}({head.text(name)}) :-\n    {', '.join(x.text(name) for x in body)}.\n"
