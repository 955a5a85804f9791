"""The audit: does the published record survive an independent second look?"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.judge import Judge, outputs_of
from chessinterp.evaluation.sentence_check import check_sentence
from chessinterp.evaluation.verdicts import MEASURES, Score, is_confirmed
from chessinterp.hypotheses.record import Hypothesis, Scorer, ScorerError
from chessinterp.hypotheses.scorers import source_scorer
from chessinterp.nnue.units import Unit

TOLERANCE = 1e-6
SYMMETRY_SAMPLES = 500


@dataclass
class _Findings:
    reproduced: bool = False
    retest: Score | None = None
    flags: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)

    def flag(self, name: str, sentence: str) -> None:
        self.flags.append(name)
        self.sentences.append(sentence)


def audit_unit(
    judge: Judge, unit: Unit, hypothesis: Hypothesis, recorded: Mapping[str, Any]
) -> dict[str, Any]:
    """A row of the view `audits`, for a row of `scores`. The judge's bench runs the replica."""
    found = _Findings()
    try:
        _rerun(judge, unit, source_scorer(hypothesis), recorded, found)
    except ScorerError as error:
        found.flag("non-finite" if "finite" in str(error) else "crashing", f"f failed: {error}")
    sentence = check_sentence(hypothesis, unit, judge.bench)
    if sentence.outcome == "contradicted":
        found.flag("sentence", f"The sentence is contradicted: {sentence.detail}")

    solved, sound = recorded["status"] == "solved", found.reproduced and not found.flags
    solved_again = solved and found.retest is not None and found.retest.status == "solved"
    if solved and not solved_again:
        found.sentences.append(_why_not_again(found.retest))
    holds = sound and solved_again
    return {
        "audit": "holds" if holds else "not solved" if sound and not solved else "failed",
        "confirmed": is_confirmed(recorded, holds),
        "reproduced": found.reproduced,
        "status": found.retest.status if found.retest else None,
        **(asdict(found.retest) if found.retest else {}),
        "flags": found.flags,
        "sentence_check": sentence.outcome,
        "sentence_detail": sentence.detail,
        "findings": found.sentences,
    }


def _rerun(
    judge: Judge, unit: Unit, scorer: Scorer, recorded: Mapping[str, Any], found: _Findings
) -> None:
    bench = judge.bench
    splits = [split for split in ("confirmation", "audit") if bench.is_determined(unit, split)]
    train = bench.calibration(unit).samples
    swapped = train[:SYMMETRY_SAMPLES].colour_swapped()
    sets = [bench.sets(unit, split) for split in splits]
    batches = [train, swapped, *(s.random.samples for s in sets), *(s.extremes for s in sets)]
    scorer = _run_once(scorer, batches)

    if not np.allclose(scorer(swapped), scorer(train)[:SYMMETRY_SAMPLES], TOLERANCE, TOLERANCE):
        found.flag("colour-asymmetric", "f changes when the colours are swapped.")
    calibration = judge.calibrate(unit, scorer)
    trial = judge.trial(unit, scorer, "confirmation", calibration)
    if trial.is_constant:
        found.flag("constant", "f gives the same value everywhere.")
    measured = asdict(trial.score)
    differing = [name for name in MEASURES if abs(measured[name] - recorded[name]) > TOLERANCE]
    found.reproduced = not differing
    found.sentences += [
        f"{name} was recorded as {recorded[name]:.7g} but comes out as {measured[name]:.7g}."
        for name in differing
    ]
    if "audit" in splits:
        found.retest = judge.trial(unit, scorer, "audit", calibration).score


def _run_once(scorer: Scorer, batches: Sequence[Samples]) -> Scorer:
    """A scorer for just these batches. Each start of the sandbox costs milliseconds."""
    outputs = outputs_of(scorer, Samples.concatenate(batches))
    parts = np.split(outputs, np.cumsum([len(batch) for batch in batches])[:-1])
    known: dict[Samples, Floats] = dict(zip(batches, parts, strict=True))
    return known.__getitem__


def _why_not_again(retest: Score | None) -> str:
    if retest is None:
        return "It could not be tested again on the audit split."
    missed = ", ".join(f"{name} {getattr(retest, name):.3g}" for name in retest.missed)
    return f"It is not solved on the audit split: {missed}."
