import polars as pl
import pytest
from polars.testing import assert_frame_equal

from chessinterp.concepts.classical import PRINTED
from chessinterp.evaluation import bench
from chessinterp.store.batches import Batch
from chessinterp.store.pools import POOL_COLUMNS, pool_part, write_pools
from chessinterp.store.tables.concepts import CONCEPTS, POOLS
from chessinterp.store.tables.corpus import POSITIONS


@pytest.mark.parametrize("limit", [300, 100_000])
def test_pools_gathered_from_shards_equal_those_of_the_whole(
    finished_warehouse, tmp_path, monkeypatch, limit
):
    monkeypatch.setattr(bench, "POOL_POSITIONS", limit)
    ledger, batches, frames = finished_warehouse.ledger(), [], []
    for table in (POSITIONS, CONCEPTS):
        frames.append(finished_warehouse.batch(table, ledger.get(table.asset).batch).scan())
        batches.append(Batch(tmp_path, table, "shards"))
        for part, shard in enumerate(frames[-1].collect().iter_slices(9_000)):
            batches[-1].write(shard, part)
    pools = Batch(tmp_path, POOLS, "pools")
    write_pools(*batches, pools, "selection")

    whole = frames[0].filter(bench.TESTABLE).join(frames[1], on="position_id")
    columns = pl.col(*POOL_COLUMNS, *PRINTED)
    for population in ("accumulator", "s0", "s7"):
        expected = bench.pool_positions(whole, population, "selection").select(columns)
        assert_frame_equal(pools.scan(pool_part(population, "selection")).select(columns), expected)
