"""A hypothesis's verdict on another bench: other positions, another seed, unit or net."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from chessinterp.evaluation.assessment import assess
from chessinterp.evaluation.baselines import BEST_CONCEPT, LASSO, Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.verdicts import EFFECT, R2, Score, is_confirmed
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import Unit

# Given a row of `scores`, whether its audit holds.
Audit = Callable[[Mapping[str, Any]], bool]


def verdict(
    judge: Judge, unit: Unit, hypothesis: Hypothesis, best_concept: Probe, audit: Audit
) -> dict[str, Any]:
    """Status, measures and `confirmed`. The costly tests run only where they would decide."""
    if not judge.bench.is_determined(unit, "confirmation"):
        return {"status": "undetermined", "confirmed": False}
    try:
        score = judge.score(unit, fast_scorer(hypothesis), "confirmation")
    except ScorerError:
        return {"status": "failed", "confirmed": False}
    confirmed = False
    if score.status == "solved" and R2.passes(score.r2) and EFFECT.passes(score.effect_recovered):
        row = assess(judge, unit, hypothesis, best_concept, "confirmation")
        confirmed = is_confirmed(row, audit_holds=True) and audit(row)
    return {"status": score.status, "confirmed": confirmed, **asdict(score)}


def baseline_scores(judge: Judge, unit: Unit, probes: Mapping[str, Probe]) -> dict[str, Score]:
    """Of the best concept and the Lasso probe, on the sets that `verdict` uses."""
    if not judge.bench.is_determined(unit, "confirmation"):
        return {}
    return {
        name: judge.score(unit, probes[name].scorer, "confirmation")
        for name in (BEST_CONCEPT, LASSO)
    }


def retest(
    judge: Judge, unit: Unit, hypothesis: Hypothesis, probes: Mapping[str, Probe], sound: bool
) -> dict[str, Any]:
    """A row of the view `retests`, less whose it is.

    `sound` says that the published audit reproduced the numbers and flagged nothing. That does not
    depend on the positions, so only the test on the `audit` split is repeated.
    """

    def holds(_: Mapping[str, Any]) -> bool:
        if not (sound and judge.bench.is_determined(unit, "audit")):
            return False
        try:
            return judge.score(unit, fast_scorer(hypothesis), "audit").status == "solved"
        except ScorerError:
            return False

    row = verdict(judge, unit, hypothesis, probes[BEST_CONCEPT], holds)
    for name, score in baseline_scores(judge, unit, probes).items():
        row |= {f"{name}_status": score.status, f"{name}_r2": score.r2}
    return row
