"""Activations and concepts: one pass over the positions, shard by shard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from chessinterp.arrays import Array
from chessinterp.boards.frames import BOARD_COLUMNS, boards_from_frame
from chessinterp.concepts.catalog import CLASSICAL_FAMILY, CODED, CONCEPTS
from chessinterp.concepts.engine import ENGINE_NAME, Engine, find_engine
from chessinterp.concepts.table import concept_frame
from chessinterp.corpus.splits import SPLITS
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.bench import TESTABLE
from chessinterp.evaluation.census import Census
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import read_net
from chessinterp.nnue.net_file import NetFile, NetFileError, open_net_file
from chessinterp.nnue.regime import answer_kept, in_regime
from chessinterp.nnue.units import SMALL_NET_UNITS
from chessinterp.pipeline.run import Run
from chessinterp.store.batches import Batch
from chessinterp.store.lineage import SETTINGS, Result, derive, setting
from chessinterp.store.nets import keep_net, kept_path, net_path
from chessinterp.store.pools import write_pools
from chessinterp.store.schema import Table
from chessinterp.store.tables import concepts, net
from chessinterp.store.tables.corpus import POSITIONS

ACTIVATIONS_VERSION = CONCEPTS_VERSION = UNITS_VERSION = 1


@dataclass(frozen=True)
class Shard:
    positions: Batch
    part: int

    def read(self) -> pl.DataFrame:
        columns = "position_id", "provenance", "in_check", *BOARD_COLUMNS
        return self.positions.scan(self.part).select(columns).collect()


@lru_cache(maxsize=1)
def _kernel(path: Path) -> Kernel:
    return Kernel(read_net(path))


def check_net(path: Path) -> NetFile:
    file = open_net_file(path)
    if file.units != SMALL_NET_UNITS:
        raise NetFileError(path, f"it is {file.width} wide, and a warehouse holds nets 128 wide")
    read_net(path)
    return file


def _shards(run: Run, positions: Result) -> list[Shard]:
    batch = run.warehouse.batch(POSITIONS, positions.batch)
    return [Shard(batch, part) for part in batch.parts()]


def _write_part(make: Callable[[pl.DataFrame], pl.DataFrame], out: Batch, shard: Shard) -> None:
    out.write(make(shard.read()), shard.part)


def _fill(
    run: Run, title: str, table: Table, wanted: Result, make: Callable[[pl.DataFrame], pl.DataFrame]
) -> None:
    """The batch is named after its fingerprint, so a broken run's shards serve the next."""
    out = run.warehouse.batch(table, wanted.fingerprint)
    done = set(out.parts())
    missing = [shard for shard in _shards(run, *run.current("positions")) if shard.part not in done]
    for _ in run.map(title, partial(_write_part, make, out), missing):
        pass


def activation_rows(path: Path, positions: pl.DataFrame) -> pl.DataFrame:
    boards = boards_from_frame(positions)
    trace = _kernel(path).trace(boards)
    shared = {
        "position_id": positions["position_id"].to_numpy(),
        "stack": trace.stack,
        "in_regime": in_regime(boards),
        "answer_kept": answer_kept(boards, trace),
    }
    views: list[dict[str, Array]] = [
        {"psqt_output": trace.psqt, "positional_output": trace.positional},
        {},
    ]
    for unit in SMALL_NET_UNITS:
        if unit.stack is None:
            views[0][unit.name], views[1][unit.name] = np.ascontiguousarray(trace.values(unit).T)
        elif unit.stack == 0:
            views[0][net.stored_column(unit)] = trace.values(unit)
    mover, opponent = (pl.DataFrame(shared | columns) for columns in views)
    both = mover.with_columns(is_mover=True), opponent.with_columns(is_mover=False)
    return pl.concat(both, how="diagonal")


def build_activations(run: Run) -> bool:
    path = run.settings.net or net_path(run.warehouse, run.warehouse.ledger())
    kept = keep_net(run.warehouse, check_net(path))
    recipe = setting("activations", {"version": ACTIVATIONS_VERSION})
    wanted = derive("activations", [recipe, kept, *run.current("splits")])
    if run.is_done(wanted):
        return False
    make = partial(activation_rows, kept_path(run.warehouse, kept))
    _fill(run, "Running the net", net.ACTIVATION_ROWS, wanted, make)
    run.warehouse.commit([wanted], wanted.fingerprint, run.run_id)
    return True


def concept_rows(engine: Engine | None, positions: pl.DataFrame) -> pl.DataFrame:
    try:
        frame = concept_frame(boards_from_frame(positions), engine)
    finally:
        if engine:
            engine.close()
    return frame.insert_column(0, positions["position_id"])


def _gather_pools(run: Run, batch: str) -> None:
    (positions,) = run.current("positions")
    work = partial(
        write_pools,
        run.warehouse.batch(POSITIONS, positions.batch),
        run.warehouse.batch(concepts.CONCEPTS, batch),
        run.warehouse.batch(concepts.POOLS, batch),
    )
    for _ in run.map("Gathering the pools", work, SPLITS):
        pass


def build_concept_tables(run: Run) -> bool:
    engine = find_engine(run.settings.engine)
    if engine is None:
        before = run.warehouse.ledger().get(SETTINGS, "concept_tables")
        if run.settings.engine is None and before and before.details["engine"]:
            raise ChessinterpError(
                f"This warehouse was made with {ENGINE_NAME}, which is not found here. Name it "
                "with --engine PATH, or give --engine none to redo all results without it."
            )
        run.reporter.note(f"No {ENGINE_NAME}: going on with the {len(CODED)} coded concepts.")
    values = {"version": CONCEPTS_VERSION, "engine": ENGINE_NAME if engine else None}
    wanted = derive("concept_tables", [setting("concept_tables", values), *run.current("splits")])
    if run.is_done(wanted):
        return False
    _fill(run, "Measuring concepts", concepts.CONCEPTS, wanted, partial(concept_rows, engine))
    _gather_pools(run, wanted.fingerprint)
    catalog = [
        {name: getattr(concept, name) for name in ("name", "family", "side", "meaning")}
        | {"available": engine is not None or concept.family != CLASSICAL_FAMILY}
        for concept in CONCEPTS
    ]
    run.warehouse.batch(concepts.CONCEPT_CATALOG, wanted.fingerprint).write(catalog)
    run.warehouse.commit([wanted], wanted.fingerprint, run.run_id)
    return True


def _census(path: Path, shard: Shard) -> Census:
    kernel = _kernel(path)
    return Census.of(kernel.net, kernel.trace(boards_from_frame(shard.read().filter(TESTABLE))))


def build_units(run: Run) -> bool:
    activations, positions = run.current("activations", "positions")
    wanted = derive("units", [setting("units", {"version": UNITS_VERSION}), activations])
    if run.is_done(wanted):
        return False
    # Running the kernel again is quicker than reading its stored values.
    path = net_path(run.warehouse, run.warehouse.ledger())
    counted = run.map("Counting firing units", partial(_census, path), _shards(run, positions))
    weights = read_net(path)
    census = sum((census for _, census in counted), Census.empty(weights))
    run.save([wanted], (net.UNITS, census.table(weights)))
    return True
