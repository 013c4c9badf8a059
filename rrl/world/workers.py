"""A pool of processes, each with a Prolog of its own."""

import multiprocessing
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from rrl import engine
from rrl.errors import RRLError
from rrl.world.domain import Domain, copied_domain, without_copy_paths

T = TypeVar("T")

IDLE_SECONDS = 30
"""After which a worker leaves, as it must if its parent was killed."""
_POLL_SECONDS = 0.1


class Workers:
    """The processes start when they are first needed, and again after `close`."""

    def __init__(self, count: int) -> None:
        """A `count` of 0 means one for each core."""
        from joblib import cpu_count  # slow to import

        self.count: int = 1 if multiprocessing.current_process().daemon else count or cpu_count()
        self._pool: Any = None

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future: Future[T] = self._started().submit(function)
        return future

    def map_in(
        self, domain: Domain, function: Callable[[Domain, Any], T], jobs: Sequence[Any]
    ) -> Iterator[T]:
        """Call `function` with a copy of `domain`, and each job, in order."""
        work, chunk = (
            partial(_in_copy, tuple(domain.sources.items()), function),
            1 + len(jobs) // (20 * self.count),
        )
        with _reported():
            yield from self._started().map(work, jobs, chunksize=chunk)

    def long_jobs(
        self,
        domain: Domain,
        function: Callable[[Domain, Any], T],
        jobs: Sequence[Any],
        is_cancelled: Callable[[], bool],
    ) -> list[T]:
        """As `map_in`, but once it `is_cancelled` it stops the workers, and returns nothing."""
        work = partial(_in_copy, tuple(domain.sources.items()), function)
        with _reported():
            futures = [self.submit(partial(work, job)) for job in jobs]
            try:
                while wait(futures, _POLL_SECONDS).not_done:
                    if is_cancelled():
                        return []
                return [future.result() for future in futures]
            finally:
                if not all(future.done() for future in futures):
                    self.close()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _started(self) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        if self._pool is None:
            limit = int(engine.call("serve:flag", "rrl_inference_limit"))
            self._pool = ProcessPoolExecutor(
                self.count, timeout=IDLE_SECONDS, initializer=_start, initargs=[limit]
            )
        return self._pool


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise RRLError(f"a worker process died: {' '.join(str(error).split())}") from error
    except RRLError as error:
        raise RRLError(without_copy_paths(str(error))) from None


def _start(inference_limit: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    engine.set_inference_limit(inference_limit)


def _in_copy(
    sources: tuple[tuple[str, str], ...], function: Callable[[Domain, Any], T], job: Any
) -> T:
    return function(copied_domain(sources), job)
