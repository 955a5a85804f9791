"""The values of many candidates on one set of samples. `View.value` is the plain reference."""

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.boards.bits import popcount
from chessinterp.compiled import compiled
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples
from chessinterp.explainers.formula.vocabulary import (
    CONCEPT,
    CONDITION_NAMES,
    GROUP_WEIGHTS,
    tables,
)
from chessinterp.hypotheses.formula.view import View

_NO_EDITS = np.zeros(0, np.int64)


def _layers() -> tuple[Array, Array]:
    """Each group as a few sets of pieces of equal worth: bool[sets, 12], and int[groups, sets]."""
    parts = [[(w, tuple(row == w)) for w in np.unique(row[row > 0])] for row in GROUP_WEIGHTS]
    sets = sorted({members for part in parts for _, members in part})
    worth = np.zeros((len(parts), len(sets)), np.int64)
    for group, part in enumerate(parts):
        for weight, members in part:
            worth[group, sets.index(members)] = weight
    return np.array(sets), worth


_PIECE_SETS, _SET_WORTH = _layers()


class Columns:
    def __init__(self, samples: Samples) -> None:
        view = View(samples)
        self.kings = view.kings  # uint8[2, n]
        self.pieces = (view.sides[:, None] & view.types).reshape(-1, len(view))  # uint64[12, n]
        self._sets = np.stack([np.bitwise_or.reduce(self.pieces[row]) for row in _PIECE_SETS])
        self.concepts = samples.concepts([concept.name for concept in CODED]).T  # float32[292, n]
        self.holds = np.ones((len(CONDITION_NAMES), len(view)), np.float32)
        for row, name in zip(self.holds, CONDITION_NAMES, strict=True):
            if name is not None:
                row[:] = view.holds(name)

    def __len__(self) -> int:
        return self.pieces.shape[1]

    def values(self, candidates: Ints) -> Floats:
        """float32[candidates, n]."""
        return self.design(candidates, np.ones(len(self), np.float32), _NO_EDITS, self.holds[0, :0])

    def design(
        self, candidates: Ints, scale: Floats, origins: Ints, origin_scale: Floats
    ) -> Floats:
        """`values` times `scale`. The last len(origins) samples are edits of the samples `origins`,
        and from each of them its origin's value times `origin_scale` is taken away."""
        out = np.empty((len(candidates), len(self)), np.float32)
        regions = tables()
        _fill(
            np.ascontiguousarray(candidates),
            (self._sets, _SET_WORTH, self.kings, self.concepts, self.holds),
            (regions.masks, regions.digits, regions.anchor),
            (scale, origins, origin_scale),
            out,
        )
        return out


@compiled
def _add_counts(total: Array, pieces: Array, masks: Array, kings: Array, worth: int) -> None:
    for i in range(len(total)):
        total[i] += np.int32(worth * popcount(pieces[i] & masks[kings[i]]))


@compiled
def _fill(
    candidates: Array,
    samples: tuple[Array, ...],
    regions: tuple[Array, ...],
    scaling: tuple[Array, ...],
    out: Array,
) -> None:
    sets, set_worth, kings, concepts, holds = samples
    masks, digits, anchor = regions
    scale, origins, origin_scale = scaling
    n = out.shape[1]
    counts, thing = np.empty(n, np.int32), np.empty(n, np.float32)
    for row in range(len(candidates)):
        group, region = candidates[row, 0], candidates[row, 1]
        if group == CONCEPT:
            for i in range(n):
                thing[i] = concepts[region, i]
        elif row == 0 or group != candidates[row - 1, 0] or region != candidates[row - 1, 1]:
            counts[:] = 0
            for part in range(len(sets)):
                for digit in range(digits[region] if set_worth[group, part] else 0):
                    worth = set_worth[group, part] << digit
                    _add_counts(
                        counts, sets[part], masks[region, digit], kings[anchor[region]], worth
                    )
            for i in range(n):
                thing[i] = counts[i]
        condition, column = holds[candidates[row, 2]], out[row]
        for i in range(n):
            column[i] = thing[i] * condition[i] * scale[i]
        edits = column[n - len(origins) :]
        for i in range(len(origins)):
            origin = np.uint64(origins[i])
            edits[i] -= thing[origin] * condition[origin] * origin_scale[i]
