"""Written moves turned into positions.

Compiled code reads well-formed SAN and UCI. A line with anything else in it is read again by
python-chess, which forgives more and can say what is wrong.
"""

import re
from collections.abc import Iterable

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import PAWN_ATTACKS, king_is_attacked, piece_attacks
from chessinterp.boards.batch import BLACK, EN_PASSANT, KINGS, PAWNS, TURN, WHITE, Boards
from chessinterp.boards.bits import (
    BACK_RANKS,
    EMPTY,
    FILES,
    FULL,
    RANKS,
    Bitboard,
    bit,
    lowest_square,
    without_lowest,
)
from chessinterp.boards.moves import MAX_MOVES, encode_move, legal_moves, play
from chessinterp.compiled import compiled
from chessinterp.corpus.records import RecordError
from chessinterp.corpus.text import decode

STANDARD_START = Boards.from_chess([chess.Board()])

_NO_MOVE = -1
_MAX_QUOTED = 30
_CAPTURE, _EQUALS, _DASH, _LETTER_O = b"x=-O"


def _index_in(members: bytes) -> Array:
    return np.array([members.find(byte) for byte in range(256)], np.int64)


_FILE, _RANK = _index_in(b"abcdefgh"), _index_in(b"12345678")
_PIECE, _UCI_PIECE, _SUFFIX = _index_in(b"PNBRQK"), _index_in(b"pnbrq"), _index_in(b"+#!?")

_TYPESET = str.maketrans("♔♕♖♗♘♚♛♜♝♞–—‑−×:", "KQRBNKQRBN----xx", "♙♟")  # noqa: RUF001
# A move number, the move, then check marks, "e.p." and signs of assessment.
_WORD = re.compile(r"(?:\d*[.…]+)?(.*?)(?:e\.?p\.?)?[^A-Za-z0-9]*")
_CASTLING = re.compile(r"[0oO]-?[0oO](-?[0oO])?")
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
_REMARKS = ("", "N", "TN", "D")  # novelty, diagram


def replay(start: Boards, text: Array, words: Array) -> tuple[Boards, Array]:
    """The positions (`start` first) and move codes for `words`, which are spans of `text`."""
    boards = Boards(
        np.empty((len(words) + 1, 8), np.uint64), np.empty((len(words) + 1, 5), np.int16)
    )
    boards.bitboards[0], boards.state[0] = start.bitboards, start.state
    codes = np.empty(len(words), np.int16)
    if _replay(text, words, boards.bitboards, boards.state, codes):
        return boards, codes
    return replay_plainly(start, (decode(text[first:end].tobytes()) for first, end in words))


def replay_words(start: Boards, words: list[str]) -> tuple[Boards, Array]:
    encoded = [word.encode() for word in words]
    lengths = np.array([len(word) for word in encoded], np.int64)
    ends = np.cumsum(lengths)
    return replay(start, np.frombuffer(b"".join(encoded), np.uint8), np.c_[ends - lengths, ends])


def replay_plainly(start: Boards, words: Iterable[str]) -> tuple[Boards, Array]:
    board = next(start.to_chess())
    positions, codes = [board.copy(stack=False)], []
    for word in words:
        if move := _parse_word(board, word):
            board.push(move)
            positions.append(board.copy(stack=False))
            codes.append(encode_move(move))
    return Boards.from_chess(positions), np.array(codes, np.int16)


def _parse_word(board: chess.Board, word: str) -> chess.Move | None:
    """None for a word that only remarks on the moves."""
    found = _WORD.fullmatch(word[:_MAX_QUOTED].translate(_TYPESET))
    name = found[1] if found else word
    place = f"{board.fullmove_number}{'.' if board.turn else '...'} {word[:_MAX_QUOTED]}"
    if word in _NULL_MOVES or name in _NULL_MOVES:
        raise RecordError(f"null move {place}")
    if name in _REMARKS:
        return None
    if castling := _CASTLING.fullmatch(name):
        name = "O-O-O" if castling[1] else "O-O"
    try:
        move = board.parse_san(name.removeprefix("P"))
    except chess.AmbiguousMoveError:
        raise RecordError(f"ambiguous move {place}") from None
    except chess.IllegalMoveError:
        raise RecordError(f"illegal move {place}") from None
    except ValueError:
        raise RecordError(f"unreadable move {place}") from None
    if not move:
        raise RecordError(f"null move {place}")
    return move


@compiled
def _if_legal(position: Array, state: Array, move: int) -> int:
    moves = np.empty(MAX_MOVES, np.int16)
    for index in range(legal_moves(position, state, moves)):
        if moves[index] == move:
            return move
    return _NO_MOVE


