"""Games, puzzles and positions."""

from chessinterp.corpus import schema
from chessinterp.store.schema import Table

GAMES = Table("games", "games", "One row per accepted game.", schema.GAMES)
REJECTED_GAMES = Table(
    "rejected_games",
    "games",
    "Games, puzzles and listed positions that were rejected whole, and why.",
    schema.REJECTED_GAMES,
)
PUZZLES = Table("puzzles", "games", "One row per accepted puzzle.", schema.PUZZLES)
SOURCES = Table("sources", "games", "What became of each file or download.", schema.SOURCES)
POSITIONS = Table(
    "positions",
    "positions",
    "One row per position that the net can tell apart from the others.",
    {
        **schema.POSITIONS,
        "stack": ("UInt8", "The layer stack that evaluates it: (pieces − 1) / 4, rounded down."),
        "simple_eval": ("Int32", "The mover's material less the opponent's; a pawn is 208."),
        "in_regime": ("Boolean", "Whether Stockfish tries the small net: |simple_eval| > 962."),
    },
)
SPLITS = Table(
    "splits",
    "splits",
    "The size of each split, by provenance.",
    {
        "split": schema.POSITIONS["split"],
        "provenance": schema.POSITIONS["provenance"],
        "positions": ("Int64", "The number of positions."),
        "not_in_check": ("Int64", "Those not in check. Tests use the natural ones."),
        "in_regime": ("Int64", "Those on which Stockfish would try the small net."),
    },
)

TABLES = (GAMES, REJECTED_GAMES, PUZZLES, SOURCES, POSITIONS, SPLITS)
