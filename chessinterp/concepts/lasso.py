"""Lasso probes for many units over the same concepts, which share one Gram matrix."""

import warnings
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats

# Penalties to choose from, for standardised concepts and a standardised activation.
ALPHAS = (0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
HELD_OUT_SHARE = 0.2

# Many concepts are sums of others. The weights then settle slowly, long after the fit has.
_SWEEPS_TO_CHOOSE = 30
_SWEEPS_TO_FIT = 200


@dataclass(frozen=True)
class LassoFit:
    weights: Floats  # float64[concepts], in the concepts' and the activation's own units
    intercept: float
    alpha: float


@dataclass(frozen=True)
class _Moments:
    """All that least squares needs to know of some rows."""

    concepts: Floats  # [n, concepts]
    targets: Floats  # [units, n]
    gram: Floats  # [concepts, concepts]
    products: Floats  # [units, concepts]

    @classmethod
    def of(cls, concepts: Floats, targets: Floats) -> "_Moments":
        return cls(concepts, targets, concepts.T @ concepts, targets @ concepts)

    def path(self, unit: int, alphas: tuple[float, ...], start: Floats, sweeps: int) -> Floats:
        """float64[concepts, alphas]"""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import lasso_path

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return lasso_path(
                self.concepts,
                self.targets[unit],
                alphas=np.array(alphas),
                precompute=self.gram,
                Xy=self.products[unit],
                coef_init=start.copy(),
                max_iter=sweeps,
                check_input=False,
            )[1]

    def errors(self, unit: int, weights: Floats) -> Floats:
        """The squared error of each column of weights, less that of predicting zero."""
        return (weights * (self.gram @ weights)).sum(axis=0) - 2 * self.products[unit] @ weights


def _standardised(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """The columns, their means and their deviations. A constant column becomes zeros."""
    means = columns.mean(axis=0, dtype=np.float64)
    values = columns - means
    varies = np.ptp(columns, axis=0) > 0
    values *= varies
    deviations = np.where(varies, np.sqrt(np.einsum("ij,ij->j", values, values) / len(values)), 1)
    values /= deviations
    return values, means, deviations


def fit_lassos(concepts: Floats, activations: Floats) -> list[LassoFit]:
    """One probe per column of `activations`.

    Each unit takes the penalty that, fitted on the first rows, does best on the last fifth, and is
    then fitted on all rows. Keep the positions of a game together, or the choice will be too lax.
    """
    x, x_means, x_deviations = _standardised(concepts)
    y, y_means, y_deviations = _standardised(activations)
    y = np.ascontiguousarray(y.T)
    cut = len(x) - int(HELD_OUT_SHARE * len(x))
    first, last = _Moments.of(x[:cut], y[:, :cut]), _Moments.of(x[cut:], y[:, cut:])
    whole = _Moments(x, y, first.gram + last.gram, first.products + last.products)
    fits = []
    for unit in range(len(y)):
        path = first.path(unit, ALPHAS, np.zeros(x.shape[1]), _SWEEPS_TO_CHOOSE)
        best = int(np.argmin(last.errors(unit, path)))
        weights = whole.path(unit, (ALPHAS[best],), path[:, best], _SWEEPS_TO_FIT)[:, 0]
        weights = weights * y_deviations[unit] / x_deviations
        fits.append(LassoFit(weights, float(y_means[unit] - weights @ x_means), ALPHAS[best]))
    return fits
