"""One job of a comparison: train once, and score the policy along the way.

A job names no file, so that any machine can do it.
"""

import contextlib
import hashlib
import inspect
import json
import statistics
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import partial
from importlib.metadata import version
from typing import Any, TypeAlias

from rrl.errors import RRLError
from rrl.policy import Policy, evaluate
from rrl.runs.session import Point, TrainingProgress
from rrl.runs.train import train
from rrl.world import Domain, PrologWorld, World
from rrl.world.domain import copied_domain, without_copy_paths

Row: TypeAlias = dict[str, Any]
Measure: TypeAlias = Callable[[Policy, World], Mapping[str, Any]]

WINDOWS = 25


@dataclass(frozen=True)
class Job:
    sources: dict[str, str]
    """The text of the world's files, the main one first."""
    parameters: dict[str, Any]
    training: dict[str, Any]
    """The keywords of `train`, with every default filled in."""
    at: list[float]
    tests: list[dict[str, Any]]
    """For each world to score the policy in, the parameters that differ from training."""
    evaluation: dict[str, Any]
    """The keywords of `evaluate`."""
    measure: Measure | None = None
    maker: Callable[[Domain, Mapping[str, Any]], World] = PrologWorld

    @property
    def key(self) -> str:
        """A digest of all that decides the result. A function counts by its own source."""
        text = json.dumps([version("relational-rl"), vars(self)], default=_described)
        return hashlib.sha256(text.encode()).hexdigest()[:20]

    def attempt(self) -> dict[str, Any]:
        """Return the result, or else `{"error": cause}`."""
        try:
            return self._result()
        except RRLError as error:
            return {"error": without_copy_paths(str(error))}
        except Exception:
            return {"error": traceback.format_exc(limit=-3).rstrip()}

    def _result(self) -> dict[str, Any]:
        world = self.maker(copied_domain(tuple(self.sources.items())), self.parameters)
        tests = [world.with_parameters(**changes) for changes in self.tests]
        unit = "seconds" if self.training["episodes"] is None else "episodes"
        budget = self.training[unit]
        pending = sorted({point for point in self.at if point < budget})
        rows: list[Row] = []
        began = time.process_time()

        def score(policy: Policy, points: list[float], done: Any) -> None:
            nonlocal began
            paused = time.process_time()
            cost = {"episodes": done.episodes, "steps": done.steps}
            cost |= {"seconds": round(done.seconds, 4), "cpu_seconds": round(paused - began, 4)}
            for changes, test in zip(self.tests, tests, strict=True):
                scores = self._scores(policy, test)
                where = {f"test_{name}": label(value) for name, value in changes.items()}
                rows.extend({"at": point} | where | cost | scores for point in points)
            pending[:] = [point for point in pending if point not in points]
            began += time.process_time() - paused

        def on_progress(progress: TrainingProgress) -> None:
            if reached := [point for point in pending if point <= getattr(progress, unit)]:
                score(progress.policy(), reached, progress)

        if 0 in pending:
            idle: dict[str, Any] = self.training | {"episodes": 0}
            untrained = train(world, **idle)
            score(untrained.policy, [0], untrained)
        run = train(world, on_progress=on_progress, **self.training)
        if run.interrupted:
            raise KeyboardInterrupt
        # A learner that finishes early keeps its last policy for the rest of the curve.
        score(run.policy, [*pending, budget], run)
        means = [
            {name: statistics.fmean(row[name] for row in window) for name in window[0]}
            for window in windows(run.curve)
        ]
        run.policy.record["parameters"] = dict(world.parameters)
        return {"rows": rows, "run": shown(run.policy) | {"training": means}}

    def _scores(self, policy: Policy, world: World) -> Row:
        scores = evaluate(policy, world, **self.evaluation).to_data()
        names = "mean_return", "mean_steps", "solved", "optimal", "stopped"
        row = {"size": policy.size} | {name: scores[name] for name in names if name in scores}
        extra = self.measure(policy, world) if self.measure else {}
        return row | {name: label(value) for name, value in extra.items()}


def shown(policy: Policy) -> Row:
    """Return what a report shows of a policy."""
    return {"policy": str(policy), "picture": policy._repr_svg_(), "record": policy.record}


def windows(curve: Sequence[Point]) -> list[list[Row]]:
    """Cut the training episodes into a few stretches, each marked by its own `at`."""
    found: dict[int, list[Row]] = {}
    for number, point in enumerate(curve):
        at = number * WINDOWS // len(curve)
        cost = {"episodes": point.episode, "steps": point.steps, "seconds": point.seconds}
        outcome = {"training_return": point.reward, "training_length": point.length}
        found.setdefault(at, []).append({"at": at} | outcome | cost)
    return list(found.values())


def label(value: Any) -> Any:
    """Return a value as it stands in one cell of a table.

    >>> label(range(3, 6)), label(["on", "stack"]), label(0.5)
    ('3..5', 'on,stack', 0.5)
    """
    if isinstance(value, range) and value.step == 1:
        return f"{value.start}..{value.stop - 1}"
    if isinstance(value, list | tuple | range):
        return ",".join(str(label(item)) for item in value)
    value = value.item() if hasattr(value, "item") else value
    return value if isinstance(value, int | float | None) else str(value)


def _described(value: Any) -> Any:
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.isfunction(value):
        held = [repr(cell.cell_contents) for cell in value.__closure__ or ()]
        with contextlib.suppress(OSError):
            return [inspect.getsource(value), held]
        return [value.__code__.co_code.hex(), repr(value.__code__.co_consts), held]
    if inspect.isclass(value):
        with contextlib.suppress(OSError, TypeError):
            return inspect.getsource(value)
        return value.__qualname__
    return vars(value) if is_dataclass(value) else label(value)
