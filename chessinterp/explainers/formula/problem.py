"""What a formula is fitted to: weighted samples, and edits of some of them."""

from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula.columns import Columns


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
