"""Rounds of proposing and testing on `selection`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from chessinterp.explainers.rounds import Round, best_round
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.explainers import driver_for
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.unit_tasks import partition_of
from chessinterp.store.lineage import Result, derive, setting
from chessinterp.store.tables.explanations import HYPOTHESES


def hypothesis_inputs(run: Run, explainer: str) -> list[Result]:
    recipe = driver_for(explainer, run.settings).recipe(run.settings)
    return [setting(f"hypotheses of {explainer}", recipe), *run.current("probes")]


def unexplained(run: Run, explainer: str, units: Sequence[Unit]) -> list[Unit]:
    inputs, ledger = hypothesis_inputs(run, explainer), run.warehouse.ledger()
    again = driver_for(explainer, run.settings).worth_retrying(run)
    return [
        unit
        for unit in units
        if run.force
        or unit.name in again
        or not ledger.has(derive("hypotheses", inputs, partition_of(explainer, unit)))
    ]


def build_hypotheses(run: Run, explainer: str, units: Sequence[Unit]) -> list[Unit]:
    """Returns the units that were computed."""
    inputs, missing = hypothesis_inputs(run, explainer), unexplained(run, explainer, units)
    if not missing:
        return []
    done: list[Unit] = []
    for finished in driver_for(explainer, run.settings).explain(run, missing):
        save_rounds(run, explainer, inputs, finished)
        done += finished
    return done


def save_rounds(
    run: Run, explainer: str, inputs: Sequence[Result], finished: Mapping[Unit, Sequence[Round]]
) -> None:
    results, rows = [], []
    for unit, rounds in finished.items():
        content = [(each.hypothesis and asdict(each.hypothesis), each.error) for each in rounds]
        results.append(derive("hypotheses", inputs, partition_of(explainer, unit), content))
        best = best_round(rounds)
        rows += [
            {"explainer": explainer, "unit": unit.name, "chosen": each is best, **_row(each)}
            for each in rounds
        ]
    run.save(results, (HYPOTHESES, rows))


def _row(tried: Round) -> dict[str, Any]:
    unscored = "failed" if tried.error else "undetermined"
    return {
        "round": tried.number,
        "status": tried.score.status if tried.score else unscored,
        **(asdict(tried.hypothesis) if tried.hypothesis else {}),
        **(asdict(tried.score) if tried.score else {}),
        "mistakes": json.dumps(asdict(tried.mistakes)) if tried.mistakes else None,
        "error": tried.error,
    }
