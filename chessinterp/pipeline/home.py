"""Dagster's home lies in the warehouse, so the command line and the UI share one history."""

import os
from pathlib import Path

import dagster as dg
from filelock import FileLock

from chessinterp.pipeline.liveness import fail_killed_runs
from chessinterp.pipeline.partitions import EXPLAINERS
from chessinterp.store.files import create_file
from chessinterp.store.warehouse import Warehouse

_TEMPLATE = Path(__file__).with_name("dagster.yaml")


def open_instance(warehouse: Warehouse, explainers: list[str]) -> dg.DagsterInstance:
    """Also sets DAGSTER_HOME, for this process and its children. A team's edits to the home's
    dagster.yaml are kept."""
    home = warehouse.folder / "dagster"
    if not (home / _TEMPLATE.name).exists():
        create_file(home / _TEMPLATE.name, _TEMPLATE.read_bytes())
    os.environ["DAGSTER_HOME"] = str(home)
    # Two first runs would race to create Dagster's tables.
    with FileLock(home / "setup.lock"):
        instance = dg.DagsterInstance.from_config(str(home))
        instance.add_dynamic_partitions(str(EXPLAINERS.name), explainers)
    fail_killed_runs(instance)
    return instance
