"""`chessinterp sql`: a query on the warehouse's views."""

import csv
import json
import shutil
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chessinterp.cli import options
from chessinterp.cli.output import say
from chessinterp.errors import ChessinterpError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

MAX_TABLE_ROWS = 1_000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def sql(
    query: Annotated[str, Argument(metavar="QUERY", help="DuckDB SQL; try 'SHOW TABLES'.")],
    as_csv: Annotated[bool, Option("--csv", help="Print every row as CSV.")] = False,
    as_json: options.AsJson = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Query the warehouse, read-only. A table shows up to 1,000 rows; CSV and JSON hold all."""
    import duckdb

    _, store = options.open_warehouse(warehouse=warehouse)
    try:
        with store.session() as session:
            answer = session.sql(query)
            if answer is None:
                return
            if as_json:
                _print_json(answer)
            elif as_csv:
                _print_csv(answer)
            else:
                _print_table(answer)
    except duckdb.Error as error:
        raise ChessinterpError(str(error)) from None


def _print_table(answer: "DuckDBPyRelation") -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    answer.show(max_width=width, max_rows=MAX_TABLE_ROWS, max_col_width=max(width // 2, 20))


def _print_json(answer: "DuckDBPyRelation") -> None:
    opening = "["
    for row in answer.iter_rows():
        say(opening + json.dumps(dict(zip(answer.columns, row, strict=True)), default=str))
        opening = ","
    say("[]" if opening == "[" else "]")


def _print_csv(answer: "DuckDBPyRelation") -> None:
    """A leading apostrophe keeps a spreadsheet from taking text for a formula."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(answer.columns)
    for row in answer.iter_rows():
        writer.writerow(
            f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
            for value in row
        )
