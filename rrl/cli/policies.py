"""The commands that use a saved policy."""

import itertools
import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import rrl
from rrl.cli.options import AsJson, Parameters, RunFolder, Seed, SettingValues, progress_bar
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
        typer.Option(help="Stop an episode here. [default: 1000, or the world's if more]"),
    ] = None,
    seed: Seed = 0,
    q_tree: ByQ = False,
    as_json: AsJson = False,
) -> None:
    """Play a saved policy, in its own world or a larger one."""
    policy = _loaded(run, q_tree)
    world = policy.world.with_parameters(**read_assignments(parameter))
    played = itertools.count(1)
    with progress_bar("playing") as report:
        result = rrl.evaluate(
            policy,
            world,
            episodes=episodes,
            max_steps=max_steps,
            seed=seed,
            on_episode=lambda: report(next(played) / episodes, ""),
        )
    print(json.dumps(result.to_data()) if as_json else result)


def show(
    run: RunFolder,
    clauses: Annotated[bool, typer.Option("--clauses", help="Print it as Prolog clauses.")] = False,
    q_tree: ByQ = False,
) -> None:
    """Print a saved policy."""
    policy = _loaded(run, q_tree)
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
    from rrl.policy.p_trees import PTreeSettings, draw_p_tree

    policy = rrl.load_policy(run)
    world = policy.world.with_parameters(**read_assignments(parameter))
    settings = vars(PTreeSettings.of(read_assignments(setting)))
    drawn = draw_p_tree(
        policy, world, episodes=episodes, max_steps=max_steps, seed=seed, **settings
    )
    print(drawn)
    if out:
        drawn.save(out, overwrite=overwrite)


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


def _loaded(run: Path, q_tree: bool) -> Any:
    from rrl.policy.p_trees import q_policy

    policy = rrl.load_policy(run)
    return q_policy(policy) if q_tree else policy
