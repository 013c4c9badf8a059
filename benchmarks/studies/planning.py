"""Policies for the domains of the planning competitions, and the simulator's speed on PDDL."""

import csv
import itertools
import json
import os
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rrl.errors import RRLError
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.formats.files import read_text, write_atomically
from rrl.runs.solving import Stuck, load_plans, solve
from rrl.runs.train import train
from rrl.world.pddl import load_pddl, problem_files

TARGETED = ["ipc2023/ferry", "ipc2023/miconic", "ipc2023/blocksworld"]
HARDER = ["ipc2023/satellite", "ipc2023/childsnack"]
SMALLEST = {
    "ipc-classic/gripper": 3,
    "ipc-classic/logistics00": 4,
    "ipc-classic/blocks": 9,
    "ipc-classic/miconic": 4,
    "ipc-classic/ferry": 1,
    "ipc2000-typed/blocks-strips-typed": 1,
    "ipc2000-typed/elevator-strips-simple-typed": 1,
    "ipc2000-typed/logistics-strips-typed": 1,
}
"""For folders with no training set: how many of the smallest problems to train on."""


def competitions(study: Study) -> str:
    """One policy for each PDDL domain in the folder $RRL_DATA."""
    seeds = dict.fromkeys(TARGETED, study.size(1, 10))
    if study.full:
        seeds |= dict.fromkeys(HARDER, 2) | dict.fromkeys(SMALLEST, 1)
    lines = []
    for name, count in seeds.items():
        runs = [_result(study.folder, name, seed) for seed in range(101, 101 + count)]
        ratios = [run["ratio"] for run in runs if run["ratio"]]
        lines.append([
            name,
            f"{sum(run['solved'] == run['problems'] for run in runs)} of {count}",
            f"{sum(run['solved'] for run in runs)} of {sum(run['problems'] for run in runs)}",
            _span(ratios, ".2f"),
            *(_span([run[column] for run in runs], form) for column, form in _COLUMNS),
        ])  # fmt: skip
    head = ["domain", "seeds that solve all", "problems solved", "length / best known", "rules"]
    return markdown([*head, "training, CPU s", "million steps", "slowest problem, CPU s"], lines)


_COLUMNS = ("rules", "d"), ("seconds", ".0f"), ("million_steps", ".1f"), ("slowest", ".2f")


def _span(values: list[float], form: str) -> str:
    ends = (format(end(values), form) for end in (min, max) if values)
    return " to ".join(dict.fromkeys(ends))


def _data() -> Path:
    data = Path(os.environ.get("RRL_DATA", "."))
    if not (data / "plan-lengths.csv").is_file():
        raise RRLError(f"{data} does not hold the competitions' problems; set RRL_DATA")
    return data


def _result(out: Path, name: str, seed: int) -> dict[str, Any]:
    """Train and solve, unless that has been done. The plans are kept, for any validator."""
    data, folder = _data(), out / name / f"seed-{seed}"
    if (folder / "result.json").is_file():
        return dict(json.loads(read_text(folder / "result.json")))
    if name in SMALLEST:
        tests = sorted(problem_files(data / name).values(), key=lambda path: path.stat().st_size)
        training = tests[: SMALLEST[name]]
    else:
        tests = list(problem_files(data / name / "testing").values())
        training = [data / name / "training"]
    rows = csv.DictReader(read_text(data / "plan-lengths.csv").splitlines())
    best = {data / row["problem"]: int(row["length"]) for row in rows}

    began = time.process_time()
    world = load_pddl(data / name / "domain.pddl", training)
    run = train(world, seed=seed, guide=load_plans(world, training))
    seconds, times, lengths = time.process_time() - began, [], {}
    for problem in tests:
        began = time.process_time()
        try:
            plan = solve(run.policy, problem)
        except Stuck:
            continue
        finally:
            times.append(time.process_time() - began)
        lengths[problem] = len(plan)
        write_atomically(folder / f"{problem.stem}.plan", "".join(f"{step}\n" for step in plan))
    ratios = [length / best[problem] for problem, length in lengths.items() if problem in best]
    result = {
        "problems": len(tests),
        "solved": len(lengths),
        "ratio": statistics.fmean(ratios) if ratios else None,
        "rules": run.policy.size,
        "seconds": seconds,
        "million_steps": run.steps / 1e6,
        "slowest": max(times),
    }
    write_atomically(folder / "policy.txt", f"{run.policy}\n")
    write_atomically(folder / "result.json", json.dumps(result))
    return result


