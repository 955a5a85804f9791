"""What the net's inner values tell the search. They guide the fit and never enter a formula."""

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import Pool
from chessinterp.hypotheses.formula.model import PRODUCT_DIVISOR
from chessinterp.nnue.net import Net
from chessinterp.nnue.trace import (
    CLIP,
    SKIP_DENOMINATOR,
    SKIP_NUMERATOR,
    SQUARE_SHIFT,
    WEIGHT_SHIFT,
    Forward,
    Trace,
)
from chessinterp.nnue.units import FC0_WIDTH, STACKS, Unit

_STEP = 1 << WEIGHT_SHIFT


def product(clipped: Floats) -> Floats:
    """[sums, samples] to the unit that one or two clipped sums make."""
    return clipped[0] if len(clipped) == 1 else clipped[0] * clipped[1] / PRODUCT_DIVISOR


def inner_sums(forward: Forward, unit: Unit, samples: Samples, activation: Floats) -> Floats | None:
    """float32[sums, samples]: a pair's two factors, or an fc1 unit before its clip.

    None for other units, and where those sums do not give the activation, as for a planted unit.
    """
    if unit.signed:
        return None
    trace = forward.trace(samples.boards)
    if unit.kind == "fc1":
        sums = trace.fc1_sums[None, :, unit.index] / _STEP
    else:
        views = np.stack([trace.values(factor).T for factor in forward.net.factors(unit)])
        is_mover = samples.perspective == samples.boards.white_to_move
        sums = np.where(is_mover, views[:, 0], views[:, 1])
    sums = sums.astype(np.float32)
    agrees = np.abs(product(np.clip(sums, 0, CLIP)) - activation).max() <= 1  # the net rounds down
    return sums if agrees else None


def fc0_slopes(net: Net, trace: Trace) -> Floats:
    """float32[n, 16]: the slope of the raw positional output with respect to each of fc0."""
    hidden = FC0_WIDTH - 1
    slopes = np.full((len(trace), FC0_WIDTH), SKIP_NUMERATOR / SKIP_DENOMINATOR, np.float32)
    for stack in range(STACKS):
        rows = trace.stack == stack
        fc0, fc1 = trace.fc0[rows, :hidden].astype(np.float32), trace.fc1[rows]
        onward = ((fc1 > 0) & (fc1 < CLIP)) * net.fc2_weights[stack].astype(np.float32) / _STEP
        inputs = onward @ net.fc1_weights[stack, :, : 2 * hidden].astype(np.float32)
        squared = (np.square(fc0) < CLIP << SQUARE_SHIFT) * 2 * fc0 / (1 << SQUARE_SHIFT)
        clipped = ((fc0 > 0) & (fc0 < CLIP * _STEP)) / np.float32(_STEP)
        slopes[rows, :hidden] = inputs[:, :hidden] * squared + inputs[:, hidden:] * clipped
    return slopes


def sensitivity(net: Net, unit: Unit, pool: Pool, slopes: Floats) -> Floats:
    """Per sample, with a mean of 1: how much an error in the unit would hurt the output."""
    if unit.kind in ("fc1", "skip"):
        return np.ones(len(pool), np.float32)
    if unit.kind == "fc0":
        slope = slopes[:, unit.index]
    else:
        half = net.width // 2
        columns = unit.index % half, unit.index % half + half  # the mover's, the opponent's
        weights = (net.fc0_weights[:, :, column][pool.trace.stack] for column in columns)
        slope = np.concatenate([np.einsum("ij,ij->i", slopes, each) for each in weights])
    if unit.kind == "factor":
        own, other = (
            pool.activation(unit),
            pool.activation(net.units[(unit.index + half) % net.width]),
        )
        error = own.std() / 2  # about what a formula will miss by
        showing = np.clip(own + error, 0, CLIP) - np.clip(own - error, 0, CLIP)
        slope = slope * np.clip(other, 0, CLIP) * showing
    squared = np.square(slope)
    return squared / squared.mean() if squared.any() else np.ones(len(pool), np.float32)
