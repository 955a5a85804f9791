"""The baselines of every live unit."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import polars as pl

from chessinterp.evaluation.baselines import fit_units, probes_of
from chessinterp.evaluation.judge import Judge
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit, by_population
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.ingest import check_size
from chessinterp.store.batches import as_frame
from chessinterp.store.benches import BenchPlan, open_bench, plan_bench
from chessinterp.store.lineage import SETTINGS, derive, setting
from chessinterp.store.tables.concepts import CONCEPT_CORRELATIONS, PROBES

VERSION = 1


def _probe_units(plan: BenchPlan, units: list[Unit]) -> tuple[pl.DataFrame, pl.DataFrame]:
    judge = Judge(open_bench(plan))
    probes: list[dict[str, Any]] = []
    correlations = []
    for unit, baselines in fit_units(judge.bench, units):
        correlations += [
            {"unit": unit.name, "concept": concept, "spearman": spearman}
            for concept, spearman in baselines.spearman.items()
        ]
        for name, probe in probes_of(baselines).items():
            row = {
                "unit": unit.name,
                "probe": name,
                "concept": probe.concept,
                "concepts": list(probe.weights),
                "weights": [float(weight) for weight in probe.weights.values()],
                "intercept": probe.intercept,
                "status": "undetermined",
            }
            if judge.bench.is_determined(unit, "confirmation"):
                score = judge.score(unit, probe.scorer, "confirmation")
                row |= {"status": score.status, **asdict(score)}
            probes.append(row)
    return as_frame(PROBES, probes), as_frame(CONCEPT_CORRELATIONS, correlations)


def build_probes(run: Run) -> bool:
    seed = run.settings.seed
    if seed is None:
        before = run.warehouse.ledger().get(SETTINGS, "probes")
        seed = before.details["seed"] if before else 0
    recipe = setting("probes", {"version": VERSION, "seed": seed})
    wanted = derive("probes", [recipe, *run.current("units", "concept_tables")])
    if run.is_done(wanted):
        return False
    check_size(run.warehouse.query("SELECT * FROM splits"))
    plan = replace(plan_bench(run.warehouse, run.settings.engine, seed), stored_classical=True)
    groups = list(by_population(SMALL_NET_UNITS).values())
    batches = [run.warehouse.batch(t, wanted.fingerprint) for t in (PROBES, CONCEPT_CORRELATIONS)]
    done = set(batches[-1].parts())
    missing = [group for part, group in enumerate(groups) if part not in done]
    for group, frames in run.map("Fitting baselines", partial(_probe_units, plan), missing, len):
        for batch, frame in zip(batches, frames, strict=True):
            batch.write(frame, groups.index(group))
    run.warehouse.commit([wanted], wanted.fingerprint, run.run_id)
    return True
