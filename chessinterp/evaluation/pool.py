"""The positions of one population and split, with the net's values on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.concepts.engine import Engine
from chessinterp.concepts.samples import Samples
from chessinterp.nnue.trace import Forward, Trace
from chessinterp.nnue.units import ACCUMULATOR, Unit


@dataclass(frozen=True, eq=False)
class Pool:
    """A stack has one sample per position, the mover's. The accumulator has two: of n positions,
    sample i is the mover's view of position i and sample n + i is the opponent's."""

    population: str
    positions: pl.DataFrame  # position_id, game_id and the board's columns, in random order
    forward: Forward
    engine: Engine | None

    @property
    def views(self) -> int:
        return 2 if self.population == ACCUMULATOR else 1

    def __len__(self) -> int:
        return self.views * len(self.positions)

    def take(self, positions: slice | Ints) -> "Pool":
        return Pool(self.population, self.positions[positions], self.forward, self.engine)

    def head(self, samples: int) -> "Pool":
        return self.take(slice(samples // self.views))

    @cached_property
    def samples(self) -> Samples:
        movers = Samples.from_frame(self.positions, self.engine)
        return movers if self.views == 1 else Samples.concatenate([movers, movers.opposite()])

    @cached_property
    def trace(self) -> Trace:
        """One row per position."""
        return self.forward.trace(self.samples.boards[: len(self.positions)])

    @cached_property
    def game_ids(self) -> Array:
        """Per sample, a number that stands for its game."""
        return np.tile(self.positions["game_id"].rank("dense").to_numpy(), self.views)

    @cached_property
    def position_ids(self) -> Array:
        return np.tile(self.positions["position_id"].to_numpy(), self.views)

    def activation(self, unit: Unit) -> Floats:
        return self.trace.values(unit).T.astype(np.float64, order="C").reshape(-1)

    def activations(self, units: list[Unit]) -> Floats:
        """float32[samples, units]"""
        return np.stack([self.activation(unit).astype(np.float32) for unit in units], axis=1)

    def by_position(self, values: Floats) -> Floats:
        """One value per sample, in the shape that replaces a unit."""
        return values if self.views == 1 else values.reshape(2, -1).T


def activation_on(forward: Forward, unit: Unit, samples: Samples) -> Floats:
    """For any samples. A stack unit's must lie in its stack."""
    values = forward.trace(samples.boards).values(unit)
    if unit.population == ACCUMULATOR:
        is_mover = samples.perspective == samples.boards.white_to_move
        values = np.where(is_mover, values[:, 0], values[:, 1])
    return values.astype(np.float64)
