"""Things and conditions for a whole batch of samples at once."""

from functools import lru_cache

import numpy as np

from chessinterp.arrays import Array, Bools, Floats
from chessinterp.boards.batch import BLACK, KINGS, WHITE
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.formula.things import CONDITIONS, Thing
from chessinterp.hypotheses.geometry import KINDS, PIECE_VALUES, SIDES, parse_pieces, region_masks

PIECE_TYPES = 6
_CACHED_REGIONS = 4096


@lru_cache(maxsize=_CACHED_REGIONS)
def mask_table(region: str, king: str) -> Array:
    """`region_masks` as uint64[digits, 64 king squares]."""
    return np.array(region_masks(region, king), np.uint64).T.copy()


def piece_weights(thing: Thing) -> Array:
    """What each piece counts for in a thing: int[2 sides × 6 types], ours first."""
    side, kind = parse_pieces(thing.subject)
    weights = np.zeros((2, PIECE_TYPES), np.int64)
    for piece in KINDS[kind]:
        worth = PIECE_VALUES.get(piece, 0) if thing.measure == "material" else 1
        weights[slice(None) if side == "all" else SIDES.index(side), piece - 1] = worth
    return weights.ravel()


class View:
    """Samples with their ranks flipped where needed, so that every perspective is White's."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self._values: dict[Thing, Floats] = {}
        columns, white = samples.boards.bitboards.T, samples.perspective
        columns = np.where(white, columns, columns.byteswap())
        self.types = np.ascontiguousarray(columns[:PIECE_TYPES])  # uint64[6, n]
        self.sides = np.where(white, columns[[WHITE, BLACK]], columns[[BLACK, WHITE]])
        # Below a lone bit, as many bits are set as its square's number.
        self.kings = np.bitwise_count((self.sides & self.types[KINGS]) - np.uint64(1))  # [2, n]

    def __len__(self) -> int:
        return len(self.samples)

    def value(self, thing: Thing) -> Floats:
        """Kept for the next caller, who must not change it."""
        if thing not in self._values:
            self._values[thing] = self._measure(thing)
        return self._values[thing]

    def _measure(self, thing: Thing) -> Floats:
        if thing.measure == "concept":
            return self.samples.concepts([thing.subject])[:, 0].astype(np.float64)
        side, _ = parse_pieces(thing.subject)
        weights = piece_weights(thing).reshape(2, PIECE_TYPES).max(axis=0)
        masks = mask_table(thing.region, thing.king).take(self.kings[SIDES.index(thing.king)], 1)
        if side != "all":
            masks &= self.sides[SIDES.index(side)]
        total = np.zeros(len(self))
        for weight in np.unique(weights[weights > 0]):
            pieces = np.bitwise_or.reduce(self.types[weights == weight])
            for digit, mask in enumerate(masks):
                total += float(weight << digit) * np.bitwise_count(pieces & mask)
        return total

    def squares(self, thing: Thing) -> Array:
        """uint64[n], on the samples' own boards: the pieces that count towards a thing."""
        pieces = (self.sides[:, None] & self.types).reshape(2 * PIECE_TYPES, len(self))
        masks = mask_table(thing.region, thing.king).take(self.kings[SIDES.index(thing.king)], 1)
        squares = np.bitwise_or.reduce(pieces[piece_weights(thing) > 0]) & np.bitwise_or.reduce(
            masks
        )
        return np.where(self.samples.perspective, squares, squares.byteswap())

    def holds(self, name: str) -> Bools:
        condition = CONDITIONS[name]
        return (self.value(condition.thing) < condition.threshold) == condition.below
