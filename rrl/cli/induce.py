"""`rrl induce`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import rrl
from rrl.cli.options import AsJson, Overwrite, Seed, SettingValues
from rrl.errors import RRLError
from rrl.formats.assignments import read_assignments


def induce(
    file: Annotated[
        Path, typer.Argument(metavar="FILE.s", help="With FILE.kb, and any FILE.bg, beside it.")
    ],
    folds: Annotated[int | None, typer.Option(help="Cross-validate on this many parts.")] = None,
    predict: Annotated[
        Path | None, typer.Option(metavar="NEW.kb", help="Predict these examples too.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.pl", help="Save the tree as a Prolog program.")
    ] = None,
    setting: SettingValues = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
) -> None:
    """Learn a logical decision tree from ACE's files, with TILDE."""
    settings = read_assignments(setting)
    for name in settings.keys() & {"path", "folds", "seed"}:
        raise RRLError(f"{name} is not a setting of TILDE; see `rrl induce --help`")
    classifier = rrl.induce(file, folds=folds, seed=seed, **settings)
    if out:
        classifier.save(out, overwrite=overwrite)
    data, lines = classifier.to_data(), [str(classifier)]
    if predict:
        data["predictions"], score = classifier.test(predict)
        lines += ["", *(f"{name}: {value}" for name, value in data["predictions"].items())]
        if score:
            data["test"] = score.to_data()
            lines.append(f"test: {score}")
    print(json.dumps(data) if as_json else "\n".join(lines))
