"""One unit under one control. Each function returns a row of the view `calibration_trials`."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from chessinterp.evaluation.audit import audit_unit
from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.retest import verdict
from chessinterp.evaluation.verdicts import MIN_SAMPLES
from chessinterp.explainers.calibration.planted import is_recovered, planted_bench, random_formula
from chessinterp.explainers.rounds import Explainer, best_round, run_rounds
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import Unit

Row = dict[str, Any]


def audited_verdict(judge: Judge, unit: Unit, hypothesis: Hypothesis, best_concept: Probe) -> Row:
    """As in the real run, except that the audit meets the kernel and not the replica."""

    def holds(recorded: Mapping[str, Any]) -> bool:
        return bool(audit_unit(judge, unit, hypothesis, recorded)["audit"] == "holds")

    return _shown(hypothesis) | verdict(judge, unit, hypothesis, best_concept, holds)


def searched(explainer: Explainer, judge: Judge, unit: Unit, best_concept: Probe | None) -> Row:
    """The whole method, from the search to the audit. A unit without baselines is not tested."""
    if judge.bench.is_dead(unit):
        return {"status": "dead", "confirmed": False}
    if best_concept is None:
        return {"status": "undetermined", "confirmed": False}
    best = best_round(run_rounds(explainer, unit, judge))
    if best is None or best.hypothesis is None:
        return {"status": "failed", "confirmed": False}
    return audited_verdict(judge, unit, best.hypothesis, best_concept)


def planted(
    explainer_for: Callable[[Bench], Explainer], bench: Bench, unit: Unit, terms: int
) -> Row:
    undetermined = {"status": "undetermined", "planted_terms": terms}
    if len(bench.pool(unit, "confirmation")) < MIN_SAMPLES:
        return undetermined
    formula = random_formula(unit, terms, bench.calibration(unit).samples, bench.seed)
    judge = Judge(planted_bench(bench, unit, formula))
    best = best_round(run_rounds(explainer_for(judge.bench), unit, judge))
    if not (best and best.hypothesis and judge.bench.is_determined(unit, "confirmation")):
        return undetermined
    score = judge.score(unit, fast_scorer(best.hypothesis), "confirmation")
    truth = judge.score(unit, formula.evaluate, "confirmation")
    return {
        "status": score.status,
        "recovered": is_recovered(score, truth),
        "planted_status": truth.status,
        "planted_code": formula.source(),
        "planted_terms": terms,
        **_shown(best.hypothesis),
        **asdict(score),
    }


def random_other(bench: Bench, unit: Unit, others: Sequence[Unit]) -> Unit:
    generator = np.random.default_rng([bench.seed, zlib.crc32(unit.name.encode())])
    return others[int(generator.integers(len(others)))]


def nearest_other(bench: Bench, unit: Unit, others: Sequence[Unit]) -> Unit:
    """The hardest case: of some units of its layer group, the one most like it on `train`."""
    group, ranks = bench.layer_group(unit), bench.group_ranks(unit, "train")
    likeness = dict(zip(group, ranks @ ranks[group.index(unit)], strict=True))
    return max(others, key=likeness.__getitem__)


def misplaced(
    choose: Callable[[Bench, Unit, Sequence[Unit]], Unit],
    judge: Judge,
    unit: Unit,
    hypothesis: Hypothesis,
    best_concepts: Mapping[str, Probe],
) -> Row:
    """The unit's hypothesis, calibrated and tested as if it were another's of its layer group."""
    group = judge.bench.layer_group(unit)
    others = [other for other in group if other != unit and other.name in best_concepts]
    if not others:
        return {"status": "undetermined", "confirmed": False}
    other = choose(judge.bench, unit, others)
    row = audited_verdict(judge, other, hypothesis, best_concepts[other.name])
    return row | {"given_to": other.name}


def _shown(hypothesis: Hypothesis) -> Row:
    return {"description": hypothesis.description, "code": hypothesis.code}
