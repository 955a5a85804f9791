"""Lichess puzzles, from their CSV export."""

import csv
import re
from collections.abc import Iterable, Iterator

import chess

from chessinterp.boards.batch import MAX_COUNTER, Boards
from chessinterp.boards.fen import FenError, parse_fen, to_fens
from chessinterp.corpus.downloads import open_source
from chessinterp.corpus.notation import replay_words
from chessinterp.corpus.pgn_scanner import MAX_PLIES
from chessinterp.corpus.records import (
    Puzzle,
    RecordError,
    Rejection,
    hashed_id,
    lichess_id,
    whole_number,
)
from chessinterp.corpus.request import CorpusRequest, puzzle_files
from chessinterp.corpus.text import LONG_LINE, Block, read_blocks, read_lines
from chessinterp.errors import ChessinterpError

MAX_HEADING_LINES = 20

# The order of exports that have no header. The last column came later.
_OFFICIAL_COLUMNS = (
    "puzzleid fen moves rating ratingdeviation popularity nbplays themes gameurl openingtags"
).split()
_DELIMITERS = ",;\t|"
_PIECES = re.compile(r"(?:\w{1,8}/){7}\w{1,8} ")


def read_puzzles(source: str, request: CorpusRequest | None = None) -> Iterator[Puzzle | Rejection]:
    """The puzzles of a file, a folder or "lichess". `request` says where downloads come from."""
    for name in puzzle_files((source,)):
        for _, record in puzzle_records(name, read_blocks(open_source(name, request))):
            yield record


def puzzle_records(
    name: str, blocks: Iterable[Block]
) -> Iterator[tuple[float, Puzzle | Rejection]]:
    layout, headings = None, 0
    for number, share, line in read_lines(blocks):
        if line is not None and not line.strip(_DELIMITERS + ' "\xa0'):
            continue
        layout = layout or _layout(line or "")
        if layout is None:
            headings += 1
            if headings > MAX_HEADING_LINES:
                break
        elif line is None:
            yield share, Rejection(number, LONG_LINE)
        elif not line.startswith("#"):
            delimiter, columns = layout
            row = dict(zip(columns, _fields(line, delimiter), strict=False))
            try:
                if row.get("fen", "").lower() != "fen":  # joined files repeat their header
                    yield share, _puzzle(row)
            except (RecordError, FenError) as error:
                yield share, Rejection(number, str(error))
    if layout is None:
        raise ChessinterpError(f"{name} is not a puzzle CSV: it has no FEN and Moves columns")


def is_puzzle_table(line: str) -> bool:
    """Whether a line is the header or a row of an official export."""
    return "PuzzleId" in line or (_layout(line) is not None and "lichess.org/" in line)


def _fields(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return [field.strip() for field in line.split(delimiter)]
    rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [field.strip() for field in next(rows)]


def _layout(line: str) -> tuple[str, list[str]] | None:
    """The delimiter and column names, if the line is a header or the first row without one."""
    for delimiter in _DELIMITERS:
        fields = _fields(line, delimiter)
        names = [re.sub("[^a-z]", "", field.lower()) for field in fields]
        if "fen" in names and "moves" in names:
            return delimiter, names
        if len(fields) > 2 and _PIECES.match(fields[1]):
            return delimiter, _OFFICIAL_COLUMNS
    return None


def _puzzle(row: dict[str, str]) -> Puzzle:
    words = row.get("moves", "").split()
    if not row.get("fen") or len(words) < 2:
        raise RecordError("a puzzle needs a FEN, the opponent's move and a solution")
    if len(words) > MAX_PLIES:
        raise RecordError(f"the puzzle has more than {MAX_PLIES:,} half-moves")
    board = parse_fen(row["fen"])
    boards, codes = replay_words(Boards.from_chess([board]), words)
    if len(codes) != len(words):
        raise RecordError(f"unreadable moves: {row['moves'][:40]!r}")
    start_fen, fen = to_fens(boards[:2])
    own_id = hashed_id(b"puzzle " + fen.encode())
    return Puzzle(
        game_id=lichess_id(row.get("gameurl", "")) or row.get("gameid", "")[:8] or own_id,
        boards=boards,
        codes=codes,
        puzzle_id=row.get("puzzleid") or own_id,
        start_fen=start_fen,
        fen=fen,
        ply=min(2 * board.fullmove_number - (board.turn == chess.WHITE), MAX_COUNTER),
        rating=whole_number(row.get("rating")),
        themes=tuple(re.findall(r"\w+", row.get("themes", ""))),
    )
