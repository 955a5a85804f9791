"""hypotheses -> scores -> audits, by explainer and unit"""

from collections.abc import Callable, Sequence
from typing import TypedDict

import dagster as dg

from chessinterp.evaluation.verdicts import MEASURES
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.metadata import described, unit_page
from chessinterp.pipeline.partitions import EXPLAINER_AND_UNIT, units_by_explainer
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.runtime import Runtime
from chessinterp.pipeline.stages.hypotheses import build_hypotheses
from chessinterp.pipeline.stages.scores import build_audits, build_scores
from chessinterp.pipeline.stages.unit_tasks import partition_of
from chessinterp.store.tables.explanations import AUDITS, HYPOTHESES, SCORES


class _Partitioning(TypedDict):
    partitions_def: dg.MultiPartitionsDefinition
    backfill_policy: dg.BackfillPolicy
    group_name: str


# One run for a whole range: a run per partition would take hours.
_BY_UNIT = _Partitioning(
    partitions_def=EXPLAINER_AND_UNIT,
    backfill_policy=dg.BackfillPolicy.single_run(),
    group_name="explanations",
)
_RECORD = f"unit, description AS sentence, status, {', '.join(MEASURES)}"
_ROUNDS = (
    f"SELECT {_RECORD}, round, error FROM hypotheses WHERE explainer = ? ORDER BY chosen, round"
)
_SCORES = f"SELECT {_RECORD}, best_concept, best_concept_r2, error FROM scores WHERE explainer = ?"
_AUDITS = f"""SELECT {_RECORD}, confirmed, audit,
    nullif(array_to_string(audit_findings, ' '), '') AS findings,
    nullif(array_to_string(disputes, '; '), '') AS disputes
    FROM atlas WHERE explainer = ?"""


def _materialise(
    context: dg.AssetExecutionContext,
    runtime: Runtime,
    stage: Callable[[Run, str, Sequence[Unit]], list[Unit]],
    records_sql: str,
) -> None:
    with runtime.open(context) as run:
        for explainer, units in units_by_explainer(context.partition_keys).items():
            computed = set(stage(run, explainer, units))
            records = {row.pop("unit"): row for row in run.warehouse.rows(records_sql, [explainer])}
            ledger, asset = run.warehouse.ledger(), context.asset_key.to_user_string()
            for unit in units:
                record = {k: v for k, v in records.get(unit.name, {}).items() if v is not None}
                if not ledger.get(asset, partition_of(explainer, unit)):
                    record["status"] = "not run"  # Dagster marks the whole range as materialised
                record |= {"recomputed": unit in computed, "page": unit_page(run, unit)}
                context.add_asset_metadata(record, partition_key=partition_of(explainer, unit))


@dg.asset(deps=["units", "probes"], **_BY_UNIT, **described(HYPOTHESES))
def hypotheses(context: dg.AssetExecutionContext, runtime: Runtime) -> None:
    _materialise(context, runtime, build_hypotheses, _ROUNDS)


@dg.asset(deps=["hypotheses"], **_BY_UNIT, **described(SCORES))
def scores(context: dg.AssetExecutionContext, runtime: Runtime) -> None:
    _materialise(context, runtime, build_scores, _SCORES)


@dg.asset(deps=["scores"], **_BY_UNIT, **described(AUDITS))
def audits(context: dg.AssetExecutionContext, runtime: Runtime) -> None:
    _materialise(context, runtime, build_audits, _AUDITS)
