"""What a formula is fitted to: weighted samples, edits of some of them, and the formula's shape."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula.columns import Columns
from chessinterp.hypotheses.formula.model import PRODUCT_DIVISOR
from chessinterp.nnue.trace import CLIP

_MAX_EXPONENT = 30.0


def soft_clip(total: Floats, softness: float) -> tuple[Floats, Floats]:
    """The clip with its two corners rounded over about `softness`, and its slope."""
    low, high = (
        np.exp(np.clip((total - corner) / softness, -_MAX_EXPONENT, _MAX_EXPONENT))
        for corner in (0, CLIP)
    )
    rounding = np.log1p(np.minimum(low, 1 / low)) - np.log1p(np.minimum(high, 1 / high))
    return np.clip(total, 0, CLIP) + softness * rounding, 1 / (1 + high) - 1 / (1 + low)


@dataclass(frozen=True)
class Problem:
    """The loss is the sum of (weight × error)². The last len(origins) samples are edits, and their
    target and error are changes from the samples `origins`."""

    columns: Columns
    target: Floats  # float32[n]
    weight: Floats  # float32[n], scaled so that a constant loses about 1
    origins: Ints
    softness: float | None  # of the clip; None for a plain sum

    @property
    def edits(self) -> slice:
        return slice(len(self.target) - len(self.origins), None)

    def partner(self, totals: Sequence[Floats], index: int) -> Floats | float:
        """What one sum, once clipped, is multiplied by."""
        if len(totals) == 1:
            return 1.0
        assert self.softness is not None
        return soft_clip(totals[1 - index], self.softness)[0] / PRODUCT_DIVISOR

    def linearised(self, total: Floats, partner: Floats | float) -> tuple[Floats, Floats]:
        """The weighted errors, and the output's slope with respect to the sum."""
        if self.softness is None:
            output, slope = total.copy(), np.ones_like(total)
        else:
            output, slope = soft_clip(total, self.softness)
            output, slope = output * partner, slope * partner
        output[self.edits] -= output[self.origins]
        return self.weight * (self.target - output), slope

    def design(self, candidates: Ints, slope: Floats) -> Floats:
        """[candidates, n]: how fast each coefficient takes the weighted errors away."""
        origin_scale = self.weight[self.edits] * slope[self.origins]
        return self.columns.design(candidates, self.weight * slope, self.origins, origin_scale)

    def scaled(self, values: Floats, slope: Floats) -> Floats:
        """`design`, from values that are already known."""
        design = values * slope
        design[:, self.edits] -= design[:, self.origins]
        return design * self.weight

    def pull(self, errors: Floats, slope: Floats) -> Floats:
        """Its product with a candidate's values is that of the errors with its design."""
        pull = errors * self.weight
        pull -= np.bincount(self.origins, pull[self.edits], len(pull))
        return pull * slope
