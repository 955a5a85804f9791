"""The net in PyTorch, in exact integer arithmetic: the kernel's reference, and the audit's net."""

import numpy as np
import torch
from torch import Tensor

from chessinterp.arrays import Array
from chessinterp.boards.batch import Boards
from chessinterp.nnue.features import active_features
from chessinterp.nnue.net import FC1_INPUTS, Net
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

_BLOCK_ROWS = 512  # bounds the gathered weight rows, [rows, 2, 32, width]


class Replica(Forward):
    def __init__(self, net: Net):
        super().__init__(net)
        # One more row, of zeros, for the padding in `active_features`.
        self._weights = torch.from_numpy(np.pad(net.weights, ((0, 1), (0, 0))))
        self._psqt_weights = torch.from_numpy(np.pad(net.psqt_weights, ((0, 1), (0, 0))))

    def trace_whole(self, boards: Boards) -> Trace:
        starts = range(0, max(len(boards), 1), _BLOCK_ROWS)
        blocks = [self._accumulate(boards[start : start + _BLOCK_ROWS]) for start in starts]
        accumulator, psqt_sums = (torch.cat(parts).numpy() for parts in zip(*blocks, strict=True))
        stack = stacks_of(boards)
        pairs = self.pair_layer(accumulator)
        fc0, skip = self.fc0_layer(pairs, stack)
        inputs, sums, fc1 = self.fc1_layer(fc0, stack)
        fc2 = self.fc2_layer(fc1, stack)
        return Trace(stack, accumulator, psqt_sums, pairs, fc0, skip, inputs, sums, fc1, fc2)

    def _accumulate(self, boards: Boards) -> tuple[Tensor, Tensor]:
        features = torch.from_numpy(active_features(boards))
        sums = torch.embedding(self._weights, features).sum(2, dtype=torch.int16)
        psqt_sums = torch.embedding(self._psqt_weights, features).sum(2, dtype=torch.int32)
        return sums + torch.from_numpy(self.net.biases), psqt_sums

    def pair_layer(self, accumulator: Array) -> Array:
        # The engine doubles both factors and divides by 512, which comes to the same.
        first, second = torch.from_numpy(accumulator).clamp(0, CLIP).chunk(2, dim=2)
        return (first * second >> 7).to(torch.uint8).numpy()

    def fc0_layer(self, pairs: Array, stack: Array) -> tuple[Array, Array]:
        inputs = torch.from_numpy(pairs).flatten(1)
        fc0 = _dense(inputs, stack, self.net.fc0_weights, self.net.fc0_biases)
        skip = (fc0[:, -1].long() * SKIP_NUMERATOR).div(SKIP_DENOMINATOR, rounding_mode="trunc")
        return fc0.numpy(), skip.int().numpy()

    def fc1_layer(self, fc0: Array, stack: Array) -> tuple[Array, Array, Array]:
        values = torch.from_numpy(fc0[:, :-1]).long()
        both = torch.cat([values * values >> SQUARE_SHIFT, values >> WEIGHT_SHIFT], dim=1)
        inputs = torch.nn.functional.pad(_clipped(both), (0, FC1_INPUTS - both.shape[1]))
        sums = _dense(inputs, stack, self.net.fc1_weights, self.net.fc1_biases)
        return inputs.numpy(), sums.numpy(), _clipped(sums >> WEIGHT_SHIFT).numpy()

    def fc2_layer(self, fc1: Array, stack: Array) -> Array:
        weights, biases = self.net.fc2_weights[:, None], self.net.fc2_biases[:, None]
        return _dense(torch.from_numpy(fc1), stack, weights, biases)[:, 0].numpy()


def _clipped(values: Tensor) -> Tensor:
    return values.clamp(0, CLIP).to(torch.uint8)


def _dense(inputs: Tensor, stack: Array, weights: Array, biases: Array) -> Tensor:
    """Each row through its own stack's layer; `weights` is int8[stacks, outputs, inputs]."""
    outputs = torch.empty((len(inputs), weights.shape[1]), dtype=torch.int32)
    for index in np.unique(stack):
        rows = torch.from_numpy(np.flatnonzero(stack == index))
        products = torch.from_numpy(weights[index]).int() @ inputs[rows].int().T
        outputs[rows] = products.T + torch.from_numpy(biases[index])
    return outputs
