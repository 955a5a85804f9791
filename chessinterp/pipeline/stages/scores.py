"""Each unit's best round meets `confirmation`, and is then audited."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from chessinterp.evaluation.assessment import assess
from chessinterp.evaluation.audit import audit_unit
from chessinterp.evaluation.baselines import BEST_CONCEPT, Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.verdicts import MEASURES
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.unit_tasks import missing_results, partition_of, unit_tasks
from chessinterp.store.benches import BenchPlan, open_bench, stored_probes
from chessinterp.store.lineage import derive, setting
from chessinterp.store.tables.explanations import AUDITS, SCORES

SCORES_RECIPE = setting("scores", {"version": 1})
AUDITS_RECIPE = setting("audits", {"version": 1})

Row = dict[str, Any]


def _hypothesis(row: Mapping[str, Any]) -> Hypothesis:
    return Hypothesis(row["description"], row["code"], row["formula"])


def _score_units(plan: BenchPlan, task: list[tuple[Unit, Row | None, Probe | None]]) -> list[Row]:
    judge = Judge(open_bench(plan))
    rows = []
    for unit, best, probe in task:
        row: Row = {"unit": unit.name, "kind": unit.kind, **(best or {})}
        if judge.bench.is_dead(unit):
            row["status"] = "dead"
        elif probe is None:
            row["status"] = "undetermined"
        elif best is None or best["error"]:
            row |= {"status": "failed", "error": row.get("error", "No hypothesis was given.")}
        else:
            row |= assess(judge, unit, _hypothesis(best), probe, "confirmation")
        rows.append(row)
    return rows


def build_scores(run: Run, explainer: str, units: Sequence[Unit]) -> list[Unit]:
    """Returns the units that were computed."""
    missing = missing_results(run, "scores", SCORES_RECIPE, "hypotheses", explainer, units)
    if not missing:
        return []
    # Where every round failed, the last one says why.
    rounds = run.warehouse.rows(
        "SELECT unit, round, description, code, formula, error FROM hypotheses "
        "WHERE explainer = ? ORDER BY chosen, round",
        [explainer],
    )
    best, probes = {row["unit"]: row for row in rounds}, stored_probes(run.warehouse, BEST_CONCEPT)
    tasks = [
        [(unit, best.get(unit.name), probes.get(unit.name)) for unit in group]
        for group in unit_tasks(run, list(missing))
    ]
    work = partial(_score_units, run.bench_plan())
    for task, rows in run.map(f"Scoring: {explainer}", work, tasks, len):
        results = [
            derive(
                "scores",
                missing[unit],
                partition_of(explainer, unit),
                detail={"split": "confirmation"} if "fidelity" in row else None,
            )
            for (unit, *_), row in zip(task, rows, strict=True)
        ]
        run.save(results, (SCORES, [row | {"explainer": explainer} for row in rows]))
    return list(missing)


def _audit_units(plan: BenchPlan, task: list[tuple[Unit, Row | None]]) -> list[Row]:
    judge = Judge(open_bench(plan))
    return [
        {"unit": unit.name, **audit_unit(judge, unit, _hypothesis(recorded), recorded)}
        for unit, recorded in task
        if recorded
    ]


def build_audits(run: Run, explainer: str, units: Sequence[Unit]) -> list[Unit]:
    """Returns the units that were computed. One without measures has nothing to audit."""
    missing = missing_results(run, "audits", AUDITS_RECIPE, "scores", explainer, units)
    if not missing:
        return []
    scores = run.warehouse.rows(
        f"SELECT unit, status, description, code, formula, {', '.join(MEASURES)}, r2_gain, "
        "r2_gain_bound, within_budget FROM scores WHERE explainer = ? AND fidelity IS NOT NULL",
        [explainer],
    )
    recorded = {row["unit"]: row for row in scores}
    groups = unit_tasks(run, list(missing))
    tasks = [[(unit, recorded.get(unit.name)) for unit in group] for group in groups]
    work = partial(_audit_units, replace(run.bench_plan(), replica=True))
    for task, rows in run.map(f"Auditing: {explainer}", work, tasks, len):
        results = [derive("audits", missing[u], partition_of(explainer, u)) for u, _ in task]
        run.save(results, (AUDITS, [row | {"explainer": explainer} for row in rows]))
    return list(missing)
