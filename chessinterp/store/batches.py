"""The Parquet files of the tables: data/TABLE/BATCH-PART.parquet, written once."""

import io
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from chessinterp.store.files import create_file
from chessinterp.store.schema import Table
from chessinterp.store.views import BATCH, PARTITION

# A frame, or one mapping per row. Columns that are left out are null.
Rows = pl.DataFrame | Sequence[Mapping[str, Any]]

ROW_GROUP_ROWS = 100_000


def new_batch() -> str:
    return uuid.uuid4().hex[:20]


def as_frame(table: Table, rows: Rows) -> pl.DataFrame:
    given = set(rows.columns) if isinstance(rows, pl.DataFrame) else set().union(*rows)
    if unknown := given - table.columns.keys():
        raise ValueError(f"{table.name} has no column {', '.join(sorted(unknown))}")
    if not isinstance(rows, pl.DataFrame):
        return pl.DataFrame({n: [row.get(n) for row in rows] for n in table.columns}, table.schema)
    absent = [pl.lit(None).alias(name) for name in table.columns if name not in given]
    return rows.with_columns(absent).select(*table.columns).cast(table.schema)


def encode(table: Table, rows: Rows, batch: str) -> bytes:
    frame = as_frame(table, rows).with_columns(pl.lit(batch).alias(BATCH))
    if table.partition_by:
        frame = frame.with_columns(
            pl.concat_str(table.partition_by, separator="|", ignore_nulls=True).alias(PARTITION)
        )
    buffer = io.BytesIO()
    # Rows come in no order, so minima and maxima would cost time and prune nothing.
    frame.write_parquet(
        buffer, compression_level=1, statistics=False, row_group_size=ROW_GROUP_ROWS
    )
    return buffer.getvalue()


@dataclass(frozen=True)
class Batch:
    """One batch of one table. It pickles, so that any worker can read or write a part."""

    data: Path
    table: Table
    name: str

    def path(self, part: int) -> Path:
        return self.data / self.table.name / f"{self.name}-{part:06}.parquet"

    def parts(self) -> list[int]:
        paths = (self.data / self.table.name).glob(f"{self.name}-*.parquet")
        return sorted(int(path.stem.rpartition("-")[2]) for path in paths)

    def write(self, rows: Rows, part: int = 0) -> None:
        """A part that exists is left as it is."""
        create_file(self.path(part), encode(self.table, rows, self.name))

    def scan(self, part: int | None = None) -> pl.LazyFrame:
        paths = [self.path(each) for each in (self.parts() if part is None else [part])]
        if not paths:
            return pl.LazyFrame(schema=self.table.schema)
        scan = pl.scan_parquet(paths, glob=False, hive_partitioning=False)
        return scan.drop(BATCH, PARTITION, strict=False)

    def discard(self) -> None:
        """Only for a batch that was never committed."""
        for part in self.parts():
            self.path(part).unlink()
