"""chessinterp.duckdb: views only, since an open session on a file of tables blocks every writer."""

import logging
from pathlib import Path

import duckdb

from chessinterp.store.files import create_file, link_new, partial_file, replace_file
from chessinterp.store.lineage import digest
from chessinterp.store.schema import all_tables, relations
from chessinterp.store.views import literal, view_statements

DATABASE_FILE = "chessinterp.duckdb"
_STAMP_FILE = "linked"  # which views the database holds, known without opening it
_OLDEST_CLIENT = "v1.0.0"

log = logging.getLogger(__name__)


def statements(folder: Path) -> list[str]:
    public = [relation for relation in relations().values() if relation.public]
    return [line for relation in public for line in view_statements(relation, folder / "data")]


def relink(folder: Path) -> bool:
    """Make the views fit today's schema and this folder. False if a session holds the file."""
    script = ";\n".join(statements(folder))
    stamp, database = folder / _STAMP_FILE, folder / DATABASE_FILE
    if database.exists() and stamp.exists() and stamp.read_text() == digest(script):
        return True
    write_empty_batches(folder / "data")
    if not database.exists():
        with partial_file(database) as partial:
            _execute(partial, script)
            link_new(partial, database)
    else:
        try:
            # In place, which keeps whatever an analyst has saved there.
            _execute(database, script)
        except (duckdb.IOException, duckdb.BinderException) as error:
            reason = str(error).splitlines()[0]
            log.warning(
                "The views in %s are out of date until it can be opened: %s", database, reason
            )
            return False
    replace_file(stamp, digest(script).encode())
    return True


def write_empty_batches(data: Path) -> None:
    """DuckDB refuses a pattern without files. They also give old batches any new columns, as null."""
    for table in all_tables():
        kinds = [(name, kind) for name, (kind, _) in table.columns.items()]
        path = data / table.name / f"schema-{digest(kinds)}.parquet"
        if not path.exists():
            from chessinterp.store.batches import encode  # polars is slow to import

            create_file(path, encode(table, [], "schema"))


def _execute(database: Path, script: str) -> None:
    with duckdb.connect() as connection:
        options = f"STORAGE_VERSION {literal(_OLDEST_CLIENT)}" if not database.exists() else ""
        attach = f"ATTACH {literal(str(database))} AS linked" + (f" ({options})" if options else "")
        connection.execute(f"{attach}; USE linked; BEGIN; {script}; COMMIT")
