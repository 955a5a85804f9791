"""One id for all the positions that the net cannot tell apart."""

import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.boards.batch import BLACK, KINGS, WHITE, Boards
from chessinterp.boards.bits import EMPTY, Bitboard, flip_files, flip_ranks
from chessinterp.compiled import compiled

_QUEENSIDE = np.uint64(0x0F0F_0F0F_0F0F_0F0F)


def position_ids(boards: Boards) -> Array:
    """A 64-bit hash, uint64[n], that colour-swapped and mirrored positions share.

    Castling rights, en passant and the move counters play no part, as in the net. Ids are stored
    in warehouses, so this function must never change.
    """
    return _position_ids(boards.bitboards, boards.white_to_move)


@compiled
def _mix(value: Bitboard) -> Bitboard:
    """The SplitMix64 step: each input bit affects every output bit."""
    value += np.uint64(0x9E37_79B9_7F4A_7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58_476D_1CE4_E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D0_49BB_1331_11EB)
    return value ^ (value >> np.uint64(31))


@compiled
def _position_ids(bitboards: Array, white_to_move: Bools) -> Array:
    ids = np.empty(len(bitboards), np.uint64)
    for row in range(len(bitboards)):
        mover = bitboards[row, WHITE if white_to_move[row] else BLACK]
        mirrored = (bitboards[row, KINGS] & mover & _QUEENSIDE) != EMPTY
        digest = EMPTY
        for column in range(WHITE + 1):
            bitboard = bitboards[row, column] if column < WHITE else mover
            if not white_to_move[row]:
                bitboard = flip_ranks(bitboard)
            digest = _mix(digest ^ (flip_files(bitboard) if mirrored else bitboard))
        ids[row] = digest
    return ids
