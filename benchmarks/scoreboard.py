"""What each learner scores, and how long it trains, on the built-in worlds, Taxi and PDDL.

    python benchmarks/scoreboard.py RESULTS.jsonl [PATTERN...]     measure what is missing
    python benchmarks/scoreboard.py RESULTS.jsonl --beside OTHER.jsonl

It calls only the public API, so it also measures an older release. The PDDL rows read the
competition's files from the folder $RRL_DATA.
"""

import argparse
import csv
import fnmatch
import hashlib
import json
import os
import runpy
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import rrl

PROJECT = Path(__file__).resolve().parent.parent
FIRST_SEED = 2001  # nothing was tuned on seeds from here up
TEN_TIMES: dict[str, dict[str, Any]] = {
    "sorting": {"crates": 50},
    "keys": {"rooms": 70},
    "lift": {"people": 30, "floors": 40, "stick": 0},
}
Row = dict[str, Any]


def trained(world: rrl.World, learner: str | None, seed: int, **options: Any) -> tuple[Any, Row]:
    began = time.process_time()
    run = rrl.train(world, learner, seed=seed, **options)
    cost = {"seconds": time.process_time() - began, "steps": run.steps, "size": run.policy.size}
    text = str(run.policy)
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return run.policy, cost | {"digest": digest, "policy": text[:2000]}


def blocks(goal: str, learner: str | None, size: int, seed: int, **options: Any) -> Row:
    """The share of 30 starts solved in the fewest moves."""
    world = rrl.load_world("blocks", goal=goal, blocks=range(3, 6))
    policy, row = trained(world, learner, seed, **options)
    test = world.with_parameters(blocks=size)
    return row | {"score": rrl.evaluate(policy, test, episodes=30, max_steps=size + 10).optimal}


def example(name: str, learner: str | None, seed: int) -> Row:
    """The share of 10 starts, with ten times the objects, solved with no wasted step."""
    policy, row = trained(rrl.load_world(name), learner, seed)
    oracle = rrl.load_world(PROJECT / f"prolog/worlds/oracles/{name}.pl", **TEN_TIMES[name])
    return row | {"score": rrl.evaluate(policy, oracle, episodes=10, max_steps=1000).optimal}


def taxi(rainy: bool, seed: int) -> Row:
    """The mean return of 1,000 episodes."""
    world = runpy.run_path(str(PROJECT / "examples/taxi.py"))["taxi"]()
    policy, row = trained(world.with_parameters(is_rainy=rainy), None, seed)
    return row | {"score": rrl.evaluate(policy, episodes=1000).mean_return}


def game(name: str, rounds: int, games: int, seed: int, **parameters: Any) -> Row:
    """The mean return."""
    world = rrl.load_world(name, **parameters)
    policy, row = trained(world, "rollout", seed, episodes=rounds, workers=1)
    limit = 500 if name == "digger" else 10**6
    return row | {"score": rrl.evaluate(policy, episodes=games, max_steps=limit).mean_return}


def planning(name: str, seed: int) -> Row:
    """Best known length over ours, capped at 1, on each test problem; 0 where it is unsolved."""
    data = Path(os.environ["RRL_DATA"])
    folder = data / "ipc2023" / name
    with (data / "plan-lengths.csv").open() as file:
        best = {data / row["problem"]: int(row["length"]) for row in csv.DictReader(file)}
    world = rrl.load_pddl(folder / "domain.pddl", folder / "training")
    policy, row = trained(world, None, seed, guide=rrl.load_plans(world, folder / "training"))
    qualities, began = [], time.process_time()
    for problem in sorted((folder / "testing").rglob("*.pddl")):
        try:
            qualities.append(min(best[problem] / len(rrl.solve(policy, problem)), 1))
        except rrl.Stuck:
            qualities.append(0)
    return row | {"score": statistics.fmean(qualities), "solving": time.process_time() - began}


def tasks() -> Iterator[tuple[str, int, Callable[[int], Row]]]:
    """Yield each row's name, its number of seeds, and how to measure one."""
    for learner in (None, "replay"):
        label = learner or "default"
        for goal in ("on", "stack", "unstack"):
            yield f"{label} blocks {goal}", 20, partial(blocks, goal, learner, 50, episodes=200)
        for name in TEN_TIMES:
            yield f"{label} {name}", 10, partial(example, name, learner)
    for learner, episodes in {"table": 3000, "tilde": 100, "tg": 3000, "model": 400}.items():
        for goal in ("on", "stack"):
            measure = partial(blocks, goal, learner, 5, episodes=episodes)
            yield f"{learner} blocks {goal}", 3, measure
    yield "rollout blocks unstack", 3, partial(blocks, "unstack", "rollout", 20, workers=1)
    yield "default taxi", 5, partial(taxi, False)
    yield "default rainy taxi", 5, partial(taxi, True)
    for name in ("ferry", "miconic", "blocksworld", "satellite", "childsnack", "spanner"):
        if "RRL_DATA" in os.environ:
            yield f"default {name}", 5, partial(planning, name)
    yield "rollout digger", 5, partial(game, "digger", 12, 200)
    yield "rollout tetris", 5, partial(game, "tetris", 32, 25, height=10, preview=0)


def read(path: Path) -> dict[str, dict[int, Row]]:
    rows: dict[str, dict[int, Row]] = {}
    for row in map(json.loads, path.read_text().splitlines() if path.exists() else []):
        rows.setdefault(row["name"], {})[row["seed"]] = row
    return rows


def summary(rows: dict[int, Row]) -> str:
    scores = [row["score"] for row in rows.values()]
    error = statistics.stdev(scores) / len(scores) ** 0.5 if scores[1:] else 0
    seconds, size = (statistics.median(r[n] for r in rows.values()) for n in ("seconds", "size"))
    return f"{statistics.fmean(scores):9.4g} ±{error:<8.2g} {seconds:6.1f} s  size {size:<5g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--beside", type=Path, help="print these results too")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--seeds", type=int, help="in place of each row's own number")
    options = parser.parse_args()
    others = read(options.beside) if options.beside else {}
    for name, count, measure in tasks():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            continue
        seeds = range(options.first_seed, options.first_seed + (options.seeds or count))
        for seed in sorted(set(seeds) - read(options.results).get(name, {}).keys()):
            row = measure(seed) | {"name": name, "seed": seed}
            with options.results.open("a") as file:
                print(json.dumps(row), file=file)
        rows, other = read(options.results)[name], others.get(name)
        line = f"{name:<24}{summary(rows)}"
        if other:
            same = sum(rows[s]["digest"] == other[s]["digest"] for s in rows.keys() & other.keys())
            line += f" | {summary(other)} | {same} same"
        print(line, flush=True)


if __name__ == "__main__":
    main()
