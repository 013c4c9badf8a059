"""The 2014 probabilistic planning competition, scored in pyRDDLGym."""

import csv
import json
import os
import re
import statistics
import sys
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import rrl
from benchmarks.studies.competition import data_folder, timed
from benchmarks.studies.rddl import competition_domains, environment
from rrl.experiments import markdown
from rrl.experiments.studies import Study
from rrl.formats.files import read_text, write_atomically

SEEDS, TRAINING_SECONDS, EPISODES = (19_321, 19_322, 19_323), 600, 30
INSTANCES, TRAINED_ON = range(1, 11), range(1, 4)
FLOORS, WINNER = ("NoopPolicy", "RandomBoolPolicy"), "PROST2014"


def instance(domain: Path, number: int) -> Path:
    return domain.with_name(f"instance{number}.rddl")


def published(domain: Path, number: int) -> dict[str, float]:
    """Return each planner's mean return."""
    name = re.sub("(?<=.)([A-Z])", r"_\1", domain.parts[-3]).lower()
    rows = csv.DictReader(read_text(data_folder() / "ippc2014-results.csv").splitlines())
    own = (x for x in rows if (x["domain"], x["instance"]) == (name, str(number)))
    return {x["planner"]: float(x["mean_return"]) for x in own if x["mean_return"]}


def score(earned: float, planners: Mapping[str, float]) -> float:
    """From 0 at the floor to 1 at the best planner, and never beyond either."""
    floor, best = max(planners[x] for x in FLOORS), max(planners.values())
    return min(max((earned - floor) / (best - floor), 0), 1) if best > floor else 0


def mean_return(run: Path, domain: Path, number: int, episodes: int) -> float:
    env = environment(domain, instance(domain, number))
    return float(rrl.rddl_agent(run, env).evaluate(env, episodes=episodes, seed=number)["mean"])


def trained_and_scored(
    domain: Path, seed: int, out: Path, seconds: int, episodes: int
) -> tuple[float, list[float]]:
    """Return the CPU seconds of training, and each instance's score."""
    folder = out / domain.parts[-3] / f"seed-{seed}"
    problems = [x for n in TRAINED_ON for x in ("--problems", instance(domain, n))]
    options = ["--seconds", seconds, "--seed", seed, "--out", "run", "--overwrite"]
    command = [sys.executable, "-m", "rrl", "train", domain, *problems, *options]
    spent = timed(command, folder / "training.log", 2 * seconds)
    if "Trained for" not in read_text(folder / "training.err"):
        raise rrl.RRLError(f"training did not finish: see {folder}, and delete it to try again")
    if not (kept := folder / "returns.json").is_file():
        returns = [mean_return(folder / "run", domain, n, episodes) for n in INSTANCES]
        write_atomically(kept, json.dumps(returns))
    earned = zip(INSTANCES, json.loads(read_text(kept)), strict=True)
    return spent, [score(x, published(domain, n)) for n, x in earned]


def competition_2014(study: Study) -> str:
    """Train on instances 1 to 3 of each domain, and play all 10 in pyRDDLGym."""
    domains = [x for x in competition_domains() if "IPPC2014" in x.parts][study.size(-1, 0) :]
    seeds, jobs = SEEDS[: study.size(1, None)], study.workers.get("jobs") or os.cpu_count()
    how = study.folder.resolve(), study.size(60, TRAINING_SECONDS), study.size(5, EPISODES)
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        runs = {(x, n): pool.submit(trained_and_scored, x, n, *how) for n in seeds for x in domains}
    times = [run.result()[0] for run in runs.values()]
    columns = []
    for domain in domains:
        ours = [runs[domain, seed].result()[1] for seed in seeds]
        theirs = [published(domain, n) for n in INSTANCES]
        unseen = [x for row in ours for x in row[len(TRAINED_ON) :]]
        winner = [score(x[WINNER], x) for x in theirs]
        columns.append([statistics.fmean(x) for x in (*ours, unseen, winner)])
    columns.append([statistics.fmean(x) for x in zip(*columns, strict=True)])
    names = [*(x.parts[-3] for x in domains), "All"]
    lines = [[name, *(f"{x:.2f}" for x in row)] for name, row in zip(names, columns, strict=True)]
    head = ["domain", *(f"seed {x}" for x in seeds), "instances 4 to 10", "PROST 2014"]
    return f"{markdown(head, lines)}\n\nThe longest training took {max(times):.0f} CPU seconds."


STUDIES = {"rddl-2014": competition_2014}
