"""splits -> activations, concept_tables -> units -> probes"""

from typing import Any

import dagster as dg

from chessinterp.pipeline.metadata import described, outcome
from chessinterp.pipeline.runtime import Runtime
from chessinterp.pipeline.stages.checks import CHECKED_POSITIONS, disagreements_with_replica
from chessinterp.pipeline.stages.probes import build_probes
from chessinterp.pipeline.stages.shards import build_activations, build_concept_tables, build_units
from chessinterp.store.tables.concepts import CONCEPTS, PROBES
from chessinterp.store.tables.net import ACTIVATIONS, UNITS


@dg.asset(deps=["splits"], group_name="net", **described(ACTIVATIONS))
def activations(context: dg.AssetExecutionContext, runtime: Runtime) -> dg.MaterializeResult[Any]:
    with runtime.open(context) as run:
        computed = build_activations(run)
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "activation_rows", computed))


@dg.asset_check(asset="activations", blocking=True)
def kernel_agrees_with_replica(
    context: dg.AssetCheckExecutionContext, runtime: Runtime
) -> dg.AssetCheckResult:
    """Every stored value of some positions, computed again in PyTorch."""
    with runtime.open(context) as run:
        differing = disagreements_with_replica(run)
    metadata = {"differing_values": differing, "positions_at_most": CHECKED_POSITIONS}
    return dg.AssetCheckResult(passed=not differing, metadata=metadata)


@dg.asset(deps=["splits"], group_name="net", **described(CONCEPTS))
def concept_tables(
    context: dg.AssetExecutionContext, runtime: Runtime
) -> dg.MaterializeResult[Any]:
    with runtime.open(context) as run:
        computed = build_concept_tables(run)
    (catalog,) = run.warehouse.rows(
        "SELECT count(*) AS concepts FROM concept_catalog WHERE available"
    )
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "concepts", computed) | catalog)


@dg.asset(deps=["activations"], group_name="net", **described(UNITS))
def units(context: dg.AssetExecutionContext, runtime: Runtime) -> dg.MaterializeResult[Any]:
    with runtime.open(context) as run:
        computed = build_units(run)
    metadata = outcome(run.warehouse, "units", computed, dead="count(*) FILTER (dead)")
    return dg.MaterializeResult(metadata=metadata)


@dg.asset(deps=["units", "concept_tables"], group_name="net", **described(PROBES))
def probes(context: dg.AssetExecutionContext, runtime: Runtime) -> dg.MaterializeResult[Any]:
    with runtime.open(context) as run:
        computed = build_probes(run)
    solved = {
        f"solved_by_{probe}": f"count(*) FILTER (probe = '{probe}' AND status = 'solved')"
        for probe in ("best_concept", "lasso")
    }
    return dg.MaterializeResult(metadata=outcome(run.warehouse, "probes", computed, **solved))
