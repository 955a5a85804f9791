"""The loop of proposing and testing, which is the same for every explainer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.mistakes import Mistakes
from chessinterp.evaluation.verdicts import Score
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import Unit

MAX_ROUNDS = 4


class ProposalError(ChessinterpError):
    """An explainer gave no hypothesis in this round. The next round may still give one."""


@dataclass(frozen=True)
class Round:
    number: int
    hypothesis: Hypothesis | None  # None after a ProposalError
    score: Score | None = None  # on `selection`; None after an error or if that is too small
    mistakes: Mistakes | None = None
    error: str | None = None


class Explainer(Protocol):
    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        """The next hypothesis, or None if there is nothing more to try."""


def run_rounds(explainer: Explainer, unit: Unit, judge: Judge) -> list[Round]:
    """No round at all for a unit that is dead or has too few `train` samples."""
    rounds: list[Round] = []
    if not judge.bench.is_determined(unit, "train"):
        return rounds
    for number in range(MAX_ROUNDS):
        try:
            hypothesis = explainer.propose(unit, tuple(rounds))
        except ProposalError as error:
            rounds.append(Round(number, None, error=str(error)))
            continue
        if hypothesis is None:
            break
        rounds.append(latest := _tested(number, hypothesis, unit, judge))
        if not latest.error and (latest.score is None or latest.score.status == "solved"):
            break
    return rounds


def best_round(rounds: Sequence[Round]) -> Round | None:
    """The one that goes to `confirmation`. Of equals, the earliest."""
    working = [each for each in rounds if each.error is None]
    return max(working, key=lambda each: each.score.merit if each.score else (), default=None)


def _tested(number: int, hypothesis: Hypothesis, unit: Unit, judge: Judge) -> Round:
    try:
        scorer = fast_scorer(hypothesis)
        calibration = judge.calibrate(unit, scorer)
        if not judge.bench.is_determined(unit, "selection"):
            return Round(number, hypothesis)
        trial = judge.trial(unit, scorer, "selection", calibration)
        return Round(number, hypothesis, trial.score, trial.mistakes())
    except ScorerError as error:
        return Round(number, hypothesis, error=str(error))
