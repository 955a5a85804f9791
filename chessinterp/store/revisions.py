"""Whether a view may have changed, known without reading it."""

from collections.abc import Iterable

from chessinterp.store.lineage import Ledger, digest
from chessinterp.store.schema import Table, View, relations
from chessinterp.store.tables.lineage import COMMITS
from chessinterp.store.views import mentioned
from chessinterp.store.warehouse import Warehouse


def _tables_behind(name: str) -> list[Table]:
    relation = relations()[name]
    if not isinstance(relation, View):
        return [relation]
    tables = [table for other in mentioned(relation.sql) for table in _tables_behind(other)]
    return tables or [COMMITS]  # it reads only the states of results


def revision(warehouse: Warehouse, views: Iterable[str], ledger: Ledger | None = None) -> str:
    """Differs whenever the views' rows do. Without a ledger it needs no query, and then any
    commit at all changes it."""
    tables = {table.name: table for view in views for table in _tables_behind(view)}
    state = []
    for _, table in sorted(tables.items()):
        if table.asset is not None and ledger is not None:
            state.append([f"{r.fingerprint} {r.batch}" for r in ledger.of_asset(table.asset)])
        else:
            folder = warehouse.data / (COMMITS if table.asset else table).name
            state.append(sorted(path.name for path in folder.glob("[!.]*.parquet")))
    return digest(state)
