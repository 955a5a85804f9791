"""`chessinterp trace` and `chessinterp predict`: a file of FENs in, a Parquet file out."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chessinterp.cli import options
from chessinterp.cli.output import say
from chessinterp.errors import ChessinterpError

if TYPE_CHECKING:
    import polars as pl

    from chessinterp.boards.batch import Boards

FenFile = Annotated[Path, Argument(metavar="FILE", help="One FEN or EPD per line.")]
Output = Annotated[Path, Option("--output", "-o", metavar="OUT.parquet", help="Where to write.")]


def trace(
    file: FenFile,
    output: Output,
    net: options.NetPath = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Write every value that the net computes for each position."""
    from chessinterp.nnue.kernel import Kernel
    from chessinterp.nnue.net import read_net
    from chessinterp.nnue.net_file import DEFAULT_NET
    from chessinterp.nnue.trace_table import trace_table
    from chessinterp.settings.model import load_settings
    from chessinterp.store.nets import net_path
    from chessinterp.store.warehouse import Warehouse

    settings = load_settings(net=net, warehouse=warehouse)
    path = settings.net or DEFAULT_NET
    if not settings.net and Warehouse.exists(settings.warehouse):
        store = Warehouse.open(settings.warehouse)
        path = net_path(store, store.ledger())
    kernel = Kernel(read_net(path), settings.workers)
    _convert(file, output, lambda boards: trace_table(boards, kernel.trace(boards)))


def predict(
    file: FenFile,
    output: Output,
    explainer: options.ExplainerName = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Write each published scorer's output for the side to move.

    One column per unit. It is null outside the unit's stack, and for a unit without a scorer.
    """
    settings, store = options.open_warehouse(warehouse=warehouse, explainer=explainer)
    from chessinterp.concepts.engine import find_engine
    from chessinterp.hypotheses.predictions import predictions
    from chessinterp.nnue.units import SMALL_NET_UNITS
    from chessinterp.store.benches import published_hypotheses

    hypotheses = published_hypotheses(store, settings.explainer)
    if not hypotheses:
        raise ChessinterpError(
            f"{settings.explainer} has no current scorers in {settings.warehouse}. "
            "`chessinterp run` writes them."
        )
    engine = find_engine(settings.engine)
    _convert(file, output, lambda b: predictions(b, SMALL_NET_UNITS, hypotheses, engine))


def _convert(file: Path, output: Path, columns: Callable[["Boards"], "pl.DataFrame"]) -> None:
    """In bounded memory. An earlier output file stays unless the whole conversion succeeds."""
    import polars as pl
    from pyarrow.parquet import ParquetWriter

    from chessinterp.boards.batch import Boards
    from chessinterp.corpus.fen_lists import read_fen_file
    from chessinterp.pipeline.reporters import terminal_reporter
    from chessinterp.store.files import partial_file

    if output.is_dir() or (output.exists() and file.exists() and output.samefile(file)):
        raise ChessinterpError(f"-o {output}: name a new file for the output.")

    def table(fens: list[str], boards: Boards) -> pl.DataFrame:
        return columns(boards).insert_column(0, pl.Series("fen", fens, pl.String))

    rows = 0
    with (
        partial_file(output) as partial,
        terminal_reporter().task(f"Reading {file.name}") as progress,
    ):
        with ParquetWriter(partial, table([], Boards.empty()).to_arrow().schema) as writer:
            for fens, boards in read_fen_file(file):
                writer.write_table(table(fens, boards).to_arrow())
                rows += len(fens)
                progress(rows, None)
        partial.replace(output)
    say(f"Wrote {rows:,} rows to {output}.")
