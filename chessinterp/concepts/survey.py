"""What every family needs to know of a position: each side's men and the squares they attack.

Families are written once, for a side `us` that plays up the board against `them`. The other
side's values come from the same code, on the survey turned round.
"""

from typing import Any, TypeAlias

import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.boards.attacks import KING_ATTACKS, piece_attacks
from chessinterp.boards.batch import BISHOPS, BLACK, KINGS, KNIGHTS, PAWNS, QUEENS, ROOKS, WHITE
from chessinterp.boards.bits import EMPTY, Bitboard, lowest_square, popcount, without_lowest
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import KINGSIDE, QUEENSIDE, backward, beside, forward

# Records inside compiled code, whose fields are read and set as attributes.
Army: TypeAlias = Any  # of ARMY
Values: TypeAlias = Any  # with one int16 for each idea of a family

MINOR_VALUE, ROOK_VALUE, QUEEN_VALUE = 3, 5, 9

_MEN = ("pawns", "knights", "bishops", "rooks", "queens", "king", "men")
_GROUPS = ("minors", "majors", "pieces")  # a piece is neither a pawn nor the king
_ATTACKS = ("pawn_attacks", "minor_attacks", "rook_attacks", "king_attacks", "attacks")
_REGIONS = ("non_king_attacks", "king_wing")
ARMY = np.dtype([(name, np.uint64) for name in _MEN + _GROUPS + _ATTACKS + _REGIONS])


def survey(bitboards: Array, white: Bools) -> Array:
    """ARMY[2, n]: the side that `white` names, playing up the board, and then its opponent."""
    upright = bitboards.copy()
    upright[~white] = bitboards[~white].byteswap()
    armies = np.empty((2, len(bitboards)), ARMY)
    _survey(upright, white, armies[0], armies[1])
    return armies


def turned_round(armies: Array) -> Array:
    """The survey as the opponent sees it."""
    return armies.view(np.uint64).byteswap().view(ARMY)[::-1]


@compiled
def attacks_of(piece: int, squares: Bitboard, occupied: Bitboard) -> Bitboard:
    """All that pieces of one kind, standing on `squares`, attack."""
    attacks = EMPTY
    while squares:
        attacks |= piece_attacks(piece, lowest_square(squares), occupied)
        squares = without_lowest(squares)
    return attacks


@compiled
def non_pawn_material(army: Army) -> int:
    majors = ROOK_VALUE * popcount(army.rooks) + QUEEN_VALUE * popcount(army.queens)
    return MINOR_VALUE * popcount(army.minors) + majors


@compiled
def _muster(army: Army, position: Array, men: Bitboard, pawn_steps: Bitboard) -> None:
    occupied = position[WHITE] | position[BLACK]
    army.men = men
    army.pawns = position[PAWNS] & men
    army.knights = position[KNIGHTS] & men
    army.bishops = position[BISHOPS] & men
    army.rooks = position[ROOKS] & men
    army.queens = position[QUEENS] & men
    army.king = position[KINGS] & men
    army.minors = army.knights | army.bishops
    army.majors = army.rooks | army.queens
    army.pieces = army.minors | army.majors
    army.king_wing = QUEENSIDE if army.king & QUEENSIDE else KINGSIDE
    army.pawn_attacks = beside(pawn_steps)
    army.king_attacks = KING_ATTACKS[lowest_square(army.king)]
    attacks = army.pawn_attacks
    army.minor_attacks = EMPTY
    for piece in range(KNIGHTS, KINGS):
        reach = attacks_of(piece, position[piece] & men, occupied)
        attacks |= reach
        if piece < ROOKS:
            army.minor_attacks |= reach
        elif piece == ROOKS:
            army.rook_attacks = reach
    army.non_king_attacks = attacks
    army.attacks = attacks | army.king_attacks


@compiled
def _survey(bitboards: Array, white: Bools, ours: Array, theirs: Array) -> None:
    for row in range(len(bitboards)):
        position = bitboards[row]
        us = position[WHITE if white[row] else BLACK]
        them = position[BLACK if white[row] else WHITE]
        _muster(ours[row], position, us, forward(position[PAWNS] & us))
        _muster(theirs[row], position, them, backward(position[PAWNS] & them))
