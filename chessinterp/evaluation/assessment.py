"""Everything that is published about one hypothesis, measured on one split."""

from dataclasses import asdict
from typing import Any

from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.category import category_of_outputs
from chessinterp.evaluation.intervals import uncertainty
from chessinterp.evaluation.judge import Judge, Trial
from chessinterp.hypotheses import source
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS, Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import Unit

SCATTER_POINTS = 300


def assess(
    judge: Judge, unit: Unit, hypothesis: Hypothesis, best_concept: Probe, split: str
) -> dict[str, Any]:
    """A row of the view `scores`, less the columns that say whose it is."""
    if not judge.bench.is_determined(unit, split):
        return {"status": "undetermined"}
    formula = Formula.from_json(hypothesis.formula) if hypothesis.formula else None
    try:
        trial = judge.trial(unit, fast_scorer(hypothesis), split)
        score = trial.score
    except ScorerError as error:
        return {"status": "failed", "error": str(error)}
    baseline = judge.trial(unit, best_concept.scorer, split)
    noise = uncertainty(trial, baseline)
    return {
        "status": score.status,
        **asdict(score),
        "best_concept": best_concept.concept,
        "best_concept_r2": baseline.r2,
        "r2_gain": score.r2 - baseline.r2,
        "r2_gain_bound": noise.r2_gain_bound,
        **{f"{name}_low": low for name, (low, _) in noise.intervals.items()},
        **{f"{name}_high": high for name, (_, high) in noise.intervals.items()},
        "near_threshold": noise.near_threshold,
        **_size(hypothesis, formula),
        **_meaning(judge, trial, formula),
        **_scatter(trial),
    }


def _size(hypothesis: Hypothesis, formula: Formula | None) -> dict[str, Any]:
    nodes, numbers = source.code_size(hypothesis.code)
    code_fits = formula.within_budget if formula else source.within_budget(hypothesis.code)
    return {
        "terms": formula.terms_count if formula else None,
        "nodes": nodes,
        "numbers": numbers,
        "within_budget": code_fits and len(hypothesis.description.split()) <= MAX_SENTENCE_WORDS,
    }


def _meaning(judge: Judge, trial: Trial, formula: Formula | None) -> dict[str, Any]:
    unit = trial.sets.unit
    if formula is None:
        return {"category": category_of_outputs(trial.outputs, trial.sets.random.samples)}
    return {
        "category": formula.category(judge.bench.calibration(unit).samples),
        "sentence_r2": judge.trial(unit, formula.named_part().evaluate, trial.split).r2,
    }


def _scatter(trial: Trial) -> dict[str, Any]:
    every = max(len(trial.outputs) // SCATTER_POINTS, 1)
    columns = {
        "output": trial.outputs,
        "predicted": trial.predicted,
        "activation": trial.activation,
    }
    return {
        f"sample_{name}": values[::every][:SCATTER_POINTS].tolist()
        for name, values in columns.items()
    }
