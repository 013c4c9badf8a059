"""Rows of results, as means over seeds and as Markdown tables."""

import re
import statistics
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from tabulate import tabulate

from rrl.experiments.jobs import Row
from rrl.intervals import score_interval, student_interval

Names: TypeAlias = str | Sequence[str]

COSTS = "episodes", "steps", "seconds", "cpu_seconds"
_AMOUNTS = *COSTS, "size", "mean_steps", "training_length"
"""Columns with no ceiling. Any other is taken for a score."""


class Estimate(NamedTuple):
    """A mean, and its 95% interval. For one value, all three are that value."""

    mean: float
    low: float
    high: float


def select(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    """Return the rows that have these values, as in `select(rows, goal="on", at=100)`."""
    return [row for row in rows if all(row.get(name) == value for name, value in wanted.items())]


def groups(rows: Iterable[Row], by: Names) -> dict[tuple[Any, ...], list[Row]]:
    """Return the rows for each combination of values in some columns, in order of appearance."""
    found: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        found.setdefault(tuple(row.get(name) for name in listed(by)), []).append(row)
    return found


def estimate(rows: Iterable[Row], column: str) -> Estimate | None:
    values = [row[column] for row in rows if row.get(column) is not None]
    if len(values) < 2:
        return Estimate(*values * 3) if values else None
    interval = student_interval(values) if column in _AMOUNTS else score_interval(values)
    return Estimate(statistics.fmean(values), *interval or ())


def table(rows: Sequence[Row], values: Names, *, by: Names, across: Names = ()) -> str:
    """Return a Markdown table of means, each with its 95% interval.

    It has a line for each combination of `by`, and a column for each of `across` and `values`.
    A cell's rows should differ only in their seed.

    >>> rows = [{"goal": "on", "at": n, "solved": i < n} for n in (9, 10) for i in range(10)]
    >>> print(table(rows, "solved", by="goal", across="at"))
    | goal | at 9 | at 10 |
    |--------|------------------------|------------------------|
    | on | 0.900 (0.555 to 0.997) | 1.000 (0.692 to 1.000) |
    """
    return markdown(*cells(rows, values, by=by, across=across))


def cells(
    rows: Sequence[Row], values: Names, *, by: Names, across: Names = ()
) -> tuple[list[str], list[list[Any]]]:
    """Return the head and the lines of `table`."""
    values, across = listed(values), listed(across)
    columns = [(key, value) for key in groups(rows, across) for value in values]

    def title(key: tuple[Any, ...], value: str) -> str:
        parts = [value] if len(values) > 1 or not across else []
        return ", ".join(parts + [f"{n} {v}" for n, v in zip(across, key, strict=True)])

    def line(group: list[Row]) -> list[str]:
        parts = groups(group, across)
        return [_shown(estimate(parts.get(key, []), value)) for key, value in columns]

    head = [*listed(by), *(title(*column) for column in columns)]
    return head, [[*key, *line(group)] for key, group in groups(rows, by).items()]


def markdown(head: Sequence[Any], lines: Iterable[Sequence[Any]]) -> str:
    """Return any table as Markdown."""

    def cell(value: Any) -> str:
        return re.sub(r"[|<]", r"\\\g<0>", " ".join(str("" if value is None else value).split()))

    texts = [list(map(cell, line)) for line in (head, *lines)]
    return tabulate(texts, "firstrow", "github", disable_numparse=True, stralign=None)


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _shown(found: Estimate | None) -> str:
    if found is None:
        return ""
    size = abs(found.mean)
    digits = next((n for n, bound in ((3, 1.0005), (2, 10), (1, 100)) if size < bound), 0)
    mean, low, high = (f"{value:,.{digits}f}" for value in found)
    return mean if found.low == found.high else f"{mean} ({low} to {high})"
