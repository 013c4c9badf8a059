"""Many seeds, the papers' experiments, reports and benchmarks."""

from rrl.experiments.description import read_comparison
from rrl.experiments.figures import curves, save_figure
from rrl.experiments.grid import compare
from rrl.experiments.reporting import report
from rrl.experiments.results import Comparison
from rrl.experiments.tables import markdown, select, table

__all__ = [
    "Comparison",
    "compare",
    "curves",
    "markdown",
    "read_comparison",
    "report",
    "save_figure",
    "select",
    "table",
]
