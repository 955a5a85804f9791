"""A match's score as a difference in rating, with an interval that holds when it is lopsided."""

import math

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.evaluation.intervals import COVERAGE

_DRAWS = 20_000
_ELO_PER_DECADE = 400


def elo(score: float) -> float | None:
    """None where it is infinite."""
    return _ELO_PER_DECADE * math.log10(score / (1 - score)) if 0 < score < 1 else None


def score_interval(scores: Floats) -> tuple[float, float]:
    """A 95% interval for the mean of independent scores between 0 and 1: one per opening.

    This is Gaffke's bound: a Bayesian bootstrap with one more opening, lost for the low end and won
    for the high end. For scores of only 0 and 1 it is Clopper and Pearson's. A plain bootstrap or a
    normal interval would shrink to a point when every game is lost.
    """
    values, counts = np.unique(scores, return_counts=True)
    weights = np.random.default_rng(0).dirichlet([*counts, 1], _DRAWS)
    means = weights[:, :-1] @ values
    low = np.percentile(means, COVERAGE[0])
    high = 1.0 if values[0] == 1 else np.percentile(means + weights[:, -1], COVERAGE[1])
    return float(low), float(high)
