"""What the Dagster UI shows about a materialisation."""

from typing import Any, TypedDict

import dagster as dg

from chessinterp.nnue.units import Unit
from chessinterp.pipeline.run import Run
from chessinterp.store.schema import Table, View
from chessinterp.store.warehouse import Warehouse

_MAX_COLUMNS_LISTED = 60


class Description(TypedDict):
    description: str
    kinds: set[str]
    metadata: dict[str, Any]


def described(relation: Table | View) -> Description:
    """Arguments for an asset whose main view this is."""
    comments = list(relation.comments.items())[:_MAX_COLUMNS_LISTED]
    columns = [dg.TableColumn(name, _type(relation, name), text) for name, text in comments]
    return {
        "description": relation.description,
        "kinds": {"duckdb"},
        "metadata": {
            "dagster/table_name": relation.name,
            "dagster/column_schema": dg.TableSchema(columns),
        },
    }


def _type(relation: Table | View, column: str) -> str:
    return relation.columns[column][0] if isinstance(relation, Table) else "number"


def outcome(warehouse: Warehouse, view: str, computed: bool, **figures: str) -> dict[str, Any]:
    """The view's size, and any further figures, given as SQL aggregates over it."""
    aggregates = {"dagster/row_count": "count(*)", **figures}
    columns = ", ".join(f'{sql} AS "{name}"' for name, sql in aggregates.items())
    (row,) = warehouse.rows(f"SELECT {columns} FROM {view}")
    return {"recomputed": computed, **row}


def unit_page(run: Run, unit: Unit) -> dg.MetadataValue[str]:
    return dg.MetadataValue.url(f"{run.settings.atlas_url.rstrip('/')}/units/{unit.name}.html")
