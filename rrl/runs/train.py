"""The one call that trains a policy."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from rrl import engine
from rrl.agents import Agent, Budget, Learner
from rrl.errors import RRLError
from rrl.formats.files import PathLike, Paths
from rrl.formats.folders import locked
from rrl.policy import Policy, folder
from rrl.policy.loading import load_policy, needs_world
from rrl.progress import quietly
from rrl.runs.checking import quick_check
from rrl.runs.config import Config
from rrl.runs.session import Point, Training, TrainingProgress
from rrl.runs.store import Store
from rrl.world import Episode, World
from rrl.world.loading import Parameters, WorldLike, open_world
from rrl.world.logs import Logs
from rrl.world.traces import load_traces


@dataclass(frozen=True)
class Run:
    """What training gives back."""

    policy: Policy
    agent: Agent
    curve: list[Point]
    episodes: int
    steps: int
    """Simulator steps, of every kind."""
    seconds: float
    interrupted: bool
    """Whether Ctrl-C ended it early."""
    before: Policy | None = None
    """The rules that it started from, if any."""
    logs: Logs | None = None
    """Those that it learned from, if any, and those that were held out."""


@engine.exclusively()
def train(
    world: WorldLike,
    learner: Learner | None = None,
    *,
    parameters: Parameters = None,
    problems: Paths = (),
    background: PathLike | None = None,
    episodes: int | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    curriculum: Mapping[str, Sequence[Any]] | None = None,
    validate_on: Mapping[str, Any] | None = None,
    guide: PathLike | Sequence[PathLike | Episode] = (),
    start_from: PathLike | None = None,
    logs: Paths = (),
    out: PathLike | None = None,
    resume: bool = False,
    overwrite: bool = False,
    checkpoint_seconds: float = 3.0,
    on_progress: Callable[[TrainingProgress], object] = quietly,
    **settings: Any,
) -> Run:
    """Learn a policy. Ctrl-C stops early, and still returns one.

    Args:
        world: a world, or the name or path of one, which may be a PDDL domain.
        learner: a name, or a subclass of `Agent`. By default the world's `default(learner, _)`,
            or else `auto`.
        parameters: those of the world to change, as in `{"blocks": range(3, 6)}`.
        problems, background: for a PDDL domain, as for `load_pddl`. Their plans are guidance.
        episodes, seconds: the budget. Given both, the first to run out ends the run.
        seed: 0 by default. Under an episode budget, the same seed gives the same policy.
        curriculum: as in `{"blocks": [3, 4, 5]}`; the stages share the budget evenly.
        validate_on: a larger case where the policy must hold too, as in `{"jobs": 20}`, or
            several, as in `{"jobs": [12, 20]}`. By default, the sizes times two and three.
        guide: trace files, or episodes, to learn from as well.
        start_from: a run folder of the same learner and world file, whose learning is taken over;
            or a file of rules, to improve.
        logs: traces or JSON Lines, to learn from with no simulator. A fifth is held out.
        out: a run folder to write, with a checkpoint every `checkpoint_seconds`.
        resume: continue the run in `out`, if it has begun. The budget counts from its start.
        overwrite: replace a run that is in `out`, once this one has learned something.
        on_progress: called after each episode; it may return `False` to stop.
        settings: those of the learner, such as `discount=0.95`.
    """
    logged, plans = None, list[Episode]()
    if logs:
        if guide or curriculum or validate_on or problems:
            raise RRLError("logs are all that it learns from: no guide, problems or other sizes")
        logged = Logs.read(logs, world, parameters)
        world, plans, learner = logged.world, logged.training, learner or "imitation"
        if learner != "imitation":
            if start_from:
                raise RRLError("with logs, only the learner imitation can start from a policy")
            logged.must_have_rewards()
            episodes, seconds = 0, None
    else:
        world, plans = open_world(world, parameters, problems, background)
    if resume and (out is None or overwrite):
        raise RRLError("to resume, name the run's folder (--out), and do not overwrite it")
    asked: dict[str, Any] = {"learner": learner, "seed": seed, "curriculum": curriculum}
    asked |= {"episodes": episodes, "seconds": seconds, "settings": settings}
    asked["validate_on"] = validate_on
    store = None if out is None else Store(Path(out), checkpoint_seconds)
    quick_check(world)
    traces = guidance(guide, world) + plans
    before = load_policy(start_from, world) if start_from and needs_world(start_from) else None
    with ExitStack() as stack:
        if store and resume and store.has_checkpoint():
            stack.enter_context(locked(store.path))
            training, before = store.resume(world, asked, traces), None
        else:
            if start_from is None or before:
                training = Training(world, Config.of(world, **asked), traces)
                if before:
                    training.agent.start_from(before)
            else:
                training = Store(Path(start_from)).warm_start(world, asked, traces)
            if store:
                stack.enter_context(locked(store.path))
                if resume and folder.holds_run(store.path):
                    raise RRLError(f"{store.path} has no checkpoint to continue from")
                store.begin(training, overwrite=overwrite)

        def after_episode(progress: TrainingProgress) -> object:
            if store:
                store.save_if_due(training)
            return on_progress(progress)

        # Our matrices are small: more threads would only spin, and could change the rounding.
        with _stopping_on_interrupt(training.budget), threadpool_limits(1):
            training.run(after_episode)
            checkpoint = store.checkpoint(training) if store else None
            policy = training.finish()
            if store:
                store.save(training, checkpoint, policy)
    if store and store.holds_other_run:
        raise RRLError(f"training learned nothing, so the run in {out} was not replaced")
    totals = len(training.curve), training.steps, training.seconds
    interrupted = training.budget.interrupted
    return Run(policy, training.agent, training.curve, *totals, interrupted, before, logged)


def guidance(guide: PathLike | Sequence[PathLike | Episode], world: World) -> list[Episode]:
    traces: list[Episode] = []
    for item in [guide] if isinstance(guide, str | os.PathLike) else guide:
        if isinstance(item, Episode):
            traces.append(item)
        else:
            traces += load_traces(item, world)
    return traces


@contextmanager
def _stopping_on_interrupt(budget: Budget) -> Iterator[None]:
    """Let the first Ctrl-C end the run between episodes. A second one interrupts at once."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or previous is None:
        yield
        return

    def stop(*_: object) -> None:
        budget.interrupted = True
        signal.signal(signal.SIGINT, previous)

    signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
