"""What is attacked, and the tactical motifs. Whose move it is plays no part."""

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import KNIGHT_ATTACKS, PAWN_ATTACKS, bishop_attacks, rook_attacks
from chessinterp.boards.bits import EMPTY, Bitboard, bit, lowest_square, popcount, without_lowest
from chessinterp.compiled import compiled
from chessinterp.concepts.geometry import backward, beside, forward
from chessinterp.concepts.survey import MINOR_VALUE, QUEEN_VALUE, ROOK_VALUE, Army, Values

_BETWEEN = np.array([[chess.between(a, b) for b in range(64)] for a in range(64)], np.uint64)


@compiled
def _shields(king: Bitboard, attacker: Army, occupied: Bitboard) -> Bitboard:
    """The men of either side that alone stand between a king and one of the attacker's lines."""
    square = lowest_square(king)
    snipers = rook_attacks(square, king) & attacker.majors
    snipers |= bishop_attacks(square, king) & (attacker.bishops | attacker.queens)
    shields = EMPTY
    while snipers:
        blockers = _BETWEEN[square, lowest_square(snipers)] & occupied
        if popcount(blockers) == 1:
            shields |= blockers
        snipers = without_lowest(snipers)
    return shields


@compiled
def _line_attacks(us: Army, square: int, occupied: Bitboard) -> Bitboard:
    attacks = EMPTY
    if bit(square) & us.majors:
        attacks |= rook_attacks(square, occupied)
    if bit(square) & ~us.rooks:
        attacks |= bishop_attacks(square, occupied)
    return attacks


@compiled
def _motifs(us: Army, them: Army, out: Values) -> None:
    occupied, targets = us.men | them.men, them.pieces | them.king
    out.forks = out.skewers = out.batteries = 0
    men = us.pieces | us.pawns & beside(backward(targets))
    while men:
        square = lowest_square(men)
        if bit(square) & us.pawns:
            attacks = PAWN_ATTACKS[1, square]
        elif bit(square) & us.knights:
            attacks = KNIGHT_ATTACKS[square]
        else:
            attacks = _line_attacks(us, square, occupied)
            out.batteries += (bit(square) & us.queens == EMPTY) & (attacks & us.queens != EMPTY)
            if attacks & targets:
                beyond = _line_attacks(us, square, occupied & ~(attacks & targets)) & ~attacks
                out.skewers += beyond & (them.majors | them.king) != EMPTY
        out.forks += popcount(attacks & targets) >= 2
        men = without_lowest(men)


@compiled
def _material_en_prise(us: Army, them: Army) -> int:
    hanging = them.attacks & ~us.attacks
    if us.queens & (hanging | them.pawn_attacks | them.minor_attacks | them.rook_attacks):
        return QUEEN_VALUE
    if us.rooks & (hanging | them.pawn_attacks | them.minor_attacks):
        return ROOK_VALUE
    if us.minors & (hanging | them.pawn_attacks):
        return MINOR_VALUE
    return 1 if us.pawns & hanging else 0


@compiled
def measure(ours: Array, theirs: Array, values: Array) -> None:
    for row in range(len(values)):
        us, them, out = ours[row], theirs[row], values[row]
        occupied = us.men | them.men
        out.hanging_pieces = popcount(us.pieces & them.attacks & ~us.attacks)
        out.hanging_pawns = popcount(us.pawns & them.attacks & ~us.attacks)
        out.loose_pieces = popcount(us.pieces & ~us.attacks)
        out.attacked_pieces = popcount(us.pieces & them.attacks)
        out.attacked_queen = us.queens & them.attacks != EMPTY
        out.material_en_prise = _material_en_prise(us, them)
        out.pinned_men = popcount(us.men & _shields(us.king, them, occupied))
        out.pawn_threats = popcount(them.pieces & us.pawn_attacks)
        out.minor_threats = popcount(them.majors & us.minor_attacks)
        pushed = forward(us.pawns) & ~occupied
        out.pawn_push_threats = popcount(them.pieces & beside(forward(pushed)))
        out.discovered_checks = popcount(us.men & _shields(them.king, us, occupied))
        _motifs(us, them, out)
