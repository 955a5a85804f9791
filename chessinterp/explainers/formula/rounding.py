"""From fitted sums to a formula that can be published."""

from collections.abc import Sequence

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.search import Fit, Margins
from chessinterp.explainers.formula.subset import least_squares
from chessinterp.explainers.formula.targets import Draw
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.sentence import LEAST_SHARE
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded

_NOTE_DIGITS = 3  # of the constant, and of a term's share and mean
_TINY = 1e-30


class Rounding:
    def __init__(self, draw: Draw, fits: Sequence[Fit]) -> None:
        self._fits = fits
        values = [draw.columns.values(fit.candidates)[:, : len(draw.rows)] for fit in fits]
        clipped = [fit.through_clip(each) for fit, each in zip(fits, values, strict=True)]
        output = np.prod([each[0] for each in clipped], axis=0)
        deviations = draw.weights * (output - draw.mean(output))
        self._means: list[Floats] = []  # of each term's values, where they show through the clip
        shares = []
        for index, fit in enumerate(fits):
            slope = clipped[index][1] * (clipped[1 - index][0] if len(fits) == 2 else 1)
            showing = draw.weights * (np.abs(slope) + _TINY)
            self._means.append(values[index] @ showing / showing.sum())
            # A term's share is its covariance with the output, times its pull on it. The shares
            # of a plain sum add up to its variance, and a term that corrects others has little.
            shares.append(draw.mean(slope) * fit.coefficients * (values[index] @ deviations))
        total = sum(np.maximum(each[1:], 0).sum() for each in shares) or 1
        self._shares = [each / total for each in shares]
        self._silence_reversed(values, output, draw.weights)

    def _silence_reversed(self, values: list[Floats], output: Floats, weights: Floats) -> None:
        """A sentence must hold as it stands. Take away the share of any term whose slope turns
        round when only the larger terms stand beside it, as the other sum of a pair can make it."""
        places = [(index, row) for index, each in enumerate(values) for row in range(1, len(each))]
        places.sort(key=lambda place: -self._shares[place[0]][place[1]])
        root = np.sqrt(weights)
        kept = [root]
        for index, row in places:
            if self._shares[index][row] < LEAST_SHARE:
                break
            column = root * values[index][row]
            slope = least_squares(np.stack([*kept, column]), root * output)[-1]
            if len(kept) == 1 or slope * self._fits[index].coefficients[row] > 0:
                kept.append(column)
            else:
                self._shares[index][row] = 0

    def formula(self, margins: Margins | None) -> Formula:
        """With no clip if `margins` is None."""
        fits = [fit if margins is None else fit.widened(margins) for fit in self._fits]
        return Formula(tuple(map(_rounded, fits, self._means, self._shares)), margins is not None)


def _rounded(fit: Fit, means: Floats, shares: Floats) -> Sum:
    """The constant makes up for the rounding of the coefficients."""
    terms, constant = [], float(fit.coefficients[0])
    for row in 1 + np.argsort(-shares[1:], kind="stable"):
        coefficient = rounded(fit.coefficients[row])
        constant += (fit.coefficients[row] - coefficient) * means[row]
        share = round(float(shares[row]), _NOTE_DIGITS) + 0.0
        mean = rounded(coefficient * means[row], _NOTE_DIGITS)
        terms.append(Term(coefficient, *vocabulary.spelled_out(fit.candidates[row]), share, mean))
    return Sum(rounded(constant, _NOTE_DIGITS), tuple(terms))
