"""How much the net's output depends on a unit, sample by sample."""

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.trace import (
    CLIP,
    SKIP_DENOMINATOR,
    SKIP_NUMERATOR,
    SQUARE_SHIFT,
    WEIGHT_SHIFT,
    Trace,
)
from chessinterp.nnue.net import Net
from chessinterp.nnue.units import FC0_WIDTH, STACKS, Unit

_STEP = 1 << WEIGHT_SHIFT


def fc0_slopes(net: Net, trace: Trace) -> Floats:
    """float32[n, 16]: the slope of the raw positional output with respect to each of fc0."""
    hidden = FC0_WIDTH - 1
    slopes = np.full((len(trace), FC0_WIDTH), SKIP_NUMERATOR / SKIP_DENOMINATOR, np.float32)
    for stack in range(STACKS):
        rows = trace.stack == stack
        fc0, fc1 = trace.fc0[rows, :hidden].astype(np.float32), trace.fc1[rows]
        onward = ((fc1 > 0) & (fc1 < CLIP)) * net.fc2_weights[stack].astype(np.float32) / _STEP
        inputs = onward @ net.fc1_weights[stack].astype(np.float32)
        squared = (np.square(fc0) < CLIP << SQUARE_SHIFT) * 2 * fc0 / (1 << SQUARE_SHIFT)
        clipped = ((fc0 > 0) & (fc0 < CLIP * _STEP)) / _STEP
        slopes[rows, :hidden] = (
            inputs[:, :hidden] * squared + inputs[:, hidden : 2 * hidden] * clipped
        )
    return slopes


def pair_slopes(net: Net, pool: Pool, slopes: Floats, pair: Unit) -> Floats:
    """Per sample of the accumulator's pool, from its `fc0_slopes`."""
    columns = pair.index, pair.index + net.width // 2  # the mover's, then the opponent's
    weights = (net.fc0_weights[:, :, column][pool.trace.stack] for column in columns)
    return np.concatenate([np.einsum("ij,ij->i", slopes, each) for each in weights])
