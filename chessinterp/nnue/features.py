"""The net's inputs (HalfKAv2_hm): one feature per piece, seen from each king."""

import numpy as np

from chessinterp.arrays import Array, Ints
from chessinterp.boards.batch import BLACK, KINGS, WHITE, Boards
from chessinterp.boards.fen import MAX_PIECES
from chessinterp.nnue.net import FEATURES, KING_BUCKETS, PLANES, Net
from chessinterp.nnue.units import Unit

PLANE_NAMES = (
    *(
        f"{side} {piece}"
        for piece in ("pawn", "knight", "bishop", "rook", "queen")
        for side in ("own", "their")
    ),
    "king",
)


def king_bucket(square: Ints) -> Ints:
    """For a king's square in the net's frame, where it stands on files e to h."""
    return 4 * (7 - (square >> 3)) + 7 - (square & 7)


def factor_weights(net: Net, factor: Unit) -> Array:
    """int16[KING_BUCKETS, PLANES, 64], in the net's frame: own side below, own king on e to h."""
    return net.weights[:, factor.index].reshape(KING_BUCKETS, PLANES, 64)


def active_features(boards: Boards) -> Ints:
    """int64[n, 2, MAX_PIECES], mover first, padded with FEATURES."""
    n = len(boards)
    bits = np.unpackbits(boards.bitboards.view(np.uint8), axis=1, bitorder="little")
    squares = bits.view(np.bool_).reshape(n, 8, 64)
    row, piece, square = np.nonzero(squares[:, :WHITE])
    slot = np.arange(len(row)) - np.searchsorted(row, np.arange(n))[row]
    features = np.full((n, 2, MAX_PIECES), FEATURES)
    for side, white in enumerate((boards.white_to_move, ~boards.white_to_move)):
        own = squares[np.arange(n), np.where(white, WHITE, BLACK)]
        king = (own & squares[:, KINGS]).argmax(axis=1)
        flip = np.where(white, 0, 56) ^ np.where(king & 7 < 4, 7, 0)
        plane = np.minimum(2 * piece + ~own[row, square], PLANES - 1)
        first = king_bucket(king ^ flip) * PLANES * 64
        features[row, side, slot] = first[row] + 64 * plane + (square ^ flip[row])
    return features
