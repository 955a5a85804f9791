"""Every value that the net computes, and what the kernel and the replica have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import ArrayLike

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.batch import Boards
from chessinterp.nnue.net import Net
from chessinterp.nnue.units import STACKS, Unit

# Values that stand in for units. Each broadcasts to [n, 2] (mover first) for a factor or pair, or
# to [n] for a stack unit, which is replaced only in its own stack's positions.
Replacements = Mapping[Unit, ArrayLike]

CLIP = 127  # the top of every clipped activation, in the file's scale
MAX_PAIR = CLIP * CLIP >> 7
WEIGHT_SHIFT = 6
SQUARE_SHIFT = 19
SKIP_NUMERATOR, SKIP_DENOMINATOR = 600 * 16, CLIP << WEIGHT_SHIFT
OUTPUT_SCALE = 16

_LAYER_OF_KIND = {"factor": "accumulator", "pair": "pairs", "fc0": "fc0", "fc1": "fc1"}
_RANGES = {"factor": (-(2**14), 2**14 - 1), "pair": (0, MAX_PAIR), "fc1": (0, CLIP)}
_INT32_HEADROOM = (-(2**30), 2**30)


def truncated(values: Ints, divisor: int) -> Ints:
    """Division that rounds toward zero, as C++ does."""
    return np.sign(values) * (np.abs(values) // divisor)


def stacks_of(boards: Boards) -> Ints:
    return np.minimum((boards.piece_counts - 1) // 4, STACKS - 1).astype(np.uint8)


@dataclass(frozen=True)
class Trace:
    stack: Array  # uint8[n]
    accumulator: Array  # int16[n, 2, width], in the file's scale, mover first
    psqt_sums: Array  # int32[n, 2, STACKS], mover first
    pairs: Array  # uint8[n, 2, width / 2]
    fc0: Array  # int32[n, 16]
    skip: Array  # int32[n]
    fc1_inputs: Array  # uint8[n, 32]: fc0 squared, fc0 clipped, padding
    fc1_sums: Array  # int32[n, 32], before the clip
    fc1: Array  # uint8[n, 32]
    fc2: Array  # int32[n]

    def __len__(self) -> int:
        return len(self.stack)

    def __getitem__(self, rows: slice | Ints | Bools) -> "Trace":
        return Trace(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def concatenate(cls, traces: Sequence["Trace"]) -> "Trace":
        return cls(*(np.concatenate([getattr(t, f.name) for t in traces]) for f in fields(cls)))

    @property
    def positional_raw(self) -> Ints:
        return self.fc2 + self.skip

    @property
    def psqt_raw(self) -> Ints:
        sums = self.psqt_sums[np.arange(len(self)), :, self.stack]
        return truncated(sums[:, 0] - sums[:, 1], 2)

    @property
    def positional(self) -> Ints:
        return truncated(self.positional_raw, OUTPUT_SCALE)

    @property
    def psqt(self) -> Ints:
        return truncated(self.psqt_raw, OUTPUT_SCALE)

    def values(self, unit: Unit) -> Ints:
        """A view: [n, 2] for a factor or pair, else [n], meaningful in the unit's stack only."""
        if unit.kind == "skip":
            return self.skip
        return getattr(self, _LAYER_OF_KIND[unit.kind])[..., unit.index]


class Forward(ABC):
    """The order of the layers, and the replacing of units between them."""

    def __init__(self, net: Net):
        self.net = net

    @abstractmethod
    def trace_whole(self, boards: Boards) -> Trace: ...

    @abstractmethod
    def pair_layer(self, accumulator: Array) -> Array: ...

    @abstractmethod
    def fc0_layer(self, pairs: Array, stack: Array) -> tuple[Array, Array]:
        """Returns fc0 and skip."""

    @abstractmethod
    def fc1_layer(self, fc0: Array, stack: Array) -> tuple[Array, Array, Array]:
        """Returns fc1_inputs, fc1_sums and fc1."""

    @abstractmethod
    def fc2_layer(self, fc1: Array, stack: Array) -> Array: ...

    def trace(self, boards: Boards, replace: Replacements | None = None) -> Trace:
        whole = self.trace_whole(boards)
        return self.retrace(whole, replace) if replace else whole

    def retrace(self, trace: Trace, replacements: Replacements) -> Trace:
        """A new trace with some units replaced. Only the layers after them are computed again."""
        new = _with_replaced(trace, "factor", replacements)
        if new.accumulator is not trace.accumulator:
            new = replace(new, pairs=self.pair_layer(new.accumulator))
        new = _with_replaced(new, "pair", replacements)
        if new.pairs is not trace.pairs:
            fc0, skip = self.fc0_layer(new.pairs, new.stack)
            new = replace(new, fc0=fc0, skip=skip)
        new = _with_replaced(_with_replaced(new, "fc0", replacements), "skip", replacements)
        if new.fc0 is not trace.fc0:
            inputs, sums, fc1 = self.fc1_layer(new.fc0, new.stack)
            new = replace(new, fc1_inputs=inputs, fc1_sums=sums, fc1=fc1)
        new = _with_replaced(new, "fc1", replacements)
        if new.fc1 is not trace.fc1:
            new = replace(new, fc2=self.fc2_layer(new.fc1, new.stack))
        return new


def _with_replaced(trace: Trace, kind: str, replacements: Replacements) -> Trace:
    """Values are rounded and kept within the range that the unit can take."""
    units = [unit for unit in replacements if unit.kind == kind]
    if not units:
        return trace
    layer = _LAYER_OF_KIND.get(kind, kind)
    trace = replace(trace, **{layer: getattr(trace, layer).copy()})
    for unit in units:
        values = np.clip(np.rint(replacements[unit]), *_RANGES.get(kind, _INT32_HEADROOM))
        rows = True if unit.stack is None else trace.stack == unit.stack
        np.copyto(trace.values(unit), values, casting="unsafe", where=rows)
    return trace
