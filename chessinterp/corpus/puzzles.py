"""Lichess puzzles, from their CSV export."""

import csv
import re
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import NamedTuple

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
from chessinterp.corpus.text import (
    BLOCK_BYTES,
    LONG_LINE,
    MAX_LINE_BYTES,
    TextLine,
    read_blocks,
    read_lines,
)
from chessinterp.errors import ChessinterpError

MAX_HEADING_LINES = 20

# The order of exports that have no header. The last column came later.
_OFFICIAL_COLUMNS = [
    *("puzzleid", "fen", "moves", "rating", "ratingdeviation", "popularity", "nbplays"),
    *("themes", "gameurl", "openingtags"),
]
_USED_COLUMNS = ("puzzleid", "fen", "moves", "rating", "themes", "gameurl", "gameid")
_DELIMITERS = ",;\t|"
_THEME = re.compile(r"[^\s,'\"\[\]]+")  # data frame libraries write them as a list
_PIECES = re.compile(r"(?:\w{1,8}/){7}\w{1,8} ")


class _Layout(NamedTuple):
    delimiter: str
    columns: list[str]  # in lower case, letters only
    needed: int  # a row may lack the fields after the last that is used


def read_puzzles(source: str, request: CorpusRequest | None = None) -> Iterator[Puzzle | Rejection]:
    """The puzzles of a file, a folder or "lichess". `request` says where downloads come from."""
    for name in puzzle_files((source,)):
        for _, record in puzzle_records(name, request):
            yield record


def puzzle_records(
    name: str, request: CorpusRequest | None = None, block_bytes: int = BLOCK_BYTES
) -> Generator[tuple[float, Puzzle | Rejection], None, None]:
    """The records of one file or download, each after the share of it that lies before."""
    with open_source(name, request) as source:
        lines = read_lines(read_blocks(source, block_bytes))
        first, layout = _find_layout(name, lines)
        is_empty = True
        for line in _joined(chain([first], lines)):
            if record := _record(name, line, layout):
                is_empty = False
                yield line.share, record
    if is_empty:
        raise ChessinterpError(f"{name} holds no puzzle")


def is_puzzle_table(line: str) -> bool:
    """Whether a line is the header or a row of an official export."""
    return "PuzzleId" in line or ("lichess.org/" in line and _layout(line) is not None)


def _fields(line: str, delimiter: str) -> list[str]:
    rows = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [field.strip() for field in next(rows)]


def _layout(line: str) -> _Layout | None:
    """The layout, if the line is a header or the first row of a file without one."""
    for delimiter in _DELIMITERS:
        fields = _fields(line, delimiter)
        names = [re.sub("[^a-z]", "", field.lower()) for field in fields]
        if len(fields) > 2 and _PIECES.match(fields[1]):
            names = _OFFICIAL_COLUMNS[: len(fields)]
        if "fen" in names and "moves" in names:
            needed = 1 + max(names.index(name) for name in _USED_COLUMNS if name in names)
            return _Layout(delimiter, names, needed)
    return None


def _find_layout(name: str, lines: Iterator[TextLine]) -> tuple[TextLine, _Layout]:
    for line in islice(lines, MAX_HEADING_LINES + 1):
        if layout := _layout(line.text or ""):
            return line, layout
    raise ChessinterpError(f"{name} is not a puzzle CSV: it has no FEN and Moves columns")


def _joined(lines: Iterator[TextLine]) -> Iterator[TextLine]:
    """A row whose quoted field holds line breaks, as one line. A stray quote costs one row."""
    row = None
    for line in lines:
        if row and row.text and line.text is not None and not _PIECES.search(line.text):
            line, row = row._replace(text=f"{row.text} {line.text}", has_end=line.has_end), None
            if len(line.text or "") > MAX_LINE_BYTES:
                line = line._replace(text=None)
        if row:
            yield row
        row = line if line.text and line.text.count('"') % 2 else None
        if not row:
            yield line
    if row:
        yield row


def _record(name: str, line: TextLine, layout: _Layout) -> Puzzle | Rejection | None:
    """None for an empty row, a comment or a header, which joined files repeat."""
    if line.text is None:
        return Rejection(line.number, LONG_LINE)
    fields = _fields(line.text, layout.delimiter)
    row = dict(zip(layout.columns, fields, strict=False))
    if not any(fields) or line.text.startswith("#") or row.get("fen", "").lower() == "fen":
        return None
    if len(fields) < layout.needed and not line.has_end:
        raise ChessinterpError(f"{name} is truncated: it ends within line {line.number}")
    if len(fields) < layout.needed:
        return Rejection(line.number, f"the row has {len(fields)} of {len(layout.columns)} fields")
    try:
        return _puzzle(row)
    except (RecordError, FenError) as error:
        return Rejection(line.number, str(error))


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
        themes=tuple(_THEME.findall(row.get("themes", ""))),
    )
