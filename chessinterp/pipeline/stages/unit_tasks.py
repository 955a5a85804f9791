"""What the stages that are partitioned by explainer and unit have in common."""

import math
from collections.abc import Sequence

from chessinterp.nnue.units import Unit, by_population
from chessinterp.pipeline.run import Run
from chessinterp.store.lineage import Result, derive

# A task's results are committed together, so this is also the most that a killed run loses.
MAX_UNITS_PER_TASK = 48
MIN_UNITS_PER_TASK = 4


def partition_of(explainer: str, unit: Unit) -> str:
    return f"{explainer}|{unit.name}"


def unit_tasks(run: Run, units: Sequence[Unit]) -> list[list[Unit]]:
    """Groups of one population each, since a worker prepares a population's samples once."""
    if not units:
        return []
    even_share = math.ceil(len(units) / (2 * run.workers.count))
    size = max(MIN_UNITS_PER_TASK, min(MAX_UNITS_PER_TASK, even_share))
    groups = by_population(units).values()
    return [group[start : start + size] for group in groups for start in range(0, len(group), size)]


def missing_results(
    run: Run, asset: str, recipe: Result, upstream: str, explainer: str, units: Sequence[Unit]
) -> dict[Unit, list[Result]]:
    """The units to compute, each with its inputs: the recipe and its own upstream result.

    One without that result is left out: a cap can stop a language model part-way.
    """
    ledger = run.warehouse.ledger()
    missing = {}
    for unit in units:
        partition = partition_of(explainer, unit)
        if (earlier := ledger.get(upstream, partition)) is None:
            continue
        inputs = [recipe, earlier]
        if run.force or not ledger.has(derive(asset, inputs, partition)):
            missing[unit] = inputs
    return missing
