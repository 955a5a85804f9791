"""One hypothesis beside the baselines on `selection`, which may be consulted at will."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.assessment import assess
from chessinterp.evaluation.baselines import BEST_CONCEPT, Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import Unit

SPLIT = "selection"


def try_hypothesis(
    judge: Judge, unit: Unit, hypothesis: Hypothesis, probes: Mapping[str, Probe]
) -> dict[str, Any]:
    """The columns of `atlas`, with `baselines` and `counterexamples` unless the code failed."""
    if judge.bench.is_dead(unit):
        raise ChessinterpError(f"{unit.name} is dead: it almost never fires, so takes no scorer.")
    if not probes or not judge.bench.is_determined(unit, SPLIT):
        raise ChessinterpError(
            f"{unit.name} is undetermined: the warehouse has too few positions on which it fires."
        )
    row = assess(judge, unit, hypothesis, probes[BEST_CONCEPT], SPLIT)
    record = {"unit": unit.name, "kind": unit.kind, "split": SPLIT}
    record |= {"description": hypothesis.description, "code": hypothesis.code}
    record |= {name: value for name, value in row.items() if not name.startswith("sample_")}
    if row["status"] == "failed":
        return record
    scores = {name: judge.score(unit, probe.scorer, SPLIT) for name, probe in probes.items()}
    baselines = {
        name: {"concept": probes[name].concept, "status": score.status, **asdict(score)}
        for name, score in scores.items()
    }
    mistakes = judge.mistakes(unit, fast_scorer(hypothesis), SPLIT)
    return {**record, "baselines": baselines, "counterexamples": asdict(mistakes)}
