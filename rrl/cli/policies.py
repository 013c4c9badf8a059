"""The commands that use a policy."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import rrl
from rrl.cli.options import (
    AsJson,
    Background,
    InWorld,
    Overwrite,
    Parameters,
    PolicyName,
    Problems,
    RunFolder,
    Seed,
    SettingValues,
    SkipVisited,
    is_domain,
    progress_bar,
    several,
    world_of,
)
from rrl.errors import RRLError
from rrl.formats.assignments import read_assignments

ByQ = Annotated[
    bool, typer.Option("--q-tree", help="Use the Q-tree behind a P-tree or rules, in their place.")
]


def evaluate(
    policy: PolicyName,
    world: InWorld = None,
    parameter: Parameters = None,
    problem: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Start every episode from this PDDL or RDDL problem."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="POLICY", help="Play this one too, on the same starts and luck."),
    ] = None,
    sizes: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B,C", help="Print a row for each value of a parameter."),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw those rows, as SVG or PNG.")
    ] = None,
    episodes: Annotated[int, typer.Option(help="Episodes to play.")] = 100,
    max_steps: Annotated[
        int | None,
        typer.Option(help="Stop an episode here. [default: a limit that grows with the case]"),
    ] = None,
    seed: Seed = 0,
    skip_visited: SkipVisited = False,
    q_tree: ByQ = False,
    problems: Problems = None,
    background: Background = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score a policy, in its own world or a larger one, alone or against another."""
    if plot and not sizes:
        raise RRLError("--plot draws the rows of --sizes, such as --sizes blocks=5,10,20")
    if problem and is_domain(world):
        problems = problems or [problem]
    player, stage = (
        rrl.q_policy(policy) if q_tree else policy,
        world_of(world, problems, background),
    )
    how: Any = {"episodes": episodes, "max_steps": max_steps, "skip_visited": skip_visited}
    result: Any
    with progress_bar("playing") as report:
        how |= {"parameters": read_assignments(parameter), "problem": problem}
        how |= {"seed": seed, "on_progress": report}
        if sizes:
            how |= {"against": against, "plot": plot, "overwrite": overwrite}
            text = str(result := rrl.evaluate_sizes(player, several(sizes), stage, **how))
        elif against:
            result = rrl.evaluate_against(player, against, stage, **how)
            text = result.text(policy, against)
        else:
            text = str(result := rrl.evaluate(player, stage, **how))
    print(json.dumps(result.to_data()) if as_json else text)


def verify(
    policy: PolicyName,
    world: InWorld = None,
    parameter: Parameters = None,
    draws: Annotated[
        int | None, typer.Option(help="The most starts to draw. [default: by the size of a state]")
    ] = None,
    max_states: Annotated[
        int | None, typer.Option(help="The most states to explore. [default: the same way]")
    ] = None,
    seed: Seed = 0,
    problems: Problems = None,
    background: Background = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object, which lists the starts.")
    ] = False,
) -> None:
    """Explore all that a policy can reach. Exit with 1 and a counterexample if it can fail."""
    with _errors_exit_with(2), progress_bar("verifying") as report:
        result = rrl.verify(
            policy,
            world_of(world, problems, background),
            parameters=read_assignments(parameter),
            draws=draws,
            max_states=max_states,
            seed=seed,
            on_progress=report,
        )
    print(json.dumps(result.to_data()) if as_json else result)
    raise typer.Exit(0 if result.ok else 1)


def show(
    policy: PolicyName,
    world: InWorld = None,
    clauses: Annotated[bool, typer.Option("--clauses", help="Print it as Prolog clauses.")] = False,
    q_tree: ByQ = False,
    parameter: Parameters = None,
    problems: Problems = None,
    background: Background = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Save it as a run folder too, to deploy it.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Print a policy. What it prints for a list of rules is a file that any command takes."""
    loaded = _loaded(policy, world_of(world, problems, background), parameter)
    loaded = rrl.q_policy(loaded) if q_tree else loaded
    if out:
        loaded.save(out, overwrite=overwrite)
    print(loaded.clauses().rstrip() if clauses else loaded)


def explain(
    policy: PolicyName,
    facts: Annotated[
        str | None, typer.Argument(help="As in 'on(a,floor), clear(a)'. [default: a start]")
    ] = None,
    world: InWorld = None,
    parameter: Parameters = None,
    seed: Seed = 0,
    problems: Problems = None,
    background: Background = None,
) -> None:
    """Say what a policy makes of each legal action in a state, and why all but one lose."""
    loaded = _loaded(policy, world_of(world, problems, background), parameter)
    if facts is None:
        print(facts := loaded.world.start(seed).facts, end="\n\n")
    print(loaded.explain(facts))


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


def query(
    policy: PolicyName,
    world: InWorld = None,
    problems: Problems = None,
    background: Background = None,
) -> None:
    """Open a Prolog top level with a policy loaded."""
    from rrl.engine import find_swipl, text_environment

    loaded = rrl.load_policy(policy, world_of(world, problems, background))
    facts = loaded.world.start(0).facts if "start" in loaded.world.domain.defines else "[...]"
    print(
        f"Try:  S = {facts},\n      best_action(S, Action), why(S, Action, Reasons).\n"
        "value(S, Action, Value) scores each legal action. Ctrl-D leaves.",
        file=sys.stderr,
        flush=True,
    )
    in_full = "set_prolog_flag(answer_write_options, [quoted(true), spacing(next_argument)])"
    with tempfile.TemporaryDirectory() as scratch:
        if world:
            loaded.save(scratch)
        program = Path(scratch if world else policy, "policy.pl").absolute()
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the top level
        done = subprocess.run(
            [find_swipl(), "-q", "-g", in_full, program], env=os.environ | text_environment()
        )
    raise typer.Exit(done.returncode)


def _loaded(policy: str, world: Any, parameter: list[str] | None) -> "rrl.Policy":
    return rrl.load_policy(policy, world, parameters=read_assignments(parameter))


@contextmanager
def _errors_exit_with(status: int) -> Iterator[None]:
    try:
        yield
    except RRLError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(status) from None
