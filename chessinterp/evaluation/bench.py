"""A net and the positions on which its units are explained and tested."""

import zlib
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, TypeVar

import numpy as np
import polars as pl

from chessinterp.arrays import Floats
from chessinterp.boards.frames import boards_from_frame
from chessinterp.concepts.engine import Engine
from chessinterp.evaluation.census import Census
from chessinterp.evaluation.measures import standard_ranks
from chessinterp.evaluation.pool import Pool
from chessinterp.evaluation.sets import RANDOM_SAMPLES, Sets, draw_sets
from chessinterp.evaluation.verdicts import MIN_FIRING, MIN_SAMPLES
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import Net
from chessinterp.nnue.trace import Forward
from chessinterp.nnue.units import ACCUMULATOR, Unit

POOL_POSITIONS = 100_000
CALIBRATION_SAMPLES = 10_000
_SETS_KEPT = 8

TESTABLE = (pl.col("provenance") == "natural") & ~pl.col("in_check")
STACK = ((pl.col("white") | pl.col("black")).bitwise_count_ones() - 1) // 4

# Given a population and a split, its positions in random order.
PoolLoader = Callable[[str, str], pl.DataFrame]
Value = TypeVar("Value")


def pool_positions(positions: pl.LazyFrame, population: str, split: str) -> pl.LazyFrame:
    """A uniform sample in random order, since a position's id is a hash."""
    chosen = positions.filter(pl.col("split") == split)
    if population != ACCUMULATOR:
        chosen = chosen.filter(int(population[1:]) == STACK)
    return chosen.sort("position_id").head(POOL_POSITIONS)


@dataclass(eq=False)
class Bench:
    net: Net
    load: PoolLoader
    dead: Collection[str]
    engine: Engine | None = None
    seed: int = 0
    make_forward: Callable[[Net], Forward] = Kernel
    populations_kept: int = 1  # each takes up to half a gigabyte
    _populations: dict[Hashable, Any] = field(default_factory=dict, init=False)
    _sets: dict[Hashable, Any] = field(default_factory=dict, init=False)
    _lock: RLock = field(default_factory=RLock, init=False)

    def __post_init__(self) -> None:
        self.kernel = self.make_forward(self.net)

    @classmethod
    def from_positions(
        cls, positions: pl.DataFrame, net: Net, engine: Engine | None = None, seed: int = 0
    ) -> "Bench":
        testable = positions.filter(TESTABLE)
        census, kernel = Census.empty(net), Kernel(net)
        for shard in testable.iter_slices(POOL_POSITIONS):
            census += Census.of(net, kernel.trace(boards_from_frame(shard)))

        def load(population: str, split: str) -> pl.DataFrame:
            return pool_positions(testable.lazy(), population, split).collect()

        return cls(net, load, census.dead(net), engine, seed)

    def is_dead(self, unit: Unit) -> bool:
        return unit.name in self.dead

    def is_determined(self, unit: Unit, split: str) -> bool:
        """Whether the split holds enough samples to judge the unit. A dead one is never judged."""
        if self.is_dead(unit):
            return False
        pool = self.pool(unit, split)
        firing = int(np.count_nonzero(pool.activation(unit)))
        return len(pool) >= MIN_SAMPLES and firing >= MIN_FIRING

    def pool(self, unit: Unit, split: str) -> Pool:
        def make() -> Pool:
            positions = self.load(unit.population, split)
            return Pool(unit.population, positions, self.kernel, self.engine)

        return self._shared(unit, ("pool", split), make)

    def calibration(self, unit: Unit) -> Pool:
        """The `train` samples on which every scorer's output is mapped to the activation."""
        return self._shared(
            unit, "calibration", lambda: self._draw(unit, "train", CALIBRATION_SAMPLES)
        )

    def random(self, unit: Unit, split: str) -> Pool:
        return self._shared(
            unit, ("random", split), lambda: self._draw(unit, split, RANDOM_SAMPLES)
        )

    def sets(self, unit: Unit, split: str) -> Sets:
        """Only where `is_determined`."""

        def make() -> Sets:
            generator = self._generator(unit.name, split)
            return draw_sets(unit, self.pool(unit, split), self.random(unit, split), generator)

        with self._lock:
            return _recent(self._sets, (unit, split), make, _SETS_KEPT)

    def layer_group(self, unit: Unit) -> list[Unit]:
        """A live unit and its rivals for specificity."""

        def make() -> list[Unit]:
            group = [other for other in self.net.units if other.layer_group == unit.layer_group]
            return [other for other in group if other.kind != "fc1" or not self.is_dead(other)]

        return self._shared(unit, unit.layer_group, make)

    def group_ranks(self, unit: Unit, split: str) -> Floats:
        """[units of the layer group, random samples]: a product with them is a correlation."""
        group = self.layer_group(unit)

        def make() -> Floats:
            random = self.random(unit, split)
            return np.stack([standard_ranks(random.activation(other)) for other in group])

        return self._shared(unit, (unit.layer_group, split), make)

    def _draw(self, unit: Unit, split: str, samples: int) -> Pool:
        pool = self.pool(unit, split)
        order = self._generator(unit.population, split).permutation(len(pool.positions))
        return pool.take(order[: samples // pool.views])

    def _generator(self, *names: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, *(zlib.crc32(name.encode()) for name in names)])

    def _shared(self, unit: Unit, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            values: dict[Hashable, Any]
            values = _recent(self._populations, unit.population, dict, self.populations_kept)
            if key not in values:
                values[key] = make()
            return values[key]


def _recent(
    cache: dict[Hashable, Any], key: Hashable, make: Callable[[], Value], size: int
) -> Value:
    """Look a key up in a cache that keeps the `size` most recently used."""
    cache[key] = value = cache.pop(key) if key in cache else make()
    while len(cache) > size:
        del cache[next(iter(cache))]
    return value
