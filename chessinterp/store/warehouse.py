"""A warehouse folder: opening it, asking it, and committing results to it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from chessinterp.errors import ChessinterpError
from chessinterp.store.database import DATABASE_FILE, folder_statement, relink, view_statements
from chessinterp.store.files import create_file
from chessinterp.store.lineage import Ledger, Result
from chessinterp.store.schema import Table
from chessinterp.store.tables.lineage import COMMITS
from chessinterp.store.views import folder_pattern, with_relations

if TYPE_CHECKING:
    import polars as pl

    from chessinterp.store.batches import Batch, Rows

FORMAT_VERSION = 1
FORMAT_FILE = "warehouse.json"

Parameters = Sequence[Any] | Mapping[str, Any]


@dataclass(frozen=True)
class Warehouse:
    folder: Path

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder.expanduser() / FORMAT_FILE).exists()

    @classmethod
    def open(cls, folder: Path, create: bool = False) -> "Warehouse":
        warehouse = cls(folder.expanduser().resolve())
        marker = warehouse.folder / FORMAT_FILE
        if not marker.exists():
            if not create:
                raise ChessinterpError(
                    f"There is no warehouse in {folder}. `chessinterp run` makes one, "
                    "and --warehouse DIR names another folder."
                )
            create_file(marker, json.dumps({"format": FORMAT_VERSION}).encode())
        _check_format(marker)
        relink(warehouse.folder)
        return warehouse

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def database(self) -> Path:
        return self.folder / DATABASE_FILE

    @property
    def atlas(self) -> Path:
        return self.folder / "atlas"

    @property
    def scratch(self) -> Path:
        """For files that matter only while a run lasts."""
        return self.folder / "scratch"

    def query(self, sql: str, parameters: Parameters = ()) -> "pl.DataFrame":
        """One SELECT, which names each view straight after FROM or JOIN. It takes no lock."""
        with _reader().cursor() as connection:
            return connection.sql(self._whole(sql), params=parameters).pl()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        with _reader().cursor() as connection:
            cursor = connection.execute(self._whole(sql), parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def _whole(self, sql: str) -> str:
        return with_relations(sql, folder_pattern(self.data))

    def session(self) -> duckdb.DuckDBPyConnection:
        """For a person's own SQL. It has only our views while someone is writing to the file."""
        if relink(self.folder):
            try:
                return duckdb.connect(self.database, read_only=True)
            except (duckdb.IOException, duckdb.ConnectionException):
                pass
        connection = duckdb.connect()
        connection.execute(";\n".join([folder_statement(self.folder), *view_statements(False)]))
        return connection

    def ledger(self) -> Ledger:
        last = max(self._commit_files(), default=None)
        return _ledger(self, last.read_bytes() if last else b"")

    def _commit_files(self) -> Iterator[Path]:
        return (self.data / COMMITS.name).glob("[0-9]*.parquet")

    def batch(self, table: Table, name: str | None) -> "Batch":
        from chessinterp.store.batches import Batch

        assert name is not None, "only a stored result has a batch"
        return Batch(self.data, table, name)

    def save(
        self, results: Sequence[Result], tables: Sequence[tuple[Table, "Rows"]], run_id: str
    ) -> None:
        """Write the results' rows as one new batch, and commit it."""
        from chessinterp.store.batches import new_batch

        name = new_batch()
        for table, rows in tables:
            if len(rows):
                self.batch(table, name).write(rows)
        self.commit(results, name, run_id)

    def append(self, log: Table, rows: "Rows") -> None:
        from chessinterp.store.batches import new_batch

        self.batch(log, new_batch()).write(rows)

    def commit(self, results: Sequence[Result], batch: str, run_id: str) -> None:
        """Make results, whose files are written, current in one step."""
        from chessinterp.store.batches import encode

        premises = {(p.asset, p.partition): p for result in results for p in result.premises}
        committed = [*premises.values(), *(replace(result, batch=batch) for result in results)]
        shared = {"run_id": run_id, "committed_at": datetime.now(UTC)}
        rows = [
            {name: getattr(result, name, None) for name in COMMITS.columns} | shared
            for result in committed
        ]
        folder = self.data / COMMITS.name
        # Commits are numbered, not timed, since clocks differ. Of two racing runs one tries again.
        while True:
            number = 1 + max((int(path.stem) for path in self._commit_files()), default=0)
            content = encode(COMMITS, [row | {"sequence": number} for row in rows], batch)
            if create_file(folder / f"{number:010}.parquet", content):
                return


@cache
def _reader() -> duckdb.DuckDBPyConnection:
    """An empty database that all queries share, since starting one costs more than most do."""
    return duckdb.connect(config={"enable_external_file_cache": False})


@lru_cache(maxsize=1)
def _ledger(warehouse: Warehouse, last_commit: bytes) -> Ledger:
    """Commits are only ever added, so the ledger is the same while the last one is."""
    rows = warehouse.rows(
        "SELECT asset, partition, fingerprint, inputs, ancestors, detail, batch "
        "FROM result_states WHERE state = 'current'"
    )
    for row in rows:
        row.update(inputs=tuple(row["inputs"]), ancestors=tuple(row["ancestors"]))
    return Ledger(Result(**row) for row in rows)


def _check_format(marker: Path) -> None:
    try:
        version = int(json.loads(marker.read_bytes())["format"])
    except (ValueError, KeyError, TypeError):
        raise ChessinterpError(f"{marker} is damaged: it names no format version.") from None
    if version > FORMAT_VERSION:
        raise ChessinterpError(
            f"The warehouse in {marker.parent} has format {version}, and this chessinterp reads "
            f"formats up to {FORMAT_VERSION}. Upgrade chessinterp."
        )
