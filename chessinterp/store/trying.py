"""Trying a hypothesis on a warehouse's positions. Nothing is stored."""

from typing import Any

from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.trying import try_hypothesis
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit
from chessinterp.store.benches import open_bench, plan_bench
from chessinterp.store.warehouse import Warehouse


def try_in_warehouse(
    warehouse: Warehouse, unit: Unit, hypothesis: Hypothesis, engine_setting: str | None
) -> dict[str, Any]:
    """The record of `try_hypothesis`, with the unit's stored baselines."""
    judge = Judge(open_bench(plan_bench(warehouse, engine_setting)))
    rows = warehouse.rows(
        "SELECT probe, concepts, weights, intercept FROM probes WHERE unit = ? ORDER BY probe",
        [unit.name],
    )
    probes = {
        name: Probe(dict(zip(concepts, weights, strict=True)), intercept)
        for name, concepts, weights, intercept in map(dict.values, rows)
    }
    return try_hypothesis(judge, unit, hypothesis, probes)
