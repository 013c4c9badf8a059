"""The commands that use a saved policy."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import rrl
from rrl.cli.options import (
    AsJson,
    Parameters,
    RunFolder,
    Seed,
    SettingValues,
    SkipVisited,
    progress_bar,
)
from rrl.formats.assignments import read_assignments

ByQ = Annotated[
    bool, typer.Option("--q-tree", help="Use the Q-tree behind a P-tree or rules, in their place.")
]


def evaluate(
    run: RunFolder,
    parameter: Parameters = None,
    episodes: Annotated[int, typer.Option(help="Episodes to play.")] = 100,
    max_steps: Annotated[
        int | None,
        typer.Option(help="Stop an episode here. [default: a limit that grows with the case]"),
    ] = None,
    seed: Seed = 0,
    skip_visited: SkipVisited = False,
    q_tree: ByQ = False,
    as_json: AsJson = False,
) -> None:
    """Play a saved policy, in its own world or a larger one."""
    with progress_bar("playing") as report:
        result = rrl.evaluate(
            rrl.q_policy(run) if q_tree else run,
            parameters=read_assignments(parameter),
            episodes=episodes,
            max_steps=max_steps,
            skip_visited=skip_visited,
            seed=seed,
            on_progress=report,
        )
    print(json.dumps(result.to_data()) if as_json else result)


def show(
    run: RunFolder,
    clauses: Annotated[bool, typer.Option("--clauses", help="Print it as Prolog clauses.")] = False,
    q_tree: ByQ = False,
) -> None:
    """Print a saved policy."""
    policy = rrl.q_policy(run) if q_tree else rrl.load_policy(run)
    print(policy.clauses().rstrip() if clauses else policy)


def p_tree(
    run: RunFolder,
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="Save it in this folder.")] = None,
    parameter: Parameters = None,
    episodes: Annotated[int, typer.Option(help="Episodes whose states it learns from.")] = 100,
    max_steps: Annotated[int, typer.Option(help="Stop an episode here.")] = 30,
    setting: SettingValues = None,
    seed: Seed = 0,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the run in --out.")
    ] = False,
) -> None:
    """Learn a P-tree from the Q-values of a saved policy, and print it."""
    from rrl.policy.p_trees import PTreeSettings

    drawn = rrl.draw_p_tree(
        run,
        parameters=read_assignments(parameter),
        episodes=episodes,
        max_steps=max_steps,
        seed=seed,
        out=out,
        overwrite=overwrite,
        **vars(PTreeSettings.of(read_assignments(setting))),
    )
    print(drawn)


def query(run: RunFolder) -> None:
    """Open a Prolog top level with a saved policy loaded."""
    from rrl.engine import find_swipl, text_environment

    world = rrl.load_policy(run).world
    facts = world.start(0).facts if "start" in world.domain.defines else "[...]"
    print(
        f"Try:  S = {facts},\n      best_action(S, Action), why(S, Action, Reasons).\n"
        "value(S, Action, Value) scores each legal action. Ctrl-D leaves.",
        file=sys.stderr,
        flush=True,
    )
    swipl = find_swipl()
    in_full = "set_prolog_flag(answer_write_options, [quoted(true), spacing(next_argument)])"
    os.environ.update(text_environment())
    os.execv(swipl, [swipl, "-q", "-g", in_full, str((run / "policy.pl").absolute())])
