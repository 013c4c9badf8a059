"""Where jobs are done. Each result comes back, under its key, as soon as it is ready."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from pathlib import Path
from typing import Any, TypeAlias

from rrl.errors import RRLError
from rrl.experiments.jobs import Job

Results: TypeAlias = Iterator[tuple[str, dict[str, Any]]]

CONNECT_SECONDS = 10
WORKER_SECONDS = 600
"""How long to wait while a cluster has no worker."""

_DO_JOB = """\
import json, pathlib, pickle, sys
pathlib.Path(sys.argv[1]).write_text(json.dumps(pickle.load(sys.stdin.buffer).attempt()))
"""


def results(pending: Mapping[str, Job], jobs: int | None, scheduler: str | None) -> Results:
    if jobs is not None and not (isinstance(jobs, int) and jobs >= 1):
        raise RRLError(f"jobs must be a whole number from 1 up, not {jobs!r}")
    if pending:
        yield from _on_cluster(pending, scheduler) if scheduler else _here(dict(pending), jobs)


def _here(pending: dict[str, Job], jobs: int | None) -> Results:
    """A process that dies takes the whole pool with it, so the next job is then tried alone."""
    from joblib import Parallel, delayed

    alone = False
    while pending:
        keys = list(pending)[: 1 if alone else None]
        parallel = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
        try:
            for key, result in parallel(delayed(_attempt)(key, pending[key]) for key in keys):
                del pending[key]
                yield key, result
            alone = False
        except BrokenExecutor as error:
            if alone:
                del pending[keys[0]]
                yield keys[0], {"error": f"its process died: {' '.join(str(error).split())}"}
            alone = not alone


def _attempt(key: str, job: Job) -> tuple[str, dict[str, Any]]:
    return key, job.attempt()


def _on_cluster(pending: Mapping[str, Job], scheduler: str) -> Results:
    """Dask gives the jobs of a lost worker to the others."""
    try:
        import cloudpickle
        from distributed import Client, wait
    except ImportError:
        raise RRLError("a scheduler needs Dask: pip install 'relational-rl[dask]'") from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise RRLError(f"cannot reach the Dask scheduler at {scheduler}: {error}") from error
    with client:
        keys = {
            client.submit(_apart, cloudpickle.dumps(job), pure=False): key
            for key, job in pending.items()
        }
        while keys:
            try:
                done = wait(list(keys), WORKER_SECONDS, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                if not client.nthreads():
                    raise RRLError(f"the Dask cluster at {scheduler} has no worker") from None
                continue
            except (CancelledError, OSError) as error:
                raise RRLError(f"lost the Dask scheduler at {scheduler}") from error
            for future in done:
                try:
                    result = future.result()
                except Exception as error:  # such as a worker that has no rrl
                    result = {"error": f"{type(error).__name__}: {error}"}
                yield keys.pop(future), result


def _apart(job: bytes) -> dict[str, Any]:
    """Do a job in a process of its own. A worker's threads would take turns at one Prolog."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        command = sys.executable, "-c", _DO_JOB, result
        ended = subprocess.run(command, input=job, stderr=subprocess.PIPE, env=environment)
        if ended.returncode:
            cause = ended.stderr.decode(errors="replace")[-1000:]
            return {"error": f"its process died with status {ended.returncode}: {cause}"}
        return dict(json.loads(result.read_text()))
