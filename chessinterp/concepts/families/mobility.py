"""How freely the men can move. Pins and checks are ignored."""

import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import piece_attacks
from chessinterp.boards.batch import BISHOPS, KNIGHTS, QUEENS, ROOKS
from chessinterp.boards.bits import EMPTY, RANKS, Bitboard, lowest_square, popcount, without_lowest
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import ahead, forward
from chessinterp.concepts.survey import Army, Values

# As plain ints they would be literals, and numba would compile `_count_moves` once for each.
_KNIGHT, _BISHOP, _ROOK, _QUEEN = np.array([KNIGHTS, BISHOPS, ROOKS, QUEENS])


@compiled
def _count_moves(piece: int, squares: Bitboard, us: Army, them: Army, out: Values) -> int:
    """The mobility of one kind of piece. Adds its share to the counts over all kinds."""
    mobility = 0
    while squares:
        square = lowest_square(squares)
        moves = piece_attacks(piece, square, us.men | them.men) & ~us.men
        mobility += popcount(moves)
        out.safe_mobility += popcount(moves & ~them.attacks)
        out.restricted_pieces += moves & ~them.attacks == EMPTY
        out.forward_mobility += popcount(moves & ahead(RANKS[square >> 3]))
        squares = without_lowest(squares)
    out.mobility += mobility
    return mobility


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        out.mobility = out.safe_mobility = out.restricted_pieces = out.forward_mobility = 0
        out.knight_mobility = _count_moves(_KNIGHT, us.knights, us, them, out)
        out.bishop_mobility = _count_moves(_BISHOP, us.bishops, us, them, out)
        out.rook_mobility = _count_moves(_ROOK, us.rooks, us, them, out)
        out.queen_mobility = _count_moves(_QUEEN, us.queens, us, them, out)
        out.king_mobility = popcount(us.king_attacks & ~us.men & ~them.attacks)
        out.mobile_pawns = popcount(forward(us.pawns) & ~(us.men | them.men))
