"""The columns of a corpus: for each frame, name -> (polars type, description)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, tuple[str, str]]

# Origin -> provenance. Of equal positions in one split, that of the earliest origin is kept.
ORIGINS = {
    "game": "natural",
    "selfplay": "natural",
    "puzzle": "natural",
    "setup_game": "unknown",
    "list": "unknown",
    "random_opening": "synthetic",
    "random_moves": "synthetic",
    "pieces_removed": "synthetic",
}

_SOURCE = ("String", "The file or download that it came from.")
_SPLIT = ("String", "train, selection, confirmation or audit, from a hash of game_id.")

GAMES: Columns = {
    "game_id": ("String", "The Lichess id, else a hash of the moves."),
    "source": _SOURCE,
    "game_number": ("Int64", "Its place in the source, from 1."),
    "split": _SPLIT,
    "origin": ("String", "game, selfplay or setup_game."),
    "white": ("String", "White's name, if known."),
    "black": ("String", "Black's name, if known."),
    "white_elo": ("Int32", "White's rating, if known."),
    "black_elo": ("Int32", "Black's rating, if known."),
    "result": ("String", "The Result tag: 1-0, 0-1, 1/2-1/2, or * for an unfinished game."),
    "tags": ("String", "Every PGN tag, as a JSON object."),
    "start_fen": ("String", "The first position of a set-up game; null for the standard start."),
    "plies": ("Int32", "The number of half-moves."),
    "moves": ("String", "The main line in UCI notation, separated by spaces."),
}

REJECTED_GAMES: Columns = {
    "source": _SOURCE,
    "game_number": ("Int64", "The game's place in the source, or a row's line, from 1."),
    "reason": ("String", "Why the game, puzzle or listed position was rejected."),
}

PUZZLES: Columns = {
    "puzzle_id": ("String", "The Lichess id of the puzzle."),
    "game_id": ("String", "The Lichess id of its game, else a hash of its position."),
    "source": _SOURCE,
    "split": _SPLIT,
    "fen": ("String", "The position that the solver faces, after the first of `moves`."),
    "ply": ("Int32", "Half-moves played in its game up to `fen`, by the FEN's move number."),
    "start_fen": ("String", "The position before the first of `moves`: the file's FEN column."),
    "moves": ("String", "The opponent's move, then the solution; UCI, separated by spaces."),
    "rating": ("Int32", "The puzzle's rating, if known."),
    "themes": ("String", "Themes given by Lichess and its players, separated by spaces."),
}

BOARD: Columns = {
    **{
        pieces: ("UInt64", f"Bitboard of both sides' {pieces}; bit 0 is a1 and bit 7 is h1.")
        for pieces in ("pawns", "knights", "bishops", "rooks", "queens", "kings")
    },
    "white": ("UInt64", "Bitboard of White's pieces."),
    "black": ("UInt64", "Bitboard of Black's pieces."),
    "turn": ("Int16", "1 if White is to move, 0 if Black is."),
    "castling": ("Int16", "Castling rights: K, Q, k and q are bits 0 to 3."),
    "en_passant": ("Int16", "The square of a legal en passant capture, or -1."),
    "halfmove_clock": ("Int16", "Half-moves since the last capture or pawn move."),
    "fullmove_number": ("Int16", "The move number, as in the FEN."),
}

POSITIONS: Columns = {
    "position_id": ("UInt64", "A hash that equal, colour-swapped and mirrored positions share."),
    "game_id": ("String", "The game that it came from; for a listed position, a hash of it."),
    "ply": ("Int32", "Half-moves played to reach it or, if synthetic, the position it came from."),
    "fen": ("String", "The position in Forsyth-Edwards notation."),
    "provenance": ("String", "natural, synthetic or unknown."),
    "origin": ("String", f"The finer kind: {', '.join(ORIGINS)}."),
    "split": _SPLIT,
    "in_check": ("Boolean", "Whether the side to move is in check."),
    **BOARD,
}

SOURCES: Columns = {
    "source": ("String", "A file or a download."),
    "accepted": ("Int64", "Games, puzzles or listed positions taken from it."),
    "rejected": ("Int64", "Those that were bad; rejected_games has the reasons."),
    "duplicates": ("Int64", "Those left out because they had been given already."),
    "filtered": ("Int64", "Games left out by the filters."),
}

FRAMES = {
    "games": GAMES,
    "rejected_games": REJECTED_GAMES,
    "puzzles": PUZZLES,
    "positions": POSITIONS,
    "sources": SOURCES,
}


def polars_schema(columns: Columns) -> "pl.Schema":
    import polars as pl

    return pl.Schema({name: getattr(pl, kind) for name, (kind, _) in columns.items()})
