"""Which pieces matter to a unit: what it loses when each is taken off the board."""

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.boards.batch import BLACK, KINGS, WHITE
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import activation_on
from chessinterp.nnue.trace import WEIGHT_SHIFT, Forward
from chessinterp.nnue.units import Unit

_BITS = np.uint64(1) << np.arange(64, dtype=np.uint64)


def piece_effects(forward: Forward, unit: Unit, samples: Samples) -> Floats:
    """[samples, 64]; 0 for an empty square and for a king, without which there is no position."""
    bitboards = samples.boards.bitboards
    removable = (bitboards[:, WHITE] | bitboards[:, BLACK]) & ~bitboards[:, KINGS]
    rows, squares = np.nonzero(removable[:, None] & _BITS)
    fewer = samples.boards[rows]
    fewer.bitboards[:] &= ~_BITS[squares, None]
    without = _values(forward, unit, Samples(fewer, samples.perspective[rows]))
    effects = np.zeros((len(samples), 64))
    effects[rows, squares] = _values(forward, unit, samples)[rows] - without
    return effects


def _values(forward: Forward, unit: Unit, samples: Samples) -> Floats:
    """Through the unit's own stack, though one piece fewer may send the net to another."""
    if unit.stack is None:
        return activation_on(forward, unit, samples)
    trace = forward.trace(samples.boards)
    stack = np.full_like(trace.stack, unit.stack)
    fc0, skip = forward.fc0_layer(trace.pairs, stack)
    if unit.kind == "fc1":
        # Before the clip, or nothing would matter on a board where it is silent or saturated.
        _, sums, _ = forward.fc1_layer(fc0, stack)
        return sums[:, unit.index] / (1 << WEIGHT_SHIFT)
    return skip if unit.kind == "skip" else fc0[:, unit.index]
