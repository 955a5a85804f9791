"""Which squares pieces attack. A `position` here is one row of `Boards.bitboards`."""

import chess
import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.boards.batch import (
    BISHOPS,
    BLACK,
    KINGS,
    KNIGHTS,
    PAWNS,
    QUEENS,
    ROOKS,
    WHITE,
    Boards,
)
from chessinterp.boards.bits import EMPTY, ONE, Bitboard, highest_square, lowest_square
from chessinterp.compiled import compiled

KNIGHT_ATTACKS = np.array(chess.BB_KNIGHT_ATTACKS, dtype=np.uint64)
KING_ATTACKS = np.array(chess.BB_KING_ATTACKS, dtype=np.uint64)
PAWN_ATTACKS = np.array(chess.BB_PAWN_ATTACKS, dtype=np.uint64)  # [1 if white else 0, square]


def _ray(square: int, file_step: int, rank_step: int) -> int:
    steps = [(square % 8 + file_step * n, square // 8 + rank_step * n) for n in range(1, 8)]
    return sum(1 << (8 * rank + file) for file, rank in steps if 0 <= file < 8 and 0 <= rank < 8)


# Rays 0 to 3 run towards h8; ray i + 4 is the opposite of ray i.
_STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1), (-1, 0), (0, -1), (-1, -1), (1, -1))
_RAYS = np.array([[_ray(square, *step) for square in range(64)] for step in _STEPS], np.uint64)
_LAST_SQUARE = np.uint64(1 << 63)


@compiled
def _line_attacks(line: int, square: int, occupied: Bitboard) -> Bitboard:
    # The corner squares stand in for a missing blocker: no ray continues past them.
    up, down = _RAYS[line, square], _RAYS[line + 4, square]
    up ^= _RAYS[line, lowest_square((up & occupied) | _LAST_SQUARE)]
    down ^= _RAYS[line + 4, highest_square((down & occupied) | ONE)]
    return up | down


@compiled
def rook_attacks(square: int, occupied: Bitboard) -> Bitboard:
    return _line_attacks(0, square, occupied) | _line_attacks(1, square, occupied)


@compiled
def bishop_attacks(square: int, occupied: Bitboard) -> Bitboard:
    return _line_attacks(2, square, occupied) | _line_attacks(3, square, occupied)


@compiled
def piece_attacks(piece: int, square: int, occupied: Bitboard) -> Bitboard:
    """Attacks of any piece but a pawn; `piece` is a column of `Boards.bitboards`."""
    if piece == KNIGHTS:
        return KNIGHT_ATTACKS[square]
    if piece == KINGS:
        return KING_ATTACKS[square]
    attacks = EMPTY
    if piece != ROOKS:
        attacks |= bishop_attacks(square, occupied)
    if piece != BISHOPS:
        attacks |= rook_attacks(square, occupied)
    return attacks


@compiled
def attackers(position: Array, square: int, by_white: bool, occupied: Bitboard) -> Bitboard:
    return position[WHITE if by_white else BLACK] & (
        (PAWN_ATTACKS[0 if by_white else 1, square] & position[PAWNS])
        | (KNIGHT_ATTACKS[square] & position[KNIGHTS])
        | (KING_ATTACKS[square] & position[KINGS])
        | (bishop_attacks(square, occupied) & (position[BISHOPS] | position[QUEENS]))
        | (rook_attacks(square, occupied) & (position[ROOKS] | position[QUEENS]))
    )


@compiled
def king_is_attacked(position: Array, white: bool) -> bool:
    king = lowest_square(position[KINGS] & position[WHITE if white else BLACK])
    return attackers(position, king, not white, position[WHITE] | position[BLACK]) != EMPTY


@compiled
def _kings_attacked(bitboards: Array, white: Bools) -> Bools:
    attacked = np.empty(len(bitboards), np.bool_)
    for row in range(len(bitboards)):
        attacked[row] = king_is_attacked(bitboards[row], white[row])
    return attacked


def in_check(boards: Boards) -> Bools:
    return _kings_attacked(boards.bitboards, boards.white_to_move)


def opponent_in_check(boards: Boards) -> Bools:
    """True where the side that is not to move is in check, which no game can reach."""
    return _kings_attacked(boards.bitboards, ~boards.white_to_move)
