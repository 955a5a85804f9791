"""Which parts of the board each side holds."""

from chessinterp.arrays import Array
from chessinterp.boards.bits import RANKS, popcount
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import (
    CENTRAL_FILES,
    CENTRE,
    DARK_SQUARES,
    FIRST_RANK,
    KNIGHT_FILES,
    LIGHT_SQUARES,
    OUR_HALF,
    ROOK_FILES,
    THEIR_HALF,
    ahead,
    behind,
    beside,
    file_count,
    forward,
)

_ROOM = ~(ROOK_FILES | KNIGHT_FILES | FIRST_RANK)
_FRONT_LINE = (RANKS[2] | RANKS[3]) & ~ROOK_FILES


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        out.space = popcount(_ROOM & behind(us.pawns) & ~them.pawn_attacks)
        out.centre_control = popcount(us.attacks & CENTRE)
        out.centre_occupation = popcount(us.men & CENTRE)
        out.board_control = popcount(us.attacks)
        out.far_half_control = popcount(us.attacks & THEIR_HALF)
        out.king_wing_control = popcount(us.attacks & ~them.attacks & them.king_wing)
        out.advanced_pawns = popcount(us.pawns & THEIR_HALF)
        out.holes = popcount(_FRONT_LINE & ~ahead(beside(us.pawns)))
        out.weak_colour_squares = 0
        for colour in (LIGHT_SQUARES, DARK_SQUARES):
            if them.bishops & colour and not us.bishops & colour:
                out.weak_colour_squares += popcount(them.attacks & OUR_HALF & colour)
        out.contested_squares = popcount(us.attacks & them.attacks)
        out.closed_centre = file_count(forward(us.pawns) & them.pawns & CENTRAL_FILES) == 2
