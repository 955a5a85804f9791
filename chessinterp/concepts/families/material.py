"""What each side has, and how the two armies differ."""

from chessinterp.arrays import Array
from chessinterp.boards.bits import EMPTY, popcount
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import on_both_colours
from chessinterp.concepts.survey import non_pawn_material


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        out.pawns = popcount(us.pawns)
        out.knights = popcount(us.knights)
        out.bishops = popcount(us.bishops)
        out.rooks = popcount(us.rooks)
        out.queens = popcount(us.queens)
        out.minor_pieces = popcount(us.minors)
        out.major_pieces = popcount(us.majors)
        out.pieces = popcount(us.pieces)
        out.non_pawn_material = non_pawn_material(us)
        out.material = out.pawns + out.non_pawn_material
        out.bishop_pair = on_both_colours(us.bishops)
        out.rook_pair = out.rooks >= 2
        out.lone_king = us.men == us.king
        bishop_and_knight = (us.bishops != EMPTY) & (us.knights != EMPTY)
        out.mating_material = (us.majors != EMPTY) | out.bishop_pair | bishop_and_knight

        pawns = out.pawns - popcount(them.pawns)  # our surplus of each kind
        knights = out.knights - popcount(them.knights)
        bishops = out.bishops - popcount(them.bishops)
        rooks = out.rooks - popcount(them.rooks)
        queens = out.queens - popcount(them.queens)
        minors = knights + bishops
        out.exchange_up = (rooks > 0) & (minors < 0)
        out.queen_for_pieces = (queens > 0) & (rooks + minors < 0)
        out.bishop_for_knight = (bishops > 0) & (knights < 0)
        out.piece_for_pawns = (minors > 0) & (rooks + queens == 0) & (pawns < 0)
        out.material_gap = abs(pawns + out.non_pawn_material - non_pawn_material(them))
        one_each = (out.bishops == 1) & (bishops == 0)
        out.opposite_coloured_bishops = one_each & on_both_colours(us.bishops | them.bishops)
