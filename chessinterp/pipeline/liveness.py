"""Marks killed runs as failed. Dagster would show them running, and queue all others behind them.

A run's process holds a lock for as long as it lives; the system drops it however the process ends.
"""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import BaseFileLock, FileLock, Timeout

SECONDS_TO_FIRST_STEP = 600  # a run that has taken no lock by then never will

_held: dict[str, BaseFileLock] = {}


def hold_while_alive(instance: dg.DagsterInstance, run_id: str) -> None:
    if run_id not in _held:
        _held[run_id] = FileLock(_lock_path(instance, run_id), thread_local=False)
        _held[run_id].acquire()


def fail_killed_runs(instance: dg.DagsterInstance) -> None:
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        run_id = record.dagster_run.run_id
        path, age = _lock_path(instance, run_id), time.time() - (record.start_time or time.time())
        if not path.exists() and age < SECONDS_TO_FIRST_STEP:
            continue
        with suppress(Timeout), FileLock(path).acquire(blocking=False):
            # It may have ended in good order since it was listed.
            if (run := instance.get_run_by_id(run_id)) and not run.is_finished:
                instance.report_run_failed(run, "The run's process was killed.")


def _lock_path(instance: dg.DagsterInstance, run_id: str) -> Path:
    return Path(instance.storage_directory(), run_id, "alive.lock")
