"""The shelter of our king, and our attack on theirs."""

from chessinterp.arrays import Array
from chessinterp.boards.attacks import bishop_attacks, piece_attacks, rook_attacks
from chessinterp.boards.batch import KNIGHTS
from chessinterp.boards.bits import EMPTY, ONE, Bitboard, lowest_square, popcount, without_lowest
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import (
    CENTRAL_FILES,
    DISTANCE,
    FIRST_RANK,
    LEFT_FLANK,
    MAX_DISTANCE,
    QUEENSIDE,
    RIGHT_FLANK,
    backward,
    beside,
    file_count,
    files_of,
    forward,
    grown,
)
from chessinterp.concepts.survey import Army, Values

_STORM_RANKS = 4


@compiled
def _closeness(squares: Bitboard, target: int) -> int:
    total = 0
    while squares:
        total += MAX_DISTANCE - DISTANCE[target, lowest_square(squares)]
        squares = without_lowest(squares)
    return total


@compiled
def _shelter(us: Army, them: Army, out: Values) -> None:
    king, occupied = lowest_square(us.king), us.men | them.men
    front = forward(us.king | beside(us.king))
    lines = rook_attacks(king, occupied) | bishop_attacks(king, occupied)
    out.pawn_shield = popcount(us.pawns & (front | forward(front)))
    out.king_open_files = file_count((us.king | beside(us.king)) & ~files_of(us.pawns))
    out.king_exposure = popcount(lines & ~occupied)
    out.king_defenders = popcount(us.pieces & grown(us.king_attacks))
    out.king_weak_squares = popcount(us.king_attacks & them.attacks & ~us.non_king_attacks)
    reached, out.king_pawn_distance = us.king, 0
    while not reached & us.pawns and out.king_pawn_distance <= MAX_DISTANCE:
        reached = grown(reached)
        out.king_pawn_distance += 1

    at_home = us.king & FIRST_RANK != EMPTY
    # The squares between the king and its corner have lower numbers on the queenside.
    lower = us.king - ONE
    corner = FIRST_RANK & (lower if us.king & QUEENSIDE else ~lower)
    out.castled_king = at_home & (us.king & CENTRAL_FILES == EMPTY) & (us.rooks & corner == EMPTY)
    no_flight = front & ~us.men & ~them.attacks == EMPTY
    unguarded = us.majors & FIRST_RANK == EMPTY
    out.weak_back_rank = at_home & no_flight & unguarded & (them.majors != EMPTY)


@compiled
def _attack(us: Army, them: Army, out: Values) -> None:
    king, occupied = lowest_square(them.king), us.men | them.men
    checks, out.king_attackers = EMPTY, 0
    for piece, squares in enumerate((us.knights, us.bishops, us.rooks, us.queens), KNIGHTS):
        checking = piece_attacks(piece, king, occupied)
        while squares:
            attacks = piece_attacks(piece, lowest_square(squares), occupied)
            out.king_attackers += attacks & (them.king | them.king_attacks) != EMPTY
            checks |= attacks & checking
            squares = without_lowest(squares)
    out.safe_checks = popcount(checks & ~us.men & ~them.attacks)
    out.king_zone_pressure = popcount(us.attacks & grown(them.king_attacks))
    out.queen_tropism = _closeness(us.queens, king)
    out.knight_tropism = _closeness(us.knights, king)
    abreast, approach = them.king | beside(them.king), EMPTY
    for _ in range(_STORM_RANKS):
        approach = backward(approach | abreast)
    out.pawn_storm = popcount(us.pawns & approach)
    out.majors_facing_king = popcount(us.majors & files_of(abreast))


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        _shelter(us, them, out)
        _attack(us, them, out)
        kings = us.king | them.king
        out.opposite_wing_kings = (kings & LEFT_FLANK != EMPTY) & (kings & RIGHT_FLANK != EMPTY)
        out.king_distance = DISTANCE[lowest_square(us.king), lowest_square(them.king)]
