"""Files that no view can show again."""

from pathlib import Path

from chessinterp.store.files import PARTIAL_SUFFIX
from chessinterp.store.locks import alone
from chessinterp.store.schema import all_tables
from chessinterp.store.warehouse import Warehouse


def collect_garbage(warehouse: Warehouse, dry_run: bool = False) -> tuple[int, int]:
    """Remove them, and return their number and size in bytes.

    Stale results stay: going back to the earlier games or settings makes them current again.
    """
    with alone(warehouse):
        garbage = _garbage(warehouse)
        size = sum(path.stat().st_size for path in garbage)
        if not dry_run:
            for path in garbage:
                path.unlink()
    return len(garbage), size


def _garbage(warehouse: Warehouse) -> list[Path]:
    latest = warehouse.rows("SELECT DISTINCT asset, batch FROM lineage WHERE state <> 'superseded'")
    kept = {(row["asset"], row["batch"]) for row in latest}
    garbage = [*warehouse.data.glob(f"*/.*{PARTIAL_SUFFIX}")]
    garbage += [path for path in warehouse.scratch.rglob("*") if path.is_file()]
    for table in all_tables():
        if table.asset is not None:
            for path in (warehouse.data / table.name).glob("*.parquet"):
                batch = path.stem.rpartition("-")[0]
                if batch != "schema" and (table.asset, batch) not in kept:
                    garbage.append(path)
    return garbage
