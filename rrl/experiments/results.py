"""The results of a comparison, and the folder that keeps them."""

import contextlib
import csv
import io
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.experiments.jobs import Row
from rrl.experiments.tables import cells, markdown, select
from rrl.formats.files import claim, read_verbatim
from rrl.formats.folders import Files
from rrl.formats.records import expecting_fields, read_record, record_text

RECORD, RESULTS = "comparison.json", "results.csv"


@dataclass(frozen=True, repr=False)
class Comparison:
    world: str
    factors: list[str]
    """The columns that tell the things compared apart."""
    rows: list[Row]
    """One for each job, point of its run and test world."""
    runs: list[Row]
    """For each job done: its factors and `seed`, the `policy` as text and as a `picture`, the
    run's `record`, and the means over stretches of its `training` episodes."""
    failures: list[Row]
    """For each job that failed: its factors and `seed`, and the `error`."""

    @property
    def final(self) -> list[Row]:
        """The rows of the policies that the runs ended with."""
        return select(self.rows, final=True)

    @property
    def tests(self) -> list[str]:
        """The columns that tell the test worlds apart."""
        return [name for name in _columns(self.rows) if name.startswith("test_")]

    @property
    def score(self) -> str:
        """The most telling score that the world has."""
        known = _columns(self.rows)
        return next((name for name in ("optimal", "solved") if name in known), "mean_return")

    def summary(self) -> tuple[list[str], list[list[Any]]]:
        """Return the head and the lines of a table of the final scores."""
        names = "optimal", "solved", "mean_return", "size", "steps", "seconds"
        shown = [name for name in names if name in _columns(self.rows)]
        return cells(self.final, shown, by=self.factors + self.tests)

    def __str__(self) -> str:
        text = markdown(*self.summary()) if self.rows else "No job has succeeded."
        if self.failures:
            failed = [[*row.values()] for row in self.failures]
            text += f"\n\nFailed:\n\n{markdown([*self.failures[0]], failed)}"
        return text

    def _repr_markdown_(self) -> str:
        return str(self)

    def files(self) -> Files:
        names, text = _columns(self.rows), io.StringIO()
        lines: list[list[Any]] = [names, *([row.get(name) for name in names] for row in self.rows)]
        csv.writer(text).writerows(map(_inert, line) for line in lines)
        return {RECORD: record_text(asdict(self), indent=None), RESULTS: text.getvalue()}

    @classmethod
    def claim(cls, folder: Path, *, overwrite: bool) -> None:
        """An earlier comparison's files may be replaced, unless edited: `jobs` has its results."""
        earlier: Files = {}
        with contextlib.suppress(RRLError):
            earlier = cls.load(folder).files()
        for path in (folder / RECORD, folder / RESULTS):
            ours = path.is_file() and read_verbatim(path) == earlier.get(path.name)
            claim(path, overwrite=overwrite or ours)

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Comparison":
        record = read_record(path := Path(folder, RECORD))
        del record["format"]
        with expecting_fields(path):
            return cls(**record)


def _columns(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _inert(cell: Any) -> Any:
    """Keep a spreadsheet from taking text for a formula."""
    formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if formula else cell
