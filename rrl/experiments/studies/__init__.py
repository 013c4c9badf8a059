'''The experiments behind the figures in the docs. `rrl reproduce NAME [--full]` runs one.

The papers' studies are here, and our own in `benchmarks/studies`. Each file holds one study, or a
family of them, in a dictionary `STUDIES`; no other list names it.

A study is a function that takes a `Study` and returns its findings as Markdown. The first line
of its docstring is what `rrl reproduce` lists. Its quick size takes a few minutes at most. Every
file here is imported to find a study, so import extras inside the function.

    from rrl.experiments import curves, table
    from rrl.experiments.studies import Study

    def goals(study: Study) -> str:
        """How fast TG learns each goal."""
        result = study.compare(                 # see rrl.experiments.compare
            "blocks",
            ["tg"],
            blocks=4,
            vary={"goal": ["on", "stack"]},
            at=study.size([50, 200], [50, 200, 1000]),
            test_on={"blocks": [4, 8]},
            seeds=study.size(3, 10),
        )
        study.save(curves(result.rows, "optimal", by="goal", panels="test_blocks"))
        return table(result.rows, "optimal", by=["goal", "test_blocks"], across="at")

    STUDIES = {"goals": goals}

The study's folder gets `findings.md`, each figure as SVG and PNG, and `results.csv`. Jobs that are
already there are not done again, so delete the folder after changing a learner's code.
'''

import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rrl.errors import RRLError, unknown
from rrl.experiments import Comparison, compare
from rrl.experiments.checkout import ADVICE, benchmarks
from rrl.experiments.figures import figure_files
from rrl.formats.files import LEDGER, write_outputs

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Study:
    """What a study is run with."""

    name: str
    full: bool
    folder: Path
    """Where it may write."""
    overwrite: bool = False
    workers: dict[str, Any] = field(default_factory=dict)
    """The `jobs`, `scheduler` and `on_progress` of `compare`."""

    def size(self, quick: T, full: T) -> T:
        return full if self.full else quick

    def compare(self, *arguments: Any, part: str = "", **options: Any) -> Comparison:
        """Call `compare` in this folder. A study that does so twice names each `part`."""
        result = compare(
            *arguments, out=self.folder / part, overwrite=self.overwrite, **self.workers | options
        )
        if result.failures:  # a mean over the seeds that survived would mislead
            raise RRLError(f"{result}\n\n{len(result.failures)} jobs of {self.name} failed")
        return result

    def save(self, figure: "Figure", name: str = "") -> None:
        """Save a figure as SVG and PNG, by default under the study's name."""
        self.write(figure_files(figure, self.folder / (name or self.name)))

    def write(self, files: Mapping[Path, str | bytes]) -> None:
        write_outputs(files, overwrite=self.overwrite, ledger=self.folder / LEDGER)


def studies() -> dict[str, Callable[[Study], str]]:
    found: dict[str, Callable[[Study], str]] = {}
    for package in filter(None, [import_module(__name__), benchmarks("studies")]):
        for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            found |= getattr(import_module(module.name), "STUDIES", {})
    return found


def reproduce(
    name: str,
    *,
    full: bool = False,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    **workers: Any,
) -> str:
    """Run a study in `out`, by default `results/NAME`, and return its findings as Markdown.

    `workers` are the `jobs`, `scheduler` and `on_progress` of `compare`.
    """
    known = studies()
    if name not in known:
        hint = "" if benchmarks("studies") else f". A study of our own {ADVICE}"
        raise RRLError(f"{unknown('study', name, known)}{hint}")
    study = Study(name, full, Path(out or f"results/{name}"), overwrite, workers)
    command = f"`rrl reproduce {name}{' --full' * full}`"
    findings = f"{command}: {summary(known[name])}\n\n{known[name](study).strip()}"
    study.write({study.folder / "findings.md": findings + "\n"})
    return findings


def summary(study: Callable[[Study], str]) -> str:
    return (study.__doc__ or "").strip().partition("\n")[0]
