"""The command that asks a learned model."""

from typing import Annotated

import typer

import rrl
from rrl.cli.options import RunFolder
from rrl.errors import RRLError


def model(
    run: RunFolder,
    state: Annotated[
        str | None, typer.Option(metavar="FACTS", help="As in 'on(a,floor), clear(a)'.")
    ] = None,
    action: Annotated[str | None, typer.Option(help="An action that is legal there.")] = None,
    fact: Annotated[str | None, typer.Option(help="Print only the chance of this fact.")] = None,
    graph: Annotated[
        bool, typer.Option("--graph", help="Print the action's network, for Graphviz.")
    ] = False,
) -> None:
    """Print a run's learned model, or the chance of each fact after an action."""
    if fact is not None and graph:
        raise RRLError("give --fact or --graph, not both")
    learned = rrl.load_model(run)
    if state is None and action is None and fact is None and not graph:
        print(learned)
    elif state is None or action is None:
        raise RRLError("to ask the model, give both --state and --action")
    elif graph:
        print(rrl.grounded_network(learned, state, action), end="")
    elif fact is not None:
        print(f"{learned.chance(state, action, fact):.4g}")
    else:
        for name, chance in learned.chances(state, action).items():
            print(f"{chance:.3f}  {name}")
