"""Single-piece edits: remove, move, add or change one piece."""

import chess
import numpy as np

from chessinterp.arrays import Array, Ints
from chessinterp.boards.attacks import king_is_attacked
from chessinterp.boards.batch import (
    BISHOPS,
    BLACK,
    CASTLING,
    CASTLING_ROOKS,
    EN_PASSANT,
    KINGS,
    KNIGHTS,
    NO_SQUARE,
    PAWNS,
    QUEENS,
    ROOKS,
    WHITE,
    Boards,
)
from chessinterp.boards.bits import BACK_RANKS, EMPTY, Bitboard, bit, nth_square, popcount
from chessinterp.boards.moves import piece_at
from chessinterp.compiled import compiled

REMOVE, MOVE, ADD, CHANGE = range(4)
EDITS_PER_BOARD = 4
_TRIES_PER_KIND = 8
_LIGHT_SQUARES = np.uint64(chess.BB_LIGHT_SQUARES)
_CASTLING_KINGS = (chess.E1, chess.E1, chess.E8, chess.E8)


def random_edits(
    boards: Boards, generator: np.random.Generator, piece_range: tuple[int, int] = (2, 32)
) -> tuple[Boards, Ints]:
    """One edit of each kind per board, and the row that each came from.

    Results are valid as python-chess has it, not in check, and hold a number of pieces within
    `piece_range`. Where a kind yields no such position, the next kind takes its turn.
    """
    origins = np.repeat(np.arange(len(boards)), EDITS_PER_BOARD)
    edited = boards[origins]
    dice = generator.integers(1 << 30, size=(len(origins), EDITS_PER_BOARD * _TRIES_PER_KIND, 3))
    done = _edit(edited.bitboards, dice, *piece_range)

    touched = np.bitwise_or.reduce(edited.bitboards ^ boards.bitboards[origins], axis=1)
    for right, (rook, king) in enumerate(zip(CASTLING_ROOKS, _CASTLING_KINGS, strict=True)):
        edited.state[touched & np.uint64(1 << rook | 1 << king) != 0, CASTLING] &= ~(1 << right)
    edited.state[:, EN_PASSANT] = NO_SQUARE
    return edited[done], origins[done]


def describe_edit(before: chess.Board, after: chess.Board) -> str:
    """For example "white knight moved from g1 to f5"."""
    old, new = before.piece_map(), after.piece_map()
    gone = [square for square in old if old[square] != new.get(square)]
    come = [square for square in new if new[square] != old.get(square)]
    if not come:
        return f"{_name(old[gone[0]])} removed from {chess.square_name(gone[0])}"
    target = chess.square_name(come[0])
    if not gone:
        return f"{_name(new[come[0]])} added on {target}"
    if gone == come:
        return f"{_name(old[gone[0]])} on {target} changed into a {_name(new[come[0]])}"
    return f"{_name(old[gone[0]])} moved from {chess.square_name(gone[0])} to {target}"


def _name(piece: chess.Piece) -> str:
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)}"


@compiled
def _apply(position: Array, kind: int, dice: Array) -> bool:
    occupied = position[WHITE] | position[BLACK]
    target = bit(nth_square(~occupied, dice[1] % popcount(~occupied)))
    if kind == ADD:
        position[dice[2] % KINGS] |= target
        position[WHITE + dice[0] % 2] |= target
        return True
    choices = occupied if kind == MOVE else occupied & ~position[KINGS]
    if choices == EMPTY:
        return False
    square = nth_square(choices, dice[0] % popcount(choices))
    piece = piece_at(position, square)
    position[piece] ^= bit(square)
    if kind == CHANGE:
        position[(piece + 1 + dice[2] % (KINGS - 1)) % KINGS] |= bit(square)
        return True
    side = WHITE if position[WHITE] & bit(square) else BLACK
    position[side] ^= bit(square)
    if kind == MOVE:
        position[piece] |= target
        position[side] |= target
    return True


@compiled
def _pawns_needed(position: Array, own: Bitboard) -> int:
    """A side's pawns, and those that it must have promoted to have its pieces."""
    bishops = position[BISHOPS] & own
    return (
        popcount(position[PAWNS] & own)
        + max(popcount(position[KNIGHTS] & own) - 2, 0)
        + max(popcount(bishops & _LIGHT_SQUARES) - 1, 0)
        + max(popcount(bishops & ~_LIGHT_SQUARES) - 1, 0)
        + max(popcount(position[ROOKS] & own) - 2, 0)
        + max(popcount(position[QUEENS] & own) - 1, 0)
    )


@compiled
def _acceptable(position: Array, fewest: int, most: int) -> bool:
    if not fewest <= popcount(position[WHITE] | position[BLACK]) <= most:
        return False
    for side in range(WHITE, BLACK + 1):
        if _pawns_needed(position, position[side]) > 8:
            return False
        if king_is_attacked(position, side == WHITE):
            return False
    return position[PAWNS] & BACK_RANKS == EMPTY


@compiled
def _edit(bitboards: Array, dice: Array, fewest: int, most: int) -> Array:
    done = np.zeros(len(bitboards), np.bool_)
    trial = np.empty(8, np.uint64)
    for row in range(len(bitboards)):
        for attempt in range(dice.shape[1]):
            kind = (row + attempt // _TRIES_PER_KIND) % EDITS_PER_BOARD
            for column in range(8):
                trial[column] = bitboards[row, column]
            if _apply(trial, kind, dice[row, attempt]) and _acceptable(trial, fewest, most):
                for column in range(8):
                    bitboards[row, column] = trial[column]
                done[row] = True
                break
    return done
