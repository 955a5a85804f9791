"""Options that several commands share. None means that the setting decides."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from chessinterp.settings.model import Settings
    from chessinterp.store.warehouse import Warehouse


def _number(text: str) -> Any:
    return Option(metavar="N", help=text)


WarehouseDir = Annotated[
    Path | None, Option("--warehouse", metavar="DIR", help="The warehouse.  [default: warehouse]")
]
NetPath = Annotated[
    Path | None, Option("--net", metavar="FILE", help="An .nnue file in place of the usual net.")
]
ExplainerName = Annotated[
    str | None,
    Option(
        "--explainer",
        metavar="NAME",
        help="formula, formula-N (at most N terms), published, or a language model.",
    ),
]
UnitName = Annotated[str, Argument(metavar="UNIT", help="Such as pair_07 or s3_fc1_12.")]
Games = Annotated[
    list[str] | None,
    Option(metavar="SRC", help="A PGN, Parquet, FEN or EPD file, a folder, or lichess:YYYY-MM."),
]
Puzzles = Annotated[
    list[str] | None, Option(metavar="SRC", help="A Lichess puzzle CSV, a folder, or lichess.")
]
MaxPositions = Annotated[int | None, _number("Cap on distinct positions; 0 lifts it.")]
MaxGames = Annotated[int | None, _number("Cap on games and puzzles.")]
MinRating = Annotated[int | None, _number("Both players are rated at least this.")]
MaxRating = Annotated[int | None, _number("Both players are rated at most this.")]
MinPlies = Annotated[int | None, _number("Fewest half-moves in a game.")]
MaxPlies = Annotated[int | None, _number("Most half-moves in a game.")]
MaxGamesPerPlayer = Annotated[int | None, _number("Most games of any one player.")]
EnginePath = Annotated[
    str | None, Option("--engine", metavar="FILE", help="Stockfish 15.1, or none to do without.")
]
WorkerCount = Annotated[int | None, _number("Local processes.  [default: one per core]")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="A Dask scheduler whose workers see the warehouse.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def open_warehouse(create: bool = False, **flags: Any) -> tuple["Settings", "Warehouse"]:
    """The settings, given these flags, and the warehouse that they name."""
    from chessinterp.settings.model import load_settings
    from chessinterp.store.warehouse import Warehouse

    settings = load_settings(**flags)
    return settings, Warehouse.open(settings.warehouse, create)
