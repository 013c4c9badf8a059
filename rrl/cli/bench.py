"""`rrl bench`."""

import json
from typing import Annotated, Any

import typer

import rrl
from rrl.cli.options import AsJson, progress_bar


def bench(
    full: Annotated[
        bool, typer.Option("--full", help="Also each learner in each world, and memory.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Measure speed against one pyswip query for each test."""
    with progress_bar("measuring") as report:
        results = rrl.bench(full=full, on_progress=report)
    print(json.dumps(results) if as_json else "\n".join(_lines(results)))


def _lines(results: dict[str, Any], margin: str = "") -> list[str]:
    from tabulate import tabulate

    lines = []
    for name, value in results.items():
        if isinstance(value, dict):
            lines += [f"{margin}{name}", *_lines(value, margin + "  ")]
        elif isinstance(value, list):
            lines += [name, tabulate(value, "keys", floatfmt=".3g")]
        else:
            lines.append(f"{margin + name:<26}{_shown(value)}")
    return lines


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
