"""How far the game has gone, and what kind of ending it is."""

from chessinterp.arrays import Array
from chessinterp.boards.bits import EMPTY, popcount
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import LEFT_FLANK, RIGHT_FLANK
from chessinterp.concepts.survey import non_pawn_material

_ENDGAME_MATERIAL = 13


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        pawns, pieces = us.pawns | them.pawns, us.pieces | them.pieces
        minors, rooks = us.minors | them.minors, us.rooks | them.rooks
        queens = us.queens | them.queens
        our_material, their_material = non_pawn_material(us), non_pawn_material(them)
        out.phase = popcount(minors) + 2 * popcount(rooks) + 4 * popcount(queens)
        out.total_men = popcount(us.men | them.men)
        out.total_pawns = popcount(pawns)
        out.total_material = out.total_pawns + our_material + their_material
        out.queens_off = queens == EMPTY
        out.endgame = max(our_material, their_material) <= _ENDGAME_MATERIAL
        out.pawn_endgame = pieces == EMPTY
        out.minor_piece_endgame = (pieces != EMPTY) & (pieces == minors)
        out.rook_endgame = (pieces != EMPTY) & (pieces == rooks)
        out.queen_endgame = (pieces != EMPTY) & (pieces == queens)
        out.pawns_on_both_wings = (pawns & LEFT_FLANK != EMPTY) & (pawns & RIGHT_FLANK != EMPTY)
