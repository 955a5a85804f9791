"""Smooth stand-ins for the clip and the calibration, through which a sum can be fitted."""

from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.nnue.trace import CLIP

_MAX_EXPONENT = 30.0
_STRETCHES = 8
_STIFFNESS = 1e-3  # the penalty on a curve's bends
_LEAST_RISE = 0.03  # of the mean rise; a flat stretch would hide its samples from the fit


def soft_clip(total: Floats, softness: float) -> tuple[Floats, Floats, Floats]:
    """The net's clip with its corners rounded over about `softness`, as a sum that is only roughly
    right would meet them. Returns its slopes too: by the total, and by the log of the softness."""
    past = np.stack([total, total - CLIP]) / softness
    distance = np.minimum(np.abs(past), _MAX_EXPONENT)
    small = np.exp(-distance)
    rounding, tail = np.log(1 + small), small / (1 + small)
    rising = np.copysign(0.5 - tail, past)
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
        top, knots = max(float(outputs.max()), 1.0), np.arange(_STRETCHES + 1)
        hats = np.maximum(1 - np.abs(outputs * (_STRETCHES / top) - knots[:, None]), 0)
        weighted = hats * (weights / weights.sum())
        bends = np.diff(np.eye(len(knots)), 2, axis=0)
        gram = weighted @ hats.T + _STIFFNESS * bends.T @ bends
        heights = np.linalg.lstsq(gram, weighted @ target)[0]
        rises = np.diff(heights)
        rises = np.maximum(rises, _LEAST_RISE * np.abs(rises).mean())
        return cls(np.cumsum([heights[0], *rises]).astype(np.float32), top)

    def __call__(self, outputs: Floats) -> tuple[Floats, Floats]:
        """Its values and slopes. The last stretch goes on beyond `top`."""
        place = outputs * (_STRETCHES / self.top)
        start = np.clip(np.floor(place), 0, _STRETCHES - 1)
        stretch = start.astype(np.intp)
        rise = np.diff(self.heights)[stretch]
        return self.heights[stretch] + rise * (place - start), rise * (_STRETCHES / self.top)
