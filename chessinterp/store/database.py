"""chessinterp.duckdb: views only, since an open session on a file of tables blocks every writer."""

import logging
from pathlib import Path

import duckdb

from chessinterp.errors import ChessinterpError
from chessinterp.store.files import create_file, link_new, partial_file, replace_file
from chessinterp.store.lineage import digest
from chessinterp.store.schema import all_tables, relations
from chessinterp.store.views import folder_pattern, literal, with_relations

DATABASE_FILE = "chessinterp.duckdb"
_STAMP_FILE = "linked"  # which views the database holds, known without opening it
_DATA_MACRO = "chessinterp_data()"
_STATEMENTS_PER_TRANSACTION = 50  # each comment holds a copy of its view until the commit
_OLDEST_CLIENT = "v1.0.0"

log = logging.getLogger(__name__)


def folder_statement(folder: Path) -> str:
    """The views find their files through one macro, so moving a warehouse changes only that."""
    return f"CREATE OR REPLACE MACRO {_DATA_MACRO} AS {folder_pattern(folder / 'data')}"


def view_statements(commented: bool) -> list[str]:
    statements = []
    for name, relation in relations().items():
        if not relation.public:
            continue
        query = with_relations(f"SELECT * FROM {name}", _DATA_MACRO)
        # Kept as text: the old storage format drops MATERIALIZED from a parsed view, which then
        # lists the commits twice and loses rows when one lands in between.
        statements.append(f"CREATE OR REPLACE VIEW {name} AS FROM query({literal(query)})")
        if commented:
            statements.append(f"COMMENT ON VIEW {name} IS {literal(relation.description)}")
            statements += [
                f'COMMENT ON COLUMN {name}."{column}" IS {literal(comment)}'
                for column, comment in relation.comments.items()
            ]
    return statements


def relink(folder: Path) -> bool:
    """Make the views fit today's schema and this folder. False if a session holds the file."""
    place, views = folder_statement(folder), view_statements(commented=True)
    stamp, database = folder / _STAMP_FILE, folder / DATABASE_FILE
    wanted = [digest(place), digest(views)]
    linked = stamp.read_text().split() if database.exists() and stamp.exists() else []
    if linked == wanted:
        return True
    write_empty_batches(folder / "data")
    script = [place] if linked[1:] == wanted[1:] else [place, *views]
    if not database.exists():
        with partial_file(database) as partial:
            try:
                _execute(partial, script)
            except duckdb.Error as error:
                raise ChessinterpError(f"Cannot write {database}: {error}") from None
            link_new(partial, database)
    else:
        try:
            # In place, which keeps whatever an analyst has saved there.
            _execute(database, script)
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            log.warning("The views in %s are out of date for now: %s", database, reason)
            return False
    replace_file(stamp, " ".join(wanted).encode())
    return True


def write_empty_batches(data: Path) -> None:
    """DuckDB refuses a pattern without files. These also add any new columns to old batches."""
    for table in all_tables():
        kinds = [(name, kind) for name, (kind, _) in table.columns.items()]
        path = data / table.name / f"schema-{digest(kinds)}.parquet"
        if not path.exists():
            from chessinterp.store.batches import encode  # polars is slow to import

            create_file(path, encode(table, [], "schema"))


def _execute(database: Path, script: list[str]) -> None:
    with duckdb.connect() as connection:
        options = f"STORAGE_VERSION {literal(_OLDEST_CLIENT)}" if not database.exists() else ""
        attach = f"ATTACH {literal(str(database))} AS linked" + (f" ({options})" if options else "")
        connection.execute(f"{attach}; USE linked")
        for start in range(0, len(script), _STATEMENTS_PER_TRANSACTION):
            statements = script[start : start + _STATEMENTS_PER_TRANSACTION]
            connection.execute(";\n".join(["BEGIN", *statements, "COMMIT"]))
