"""A bench over a warehouse's positions, and the stored results that work on a bench needs."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import polars as pl

from chessinterp.concepts.classical import PRINTED
from chessinterp.concepts.engine import ENGINE_NAME, find_engine
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.bench import TESTABLE, Bench, pool_positions
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import read_net
from chessinterp.nnue.trace import Forward
from chessinterp.store.batches import Batch
from chessinterp.store.lineage import SETTINGS, Ledger, Result
from chessinterp.store.nets import net_path
from chessinterp.store.pools import POOL_COLUMNS, pool_part
from chessinterp.store.tables.concepts import POOLS
from chessinterp.store.tables.corpus import POSITIONS
from chessinterp.store.warehouse import Warehouse

Subset = Literal["natural", "regime", "synthetic"]

_SUBSETS = {
    "natural": TESTABLE,
    "regime": TESTABLE & pl.col("in_regime"),
    "synthetic": (pl.col("provenance") == "synthetic") & ~pl.col("in_check"),
}


def required(ledger: Ledger, asset: str, partition: str = "") -> Result:
    result = ledger.get(asset, partition)
    if result is None:
        which = f"{asset} of {partition}" if partition else asset
        raise ChessinterpError(
            f"The warehouse has no current {which}. Run `chessinterp run`, or materialise "
            f"`{asset}` first."
        )
    return result


@dataclass(frozen=True)
class BenchPlan:
    """All that a worker needs to open a bench. `dataclasses.replace` makes variants of it."""

    data: Path
    positions: str  # batch names
    concepts: str
    net: Path
    dead: frozenset[str]
    uses_engine: bool
    engine_setting: str | None
    seed: int
    subset: Subset = "natural"  # of the held-out splits; `train` is always natural
    stored_classical: bool = False  # worth reading only if most of the classical terms are needed
    replica: bool = False

    def load(self, population: str, split: str) -> pl.DataFrame:
        subset = "natural" if split == "train" else self.subset
        pools, part = Batch(self.data, POOLS, self.concepts), pool_part(population, split)
        if subset == "natural" and pools.path(part).exists():
            terms = PRINTED if self.stored_classical and self.uses_engine else ()
            return pools.scan(part).select(*POOL_COLUMNS, *terms).collect()
        positions = Batch(self.data, POSITIONS, self.positions).scan().filter(_SUBSETS[subset])
        pool = pool_positions(positions, population, split)
        return pool.select(POOL_COLUMNS).collect(engine="streaming")


def plan_bench(
    warehouse: Warehouse, engine_setting: str | None, seed: int | None = None
) -> BenchPlan:
    """By default with the seed that the stored baselines were made with."""
    ledger = warehouse.ledger()
    positions, concepts = required(ledger, "positions"), required(ledger, "concept_tables")
    required(ledger, "units")
    if seed is None:
        required(ledger, "probes")
        seed = required(ledger, SETTINGS, "probes").details["seed"]
    return BenchPlan(
        warehouse.data,
        str(positions.batch),
        str(concepts.batch),
        net_path(warehouse, ledger),
        frozenset(row["unit"] for row in warehouse.rows("SELECT unit FROM units WHERE dead")),
        required(ledger, SETTINGS, "concept_tables").details["engine"] is not None,
        engine_setting,
        seed,
    )


@lru_cache(maxsize=1)
def open_bench(plan: BenchPlan) -> Bench:
    """Each process keeps its last bench, with the pools that it has loaded."""
    engine = find_engine(plan.engine_setting) if plan.uses_engine else None
    if plan.uses_engine and engine is None:
        raise ChessinterpError(
            f"This warehouse's concepts were made with {ENGINE_NAME}, which is not found here. "
            "Name it in the setting `engine`."
        )
    forward: type[Forward] = Kernel
    if plan.replica:
        from chessinterp.nnue.replica import Replica  # torch is slow to import

        forward = Replica
    return Bench(read_net(plan.net), plan.load, plan.dead, engine, plan.seed, forward)


def stored_probes(warehouse: Warehouse, probe: str) -> dict[str, Probe]:
    """By unit."""
    rows = warehouse.rows(
        "SELECT unit, concepts, weights, intercept FROM probes WHERE probe = ?", [probe]
    )
    return {
        row["unit"]: Probe(
            dict(zip(row["concepts"], row["weights"], strict=True)), row["intercept"]
        )
        for row in rows
    }


def published_hypotheses(warehouse: Warehouse, explainer: str) -> dict[str, Hypothesis]:
    """By unit: those that went to `confirmation` and whose code runs."""
    rows = warehouse.rows(
        "SELECT unit, description, code, formula FROM scores "
        "WHERE explainer = ? AND code IS NOT NULL AND status <> 'failed'",
        [explainer],
    )
    return {row.pop("unit"): Hypothesis(**row) for row in rows}
