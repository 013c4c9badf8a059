"""Rollouts, run in Prolog here or in worker processes. An answer never depends on which."""

import math
import multiprocessing
import signal
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from rrl import engine
from rrl.errors import RRLError
from rrl.formats.files import write_atomically
from rrl.language import Program
from rrl.seeds import derived_seed
from rrl.world import Action, Domain, State

T = TypeVar("T")
WARM_UP_SECONDS = 2.0
"""Work done here before workers are worth starting."""
IDLE_SECONDS = 30
"""After which a worker leaves, as it must if its parent was killed."""


class Plan(NamedTuple):
    """How to probe a state."""

    actions: int
    repeats: int
    horizon: int
    discount: float


class Result(NamedTuple):
    """Of one rollout; or of many, with an array in each field."""

    discounted: Any
    total: Any
    steps: Any
    lost: Any


class Probe(NamedTuple):
    """A state whose `actions` are those tried. Features are an action's kind, then its gauges."""

    state: State
    features: list[list[float]]
    rollouts: list[list[list[float]]]
    """For each action and repeat, a `Result` and, if it was cut off, the next action's features."""


class Simulator:
    """Plays one program. The methods' work is described in `prolog/bridge/rollouts.pl`."""

    def __init__(self, module: str, clauses: str) -> None:
        self._module = module
        self._program = Program(module, clauses)

    def game(self, state: State, seed: int, limit: int, discount: float) -> Result:
        return Result(*_numbers(self._call("game", state, seed, limit, discount)[0]))

    def probe(self, state: State, seed: int, shown: Sequence[Action], plan: Plan) -> Probe:
        lines = self._call("probe", state, seed, f"[{','.join(shown)}]", list(plan))
        size = 2 + plan.repeats
        blocks = [list(map(_numbers, lines[i + 1 : i + size])) for i in range(0, len(lines), size)]
        tried = state._replace(actions=tuple(lines[::size]))
        return Probe(tried, [block[0] for block in blocks], [block[1:] for block in blocks])

    def explore(
        self, start: State, seed: int, limit: int, count: int, plan: Plan
    ) -> tuple[int, list[Probe]]:
        """Walk, and probe some of the states met. Return also the length of the walk."""
        steps, *states = self._call("walk", start, seed, limit, count)
        return int(steps), [
            self.probe(start._replace(facts=facts), derived_seed(seed, number), (), plan)
            for number, facts in enumerate(states)
        ]

    def _call(self, name: str, state: State, *more: Any) -> list[str]:
        where = self._program.module, self._module, state.parameters, state.facts
        return engine.lines(f"search/rollouts:{name}", *where, *more)


class Simulators:
    """One for each worker; 0 workers means one for each core."""

    def __init__(self, domain: Domain, workers: int) -> None:
        from joblib import cpu_count  # slow to import

        childless = multiprocessing.current_process().daemon
        self._workers = 1 if childless else workers or cpu_count()
        self._domain = domain
        self._seconds = 0.0
        self._pool: Any = None
        self.deadline = math.inf
        """On the clock of `time.monotonic`. `map` leaves out the jobs not done by then."""

    def map(self, method: Callable[..., T], clauses: str, jobs: Sequence[Sequence[Any]]) -> list[T]:
        """Call a method of `Simulator` with the arguments of each job."""
        from joblib.externals.loky import BrokenProcessPool

        if self._workers > 1 and self._seconds >= WARM_UP_SECONDS:
            work, chunk = partial(_work, method, clauses), 1 + len(jobs) // (20 * self._workers)
            try:
                return self._in_time(self._started().map(work, jobs, chunksize=chunk))
            except (RRLError, BrokenProcessPool):
                # Do the jobs here, where an error names the user's file and not a worker's copy.
                self.close()
        began, simulator = time.monotonic(), Simulator(self._domain.module, clauses)
        results = self._in_time(method(simulator, *job) for job in jobs)
        self._seconds += time.monotonic() - began
        return results

    def _in_time(self, results: Iterator[T]) -> list[T]:
        done = []
        for result in results:
            done.append(result)
            if time.monotonic() >= self.deadline:
                self.close()
                break
        return done

    def close(self) -> None:
        """End the workers. They start again if they are needed."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _started(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        if self._pool is None:
            world = self._domain.sources, int(engine.call("serve:flag", "rrl_inference_limit"))
            self._pool = ProcessPoolExecutor(
                self._workers, timeout=IDLE_SECONDS, initializer=_start_worker, initargs=world
            )
        return self._pool


_worker: dict[str, str] = {}


def _start_worker(sources: Mapping[str, str], inference_limit: int) -> None:
    """Load the world from its text as first read: the files may have been edited since."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    engine.set_inference_limit(inference_limit)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for name, text in sources.items():
            write_atomically(Path(folder, name), text)
        _worker["module"] = Domain(Path(folder, next(iter(sources)))).module


@lru_cache(maxsize=2)
def _simulator(clauses: str) -> Simulator:
    return Simulator(_worker["module"], clauses)


def _work(method: Callable[..., T], clauses: str, job: Sequence[Any]) -> T:
    return method(_simulator(clauses), *job)


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text[1:-1].split(",")]
