"""The statistics behind the tests. Whatever is undefined counts as 0."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from chessinterp.arrays import Floats


def standard_ranks(values: Floats) -> Floats:
    """Average ranks, centred and of unit length; zeros for a constant."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(sizes) - sizes / 2)[group] - len(values) / 2
    length = np.linalg.norm(ranks)
    return ranks / length if length else ranks


def spearman(first: Floats, second: Floats) -> float:
    return float(standard_ranks(first) @ standard_ranks(second))


def placements(values: Floats, others: Floats) -> Floats:
    """The share of `others` below each value, ties counting half. Their mean is the AUC."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return below / (2 * len(others))


def share_explained(errors: Floats, baseline_errors: Floats) -> float:
    """1 − the ratio of two sums of squared errors."""
    total = baseline_errors.sum()
    return float(1 - errors.sum() / total) if total else 0.0


@dataclass(frozen=True)
class Calibration:
    """A non-decreasing map from a scorer's output to the activation, flat beyond its ends."""

    outputs: Floats
    activations: Floats

    @classmethod
    def fit(cls, outputs: Floats, activations: Floats) -> "Calibration":
        knots, group, sizes = np.unique(outputs, return_inverse=True, return_counts=True)
        means = np.bincount(group, activations) / sizes
        return cls(knots, isotonic_regression(means, weights=sizes).x)

    def __call__(self, outputs: Floats) -> Floats:
        return np.interp(outputs, self.outputs, self.activations)
