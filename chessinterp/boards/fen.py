"""FEN text: read one at a time with care, written in bulk."""

import re
from collections.abc import Iterable

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.batch import (
    BLACK,
    CASTLING,
    EN_PASSANT,
    FULLMOVE_NUMBER,
    HALFMOVE_CLOCK,
    NO_SQUARE,
    TURN,
    WHITE,
    Boards,
)
from chessinterp.boards.bits import ONE, lowest_square, without_lowest
from chessinterp.compiled import compiled
from chessinterp.errors import ChessinterpError

MAX_FEN_LENGTH = 100  # 71 for the pieces, 10 for the flags, two counters of 5 digits, and slack
MAX_PIECES = 32  # the net has no stack beyond it

_LETTERS = np.frombuffer(b"PNBRQKpnbrqk", np.uint8).reshape(2, 6).copy()
_CASTLING_LETTERS = np.frombuffer(b"KQkq", np.uint8).copy()
_SPACE, _DASH, _SLASH, _ZERO, _FILE_A, _WHITE, _BLACK, _NEWLINE = b" -/0awb\n"


def _rank_template(pattern: int) -> tuple[bytes, list[int]]:
    """A rank's text with x for each piece; each file's offset in it, then its length."""
    squares = "".join("x" if pattern >> file & 1 else "." for file in range(8))
    texts = [re.sub(r"\.+", lambda gap: str(len(gap[0])), squares[:file]) for file in range(9)]
    return texts[8].ljust(8).encode(), [len(text) for text in texts]


_TEMPLATES = [_rank_template(pattern) for pattern in range(256)]
_RANK_TEXT = np.array([list(text) for text, _ in _TEMPLATES], np.uint8)
_RANK_OFFSETS = np.array([offsets for _, offsets in _TEMPLATES], np.int8)

# Wrong castling or en passant fields are common in saved FENs, and are dropped, not refused.
_FAULTS = {
    chess.STATUS_MISSING_KING: "a side has no king",
    chess.STATUS_TOO_MANY_KINGS: "a side has more than one king",
    chess.STATUS_PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.STATUS_OPPOSITE_CHECK: "the side that is not to move is in check",
}


class FenError(ChessinterpError):
    """Text that is not a position which the net can evaluate."""


def parse_fen(fen: str) -> chess.Board:
    text = " ".join(fen.split())
    if len(text) > MAX_FEN_LENGTH:
        raise FenError(f"a FEN has at most {MAX_FEN_LENGTH} characters: {text[:40]!r}...")
    try:
        board = chess.Board(text)
    except ValueError as error:
        raise FenError(f"not a FEN: {error}") from None
    status = board.status()
    for fault, reason in _FAULTS.items():
        if status & fault:
            raise FenError(f"{reason}: {text!r}")
    if chess.popcount(board.occupied) > MAX_PIECES:
        raise FenError(f"more than {MAX_PIECES} pieces: {text!r}")
    if status & chess.STATUS_INVALID_EP_SQUARE:
        board.ep_square = None
    return board


def boards_from_fens(fens: Iterable[str]) -> Boards:
    return Boards.from_chess(map(parse_fen, fens))


def fen_lines(boards: Boards) -> bytes:
    """Each position's FEN, as python-chess writes it, followed by a line feed."""
    text = np.empty(len(boards) * MAX_FEN_LENGTH, np.uint8)
    return text[: _write_fens(boards.bitboards, boards.state, text)].tobytes()


def to_fens(boards: Boards) -> list[str]:
    return fen_lines(boards).decode("ascii").splitlines()


@compiled
def _put(text: Array, end: int, character: int) -> int:
    text[end] = character
    return end + 1


@compiled
def _put_number(text: Array, end: int, number: int) -> int:
    power = 1
    while power * 10 <= number:
        power *= 10
    while power:
        text[end] = _ZERO + number // power % 10
        end += 1
        power //= 10
    return end


@compiled
def _put_pieces(text: Array, end: int, position: Array, rank_starts: Array) -> int:
    """Each rank's template, then the pieces into it: square by square, branches cost more."""
    occupied = position[WHITE] | position[BLACK]
    for rank in range(7, -1, -1):
        pattern = np.uint8(occupied >> np.uint64(8 * rank))
        for offset in range(8):
            text[np.uint64(end + offset)] = _RANK_TEXT[pattern, offset]
        rank_starts[rank] = end
        end = _put(text, end + _RANK_OFFSETS[pattern, 8], _SLASH if rank else _SPACE)
    for piece in range(WHITE):
        squares = position[piece]
        while squares:
            square = np.uint64(lowest_square(squares))
            squares = without_lowest(squares)
            pattern = np.uint8(occupied >> (square & np.uint64(56)))
            at = rank_starts[square >> np.uint64(3)] + _RANK_OFFSETS[pattern, square & np.uint64(7)]
            text[np.uint64(at)] = _LETTERS[position[BLACK] >> square & ONE, piece]
    return end


@compiled
def _write_fens(bitboards: Array, states: Array, text: Array) -> int:
    end = len(text) * 0  # not a literal, which would compile the callees twice
    rank_starts = np.empty(8, np.int64)
    for row in range(len(bitboards)):
        state = states[row]
        end = _put_pieces(text, end, bitboards[row], rank_starts)
        text[end], text[end + 1] = _WHITE if state[TURN] else _BLACK, _SPACE
        end += 2
        for right in range(4):
            if state[CASTLING] >> right & 1:
                text[end] = _CASTLING_LETTERS[right]
                end += 1
        if state[CASTLING] == 0:
            text[end] = _DASH
            end += 1
        text[end] = _SPACE
        if state[EN_PASSANT] == NO_SQUARE:
            text[end + 1] = _DASH
            end += 2
        else:
            text[end + 1] = _FILE_A + (state[EN_PASSANT] & 7)
            text[end + 2] = _ZERO + 1 + (state[EN_PASSANT] >> 3)
            end += 3
        for counter in (HALFMOVE_CLOCK, FULLMOVE_NUMBER):
            text[end] = _SPACE
            end = _put_number(text, end + 1, state[counter])
        text[end] = _NEWLINE
        end += 1
    return end
