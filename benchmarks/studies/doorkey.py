"""MiniGrid's DoorKey, as examples/doorkey.py describes it."""

import os
import runpy
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import rrl
from rrl import engine
from rrl.experiments import markdown
from rrl.experiments.studies import Study

SEEDS, FIRST_START = range(19_501, 19_506), 10**6


def trained_and_played(seed: int, episodes: int) -> list[str]:
    """Play the registered 16x16 environment itself, to its own step limit."""
    import gymnasium

    example = runpy.run_path(str(engine.PROLOG_FOLDER.parent / "examples" / "doorkey.py"))
    began = time.process_time()
    run = rrl.train(example["doorkey"](), seed=seed, grow=False)
    seconds, solved, steps = time.process_time() - began, 0, 0
    env = example["FullyObsWrapper"](gymnasium.make("MiniGrid-DoorKey-16x16-v0"))
    for start in range(FIRST_START, FIRST_START + episodes):
        (observation, _), seen, ended = env.reset(seed=start), set[str](), False
        # Nothing is left to chance, so a policy that comes back to a state is in a loop.
        while not ended and (facts := ", ".join(example["facts"](observation))) not in seen:
            seen.add(facts)
            action = example["ACTIONS"][run.policy.best_action(facts)]
            observation, reward, terminated, truncated, _ = env.step(action)
            ended, solved = terminated or truncated, solved + (reward > 0)
        steps += len(seen)
    totals = (
        f"{solved} of {episodes}",
        f"{steps / episodes:.1f}",
        f"{run.steps:,}",
        f"{seconds:.0f}",
    )
    return [str(seed), *totals, str(run.policy.size)]


def doorkey(study: Study) -> str:
    """Train at 5x5 and 6x6, and play DoorKey-16x16."""
    seeds, jobs = SEEDS[: study.size(1, None)], study.workers.get("jobs") or os.cpu_count()
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        rows = list(pool.map(trained_and_played, seeds, [study.size(10, 100)] * len(seeds)))
    return markdown(
        ["seed", "solved", "mean steps", "training steps", "CPU seconds", "rules"], rows
    )


STUDIES = {"doorkey": doorkey}
