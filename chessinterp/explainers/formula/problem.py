"""What a formula is fitted to: weighted samples, and edits of some of them."""

from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.tuning import P
from chessinterp.nnue.trace import CLIP

_MAX_EXPONENT = 30.0


def soft_clip(total: Floats, softness: float) -> tuple[Floats, Floats, Floats]:
    """The net's clip with its corners rounded over about `softness`, as a sum that is only roughly
    right would meet them. Returns its slopes too: by the total, and by the log of the softness."""
    past = np.stack([total, total - CLIP]) / softness
    distance = np.minimum(np.abs(past), _MAX_EXPONENT)
    small = np.exp(-distance)
    rounding, tail = np.log(1 + small), small / (1 + small)
    rising = np.where(past > 0, 1 - tail, tail)
    widening = rounding + distance * tail
    return (
        np.clip(total, 0, CLIP) + softness * (rounding[0] - rounding[1]),
        rising[0] - rising[1],
        softness * (widening[0] - widening[1]),
    )


@dataclass(frozen=True)
class Curve:
    """A rising broken line that stands in for the calibration while a product is fitted."""

    heights: Floats  # at evenly spaced outputs from 0 to `top`
    top: float

    @classmethod
    def fit(cls, outputs: Floats, target: Floats, weights: Floats) -> "Curve":
        top = max(float(outputs.max()), 1.0)
        knots = P.get("knots", 8)
        hats = np.maximum(1 - np.abs(outputs * (knots / top) - np.arange(knots + 1)[:, None]), 0)
        gram = (hats * weights) @ hats.T
        bends = np.diff(np.eye(knots + 1), 2, axis=0)
        heights = np.linalg.solve(gram + P.get("bend", 1e-3) * weights.sum() * bends.T @ bends + 1e-9 * weights.sum() * np.eye(knots + 1), hats @ (weights * target))
        rises = np.diff(heights)
        rises = np.maximum(rises, 0.03 * np.abs(rises).mean())
        return cls(np.cumsum([heights[0], *rises]).astype(np.float32), top)

    def __call__(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Its values and slopes. The last stretch goes on beyond `top`."""
        stretches = len(self.heights) - 1
        place = outputs * (stretches / self.top)
        stretch = np.minimum(place.astype(np.int32), stretches - 1)
        rise = np.diff(self.heights)[stretch]
        return self.heights[stretch] + rise * (place - stretch).astype(np.float32), rise * (stretches / self.top)


@dataclass(frozen=True)
class Problem:
    """The loss is the sum of (weight × error)². The last len(origins) samples are edits, and their
    target and error are changes from the samples `origins`."""

    columns: Columns
    target: Floats  # float32[n]
    weight: Floats  # float32[n], scaled so that a constant loses about 1
    origins: Ints

    @property
    def edits(self) -> slice:
        return slice(len(self.target) - len(self.origins), None)

    def weighted(self, values: Floats) -> Floats:
        """[..., n]: values in the terms of the loss."""
        values = values.copy()
        values[..., self.edits] -= values[..., self.origins]
        return values * self.weight

    def errors(self, output: Floats) -> Floats:
        return self.weight * self.target - self.weighted(output)

    def design(self, candidates: Ints, slope: Floats) -> Floats:
        """`weighted(values × slope)` for each candidate, in one pass."""
        origin_scale = self.weight[self.edits] * slope[self.origins]
        return self.columns.design(candidates, self.weight * slope, self.origins, origin_scale)

    def pull(self, errors: Floats, slope: Floats) -> Floats:
        """Its product with a candidate's values is that of the errors with its design."""
        pull = errors * self.weight
        pull -= np.bincount(self.origins, pull[self.edits], len(pull))
        return pull * slope
