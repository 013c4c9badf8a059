"""The part of `rrl bench` that times whole processes: the command line, and plain `swipl`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from rrl import engine
from rrl.agents import EXPLORERS
from rrl.errors import RRLError
from rrl.runs.train import train
from rrl.world.loading import load_world

# A small and a large setting of each world.
SIZES: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "blocks": ({"blocks": 4}, {"blocks": 200}),
    "logistics": ({"boxes": 2}, {"boxes": 40, "cities": 20, "trucks": 4}),
    "keys": ({"rooms": 6}, {"rooms": 200}),
    "lift": ({"people": 2}, {"people": 80, "floors": 50}),
    "sorting": ({"crates": 4}, {"crates": 100}),
    "digger": ({"level": 1}, {"level": 8}),
    "tetris": ({"width": 6, "height": 8}, {"width": 16, "height": 30}),
}
# A process inherits its parent's peak, so a small one must stand between.
_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""
_RRL = sys.executable, "-m", "rrl"


def _process(*command: object) -> float:
    """Run a command, and return its CPU seconds."""
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            errors.seek(0)
            raise RRLError(f"`{' '.join(map(str, command))[:300]}` failed: {errors.read()}")
    return usage.ru_utime + usage.ru_stime


def start_up() -> dict[str, float]:
    commands = {"import": (sys.executable, "-c", "import rrl"), "help": (*_RRL, "--help")}
    return {name: min(_process(*command) for _ in range(3)) for name, command in commands.items()}


def solving(blocks: int = 200) -> dict[str, float]:
    """CPU seconds for plain `swipl` to load learned rules, and play a large start to its goal."""
    seconds = {}
    for goal in ("on", "stack", "unstack"):
        world = load_world("blocks", goal=goal, blocks=range(3, 6))
        start = world.with_parameters(blocks=blocks).start(0)
        play = (
            f"rrl_standalone:policy_world(policy, W), rrl_world:set_state(W, {start.facts}), "
            f"between(1, {2 * blocks}, _), rrl_world:current_state(W, S), best_action(S, A), "
            "rrl_world:take_action(W, A, 1)"
        )
        with tempfile.TemporaryDirectory() as run:
            train(world, episodes=200).policy.save(run)
            seconds[goal] = _swipl(play, Path(run))
    return seconds


def _swipl(goal: str, run: Path) -> float:
    return _process(engine.find_swipl(), "-g", goal, "-t", "halt", run / "policy.pl")


def memory() -> dict[str, float]:
    """Peak megabytes of `tg` on 5 blocks, by episodes."""

    def peak(episodes: int) -> float:
        code = f"import rrl; rrl.train('blocks', 'tg', episodes={episodes})"
        size = subprocess.check_output([sys.executable, "-c", _PEAK, sys.executable, "-c", code])
        return int(size) / (2**20 if sys.platform == "darwin" else 2**10)

    peaks = {str(episodes): peak(episodes) for episodes in (10_000, 100_000)}
    return peaks | {"ratio": peaks["100000"] / peaks["10000"]}


def each_world() -> list[dict[str, Any]]:
    """Train each learner briefly on each small world, and use its policy on the large one."""
    with tempfile.TemporaryDirectory() as folder:
        return [
            _row(name, learner, Path(folder, name, learner))
            for name in SIZES
            for learner in EXPLORERS
        ]


def _row(name: str, learner: str, run: Path) -> dict[str, Any]:
    small, large = SIZES[name]
    world = load_world(name, **small)
    episodes = 1 if learner in ("auto", "pddl", "rollout") else 15

    def flags(parameters: dict[str, Any]) -> list[str]:
        return [f"-p{parameter}={value}" for parameter, value in parameters.items()]

    began = time.process_time()
    policy = train(world, learner, episodes=episodes, max_steps=30).policy
    row = {"world": name, "learner": learner, "train": time.process_time() - began}
    options = "--learner", learner, "--episodes", episodes, "-smax_steps=30", "--out", run
    row["rrl train"] = _process(*_RRL, "train", name, *flags(small), *options)
    row["rrl show"] = _process(*_RRL, "show", run)
    row["rrl eval, large"] = _process(
        *_RRL, "eval", run, *flags(large), "--episodes", 1, "--max-steps", 3
    )
    state = world.with_parameters(**large).start()
    began = time.process_time()
    policy.act(state)
    row["act, large"] = time.process_time() - began
    row["swipl, large"] = _swipl(f"best_action({state.facts}, _)", run)
    return row
