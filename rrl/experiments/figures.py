"""Rows of results, as curves with confidence bands."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rrl.experiments.jobs import Row
from rrl.experiments.tables import COSTS, Names, estimate, groups, listed
from rrl.formats.files import write_outputs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TITLES = {
    "at": "training budget",
    "training_return": "return of a training episode",
    "training_length": "steps in a training episode",
    "episodes": "training episodes",
    "steps": "simulator steps",
    "seconds": "seconds of training",
    "cpu_seconds": "CPU seconds of training",
    "optimal": "share solved in the fewest steps",
    "solved": "share solved",
    "size": "rules, leaves or entries",
}
_STYLE: Any = {"text.parse_math": False, "svg.hashsalt": "rrl", "svg.fonttype": "none"}


def curves(
    rows: Sequence[Row],
    y: str,
    *,
    x: str = "episodes",
    by: Names = "learner",
    panels: Names = (),
    title: str = "",
    log_x: bool = False,
    log_y: bool = False,
) -> "Figure":
    """Draw the mean of `y` with its 95% band: a line for each of `by`, a plot for each of `panels`.

    `x` is a cost (`episodes`, `steps`, `seconds`, `cpu_seconds`), which is averaged at each point
    of the runs, or another column, such as `test_blocks`. A point's rows should differ only in
    their seed.
    """
    import matplotlib
    from matplotlib.figure import Figure

    parts = groups(rows, panels) or {(): []}
    lines = list(groups(rows, by))
    wide = min(len(parts), 3)
    tall = -(-len(parts) // wide)
    with matplotlib.rc_context(_STYLE):
        figure = Figure((1.6 + 3.4 * wide, 3.2 * tall + 0.2 * len(lines)), layout="constrained")
        grid = list(figure.subplots(tall, wide, sharey=True, squeeze=False).flat)
        handles = {}
        for axes, (key, part) in zip(grid, parts.items(), strict=False):
            for line, group in groups(part, by).items():
                handles[caption(by, line)] = _draw(axes, group, x, y, lines.index(line))
            _dress(axes, x, y, log_x, log_y)
            axes.set_title(caption(panels, key), fontsize="medium")
        for axes in grid[len(parts) :]:
            axes.remove()
        if any(handles):
            place: Any = {"loc": "outside lower center", "frameon": False, "ncols": wide}
            figure.legend(list(handles.values()), list(handles), **place)
        if title:
            figure.suptitle(title)
    # Jupyter then draws it, even if pyplot has never been imported.
    figure._repr_png_ = lambda: rendered(figure, "png")  # type: ignore[attr-defined]
    return figure


def interval_plot(
    panels: Mapping[str, Mapping[str, Sequence[tuple[Any, ...]]]], x: str
) -> "Figure":
    """Draw a plot for each score, with a line for each name. A point is x, mean, low and high."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure((0.6 + 3.4 * len(panels), 3.4), layout="constrained")
        grid = figure.subplots(1, len(panels), squeeze=False).flat
        for axes, (y, lines) in zip(grid, panels.items(), strict=True):
            handles = [_band(axes, list(points), n) for n, points in enumerate(lines.values())]
            _dress(axes, x, y, log_x=False, log_y=False)
            axes.set_ylabel(_TITLES.get(y, y.replace("_", " ")))
        figure.legend(handles, list(lines), loc="outside lower center", frameon=False, ncols=2)
    return figure


def caption(names: Names, values: Sequence[Any]) -> str:
    pairs = zip(listed(names), values, strict=False)
    return ", ".join(str(v) if n in ("learner", "variant") else f"{n}={v}" for n, v in pairs)


def _draw(axes: "Axes", rows: list[Row], x: str, y: str, number: int) -> Any:
    along = "at" if x in COSTS and "at" in rows[0] else x
    points: list[tuple[Any, ...]] = []
    for (place,), group in groups(rows, along).items():
        if place is not None and (found := estimate(group, y)):
            mean = estimate(group, x) if x in COSTS else None
            points.append((mean[0] if mean else place, *found))
    return _band(axes, points, number)


def _band(axes: "Axes", points: list[tuple[Any, ...]], number: int) -> Any:
    if any(isinstance(point[0], str) for point in points):
        points = [(str(place), *rest) for place, *rest in points]
    else:
        points.sort()
    xs, color = [point[0] for point in points], f"C{number}"
    low, high = ([point[end] for point in points] for end in (2, 3))
    axes.fill_between(xs, low, high, color=color, alpha=0.18, linewidth=0 if xs[1:] else 6)
    marker = "os^Dv<>"[number % 7] if len(points) <= 25 else ""
    return axes.plot(xs, [point[1] for point in points], color=color, marker=marker, ms=3.5)[0]


def _dress(axes: "Axes", x: str, y: str, log_x: bool, log_y: bool) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    axes.set_xlabel(_TITLES.get(x, x.replace("_", " ")))
    if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        axes.set_ylabel(_TITLES.get(y, y.replace("_", " ")))
    places = [place for line in axes.lines for place in np.ravel(line.get_xdata()).tolist()]
    if all(isinstance(place, int) for place in places):
        axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    for log, scale, axis in (log_x, "xscale", axes.xaxis), (log_y, "yscale", axes.yaxis):
        if log:
            axes.set(**{scale: "log"})
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
            axis.set_minor_formatter("")
    if y in ("optimal", "solved") and not log_y:
        axes.set_ylim(-0.02, 1.02)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)


def rendered(figure: "Figure", kind: str) -> bytes:
    """Return a figure as `svg` or `png`. The same figure gives the same bytes."""
    import matplotlib

    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE):
        figure.savefig(buffer, format=kind, dpi=130, metadata={"Date": None})
    return buffer.getvalue()


def figure_files(figure: "Figure", stem: str | os.PathLike[str]) -> dict[Path, bytes]:
    return {Path(f"{stem}.{kind}"): rendered(figure, kind) for kind in ("svg", "png")}


def save_figure(figure: "Figure", stem: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write `STEM.svg` and `STEM.png`."""
    write_outputs(figure_files(figure, stem), overwrite=overwrite)
