"""Each population's pool in a file of its own, so that a unit's tests need not scan the corpus."""

from itertools import product

import polars as pl

from chessinterp.boards.frames import BOARD_COLUMNS
from chessinterp.concepts.classical import PRINTED
from chessinterp.corpus.splits import SPLITS
from chessinterp.evaluation.bench import TESTABLE, pool_positions
from chessinterp.nnue.units import SMALL_NET_UNITS, by_population
from chessinterp.store.batches import Batch

POOL_COLUMNS = ("position_id", "game_id", *BOARD_COLUMNS)

_POPULATIONS = tuple(by_population(SMALL_NET_UNITS))
_PARTS = {pool: part for part, pool in enumerate(product(_POPULATIONS, SPLITS))}


def pool_part(population: str, split: str) -> int:
    return _PARTS[population, split]


def write_pools(positions: Batch, concepts: Batch, pools: Batch, split: str) -> None:
    """One split's pools. The shards of positions and of concepts have the same rows."""
    if not positions.parts():
        return
    members = pl.col("position_id").is_in(_member_ids(positions, split).implode())
    shards = []
    for part in positions.parts():
        boards = positions.scan(part).select("split", *POOL_COLUMNS).collect()
        shards.append(boards.hstack(concepts.scan(part).select(PRINTED).collect()).filter(members))
    rows = pl.concat(shards, rechunk=False).lazy()
    for population in _POPULATIONS:
        pool = pool_positions(rows, population, split).drop("split").collect()
        pools.write(pool, pool_part(population, split))


def _member_ids(positions: Batch, split: str) -> pl.Series:
    """Found shard by shard, on the few columns that decide it."""
    leaders: dict[str, list[pl.DataFrame]] = {population: [] for population in _POPULATIONS}
    for part in positions.parts():
        testable = positions.scan(part).filter(TESTABLE, split=split)
        shard = testable.select("position_id", "split", "white", "black").collect()
        for population, so_far in leaders.items():
            both = pl.concat([*so_far, shard]).lazy()
            so_far[:] = [pool_positions(both, population, split).collect()]
    return pl.concat([pool["position_id"] for (pool,) in leaders.values()])