@compiled
def _origins(position: Array, state: Array, piece: int, target: int, takes: bool) -> Bitboard:
    """The mover's pieces of one kind that could go to `target`, were the king's safety no issue."""
    white = state[TURN] == 1
    own, occupied = position[WHITE if white else BLACK], position[WHITE] | position[BLACK]
    taken = (occupied & bit(target)) != EMPTY
    if own & bit(target):
        return EMPTY
    if piece != PAWNS:
        return piece_attacks(piece, target, occupied) & own & position[piece]
    if takes:
        captors = PAWN_ATTACKS[0 if white else 1, target] & own & position[PAWNS]
        return captors if taken or target == state[EN_PASSANT] else EMPTY
    step = 8 if white else -8
    origin = bit((target - step) & 63)
    if not occupied & origin and target >> 3 == (3 if white else 4):
        origin = bit(target - 2 * step)
    return EMPTY if taken else origin & own & position[PAWNS]


@compiled
def _read_word(text: Array, at: int, end: int) -> tuple[int, Bitboard, int, int]:
    """The piece, the squares it may start from, its target (or _NO_MOVE) and its promotion."""
    piece, origins, promotion = max(_PIECE[text[at]], PAWNS), FULL, 0
    at += piece != PAWNS
    if end - at > 2 and _RANK[text[end - 1]] < 0:
        promotion = max(_PIECE[text[end - 1]], _UCI_PIECE[text[end - 1]])
        end -= 2 if text[end - 2] == _EQUALS else 1
        if not PAWNS < promotion < KINGS or piece != PAWNS:
            return piece, origins, _NO_MOVE, 0
    if end - at < 2 or _FILE[text[end - 2]] < 0 or _RANK[text[end - 1]] < 0:
        return piece, origins, _NO_MOVE, 0
    target = _FILE[text[end - 2]] + 8 * _RANK[text[end - 1]]
    end -= 2
    if at < end and _FILE[text[at]] >= 0:
        origins &= FILES[_FILE[text[at]]]
        at += 1
    if at < end and _RANK[text[at]] >= 0:
        origins &= RANKS[_RANK[text[at]]]
        at += 1
    at += at < end and text[at] == _CAPTURE
    return piece, origins, target if at == end else _NO_MOVE, promotion


@compiled
def _find_move(text: Array, at: int, end: int, position: Array, state: Array) -> int:
    """The move that a word names, or _NO_MOVE. It may leave the king in check."""
    while end > at + 1 and _SUFFIX[text[end - 1]] >= 0:
        end -= 1
    if text[at] == _LETTER_O and end - at in (3, 5):
        for index in range(at, end):
            if text[index] != (_DASH if (index - at) & 1 else _LETTER_O):
                return _NO_MOVE
        king = lowest_square(position[KINGS] & position[WHITE if state[TURN] else BLACK])
        return _if_legal(position, state, king + 64 * (king + (2 if end - at == 3 else -2)))
    piece, origins, target, promotion = _read_word(text, at, end)
    if target == _NO_MOVE:
        return _NO_MOVE
    move = 64 * target + 4096 * promotion
    if piece == PAWNS and not without_lowest(origins):  # UCI, which names no piece
        return _if_legal(position, state, move + lowest_square(origins))
    if piece == PAWNS and (promotion != 0) != ((bit(target) & BACK_RANKS) != EMPTY):
        return _NO_MOVE
    takes = not origins & FILES[target & 7]
    origins &= _origins(position, state, piece, target, takes)
    if not without_lowest(origins):
        return move + lowest_square(origins) if origins else _NO_MOVE
    found = _NO_MOVE
    while origins:  # SAN does not tell a pinned piece from a free one
        candidate = _if_legal(position, state, move + lowest_square(origins))
        if candidate != _NO_MOVE and found != _NO_MOVE:
            return _NO_MOVE
        found, origins = max(found, candidate), without_lowest(origins)
    return found


@compiled
def _replay(text: Array, words: Array, bitboards: Array, states: Array, codes: Array) -> bool:
    position, state = bitboards[0].copy(), states[0].copy()
    for ply in range(len(words)):
        move = _find_move(text, words[ply, 0], words[ply, 1], position, state)
        if move == _NO_MOVE:
            return False
        codes[ply] = move
        play(position, state, codes[ply])
        if king_is_attacked(position, state[TURN] == 0):
            return False
        for column in range(len(position)):
            bitboards[ply + 1, column] = position[column]
        for column in range(len(state)):
            states[ply + 1, column] = state[column]
    return True
