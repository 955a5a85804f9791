"""Regions and set-wise operations on bitboards. "Forward" is towards rank 8: see `survey`."""

import chess
import numpy as np

from chessinterp.boards.bits import EMPTY, FILE_A, FILE_H, FILES, RANKS, Bitboard, popcount
from chessinterp.compiled import compiled

LIGHT_SQUARES = np.uint64(chess.BB_LIGHT_SQUARES)
DARK_SQUARES = ~LIGHT_SQUARES
QUEENSIDE = FILES[0] | FILES[1] | FILES[2] | FILES[3]
KINGSIDE = ~QUEENSIDE
LEFT_FLANK, RIGHT_FLANK = QUEENSIDE & ~FILES[3], KINGSIDE & ~FILES[4]
ROOK_FILES = FILE_A | FILE_H
KNIGHT_FILES = FILES[1] | FILES[6]
CENTRAL_FILES = FILES[3] | FILES[4]
FIRST_RANK, SECOND_RANK, THIRD_RANK, SEVENTH_RANK = RANKS[0], RANKS[1], RANKS[2], RANKS[6]
OUR_HALF = RANKS[0] | RANKS[1] | RANKS[2] | RANKS[3]
THEIR_HALF = ~OUR_HALF
CENTRE = CENTRAL_FILES & (RANKS[3] | RANKS[4])
DISTANCE = np.array([[chess.square_distance(a, b) for b in range(64)] for a in range(64)])
MAX_DISTANCE = 7

_FILE, _RANK, _TWO_RANKS, _FOUR_RANKS = np.array([1, 8, 16, 32], np.uint64)
# The ranks whose number, counted from 0, has bit 0, 1 or 2 set.
_RANK_BIT_0 = RANKS[1] | RANKS[3] | RANKS[5] | RANKS[7]
_RANK_BIT_1 = RANKS[2] | RANKS[3] | RANKS[6] | RANKS[7]
_RANK_BIT_2 = THEIR_HALF


@compiled
def forward(squares: Bitboard) -> Bitboard:
    return squares << _RANK


@compiled
def backward(squares: Bitboard) -> Bitboard:
    return squares >> _RANK


@compiled
def beside(squares: Bitboard) -> Bitboard:
    return (squares & ~FILE_H) << _FILE | (squares & ~FILE_A) >> _FILE


@compiled
def ahead(squares: Bitboard) -> Bitboard:
    """Every square further up the file than one of `squares`."""
    squares <<= _RANK
    squares |= squares << _RANK
    squares |= squares << _TWO_RANKS
    return squares | squares << _FOUR_RANKS


@compiled
def behind(squares: Bitboard) -> Bitboard:
    squares >>= _RANK
    squares |= squares >> _RANK
    squares |= squares >> _TWO_RANKS
    return squares | squares >> _FOUR_RANKS


@compiled
def files_of(squares: Bitboard) -> Bitboard:
    return squares | ahead(squares) | behind(squares)


@compiled
def advancement(squares: Bitboard) -> int:
    """The sum of the squares' ranks, counted from 0."""
    low, middle = popcount(squares & _RANK_BIT_0), popcount(squares & _RANK_BIT_1)
    return low + 2 * middle + 4 * popcount(squares & _RANK_BIT_2)


@compiled
def on_both_colours(squares: Bitboard) -> bool:
    return (squares & LIGHT_SQUARES != EMPTY) & (squares & DARK_SQUARES != EMPTY)


@compiled
def file_count(squares: Bitboard) -> int:
    return popcount(files_of(squares) & FIRST_RANK)


@compiled
def grown(squares: Bitboard) -> Bitboard:
    """The squares and all that are a king's step away."""
    squares |= beside(squares)
    return squares | squares << _RANK | squares >> _RANK
