"""The SQL of the views, each of which reads the Parquet batches directly."""

import glob
import re
from pathlib import Path

from chessinterp.store.schema import Table, View, relations

COMMITS = "commits"
BATCH, PARTITION = "_batch", "_partition"

# Bound first and scanned once. A batch is written before its commit, so every commit that a query
# sees has its files among those that the query then lists, and all tables show one moment.
# The scan stands alone: DuckDB makes a window a self-join, and a copied scan lists the files anew.
_STATES = """
commit_files AS MATERIALIZED (FROM {commits}),
commit_rows AS MATERIALIZED (
    SELECT *, sequence = max(sequence) OVER (PARTITION BY asset, partition) AS is_latest
    FROM commit_files
),
result_states AS MATERIALIZED (
    SELECT * EXCLUDE (is_latest), CASE
        WHEN NOT is_latest THEN 'superseded'
        WHEN fingerprint IN (
            SELECT fingerprint
            FROM (
                SELECT fingerprint, unnest(ancestors) AS ancestor FROM commit_rows WHERE is_latest
            )
            WHERE ancestor NOT IN (SELECT fingerprint FROM commit_rows WHERE is_latest)
        ) THEN 'stale'
        ELSE 'current'
    END AS state
    FROM commit_rows
)"""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def mentioned(sql: str) -> list[str]:
    """The tables and views that a query reads."""
    names = re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", sql, re.IGNORECASE)
    return [name for name in dict.fromkeys(names) if name in relations()]


def folder_pattern(data: Path) -> str:
    return literal(glob.escape(str(data)))


def with_relations(sql: str, data: str) -> str:
    """The query, with all that it reads defined in front of it. `data` is SQL for their folder."""
    definitions = {"": _STATES.format(commits=_files(data, COMMITS))}

    def define(query: str) -> None:
        for name in mentioned(query):
            if name in definitions:
                continue
            relation = relations()[name]
            if isinstance(relation, View):
                define(relation.sql)
            body = relation.sql if isinstance(relation, View) else _table_sql(relation, data)
            definitions[name] = f"{name} AS ({body})"

    define(sql)
    return "WITH " + ",\n".join(definitions.values()) + f"\nSELECT * FROM ({sql})"


def _files(data: str, folder: str) -> str:
    pattern = f"{data} || '/{folder}/*.parquet'"
    return f"read_parquet({pattern}, union_by_name = true, hive_partitioning = false)"


def _table_sql(table: Table, data: str) -> str:
    columns = ", ".join(f'stored."{column}"' for column in table.columns)
    stored = f"{_files(data, table.name)} stored"
    if table.asset is None:
        return f"SELECT {columns} FROM {stored}"
    keys = "batch, partition" if table.partition_by else "batch"
    same_partition = f" AND stored.{PARTITION} = wanted.partition" if table.partition_by else ""
    # The commits stand on the left, since DuckDB lists files in the order in which it meets them.
    return f"""SELECT {columns} FROM (
        SELECT DISTINCT {keys} FROM result_states
        WHERE state = 'current' AND asset = {literal(table.asset)}
    ) wanted JOIN {stored} ON stored.{BATCH} = wanted.batch{same_partition}"""
