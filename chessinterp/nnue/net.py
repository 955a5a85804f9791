"""A net's weights, read from its file. docs/net.md gives the arithmetic."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from chessinterp.arrays import Array
from chessinterp.nnue.net_file import DEFAULT_NET, NetFile, NetFileError, open_net_file, stack_hash
from chessinterp.nnue.units import FC0_WIDTH, FC1_WIDTH, STACKS, Unit, unit_named, units_of_width

KING_BUCKETS = 32
PLANES = 11  # own and their pawn, knight, bishop, rook and queen, then both kings
FEATURES = KING_BUCKETS * PLANES * 64
FC1_INPUTS = 32  # 15 squared values, 15 clipped ones and 2 of padding

_COMPRESSED = b"COMPRESSED_LEB128"
_MAX_LEB128_BYTES = 5


@dataclass(frozen=True, eq=False)
class Net:
    name: str
    biases: Array  # int16[width]
    weights: Array  # int16[FEATURES, width]
    psqt_weights: Array  # int32[FEATURES, STACKS]
    fc0_biases: Array  # int32[STACKS, FC0_WIDTH]
    fc0_weights: Array  # int8[STACKS, FC0_WIDTH, width]
    fc1_biases: Array  # int32[STACKS, FC1_WIDTH]
    fc1_weights: Array  # int8[STACKS, FC1_WIDTH, FC1_INPUTS]
    fc2_biases: Array  # int32[STACKS]
    fc2_weights: Array  # int8[STACKS, FC1_WIDTH]

    @property
    def width(self) -> int:
        return len(self.biases)

    @cached_property
    def units(self) -> tuple[Unit, ...]:
        return units_of_width(self.width)

    def unit(self, name: str) -> Unit:
        return unit_named(name, self.units)

    def factors(self, pair: Unit) -> tuple[Unit, Unit]:
        return self.units[pair.index], self.units[pair.index + self.width // 2]

    def shuffled(self, seed: int) -> "Net":
        """A control: each neuron keeps its weights, but they lead from other inputs."""
        generator = np.random.default_rng(seed)
        used = slice(0, 2 * (FC0_WIDTH - 1))
        fc1_weights = self.fc1_weights.copy()
        fc1_weights[..., used] = generator.permuted(fc1_weights[..., used], axis=2)
        return replace(
            self,
            name=f"{self.name}-shuffled-{seed}",
            weights=generator.permuted(self.weights, axis=0),
            fc0_weights=generator.permuted(self.fc0_weights, axis=2),
            fc1_weights=fc1_weights,
            fc2_weights=generator.permuted(self.fc2_weights, axis=1),
        )


class _Body:
    """A cursor over the weights of a net file."""

    def __init__(self, file: NetFile):
        self.path, self.rest = file.path, memoryview(file.body)

    def plain(self, dtype: DTypeLike, count: int) -> Array:
        size = np.dtype(dtype).itemsize * count
        if size > len(self.rest):
            raise NetFileError(self.path, "it is cut short")
        values, self.rest = np.frombuffer(self.rest[:size], dtype), self.rest[size:]
        return values

    def compressed(self, dtype: DTypeLike, count: int) -> Array:
        if self.plain(np.uint8, len(_COMPRESSED)).tobytes() != _COMPRESSED:
            raise NetFileError(self.path, "a block of weights is not LEB128-compressed")
        payload = self.plain(np.uint8, int(self.plain("<u4", 1)[0]))
        ends = np.flatnonzero(payload < 0x80)
        lengths = np.diff(ends, prepend=-1)
        if len(ends) != count or ends[-1] != len(payload) - 1 or lengths.max() > _MAX_LEB128_BYTES:
            raise NetFileError(self.path, "a block of weights is damaged")
        # From the last byte, which holds the sign, back to the first.
        values = ((payload[ends] ^ 0x40).astype(np.int64)) - 0x40
        for step in range(1, lengths.max()):
            longer = np.flatnonzero(lengths > step)
            values[longer] = values[longer] << 7 | payload[ends[longer] - step] & 0x7F
        narrowed = values.astype(dtype)
        if not np.array_equal(narrowed, values):
            raise NetFileError(self.path, "a weight is out of range")
        return narrowed

    def stack(self, width: int) -> list[Array]:
        if self.plain("<u4", 1)[0] != stack_hash(width):
            raise NetFileError(self.path, "a layer stack is damaged")
        layers = []
        for outputs, inputs in ((FC0_WIDTH, width), (FC1_WIDTH, FC1_INPUTS), (1, FC1_WIDTH)):
            layers.append(self.plain("<i4", outputs).squeeze())
            layers.append(self.plain(np.int8, outputs * inputs).reshape(outputs, inputs).squeeze())
        return layers


def read_net(path: Path) -> Net:
    file = open_net_file(path)
    body = _Body(file)
    biases = body.compressed(np.int16, file.width)
    weights = body.compressed(np.int16, FEATURES * file.width).reshape(FEATURES, file.width)
    psqt_weights = body.compressed(np.int32, FEATURES * STACKS).reshape(FEATURES, STACKS)
    stacks = [body.stack(file.width) for _ in range(STACKS)]
    if body.rest:
        raise NetFileError(path, "it goes on after its last layer")
    dense = (np.stack(layer) for layer in zip(*stacks, strict=True))
    return Net(f"nn-{file.sha256[:12]}", biases, weights, psqt_weights, *dense)


@cache
def default_net() -> Net:
    return read_net(DEFAULT_NET)
