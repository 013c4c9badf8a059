"""The planning competitions' problems, solved from the command line by rrl and by Fast Downward.

Each job is a process, timed in CPU seconds with its children, start-up included.
"""

import csv
import importlib.util
import itertools
import json
import math
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from rrl import evaluate, load_policy
from rrl.errors import RRLError
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.formats.files import read_text, write_atomically

SETS = "ipc2023", "ipc-transfer"
TRAINING_SECONDS, SECONDS, SLOW = 600, 60, 5
SEEDS, CHANCE_SEEDS = (18_301, 18_302, 18_303), (18_401, 18_402, 18_403)
WAYS = {"policy": ["--no-search"], "rrl": []}
PEER = "lama-first"
_RRL = [sys.executable, "-m", "rrl"]
_VALIDATOR = Path(__file__).parents[2] / "tests" / "plan_validator.py"


class Result(NamedTuple):
    seconds: float
    cost: float | None = None
    """Of its plan, by the validator, if it found one in time."""


def data_folder() -> Path:
    data = Path(os.environ.get("RRL_DATA", "."))
    if not (data / "plan-lengths.csv").is_file():
        raise RRLError(f"{data} does not hold the competitions' problems; set RRL_DATA")
    return data.resolve()


def timed(command: Sequence[object], log: Path, limit: int) -> float:
    """Run a command in the folder of `log`, unless that has been done. Return its CPU seconds."""
    if not (clock := log.with_suffix(".seconds")).is_file():
        log.parent.mkdir(parents=True, exist_ok=True)
        limited = ["sh", "-c", f'ulimit -t {limit + 1}; exec "$@"', "sh", *map(str, command)]
        with log.open("w") as out, log.with_suffix(".err").open("w") as err:
            process = subprocess.Popen(limited, cwd=log.parent, stdout=out, stderr=err)
            *_, usage = os.wait4(process.pid, 0)
        write_atomically(clock, json.dumps(usage.ru_utime + usage.ru_stime))
    return float(read_text(clock))


def trained(out: Path, domain: Path, seed: int) -> float:
    files = [domain / "domain.pddl", "--problems", domain / "training"]
    command = [*_RRL, "train", *files, "--seed", seed, "--out", "run", "--overwrite"]
    return timed(command, out / domain.name / f"seed-{seed}" / "training.log", TRAINING_SECONDS)


def attempt(out: Path, problem: Path, way: str, seed: int) -> tuple[float, Path]:
    """Return the CPU seconds, and where the plan is if there is one."""
    domain = problem.parents[1]
    if way != PEER:
        own = out / domain.name / f"seed-{seed}"
        command, plan = [*_RRL, "solve", own / "run", problem], own / way / problem.stem / "plan"
        return timed([*command, *WAYS[way]], plan, SECONDS), plan
    if not (wheel := importlib.util.find_spec("up_fast_downward")):
        raise RRLError("this study needs Fast Downward: pip install --no-deps up-fast-downward")
    folder = out / domain.name / way / problem.stem
    driver = [sys.executable, Path(str(wheel.origin)).parent / "downward" / "fast-downward.py"]
    limits = ["--overall-time-limit", SECONDS, "--overall-memory-limit", "8G", "--alias", PEER]
    files = ["--plan-file", "plan", domain / "domain.pddl", problem]
    seconds = timed([*driver, *limits, *files], folder / "log", SECONDS)
    (folder / "output.sas").unlink(missing_ok=True)
    return seconds, folder / "plan"


def result(out: Path, problem: Path, way: str, seed: int) -> Result:
    seconds, plan = attempt(out, problem, way, seed)
    if seconds > SECONDS or not plan.is_file() or "; cost" not in read_text(plan):
        return Result(seconds)
    command = [sys.executable, _VALIDATOR, problem.parents[1] / "domain.pddl", problem, plan]
    verdict = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if not (cost := re.fullmatch(r"valid, of cost (\S+)\n", verdict.stdout)):
        raise RRLError(f"{plan} is not valid: {verdict.stderr.splitlines()[-1]}")
    return Result(seconds, float(cost[1]))