def against_pddlgym(study: Study) -> str:
    """Random steps a second in the same PDDL files, here and in pddlgym (pip install pddlgym)."""
    try:
        from pddlgym.core import PDDLEnv  # type: ignore[import-not-found,unused-ignore]
    except ImportError:
        raise RRLError("this study needs pddlgym: pip install pddlgym") from None

    lines, rng = [], random.Random(0)
    for blocks in (10, 50):
        folder = study.folder / f"blocks-{blocks}"
        domain, problems = folder / "domain.pddl", folder / "problems"
        write_atomically(domain, _BLOCKS)
        write_atomically(problems / "problem.pddl", _towers(blocks))

        world = load_pddl(domain, problems)
        env = PDDLEnv(
            str(domain), str(problems), operators_as_actions=True, dynamic_action_space=True
        )

        def ours(state: Any, world: Any = world) -> Any:
            return world.step(state, rng.choice(state.actions))[1]

        def theirs(state: Any, env: Any = env) -> Any:
            return env.step(rng.choice(list(env.action_space.all_ground_literals(state))))[0]

        # Short turns, so that a change in the machine's load falls on both.
        players = [_walk(ours, world.start(0)), _walk(theirs, env.reset()[0])]
        turns = [[_rate(player) for player in players] for _ in range(study.size(5, 20))]
        rates = [statistics.median(column) for column in zip(*turns, strict=True)]
        lines.append([blocks, *(f"{rate:,.0f}" for rate in rates), f"{rates[0] / rates[1]:.1f}"])
    return markdown(["blocks", "rrl", "pddlgym", "ratio"], lines)


def reading(study: Study) -> str:
    """How the time to read and start a PDDL problem grows with its size."""
    write_atomically(domain := study.folder / "domain.pddl", _BLOCKS)
    seconds = {}
    for blocks in (10, 200, 2000, study.size(5000, 20_000)):
        write_atomically(problem := study.folder / f"towers-{blocks}.pddl", _towers(blocks))
        began = time.process_time()
        load_pddl(domain, problem).start(0)
        seconds[blocks] = time.process_time() - began
    # The smallest only starts Prolog.
    del seconds[10]
    lines = [[f"{n:,}", f"{t:.2f}", f"{t / seconds[200]:.0f}"] for n, t in seconds.items()]
    return markdown(["blocks", "CPU s", "against the first"], lines)


def _walk(step: Callable[[Any], Any], state: Any) -> Iterator[Any]:
    """Each step lists the legal actions, draws one, and returns the next state to Python."""
    while True:
        yield (state := step(state))


def _rate(walk: Iterator[Any]) -> float:
    steps, began = 0, time.process_time()
    while (spent := time.process_time() - began) < 0.25:
        next(walk)
        steps += 1
    return steps / spent


def _towers(blocks: int) -> str:
    """Towers of five, and a goal that random play will not reach: all in one."""
    names = [f"b{number}" for number in range(blocks)]
    stacked = [f"(on {upper} {lower})" for lower, upper in itertools.pairwise(names)]
    start = [fact for number, fact in enumerate(stacked, 1) if number % 5]
    start += [f"(ontable {name})" for name in names[::5]] + [
        f"(clear {name})" for name in names[4::5]
    ]
    return (
        f"(define (problem towers) (:domain blocks)\n(:objects {' '.join(names)} - block)\n"
        f"(:init (handempty) {' '.join(start)})\n(:goal (and {' '.join(stacked)})))\n"
    )


_BLOCKS = """\
(define (domain blocks) (:requirements :strips :typing) (:types block)
(:predicates (on ?x - block ?y - block) (ontable ?x - block) (clear ?x - block)
             (handempty) (holding ?x - block))
(:action pickup :parameters (?x - block)
 :precondition (and (clear ?x) (ontable ?x) (handempty))
 :effect (and (holding ?x) (not (clear ?x)) (not (ontable ?x)) (not (handempty))))
(:action putdown :parameters (?x - block)
 :precondition (and (holding ?x))
 :effect (and (clear ?x) (ontable ?x) (handempty) (not (holding ?x))))
(:action stack :parameters (?x - block ?y - block)
 :precondition (and (holding ?x) (clear ?y))
 :effect (and (on ?x ?y) (clear ?x) (handempty) (not (holding ?x)) (not (clear ?y))))
(:action unstack :parameters (?x - block ?y - block)
 :precondition (and (on ?x ?y) (clear ?x) (handempty))
 :effect (and (holding ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (handempty)))))
"""

STUDIES = {"pddl": competitions, "pddlgym": against_pddlgym, "pddl-reading": reading}
