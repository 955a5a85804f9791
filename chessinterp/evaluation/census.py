"""How often and how strongly each unit fires, added up over shards of any number."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from chessinterp.arrays import Array
from chessinterp.evaluation.verdicts import DEAD_BELOW
from chessinterp.nnue.net import Net
from chessinterp.nnue.trace import Trace
from chessinterp.nnue.units import STACKS

_INT64 = np.iinfo(np.int64)
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Census:
    """Columns follow `Net.units`. Integers, so that the order of the shards changes nothing."""

    sums: Array  # int64[4, units]: samples, firing samples, values, squared values
    minimum: Array  # int64[units]
    maximum: Array

    @classmethod
    def empty(cls, net: Net) -> "Census":
        size = len(net.units)
        return cls(
            np.zeros((4, size), np.int64), np.full(size, _INT64.max), np.full(size, _INT64.min)
        )

    @classmethod
    def of(cls, net: Net, trace: Trace) -> "Census":
        census = cls.empty(net)
        for start in range(0, len(trace), _BLOCK_ROWS):
            block = trace[start : start + _BLOCK_ROWS]
            dense = np.column_stack([block.fc0[:, :-1], block.skip, block.fc1])
            layers = [
                layer.reshape(2 * len(block), -1) for layer in (block.accumulator, block.pairs)
            ]
            layers += [dense[block.stack == stack] for stack in range(STACKS)]
            parts = zip(*map(_tally, layers), strict=True)
            census += cls(*(np.concatenate(part, axis=-1) for part in parts))
        return census

    def __add__(self, other: "Census") -> "Census":
        return Census(
            self.sums + other.sums,
            np.minimum(self.minimum, other.minimum),
            np.maximum(self.maximum, other.maximum),
        )

    def dead(self, net: Net) -> frozenset[str]:
        samples, firing = self.sums[:2]
        return frozenset(net.units[j].name for j in np.flatnonzero(firing < DEAD_BELOW * samples))

    def table(self, net: Net) -> pl.DataFrame:
        samples = self.sums[0]
        firing_rate, mean, squares = self.sums[1:] / np.maximum(samples, 1)
        dead = self.dead(net)
        figures = {
            "firing_rate": firing_rate,
            "mean": mean,
            "std": np.sqrt(np.maximum(squares - mean**2, 0)),
            "minimum": self.minimum,
            "maximum": self.maximum,
        }
        return pl.DataFrame(
            {
                "unit": [unit.name for unit in net.units],
                "kind": [unit.kind for unit in net.units],
                "stack": [unit.stack for unit in net.units],
                "signed": [unit.signed for unit in net.units],
                "dead": [unit.name in dead for unit in net.units],
                "samples": samples,
                **figures,
            }
        ).with_columns(pl.when(pl.col("samples") > 0).then(pl.col(*figures)))


def _tally(values: Array) -> tuple[Array, Array, Array]:
    values = values.astype(np.int64)  # [samples, units]
    sums = [
        np.full(values.shape[1], len(values)),
        np.count_nonzero(values, axis=0),
        values.sum(axis=0),
        np.einsum("ij,ij->j", values, values),
    ]
    return np.stack(sums), values.min(0, initial=_INT64.max), values.max(0, initial=_INT64.min)
