"""Runs tasks on local processes or on a Dask cluster. Light to import, for the workers' sake."""

import atexit
import ctypes
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from chessinterp.errors import ChessinterpError

Task = TypeVar("Task")
Output = TypeVar("Output")

CLUSTER_PATIENCE = 30  # seconds to wait for the scheduler, and for its first worker
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")


@dataclass(frozen=True)
class Workers:
    processes: int
    cluster: str | None = None

    @property
    def count(self) -> int:
        return len(_client(self.cluster).nthreads()) if self.cluster else self.processes

    def map(
        self, function: Callable[[Task], Output], tasks: Sequence[Task]
    ) -> Iterator[tuple[Task, Output]]:
        """Each task with its output, as they finish. Function and tasks must pickle, and a task
        may run twice: a cluster repeats the work of a worker that it has lost."""
        if self.cluster and tasks:
            return _on_cluster(_client(self.cluster), function, tasks)
        if self.processes == 1 or len(tasks) <= 1:
            return ((task, _run(function, task)) for task in tasks)
        return _on_pool(self.processes, function, tasks)


def _run(function: Callable[[Task], Output], task: Task) -> Output:
    # One thread, so that sums add up in the same order wherever the task runs.
    with threadpool_limits(1):
        output = function(task)
    # glibc would keep what the task has freed: half a gigabyte after an audit.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return output


def _start_worker() -> None:
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


@cache
def _pool(processes: int) -> ProcessPoolExecutor:
    """Kept from stage to stage, since a new worker spends seconds on imports."""
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)


def _on_pool(
    processes: int, function: Callable[[Task], Output], tasks: Sequence[Task]
) -> Iterator[tuple[Task, Output]]:
    pool = _pool(processes)
    pending = {}
    try:
        pending = {pool.submit(_run, function, task): task for task in tasks}
        for future in as_completed(pending):
            output = future.result()
            yield pending.pop(future), output
    except BrokenProcessPool:
        _pool.cache_clear()
        raise ChessinterpError(
            "A worker process was killed, perhaps for want of memory. Finished work is kept: "
            "run the command again, with fewer --workers if it recurs."
        ) from None
    finally:
        if pending:
            _pool.cache_clear()
            # Python offers no public way to stop running tasks before 3.14.
            for process in list((pool._processes or {}).values()):
                process.kill()
            pool.shutdown(cancel_futures=True)


@cache
def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ChessinterpError("A cluster needs the package `distributed` installed.") from None
    try:
        client = Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
        client.wait_for_workers(1, timeout=CLUSTER_PATIENCE)
    except (OSError, ValueError) as error:
        raise ChessinterpError(f"Cannot use the Dask cluster at {address}: {error}") from None
    atexit.register(client.close)
    return client


def _on_cluster(
    client: Any, function: Callable[[Task], Output], tasks: Sequence[Task]
) -> Iterator[tuple[Task, Output]]:
    import distributed

    pending = {client.submit(_run, function, task, pure=False): task for task in tasks}
    try:
        for future in distributed.as_completed(pending, loop=client.loop):
            output = future.result()
            yield pending.pop(future), output
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise ChessinterpError(f"The cluster gave up on a task: {error}") from None
    finally:
        for future in pending:
            future.release()
