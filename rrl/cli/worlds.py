"""The commands for a world of one's own: `rrl check` and `rrl solve`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import rrl
from rrl.cli.options import (
    Background,
    InWorld,
    Parameters,
    PolicyName,
    Problems,
    Seed,
    SkipVisited,
    WorldName,
    is_domain,
    world_of,
)
from rrl.formats.assignments import read_assignments


def check(
    world: WorldName,
    parameter: Parameters = None,
    steps: Annotated[int, typer.Option(help="Random steps to play.")] = 2000,
    seed: Seed = 0,
    problems: Problems = None,
    background: Background = None,
) -> None:
    """Play a world at random, report what is wrong with it, and show its bias."""
    report = rrl.check(
        world,
        read_assignments(parameter),
        problems=problems or (),
        background=background,
        steps=steps,
        seed=seed,
    )
    if report.findings:
        print(report.findings, file=sys.stderr, flush=True)
    print(report.summary)
    raise typer.Exit(0 if report.ok else 1)


def solve(
    policy: PolicyName,
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM.pddl", help="A PDDL problem.")],
    search: Annotated[
        bool, typer.Option(help="Search where the policy fails, and shorten the plan.")
    ] = True,
    seconds: Annotated[
        float | None, typer.Option(help="Go on shortening the plan, but end within this time.")
    ] = None,
    max_steps: Annotated[
        int | None,
        typer.Option(help="Most steps of the policy. [default: 1000, and 100 for each goal]"),
    ] = None,
    max_states: Annotated[int, typer.Option(help="States that search may try.")] = 2_000_000,
    skip_visited: SkipVisited = True,
    world: InWorld = None,
    background: Background = None,
) -> None:
    """Print a plan for a PDDL problem, by following a policy, and by search where that fails."""
    plan = rrl.solve(
        rrl.load_policy(policy, world_of(world, [problem] * is_domain(world), background)),
        problem,
        skip_visited=skip_visited,
        search=search,
        seconds=seconds,
        max_steps=max_steps,
        max_states=max_states,
    )
    print(plan.method(), file=sys.stderr, flush=True)
    print(plan.text())
