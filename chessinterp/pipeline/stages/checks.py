"""What the asset checks count. Each count should be 0."""

import numpy as np
import polars as pl

from chessinterp.boards.frames import boards_from_frame
from chessinterp.nnue.net import read_net
from chessinterp.nnue.units import SMALL_NET_UNITS
from chessinterp.pipeline.run import Run
from chessinterp.store.nets import net_path
from chessinterp.store.tables.corpus import POSITIONS
from chessinterp.store.tables.net import ACTIVATION_ROWS, stored_column
from chessinterp.store.warehouse import Warehouse

CHECKED_POSITIONS = 2_000


def leaks_between_splits(warehouse: Warehouse) -> dict[str, int]:
    (counts,) = warehouse.rows(
        """SELECT
            (SELECT count(*) - count(DISTINCT position_id) FROM positions) AS repeated_positions,
            (SELECT count(*) - count(DISTINCT game_id) FROM (
                SELECT game_id, split FROM games
                UNION SELECT game_id, split FROM puzzles
                UNION SELECT game_id, split FROM positions
            )) AS games_in_two_splits"""
    )
    return counts


def disagreements_with_replica(run: Run) -> int:
    """Stored values, as the kernel wrote them, that the PyTorch replica does not give."""
    from chessinterp.nnue.replica import Replica  # torch is slow to import

    stored_positions, activations = run.current("positions", "activations")
    shards = run.warehouse.batch(POSITIONS, stored_positions.batch)
    differing = 0
    for part in shards.parts()[:1]:
        shard = shards.scan(part).collect()
        rows = np.random.default_rng(0).permutation(len(shard))[:CHECKED_POSITIONS]
        replica = Replica(read_net(net_path(run.warehouse, run.warehouse.ledger())))
        trace = replica.trace(boards_from_frame(shard[rows]))
        stored = run.warehouse.batch(ACTIVATION_ROWS, activations.batch).scan(part)
        mover, opponent = (
            stored.filter(pl.col("is_mover") == side).collect()[rows] for side in (True, False)
        )
        pairs = [(mover["positional_output"], trace.positional), (mover["psqt_output"], trace.psqt)]
        for unit in SMALL_NET_UNITS:
            if unit.stack is None:
                pairs += zip(
                    (mover[unit.name], opponent[unit.name]), trace.values(unit).T, strict=True
                )
            elif unit.stack == 0:
                pairs.append((mover[stored_column(unit)], trace.values(unit)))
        differing += sum(int((column.to_numpy() != values).sum()) for column, values in pairs)
    return differing
