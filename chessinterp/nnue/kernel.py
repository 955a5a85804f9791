"""The net in compiled code, for bulk work. `replica.py` is its plain reference."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.batch import BLACK, KINGS, TURN, WHITE, Boards
from chessinterp.boards.bits import bit, lowest_square, without_lowest
from chessinterp.compiled import compiled
from chessinterp.nnue.net import FC1_INPUTS, PLANES, Net
from chessinterp.nnue.trace import (
    CLIP,
    SKIP_DENOMINATOR,
    SKIP_NUMERATOR,
    SQUARE_SHIFT,
    WEIGHT_SHIFT,
    Forward,
    Trace,
    stacks_of,
)
from chessinterp.nnue.units import FC0_WIDTH, FC1_WIDTH, STACKS
from chessinterp.nnue.vectors import dot_product, row_adder

_LANES = 128  # every width is a multiple of it
_BLOCK_ROWS = 1024  # a block's values stay in the processor's cache from one layer to the next
_CACHE_LINE = 64
_add_weight_rows, _add_psqt_rows = row_adder(_LANES), row_adder(STACKS)
_long_dot, _short_dot = dot_product(_LANES), dot_product(FC1_INPUTS)


class Kernel(Forward):
    def __init__(self, net: Net, threads: int = 1):
        super().__init__(net)
        self.threads = threads
        self._weights, self._psqt_weights = _aligned(net.weights), _aligned(net.psqt_weights)
        self._fc0 = _aligned(net.fc0_weights.astype(np.int16)), net.fc0_biases
        self._fc1 = _aligned(net.fc1_weights.astype(np.int16)), net.fc1_biases
        self._fc2 = _aligned(net.fc2_weights.astype(np.int16)), net.fc2_biases

    def trace_whole(self, boards: Boards) -> Trace:
        n, width = len(boards), self.net.width
        trace = Trace(
            stacks_of(boards),
            np.empty((n, 2, width), np.int16),
            np.empty((n, 2, STACKS), np.int32),
            np.empty((n, 2, width // 2), np.uint8),
            *_fc0_arrays(n),
            *_fc1_arrays(n),
            np.empty(n, np.int32),
        )

        def fill(rows: slice) -> None:
            for start in range(rows.start, rows.stop, _BLOCK_ROWS):
                block = slice(start, min(start + _BLOCK_ROWS, rows.stop))
                self._fill(boards[block], trace[block])

        if self.threads == 1 or n <= _BLOCK_ROWS:
            fill(slice(0, n))
        else:
            ends = [n * share // self.threads for share in range(self.threads + 1)]
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(fill, map(slice, ends, ends[1:])))
        return trace

    def _fill(self, boards: Boards, out: Trace) -> None:
        tables = self._weights, self.net.biases, self._psqt_weights
        _accumulate(boards.bitboards, boards.state, *tables, out.accumulator, out.psqt_sums)
        _multiply_pairs(out.accumulator, out.pairs)
        _fc0(out.pairs, out.stack, *self._fc0, out.fc0, out.skip)
        _fc1(out.fc0, out.stack, *self._fc1, out.fc1_inputs, out.fc1_sums, out.fc1)
        _fc2(out.fc1, out.stack, *self._fc2, out.fc2)

    def pair_layer(self, accumulator: Array) -> Array:
        pairs = np.empty((len(accumulator), 2, self.net.width // 2), np.uint8)
        _multiply_pairs(np.ascontiguousarray(accumulator), pairs)
        return pairs

    def fc0_layer(self, pairs: Array, stack: Array) -> tuple[Array, Array]:
        out = _fc0_arrays(len(stack))
        _fc0(np.ascontiguousarray(pairs), stack, *self._fc0, *out)
        return out

    def fc1_layer(self, fc0: Array, stack: Array) -> tuple[Array, Array, Array]:
        out = _fc1_arrays(len(stack))
        _fc1(np.ascontiguousarray(fc0), stack, *self._fc1, *out)
        return out

    def fc2_layer(self, fc1: Array, stack: Array) -> Array:
        out = np.empty(len(stack), np.int32)
        _fc2(np.ascontiguousarray(fc1), stack, *self._fc2, out)
        return out


def _fc0_arrays(n: int) -> tuple[Array, Array]:
    return np.empty((n, FC0_WIDTH), np.int32), np.empty(n, np.int32)


def _fc1_arrays(n: int) -> tuple[Array, Array, Array]:
    shape = n, FC1_WIDTH
    return np.zeros((n, FC1_INPUTS), np.uint8), np.empty(shape, np.int32), np.empty(shape, np.uint8)


def _aligned(array: Array) -> Array:
    """A copy that starts on a cache line, so that no vector load straddles two."""
    buffer = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    copy = buffer[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@compiled
def _accumulate(
    bitboards: Array,
    states: Array,
    weights: Array,
    biases: Array,
    psqt_weights: Array,
    accumulator: Array,
    psqt_sums: Array,
) -> None:
    width = len(biases)
    rows, psqt_rows = np.empty(64, np.int64), np.empty(64, np.int64)
    bias_row = np.zeros(1, np.int64)
    accumulator[:], psqt_sums[:] = 0, 0
    for sample in range(2 * len(bitboards)):
        row = sample >> 1
        white = states[row, TURN] != sample & 1
        own = bitboards[row, WHITE if white else BLACK]
        king = lowest_square(bitboards[row, KINGS] & own) & 63
        flip = (0 if white else 56) ^ (7 if king & 7 < 4 else 0)
        king ^= flip
        first = (4 * (7 - (king >> 3)) + 7 - (king & 7)) * PLANES * 64
        count = 0
        for piece in range(KINGS + 1):
            remaining = bitboards[row, piece]
            while remaining and count < 64:
                square = lowest_square(remaining)
                remaining = without_lowest(remaining)
                theirs = 0 if own & bit(square) else 1
                feature = first + 64 * min(2 * piece + theirs, PLANES - 1) + (square ^ flip)
                rows[count], psqt_rows[count] = feature * width, feature * STACKS
                count += 1
        for column in range(0, width, _LANES):
            _add_weight_rows(accumulator, sample * width + column, biases, bias_row, 1, column)
            _add_weight_rows(accumulator, sample * width + column, weights, rows, count, column)
        _add_psqt_rows(psqt_sums, sample * STACKS, psqt_weights, psqt_rows, count, 0)


@compiled
def _multiply_pairs(accumulator: Array, pairs: Array) -> None:
    half = np.uint64(pairs.shape[2])  # unsigned, so that numba does not allow for index -1
    for row in range(len(pairs)):
        for side in range(2):
            for j in range(half):
                first = min(max(accumulator[row, side, j], np.int16(0)), np.int16(CLIP))
                second = min(max(accumulator[row, side, j + half], np.int16(0)), np.int16(CLIP))
                pairs[row, side, j] = np.uint16(first * second) >> 7


@compiled
def _fc0(
    pairs: Array, stack: Array, weights: Array, biases: Array, fc0: Array, skip: Array
) -> None:
    width = weights.shape[2]
    for row in range(len(pairs)):
        for j in range(FC0_WIDTH):
            total = np.int64(biases[stack[row], j])
            start = (np.int64(stack[row]) * FC0_WIDTH + j) * width
            for column in range(0, width, _LANES):
                total += _long_dot(pairs, row * width + column, weights, start + column)
            fc0[row, j] = total
        scaled = np.int64(fc0[row, FC0_WIDTH - 1]) * SKIP_NUMERATOR
        skip[row] = np.sign(scaled) * (abs(scaled) // SKIP_DENOMINATOR)


@compiled
def _fc1(
    fc0: Array, stack: Array, weights: Array, biases: Array, inputs: Array, sums: Array, fc1: Array
) -> None:
    for row in range(len(fc0)):
        for j in range(FC0_WIDTH - 1):
            value = np.int64(fc0[row, j])
            inputs[row, j] = min(value * value >> SQUARE_SHIFT, CLIP)
            inputs[row, j + FC0_WIDTH - 1] = min(max(value >> WEIGHT_SHIFT, 0), CLIP)
    for row in range(len(fc0)):
        first = np.int64(stack[row]) * FC1_WIDTH
        for j in range(FC1_WIDTH):
            product = _short_dot(inputs, row * FC1_INPUTS, weights, (first + j) * FC1_INPUTS)
            sums[row, j] = biases[stack[row], j] + product
    flat_sums, flat_fc1 = sums.reshape(-1), fc1.reshape(-1)
    for at in range(len(flat_sums)):
        flat_fc1[at] = min(max(flat_sums[at] >> WEIGHT_SHIFT, 0), CLIP)


@compiled
def _fc2(fc1: Array, stack: Array, weights: Array, biases: Array, fc2: Array) -> None:
    for row in range(len(fc1)):
        product = _short_dot(fc1, row * FC1_WIDTH, weights, np.int64(stack[row]) * FC1_WIDTH)
        fc2[row] = biases[stack[row]] + product
