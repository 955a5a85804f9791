"""The pawns: which can run, which are weak, and how they stand together."""

from chessinterp.arrays import Array
from chessinterp.boards.bits import (
    ONE,
    Bitboard,
    bit,
    highest_square,
    lowest_square,
    popcount,
    without_lowest,
)
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import (
    CENTRAL_FILES,
    DISTANCE,
    FIRST_RANK,
    ROOK_FILES,
    SECOND_RANK,
    SEVENTH_RANK,
    advancement,
    ahead,
    backward,
    behind,
    beside,
    file_count,
    files_of,
    forward,
)
from chessinterp.concepts.survey import Army, Values

_LAST_RANK_START = 56
_MOST_MOVES_TO_PROMOTE = 5  # thanks to the double step


@compiled
def _runaways(passers: Bitboard, king: int) -> int:
    count = 0
    while passers:
        square = lowest_square(passers)
        moves = min(7 - (square >> 3), _MOST_MOVES_TO_PROMOTE)
        count += DISTANCE[king, _LAST_RANK_START + (square & 7)] > moves + 1
        passers = without_lowest(passers)
    return count


@compiled
def _candidates(pawns: Bitboard, us: Army, them: Army) -> int:
    count = 0
    while pawns:
        sides = beside(bit(lowest_square(pawns)))
        count += popcount(us.pawns & (sides | behind(sides))) >= popcount(them.pawns & ahead(sides))
        pawns = without_lowest(pawns)
    return count


@compiled
def _passers(us: Army, them: Army, out: Values) -> None:
    passers = us.pawns & ~behind(them.pawns | beside(them.pawns))
    out.passed_pawns = popcount(passers)
    out.passer_advancement = advancement(passers)
    out.leading_passer_rank = highest_square(passers) >> 3 if passers else 0
    out.protected_passers = popcount(passers & us.pawn_attacks)
    out.connected_passers = popcount(passers & beside(files_of(passers)))
    out.blockaded_passers = popcount(forward(passers) & them.men)
    out.runaway_passers = _runaways(passers, lowest_square(them.king))
    out.escorted_passers = popcount(passers & us.king_attacks)
    out.rooks_behind_passers = popcount(us.rooks & behind(passers))
    unopposed = us.pawns & ~behind(us.pawns | them.pawns)
    out.candidate_passers = _candidates(unopposed & ~passers, us, them)


@compiled
def _shape(us: Army, them: Army, out: Values) -> None:
    files, sides = files_of(us.pawns), beside(us.pawns)
    left_behind = us.pawns & beside(files) & ~(sides | ahead(sides))
    out.isolated_pawns = popcount(us.pawns & ~beside(files))
    out.doubled_pawns = popcount(us.pawns & behind(us.pawns))
    out.backward_pawns = popcount(left_behind & backward(them.pawn_attacks))
    occupied_files = files & FIRST_RANK
    out.pawn_islands = popcount(occupied_files & ~(occupied_files >> ONE))
    out.chained_pawns = popcount(us.pawns & us.pawn_attacks)
    out.phalanx_pawns = popcount(us.pawns & sides)


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        _passers(us, them, out)
        _shape(us, them, out)
        out.pawn_advancement = advancement(us.pawns) - popcount(us.pawns)
        out.unmoved_pawns = popcount(us.pawns & SECOND_RANK)
        out.pawns_on_seventh = popcount(us.pawns & SEVENTH_RANK)
        out.central_pawns = popcount(us.pawns & CENTRAL_FILES)
        out.rook_pawns = popcount(us.pawns & ROOK_FILES)
        out.king_wing_pawns = popcount(us.pawns & us.king_wing)
        far_wing = ~them.king_wing
        out.outside_majority = popcount(us.pawns & far_wing) > popcount(them.pawns & far_wing)
        out.pawn_tension = popcount(us.pawns & them.pawn_attacks | them.pawns & us.pawn_attacks)
        out.rammed_pawns = popcount(forward(us.pawns) & them.pawns)
        out.open_files = 8 - file_count(us.pawns | them.pawns)