def competition(study: Study) -> str:
    """One policy for each domain in the folder $RRL_DATA, against Fast Downward's lama-first."""
    data, out, seeds = data_folder(), study.folder.resolve(), SEEDS[: study.size(1, None)]
    domains = [x for name in SETS for x in sorted((data / name).iterdir())]
    domains = study.size([data / "ipc2023" / "spanner"], domains)
    problems = {x: sorted((x / "testing").iterdir())[: study.size(5, None)] for x in domains}
    turns = [(PEER, 0), *itertools.product(WAYS, seeds)]
    runs = list(itertools.product(domains, seeds))
    jobs = [(x, *turn) for own in problems.values() for x in own for turn in turns]
    with ThreadPoolExecutor(study.workers.get("jobs") or os.cpu_count()) as pool:
        training = dict(zip(runs, pool.map(lambda run: trained(out, *run), runs), strict=True))
        results = dict(zip(jobs, pool.map(lambda job: result(out, *job), jobs), strict=True))
    rows = csv.DictReader(read_text(data / "plan-lengths.csv").splitlines())
    best = {data / row["problem"]: float(row["length"]) for row in rows}

    def scores(own: Sequence[Path], way: str, seed: int) -> tuple[int, float]:
        """Where no best length is known, that of the peer stands in."""
        costs = {x: cost for x in own if (cost := results[x, way, seed].cost)}
        known = {x: best.get(x) or results[x, PEER, 0].cost for x in costs}
        shares = [min(least / costs[x], 1) for x, least in known.items() if least]
        return len(costs), statistics.fmean(shares or [math.nan])

    def columns(own: Sequence[Path]) -> list[object]:
        found = [[scores(own, way, seed) for seed in seeds] for way in WAYS]
        found.append([scores(own, PEER, 0)])
        peer = {x: results[x, PEER, 0] for x in own}
        slow = [x for x in own if peer[x].cost and peer[x].seconds > SLOW]
        ratios = [peer[x].seconds / results[x, "rrl", seed].seconds for x in slow for seed in seeds]
        return [
            len(own),
            *(_span([count for count, _ in each], "d") for each in found),
            *(_span([quality for _, quality in each], ".2f") for each in found),
            f"{len(slow)}: {_span(ratios, '.0f')}, median {statistics.median(ratios):.0f}"
            if slow
            else "",
        ]

    lines: list[list[object]] = []
    for name in SETS:
        own = [x for x in domains if x.parent.name == name]
        for x in own:
            seconds = _span([training[x, seed] for seed in seeds], ".0f")
            lines.append([x.name, *columns(problems[x]), seconds])
        lines += [[f"**{name}**", *columns([p for x in own for p in problems[x]]), ""]] * bool(own)
    ways = "policy alone", "with search", PEER
    head = [*(f"solved: {way}" for way in ways), *(f"quality: {way}" for way in ways)]
    speed = f"problems over {SLOW} s for {PEER}: times as fast"
    return markdown(["domain", "problems", *head, speed, "training, CPU s"], lines)


def _span(values: Sequence[float], form: str) -> str:
    known = [value for value in values if not math.isnan(value)]
    return " to ".join(dict.fromkeys(format(end(known), form) for end in (min, max) if known))


def chance(study: Study) -> str:
    """Thirty runs of each test problem of the PPDDL domains in the folder $RRL_DATA."""
    out, seeds, lines = study.folder.resolve(), CHANCE_SEEDS[: study.size(1, None)], []
    for domain in sorted(x for x in (data_folder() / "ppddl").iterdir() if x.is_dir()):
        seconds = [trained(out, domain, seed) for seed in seeds]
        policies = [load_policy(out / domain.name / f"seed-{seed}" / "run") for seed in seeds]
        for problem in sorted((domain / "testing").iterdir()):
            count = study.size(3, 30)
            runs = [
                evaluate(policy, problem=problem, episodes=1, seed=count * number + each)
                for number, policy in enumerate(policies)
                for each in range(count)
            ]
            steps = [run.mean_steps for run in runs if run.solved]
            error = 1.96 * statistics.stdev(steps) / math.sqrt(len(steps))
            mean = f"{statistics.fmean(steps):.1f} ± {error:.1f}"
            lines.append(
                [problem.stem, f"{len(steps)} of {len(runs)}", mean, _span(seconds, ".0f")]
            )
    return markdown(["problem", "runs that reach the goal", "steps", "training, CPU s"], lines)


def gripper(study: Study) -> str:
    """The time of `rrl solve` for ever more balls, with the gripper domain of $RRL_DATA."""
    source, out = data_folder() / "ipc-classic" / "gripper", study.folder.resolve()
    domain, lines = out / "gripper", []
    write_atomically(domain / "domain.pddl", read_text(source / "domain.pddl"))
    for balls in (2, 3, 4, 6):
        write_atomically(domain / "training" / f"{balls}.pddl", _balls(balls))
    trained(out, domain, SEEDS[0])
    for balls in study.size((300, 3000), (300, 3000, 30_000)):
        write_atomically(problem := domain / "testing" / f"{balls}.pddl", _balls(balls))
        seconds, cost = result(out, problem, "rrl", SEEDS[0])
        lines.append([balls, f"{cost or math.nan:.0f}", f"{seconds:.1f}"])
    return markdown(["balls", "steps", "CPU s"], lines)


def _balls(count: int) -> str:
    def each(text: str) -> str:
        return "\n".join(text.format(f"ball{number}") for number in range(count))

    return f"""(define (problem balls) (:domain gripper-strips)
(:objects a b left right {each("{}")})
(:init (room a) (room b) (gripper left) (gripper right) (free left) (free right) (at-robby a)
{each("(ball {0}) (at {0} a)")})
(:goal (and {each("(at {} b)")})))"""


STUDIES = {"pddl": competition, "ppddl": chance, "gripper": gripper}
