"""From fitted sums to a formula that can be published."""

from collections.abc import Sequence

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.search import Fit, least_squares
from chessinterp.explainers.formula.targets import Draw
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded
from chessinterp.nnue.trace import CLIP

# How far beyond the soft clip's two corners the formula's hard clip lies, in units of softness.
Margins = tuple[float, float]

_CONSTANT_DIGITS = 3
_EVERYWHERE = 0.02  # of the mean weight: even where the clip hides a term, it counts a little


class Rounding:
    def __init__(self, draw: Draw, fits: Sequence[Fit]) -> None:
        self.fits = fits
        natural = slice(len(draw.rows))
        self.values = [draw.columns.values(fit.candidates)[:, natural] for fit in fits]
        clipped = [fit.through_clip(each) for fit, each in zip(fits, self.values, strict=True)]
        output = np.prod([each[0] for each in clipped], axis=0)
        output = draw.weights * (output - np.average(output, weights=draw.weights))
        self.weights = []  # per sum and sample: how much a change in the sum changes the formula
        shares = []
        for index, (_, slope, _) in enumerate(clipped):
            partner = clipped[1 - index][0] / CLIP if len(fits) == 2 else 1
            reach = np.square(slope * partner) + np.finfo(np.float32).tiny
            # A term's share is its covariance with the output, times its pull on it. The shares
            # of a plain sum add up to its variance, and a term that corrects others has little.
            pull = np.average(slope * partner, weights=draw.weights)
            shares.append(pull * fits[index].coefficients * (self.values[index] @ output))
            self.weights.append(draw.weights / draw.weights.sum() * (reach + _EVERYWHERE * reach.mean()))

        total = sum(np.maximum(each[1:], 0).sum() for each in shares) or 1
        self.shares = [each / total for each in shares]

    def formula(self, margins: Margins | None) -> Formula:
        """With no clip if `margins` is None."""
        sums = []
        for fit, values, weights, shares in zip(self.fits, self.values, self.weights, self.shares, strict=True):
            coefficients = fit.coefficients.astype(np.float64)
            if margins is not None and fit.softness is not None:
                below, above = (margin * fit.softness for margin in margins)
                coefficients[0] += below
                coefficients *= CLIP / (CLIP + below + above)
            sums.append(_rounded_sum(fit, coefficients, values, weights, shares))
        return Formula(tuple(sums), clipped=margins is not None)


def _rounded_sum(fit: Fit, coefficients: Floats, values: Floats, weights: Floats, shares: Floats) -> Sum:
    means = values @ weights / weights.sum()
    terms, constant = [], coefficients[0]
    for row in range(1, len(values)):
        coefficient = rounded(coefficients[row])
        constant += (coefficients[row] - coefficient) * means[row]
        share, mean = round(float(shares[row]), 3) + 0.0, rounded(coefficient * means[row], _CONSTANT_DIGITS)
        terms.append(Term(coefficient, *vocabulary.spelled_out(fit.candidates[row]), share, mean))
    terms.sort(key=lambda term: -term.share)
    return Sum(rounded(constant, _CONSTANT_DIGITS), tuple(terms))
