"""TILDE alone, on ACE's files."""

import os
import random
import warnings
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.features import Bias, Language, Mode
from rrl.formats.ace import Example, Task, read_task
from rrl.induction.classifier import Classifier, Score, as_state, predictions, score
from rrl.induction.tilde import Tilde, TildeSettings
from rrl.induction.tree import Tree
from rrl.logic.literals import Atom
from rrl.logic.scopes import Root


def induce(
    path: str | os.PathLike[str], *, folds: int | None = None, seed: int = 0, **settings: Any
) -> Classifier:
    """Learn a tree from `NAME.s`, with `NAME.kb` and any `NAME.bg` beside it.

    The `.bg` file is a program, and the `.s` file names goals to call: use those that you trust.
    Each setting that is not honoured gives a warning.

    Args:
        folds: also cross-validate, on this many parts, drawn by `seed`.
        settings: those of `TildeSettings`, in place of what the file says.
    """
    task = read_task(Path(path))
    for note in task.notes:
        warnings.warn(note, stacklevel=2)
    chosen = TildeSettings.of(asdict(_stated(task, path)) | settings)
    if folds is not None and not (isinstance(folds, int) and 2 <= folds <= len(task.examples)):
        raise RRLError(f"folds must be from 2 to {len(task.examples)}, the number of examples")
    bias = Bias(
        (_root(Mode.from_term(task.head)),),
        tuple(dict.fromkeys(map(Mode.from_term, task.modes))),
        derived=False,
    )
    tilde = Tilde(Language(task.module, bias), chosen)
    tree = _fit(tilde, task, task.examples)
    training = score(task, task.examples, predictions(task.module, tree, task.examples))
    validation = _cross_validated(tilde, task, folds, seed) if folds else None
    return Classifier(task, tree, training, validation, folds)


def _root(mode: Mode) -> Root:
    (subject, *held), types = mode.literals, tuple(slot.type for slot in mode.slots)
    keys = len(subject.variables)
    return Root((), Atom(subject.name, subject.args), types[:keys], tuple(held), types[keys:])


def _stated(task: Task, path: str | os.PathLike[str]) -> TildeSettings:
    settings = TildeSettings()
    for line, name, value in task.options:
        try:
            settings = replace(settings, **{name: value})
        except RRLError as error:
            raise RRLError(f"{path}:{line}: {error}") from None
    return settings


def _fit(tilde: Tilde, task: Task, examples: list[Example]) -> Tree:
    if task.regression:
        return tilde.regress([(as_state(x), x.subject, float(x.value)) for x in examples])
    return tilde.classify([(as_state(x), x.subject, x.value) for x in examples])


def _cross_validated(tilde: Tilde, task: Task, folds: int, seed: int) -> Score:
    examples = random.Random(seed).sample(task.examples, len(task.examples))
    if not task.regression:
        examples.sort(key=lambda example: example.value)  # each fold gets its share of each class
    tested, predicted = [], []
    for fold in range(folds):
        tree = _fit(tilde, task, [x for i, x in enumerate(examples) if i % folds != fold])
        tested += examples[fold::folds]
        predicted += predictions(task.module, tree, examples[fold::folds])
    return score(task, tested, predicted)
