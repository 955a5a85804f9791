"""The two ways to run a hypothesis."""

from functools import partial

from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.record import Hypothesis, Scorer
from chessinterp.hypotheses.sandbox import run_source


def source_scorer(hypothesis: Hypothesis) -> Scorer:
    """The published source, in the sandbox."""
    return partial(run_source, hypothesis.code)


def fast_scorer(hypothesis: Hypothesis) -> Scorer:
    """A formula's vectorised form, which the audit holds equal to its source; else the source."""
    if hypothesis.formula is None:
        return source_scorer(hypothesis)
    return Formula.from_json(hypothesis.formula).evaluate
