"""audits -> replacement; scores -> matches, ablations, retests, calibration"""

from collections.abc import Callable
from typing import Any

import dagster as dg

from chessinterp.pipeline.metadata import described, outcome
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.runtime import Runtime
from chessinterp.pipeline.stages.behaviour import build_ablations, build_matches, build_retests
from chessinterp.pipeline.stages.calibration import build_calibration
from chessinterp.pipeline.stages.replacement import build_replacement
from chessinterp.store.tables.behaviour import ABLATIONS, MATCHES, REPLACEMENT, RETESTS
from chessinterp.store.tables.calibration import CALIBRATION, CALIBRATION_TRIALS

Materialised = dg.MaterializeResult[Any]


@dg.asset(deps=["probes", "audits"], group_name="replacement", **described(REPLACEMENT))
def replacement(context: dg.AssetExecutionContext, runtime: Runtime) -> Materialised:
    with runtime.open(context) as run:
        computed = build_replacement(run)
    rows = run.warehouse.rows(
        "SELECT coalesce(explainer, method) AS name, variance_retained FROM replacement "
        "WHERE regime = 'all'"
    )
    retained = {f"retained by {row['name']}": row["variance_retained"] for row in rows}
    counts = {"recomputed": computed, "dagster/row_count": len(rows)}
    return dg.MaterializeResult(metadata=counts | retained)


def _materialise(
    context: dg.AssetExecutionContext, runtime: Runtime, stage: Callable[[Run], bool], view: str
) -> Materialised:
    """For the explainer that the settings name."""
    with runtime.open(context) as run:
        computed = stage(run)
    metadata = outcome(run.warehouse, view, computed) | {"explainer": run.settings.explainer}
    return dg.MaterializeResult(metadata=metadata)


@dg.asset(deps=["scores"], group_name="behaviour", **described(MATCHES))
def matches(context: dg.AssetExecutionContext, runtime: Runtime) -> Materialised:
    return _materialise(context, runtime, build_matches, MATCHES.name)


@dg.asset(deps=["scores"], group_name="behaviour", **described(ABLATIONS))
def ablations(context: dg.AssetExecutionContext, runtime: Runtime) -> Materialised:
    return _materialise(context, runtime, build_ablations, ABLATIONS.name)


@dg.asset(deps=["audits"], group_name="behaviour", **described(RETESTS))
def retests(context: dg.AssetExecutionContext, runtime: Runtime) -> Materialised:
    return _materialise(context, runtime, build_retests, RETESTS.name)


@dg.asset(deps=["audits"], group_name="calibration", **described(CALIBRATION))
def calibration(context: dg.AssetExecutionContext, runtime: Runtime) -> Materialised:
    return _materialise(context, runtime, build_calibration, CALIBRATION_TRIALS.name)
