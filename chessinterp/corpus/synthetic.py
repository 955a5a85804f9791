"""Synthetic positions: natural ones with random moves played or pieces taken off.

All chance is seeded by the natural position's id, so the same position always has the same
offspring, whichever file or batch it arrives in.
"""

from typing import Any

import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.attacks import PAWN_ATTACKS, king_is_attacked, piece_attacks
from chessinterp.boards.batch import (
    BLACK,
    CASTLING,
    CASTLING_ROOKS,
    EN_PASSANT,
    KINGS,
    NO_SQUARE,
    PAWNS,
    QUEENS,
    TURN,
    WHITE,
    Boards,
)
from chessinterp.boards.bits import BACK_RANKS, Bitboard, bit, nth_square, popcount
from chessinterp.boards.moves import piece_at, play
from chessinterp.compiled import compiled

PARENTS_ONE_IN = 9  # which makes a tenth of all positions synthetic
MAX_CHANGES = 4  # moves played or pieces removed

_DRAW_BITS = 12  # an id's bits give the kind, the number of changes and each change
_PIECE_BITS = 6


def synthesise(boards: Boards, ids: Array, natural: Bools) -> tuple[Ints, Boards, Bools]:
    """The rows that have an offspring, the offspring, and whether each lost pieces."""
    parents = np.flatnonzero(natural & (ids % PARENTS_ONE_IN == 0))
    seeds, kinds = np.divmod(ids[parents] // PARENTS_ONE_IN, 2)
    offspring, loses_pieces = boards[parents], kinds == 1
    valid = _change(offspring.bitboards, offspring.state, seeds.astype(np.int64), loses_pieces)
    return parents[valid], offspring[valid], loses_pieces[valid]


@compiled
def _remove_piece(position: Array, state: Array, draw: int) -> bool:
    removable = (position[WHITE] | position[BLACK]) & ~position[KINGS]
    if not removable:
        return False
    square = nth_square(removable, draw % popcount(removable))
    for column in range(len(position)):
        position[column] &= ~bit(square)
    for right in range(len(CASTLING_ROOKS)):
        if CASTLING_ROOKS[right] == square:
            state[CASTLING] &= ~(1 << right)
    state[EN_PASSANT] = NO_SQUARE
    return True


@compiled
def _targets(position: Array, white: bool, square: int) -> Bitboard:
    occupied, own = position[WHITE] | position[BLACK], position[WHITE if white else BLACK]
    piece = piece_at(position, square)
    if piece != PAWNS:
        return piece_attacks(piece, square, occupied) & ~own
    push = bit(square + (8 if white else -8)) & ~occupied
    return push | (PAWN_ATTACKS[1 if white else 0, square] & occupied & ~own)


@compiled
def _play_at_random(position: Array, state: Array, draw: int) -> bool:
    """A random piece to a random square: a tenth of the cost of listing the legal moves.

    It never castles, takes en passant, steps a pawn twice or promotes to less than a queen.
    """
    white = state[TURN] == 1
    movers = position[WHITE if white else BLACK]
    while movers:
        origin = nth_square(movers, draw % popcount(movers))
        movers &= ~bit(origin)
        targets = _targets(position, white, origin)
        if not targets:
            continue
        target = nth_square(targets, (draw >> _PIECE_BITS) % popcount(targets))
        promotes = position[PAWNS] & bit(origin) and bit(target) & BACK_RANKS
        move: Any = np.int16(origin + 64 * target + (4096 * QUEENS if promotes else 0))
        after, state_after = position.copy(), state.copy()
        play(after, state_after, move)
        if not king_is_attacked(after, white):
            _copy(after, position)
            _copy(state_after, state)
            return True
    return False


@compiled
def _copy(source: Array, target: Array) -> None:
    for column in range(len(source)):  # `target[:] = source` takes seconds to compile
        target[column] = source[column]


@compiled
def _change(bitboards: Array, states: Array, seeds: Array, loses_pieces: Bools) -> Bools:
    valid = np.empty(len(seeds), np.bool_)
    for row in range(len(seeds)):
        position, state, seed = bitboards[row], states[row], seeds[row]
        changed = False
        for _ in range(1 + seed % MAX_CHANGES):
            seed >>= _DRAW_BITS
            if loses_pieces[row]:
                changed |= _remove_piece(position, state, seed)
            else:
                changed |= _play_at_random(position, state, seed)
        valid[row] = changed and not king_is_attacked(position, state[TURN] == 0)
    return valid
