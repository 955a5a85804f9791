"""Lists of positions: a FEN or an EPD record on each line, alone or among other columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import chess
import numpy as np

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import FenError, parse_fen
from chessinterp.corpus.records import ListedPosition, Rejection, hashed_id
from chessinterp.corpus.text import LONG_LINE, Block, LocalFile, TextLine, read_blocks, read_lines
from chessinterp.errors import ChessinterpError

BATCH_ROWS = 20_000
MAX_HEADING_LINES = 10

# Loose on purpose: what looks like a position but is not one gets python-chess's diagnosis.
_FEN = re.compile(
    r"(?<![\w/])(?:\w{1,16}/){4,12}\w{1,16}"
    r"(?:\s+[wb](?!\w)(?:\s+[\w-]+(?:\s+(?:-|[a-z]\d)(?!\w)(?:\s+-?\d+(?![\d./-])){0,2})?)?)?"
)
_HEADER = re.compile(r'(?:^|[,;\t|])[ "]*(?:fen|epd|position)s?[ "]*(?:$|[,;\t|])', re.IGNORECASE)
_COMMENT_MARKS = ("#", "//", "; ", "%")
_SEPARATORS = " \t,;\"'|"


def read_fen_file(path: Path | str) -> Iterator[tuple[list[str], Boards]]:
    """Batches of each row's FEN, as written, and its position. A bad row is an error."""
    rows, is_empty = _rows(read_blocks(LocalFile(str(path)))), True
    while batch := list(islice(rows, BATCH_ROWS)):
        fens, boards, is_empty = [], [], False
        for _, row in batch:
            if isinstance(row, Rejection):
                raise ChessinterpError(f"{path}, line {row.game_number}: {row.reason}")
            fens.append(row[0])
            boards.append(row[1])
        yield fens, Boards.from_chess(boards)
    if is_empty:
        raise ChessinterpError(f"{path} holds no FEN")


def listed_positions(blocks: Iterable[Block]) -> Iterator[tuple[float, ListedPosition | Rejection]]:
    no_moves = np.empty(0, np.int16)
    for share, row in _rows(blocks):
        if isinstance(row, Rejection):
            yield share, row
        else:
            board = row[1]
            game_id = hashed_id(b"list " + board.epd().encode())
            yield share, ListedPosition(game_id, Boards.from_chess([board]), no_moves)


def _rows(blocks: Iterable[Block]) -> Iterator[tuple[float, tuple[str, chess.Board] | Rejection]]:
    lines = read_lines(blocks)
    first_lines = _after_header(list(islice(lines, MAX_HEADING_LINES)))
    for number, share, line, _ in chain(first_lines, lines):
        if line is None:
            yield share, Rejection(number, LONG_LINE)
            continue
        if not line.strip(_SEPARATORS) or line.lstrip().startswith(_COMMENT_MARKS):
            continue
        try:
            fen = _find_fen(line)
            yield share, (fen, parse_fen(fen))
        except FenError as error:
            yield share, Rejection(number, str(error))


def _after_header(first_lines: list[TextLine]) -> list[TextLine]:
    """Without a row of column names, and any title above it. Other text is a bad row."""
    for index, line in enumerate(first_lines):
        if _FEN.search(line.text or ""):
            break
        if _HEADER.search(line.text or ""):
            return first_lines[index + 1 :]
    return first_lines


def _find_fen(line: str) -> str:
    found = _FEN.search(line)
    if not found:
        raise FenError(f"not a FEN: {line[:40]!r}")
    if len(found[0].split()) == 1:
        raise FenError(f"the FEN does not say who is to move (w or b): {line[:80]!r}")
    return found[0]
