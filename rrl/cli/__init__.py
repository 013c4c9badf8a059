"""The `rrl` command. Each command wraps public Python calls, imported only when it runs."""

import atexit
import gc
import os
import sys
import warnings

import typer

from rrl.cli import bench, experiments, induce, models, policies, traces, training, worlds
from rrl.errors import RRLError

app = typer.Typer(
    help="Relational reinforcement learning: train on small worlds, and get a policy you can read.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(training.train)
app.command("eval")(policies.evaluate)
app.command()(policies.verify)
app.command()(policies.show)
app.command()(policies.explain)
app.command()(policies.query)
app.command()(worlds.check)
app.command()(traces.record)
app.command()(traces.play)
app.command()(traces.watch)
app.command()(worlds.solve)
app.command("p-tree")(policies.p_tree)
app.command()(models.model)
app.command()(induce.induce)
app.command()(experiments.compare)
app.command()(experiments.report)
app.command()(experiments.reproduce)
app.command()(bench.bench)


def main() -> None:
    # Idle threads of numpy's, and looking for garbage, took a fifth of a short command's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        app(prog_name="rrl")
    except RRLError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
