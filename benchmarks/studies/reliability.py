"""Whether results depend on how they were come by: after a kill, or on several cores."""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from rrl.agents import EXPLORERS
from rrl.errors import RRLError
from rrl.experiments import Comparison, compare, markdown
from rrl.experiments.studies import Study
from rrl.formats.checkpoint import read_checkpoint
from rrl.policy import folder
from rrl.runs.train import train
from rrl.world.loading import load_world

# Enough for each learner to change its policy several times, in a few seconds.
EPISODES = {"table": 2000, "tilde": 20, "tg": 600, "model": 150, "replay": 200, "rollout": 6}
EPISODES |= {"auto": 3, "pddl": 2}

_TRAINER = """\
import json, sys
import rrl
options = json.loads(sys.argv[1])
world = rrl.load_world("blocks", **options.pop("parameters"))
rrl.train(world, options["learner"], episodes=0)  # so that the time is not spent on imports
print(flush=True)
rrl.train(world, checkpoint_seconds=0, **options)
"""


def resume(study: Study) -> str:
    """Kill runs of every learner at random moments, and resume each."""
    lines: list[list[Any]] = []
    for learner in EXPLORERS:
        with tempfile.TemporaryDirectory() as scratch:
            kills = killed_runs(Path(scratch), learner, EPISODES[learner], study.size(1, 4))
        episodes = ", ".join(str(episode) for episode, _ in kills)
        lines.append([learner, EPISODES[learner], episodes, sum(same for _, same in kills)])
    head = ["learner", "episodes", "resumed from episode", "same as unbroken"]
    same, total = sum(line[-1] for line in lines), len(lines) * study.size(1, 4)
    return (
        f"{same} of {total} killed runs ended with the policy, curve and step count of an unbroken "
        f"run (4 blocks, with slips):\n\n{markdown(head, lines)}"
    )


def killed_runs(scratch: Path, learner: str, episodes: int, kills: int) -> list[tuple[int, bool]]:
    """For each kill, return the episode that it resumed from, and whether it ended as it should."""
    parameters = {"blocks": 4, "slip": 0.1}
    options: dict[str, Any] = {"learner": learner, "episodes": episodes, "seed": 1}
    job = options | {"parameters": parameters}
    seconds = _seconds_lived(job, scratch / "unbroken", None) or 0
    chance = random.Random(learner)
    found = []
    for number in range(kills):
        out = scratch / f"killed-{number}"
        while (lived := _seconds_lived(job, out, chance.uniform(0, seconds))) is not None:
            seconds, out = lived, out.with_name(f"{out.name}+")  # it ended first, so try again
        saved = out / folder.CHECKPOINT
        episode = len(read_checkpoint(saved)["curve"]) if saved.exists() else 0
        train(load_world("blocks", **parameters), out=out, resume=True, **options)
        found.append((episode, outcome(out) == outcome(scratch / "unbroken")))
    return found


def _seconds_lived(job: dict[str, Any], out: Path, kill_after: float | None) -> float | None:
    """Train in a new process. Return how long that took, or `None` if it was killed."""
    command = sys.executable, "-c", _TRAINER, json.dumps(job | {"out": str(out)})
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        if process.stdout:
            process.stdout.readline()
        began = time.monotonic()
        try:
            if process.wait(kill_after):
                raise RRLError(f"training with {job['learner']} failed")
        except subprocess.TimeoutExpired:
            return None
        finally:
            process.kill()
    return time.monotonic() - began


def outcome(run: Path) -> list[Any]:
    """Return all of a run that does not depend on the clock."""
    curve = [line.split(",") for line in (run / folder.CURVE).read_text().splitlines()]
    record = json.loads((run / folder.RECORD).read_text()) | {"seconds": None}
    policy = [(run / name).read_bytes() for name in (folder.PROGRAM, folder.DATA)]
    return [policy, record, [line[:2] + line[3:] for line in curve]]


def parallel(study: Study) -> str:
    """One comparison in series and on two cores. The machine should be idle."""
    seeds, results, seconds = study.size(8, 30), [], []
    for jobs in (1, 2):
        began = time.monotonic()
        results.append(compare("blocks", "tg", episodes=3000, seeds=seeds, jobs=jobs))
        seconds.append(time.monotonic() - began)
    same = "the same" if timeless(results[0]) == timeless(results[1]) else "DIFFERENT"
    return (
        f"{seeds} runs took {seconds[0]:.1f} s in series and {seconds[1]:.1f} s in two processes, "
        f"which is {seconds[0] / seconds[1]:.2f} times as fast. The results are {same}."
    )


def timeless(result: Comparison) -> list[Any]:
    """Return all of a comparison that does not depend on the clock."""
    rows = [row | {"seconds": None, "cpu_seconds": None} for row in result.rows]
    return [rows, [run["policy"] for run in result.runs], result.failures]


STUDIES = {"resume": resume, "parallel": parallel}
