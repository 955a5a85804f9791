"""`chessinterp selfplay`"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say, warehouse_flag
from chessinterp.errors import ChessinterpError

BUNDLED_COUNT = 1850


def selfplay(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="PGN; compressed if it ends in .zst.")
    ] = Path("selfplay.pgn.zst"),
    count: Annotated[int, Option(metavar="N", min=1, help="How many games.")] = BUNDLED_COUNT,
    seed: Annotated[int, Option(metavar="N", help="0 gives the bundled games.")] = 0,
    force: Annotated[bool, Option("--force", help="Replace FILE if it exists.")] = False,
    engine: options.EnginePath = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Have Stockfish play itself at mixed strength, and write the games to a file.

    The same seed gives the same games. An interrupted run resumes. The warehouse is not changed.
    """
    from chessinterp.concepts.engine import find_engine
    from chessinterp.corpus.selfplay import write_selfplay
    from chessinterp.pipeline.reporters import terminal_reporter
    from chessinterp.settings.model import load_settings

    settings = load_settings(engine=engine, warehouse=warehouse)
    if output.is_dir():
        raise ChessinterpError(f"{output} is a folder: name a file with --output.")
    if output.exists() and not force:
        raise ChessinterpError(f"{output} exists: name another file, or replace it with --force.")
    found = find_engine(settings.engine)
    if found is None:
        raise ChessinterpError("Self-play needs Stockfish 15.1: name it with --engine FILE.")
    with terminal_reporter().task("Playing games") as progress:
        write_selfplay(found.path, output, count, seed, progress)
    say(f"Wrote {count:,} self-play games to {output}.")
    flags = f"--games {shlex.quote(str(output))}{warehouse_flag(settings.warehouse)}"
    say(f"Next: chessinterp run {flags}")
