"""How tables and views are declared. Light to import: no NumPy, polars or DuckDB."""

import importlib
import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from chessinterp.store import tables

if TYPE_CHECKING:
    import polars as pl

# Name -> (type, description). A type is a polars name, such as "Int32" or "List(String)".
Columns = Mapping[str, tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """Rows in Parquet batches. Its view shows those of its asset's current results."""

    name: str
    asset: str | None  # None for a log, whose rows are always shown and never removed
    description: str
    columns: Columns
    partition_by: tuple[str, ...] = ()  # the columns that spell a row's partition, joined by |
    public: bool = True  # else it only feeds derived views

    @property
    def comments(self) -> dict[str, str]:
        return {name: description for name, (_, description) in self.columns.items()}

    def describe(self, *names: str) -> dict[str, str]:
        return {name: self.columns[name][1] for name in names}

    @property
    def schema(self) -> "pl.Schema":
        return _polars_schema(tuple((name, kind) for name, (kind, _) in self.columns.items()))


@dataclass(frozen=True)
class View:
    """A query over tables and other views, all read at one moment."""

    name: str
    description: str
    sql: str
    comments: Mapping[str, str]  # one per column, in order
    public: bool = True


@cache
def relations() -> dict[str, Table | View]:
    found: dict[str, Table | View] = {}
    for entry in pkgutil.iter_modules(tables.__path__):
        module = importlib.import_module(f"{tables.__name__}.{entry.name}")
        declared = *getattr(module, "TABLES", ()), *getattr(module, "VIEWS", ())
        found |= {relation.name: relation for relation in declared}
    return found


def all_tables() -> list[Table]:
    return [relation for relation in relations().values() if isinstance(relation, Table)]


@cache
def _polars_schema(kinds: tuple[tuple[str, str], ...]) -> "pl.Schema":
    import polars as pl

    def data_type(kind: str) -> pl.DataType:
        if kind.startswith("List("):
            return pl.List(data_type(kind.removeprefix("List(")[:-1]))
        return pl.Datetime("us", "UTC") if kind == "Datetime" else getattr(pl, kind)()

    return pl.Schema({name: data_type(kind) for name, kind in kinds})
