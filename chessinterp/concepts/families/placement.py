"""Where the pieces stand."""

import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import rook_attacks
from chessinterp.boards.bits import (
    EMPTY,
    FILES,
    RANKS,
    Bitboard,
    lowest_square,
    popcount,
    without_lowest,
)
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import (
    CENTRAL_FILES,
    CENTRE,
    DARK_SQUARES,
    FIRST_RANK,
    KNIGHT_FILES,
    LIGHT_SQUARES,
    ROOK_FILES,
    SECOND_RANK,
    SEVENTH_RANK,
    THEIR_HALF,
    advancement,
    backward,
    behind,
    beside,
    files_of,
)
from chessinterp.concepts.survey import Army, Values

_OFF_THE_EDGE = ~(ROOK_FILES | RANKS[0] | RANKS[7])
_WIDE_CENTRE = _OFF_THE_EDGE & ~(FILES[1] | FILES[6] | RANKS[1] | RANKS[6])
_OUTPOST_RANKS = RANKS[3] | RANKS[4] | RANKS[5]
_LONG_DIAGONALS = np.uint64(0x8142_2418_1824_4281)


@compiled
def _centralisation(squares: Bitboard) -> int:
    inner = popcount(squares & _WIDE_CENTRE) + popcount(squares & CENTRE)
    return popcount(squares & _OFF_THE_EDGE) + inner


@compiled
def _minor_pieces(us: Army, them: Army, out: Values) -> None:
    outposts = _OUTPOST_RANKS & us.pawn_attacks & ~behind(beside(them.pawns))
    sheltered = us.minors & backward(us.pawns)
    out.knight_centralisation = _centralisation(us.knights)
    out.bishop_centralisation = _centralisation(us.bishops)
    out.knight_advancement = advancement(us.knights)
    out.bishop_advancement = advancement(us.bishops)
    out.undeveloped_minors = popcount(us.minors & FIRST_RANK)
    out.knights_on_rim = popcount(us.knights & ROOK_FILES)
    out.knight_outposts = popcount(us.knights & outposts)
    out.bishop_outposts = popcount(us.bishops & outposts)
    out.minors_behind_pawns = popcount(sheltered)
    out.fianchettoed_bishops = popcount(us.bishops & sheltered & KNIGHT_FILES & SECOND_RANK)
    out.long_diagonal_bishops = popcount(us.bishops & _LONG_DIAGONALS)
    light, dark = us.bishops & LIGHT_SQUARES != EMPTY, us.bishops & DARK_SQUARES != EMPTY
    on_its_colour = popcount(us.pawns & (LIGHT_SQUARES if light else DARK_SQUARES))
    out.bad_bishop_pawns = on_its_colour * (light != dark)


@compiled
def _rooks(us: Army, them: Army, out: Values) -> None:
    unobstructed = us.rooks & ~files_of(us.pawns)
    out.rook_advancement = advancement(us.rooks)
    out.rooks_on_open_files = popcount(unobstructed & ~files_of(them.pawns))
    out.rooks_on_half_open_files = popcount(unobstructed) - out.rooks_on_open_files
    out.rooks_on_seventh = popcount(us.rooks & SEVENTH_RANK)
    out.rooks_in_corners = popcount(us.rooks & FIRST_RANK & ROOK_FILES)
    out.central_rooks = popcount(us.rooks & CENTRAL_FILES)
    out.connected_rooks = out.doubled_rooks = 0
    guarded = us.rooks & us.rook_attacks
    while guarded:
        square = lowest_square(guarded)
        partners = rook_attacks(square, us.men | them.men) & us.rooks
        out.connected_rooks |= partners & RANKS[square >> 3] != EMPTY
        out.doubled_rooks |= partners & FILES[square & 7] != EMPTY
        guarded = without_lowest(guarded)


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        _minor_pieces(us, them, out)
        _rooks(us, them, out)
        king_file = lowest_square(us.king) & 7
        out.queen_centralisation = _centralisation(us.queens)
        out.queen_advancement = advancement(us.queens)
        out.king_centralisation = _centralisation(us.king)
        out.king_file_centralisation = min(king_file, 7 - king_file)
        out.king_advancement = advancement(us.king)
        out.invading_pieces = popcount(us.pieces & THEIR_HALF)
        out.king_wing_pieces = popcount(us.pieces & us.king_wing)
