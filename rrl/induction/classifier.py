"""A tree learned from ACE's files: its scores, its predictions, and its Prolog program."""

import math
import os
import statistics
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rrl.errors import RRLError
from rrl.formats.ace import UNKNOWN, Example, Task
from rrl.formats.files import write_outputs
from rrl.formats.templates import filled
from rrl.induction.criteria import majority
from rrl.induction.tree import Tree, short, unified
from rrl.logic.literals import Test
from rrl.logic.terms import parse
from rrl.world import Program, State


class Score(NamedTuple):
    """For classes, `correct`; for numbers, the root of the mean squared error."""

    examples: int
    correct: int | None
    rmse: float | None

    @property
    def accuracy(self) -> float | None:
        return None if self.correct is None else self.correct / self.examples

    def to_data(self) -> dict[str, Any]:
        return self._asdict() | {"accuracy": self.accuracy}

    def __str__(self) -> str:
        if self.accuracy is None:
            return f"root mean squared error {self.rmse:.6g}, on {self.examples} examples"
        return f"accuracy {self.correct}/{self.examples} = {self.accuracy:.1%}"


@dataclass(frozen=True, repr=False)
class Classifier:
    """What `induce` gives back. A class is Prolog text, and a regression gives numbers."""

    task: Task
    tree: Tree
    training: Score
    validation: Score | None
    folds: int | None

    def __str__(self) -> str:
        lines = [self.picture(), "", f"inner nodes: {self.tree.inner_nodes}"]
        lines.append(f"training: {self.training}")
        if self.validation:
            lines.append(f"{self.folds}-fold cross-validation: {self.validation}")
        return "\n".join(lines)

    def picture(self) -> str:
        return self.tree.picture(short if self.task.regression else _counted, "{}")

    def to_data(self) -> dict[str, Any]:
        data = self.training.to_data() | {"nodes": self.tree.inner_nodes, "tree": self.picture()}
        if self.validation:
            data["cross_validation"] = self.validation.to_data() | {"folds": self.folds}
        return data | {"warnings": self.task.notes}

    def predict(self, path: str | os.PathLike[str]) -> dict[str, Any]:
        """Return the prediction for each example in a `.kb` file, by its key or model's name."""
        return self.test(path)[0]

    def test(self, path: str | os.PathLike[str]) -> tuple[dict[str, Any], Score | None]:
        """Return what `predict` does, and the score on those examples that state their value."""
        module, examples = self.task.new_examples(Path(path))
        values = predictions(module, self.tree, examples)
        names = [x.name for x in examples]
        if len(set(names)) < len(names):  # several examples in one model
            names = [f"{x.name}:{x.subject}" for x in examples]
        known = any(x.value != UNKNOWN for x in examples)
        found = score(self.task, examples, values) if known else None
        return dict(zip(names, values, strict=True)), found

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a program for plain SWI-Prolog."""
        file, task = Path(path), self.task
        program = filled(
            "classifier",
            picture=textwrap.indent(self.picture(), "%   "),
            head=self.tree.roots[0].head.text(lambda _: "Key"),
            clauses=self.tree.clauses("prediction", unified if task.regression else _class_goal),
            preamble=task.preamble,
            background=task.background[1],
        )
        if task.loaded and file.resolve().parent != Path(task.background[0]).resolve().parent:
            raise RRLError(f"the background loads {task.loaded[0]}, so save beside the .bg file")
        write_outputs({file: program}, overwrite=overwrite)


def as_state(example: Example) -> State:
    return State(example.facts, (), False, "[]")


def predictions(module: str, tree: Tree, examples: Sequence[Example]) -> list[Any]:
    """Run the tree's own clauses on the examples of a module."""
    values: list[Any] = []

    def numbered(value: Any, _: object) -> Test:
        values.append(majority(value) if isinstance(value, dict) else value)
        return unified(len(values) - 1)

    program = Program(module, tree.clauses(leaf=numbered))
    return [values[int(program.values(as_state(x), [x.subject])[0])] for x in examples]


def score(task: Task, examples: Sequence[Example], predicted: Sequence[Any]) -> Score:
    pairs = [(x.value, y) for x, y in zip(examples, predicted, strict=True) if x.value != UNKNOWN]
    if not task.regression:
        return Score(len(pairs), sum(value == y for value, y in pairs), None)
    return Score(
        len(pairs), None, math.sqrt(statistics.fmean((float(v) - y) ** 2 for v, y in pairs))
    )


def _counted(counts: dict[str, int], _: object) -> str:
    return f"[{majority(counts)}] [{max(counts.values())}/{sum(counts.values())}]"


def _class_goal(counts: dict[str, int], _: object) -> Test:
    return unified(parse(majority(counts)))
