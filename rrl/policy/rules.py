"""Policies that are ordered lists of rules."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rrl import engine
from rrl.errors import RRLError
from rrl.features import Bias
from rrl.formats.diagrams import Box
from rrl.formats.nesting import read_prolog
from rrl.induction.tree import Tree
from rrl.logic.definitions import definition_clauses
from rrl.logic.rules import Rule, Rules, definitions_of, readable, rule_clauses
from rrl.logic.terms import parse
from rrl.logic.written import definitions_from, rule_from
from rrl.policy.base import Policy
from rrl.world import Action, State, World

NO_RULES = "No rules: it takes the first legal action."
_QUOTED_OR_CHOICE = re.compile(r"""(['"])(?:\\x\w+\\|\\.|(?!\1).)*\1| ; """)


class RulePolicy(Policy):
    """The first rule that proposes a legal action decides. The Q-tree only answers for values."""

    kind = "rules"
    stored: ClassVar[dict[str, Any]] = {"rules": Rules, "q_tree": Tree}

    def __init__(self, world: World, rules: Sequence[Rule], q_tree: Tree) -> None:
        super().__init__(world)
        self.rules = tuple(rules)
        self.q_tree = q_tree
        self._readable = readable(self.rules, world.domain.predicates)

    def __str__(self) -> str:
        lines = [
            *map(_with_choices_apart, self.lines()),
            "",
            definition_clauses(definitions_of(self._readable)),
        ]
        return "\n".join(lines).strip() or NO_RULES

    def lines(self) -> list[str]:
        return [f"{number}. {rule}" for number, rule in enumerate(self._readable, 1)]

    def rule_number(self, state: State, action: Action) -> int:
        reasons = self.program.reasons(state, action)
        return int(parse(reasons[0]).args[0]) if reasons else 0

    def diagram(self) -> list[Box]:
        box = Box("the first legal action")
        for rule in reversed(self._readable):
            head, conditions, keys = rule.texts()
            box = Box(conditions or f"legal({head})", Box(f"{head} {keys}".strip()), box)
        return [box]

    @property
    def size(self) -> int:
        return len(self.rules)

    def clauses(self) -> str:
        return f"{rule_clauses(self._readable)}\n{self.q_tree.clauses()}"


def _with_choices_apart(line: str) -> str:
    """Start a line for each further kind of place that a rule goes toward."""
    if "toward(" not in line:
        return line
    return _QUOTED_OR_CHOICE.sub(lambda x: "\n     ; " if x[0] == " ; " else x[0], line)


def read_rules(path: Path, world: World) -> RulePolicy:
    """Return the policy in a file of rules, such as `rrl show` prints. It has no Q-values."""
    text, roots = read_prolog(path), Bias.of(world).roots
    rules, clauses, notes = engine.ask(
        "rules/rule_files:read_rules", world.domain.module, str(path), text.replace(NO_RULES, "")
    )
    if not rules and NO_RULES not in text:
        raise RRLError(f"{path}: there is no rule in this file")
    for note in dict.fromkeys(notes):
        warnings.warn(note.text, stacklevel=2)
    definitions = definitions_from(clauses)
    return RulePolicy(
        world, [rule_from(x, roots, definitions) for x in rules], Tree.constant(roots)
    )
