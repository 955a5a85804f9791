"""A factor's biggest input weights, reduced to what can be said in a few lines."""

from typing import NamedTuple

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.batch import Boards
from chessinterp.nnue.features import active_features, factor_weights, king_bucket
from chessinterp.nnue.net import FEATURES, KING_BUCKETS, PLANES, Net
from chessinterp.nnue.units import Unit

MIN_OCCURRENCES = 10  # the weight of a feature that hardly occurs explains nothing
SQUARES_PER_END = 3
WEIGHTS_PER_KING_SQUARE = 5
KING_SQUARES = 3

# The net's planes, with the one that both kings share split in two. Ours are white.
_PIECES = [chess.Piece(kind, colour) for kind in chess.PIECE_TYPES for colour in chess.COLORS]
_KING_SQUARES = np.array([square for square in chess.SQUARES if square & 7 >= chess.E1])
_KING_OF_BUCKET = _KING_SQUARES[np.argsort(king_bucket(_KING_SQUARES))]


class Weight(NamedTuple):
    piece: chess.Piece
    square: chess.Square
    value: float


class PieceWeights(NamedTuple):
    """Averaged over the squares of our king, as often as it stands on each."""

    piece: chess.Piece
    typical: float
    highest: list[Weight]
    lowest: list[Weight]


class KingWeights(NamedTuple):
    king: chess.Piece
    square: chess.Square
    biggest: list[Weight]


class Digest(NamedTuple):
    factor: str
    bias: int
    by_piece: list[PieceWeights]
    by_king: list[KingWeights]


def weight_digest(net: Net, factor: Unit, boards: Boards) -> Digest:
    """`boards` say how often each feature occurs."""
    occurrences = np.bincount(active_features(boards).ravel(), minlength=FEATURES)[:FEATURES]
    counts = _kings_apart(occurrences.reshape(KING_BUCKETS, PLANES, 64))
    weights = _kings_apart(factor_weights(net, factor)).astype(np.float64)
    by_piece = [
        _piece_weights(piece, weights[:, plane], counts[:, plane])
        for plane, piece in enumerate(_PIECES)
        if counts[:, plane].sum(axis=0).max() >= MIN_OCCURRENCES
    ]
    usual = np.argsort(-counts.sum(axis=(1, 2)), kind="stable")[:KING_SQUARES]
    by_king = [_king_weights(bucket, weights[bucket], counts[bucket]) for bucket in usual]
    return Digest(factor.name, int(net.biases[factor.index]), by_piece, by_king)


def _kings_apart(table: Array) -> Array:
    """[KING_BUCKETS, PLANES, 64] to [KING_BUCKETS, len(_PIECES), 64]."""
    is_ours = _KING_OF_BUCKET[:, None, None] == np.arange(64)
    kings = table[:, -1:]
    return np.concatenate([table[:, :-1], kings * is_ours, kings * ~is_ours], axis=1)


def _piece_weights(piece: chess.Piece, weights: Array, counts: Array) -> PieceWeights:
    totals, seen = (weights * counts).sum(axis=0), counts.sum(axis=0)
    common = np.flatnonzero(seen >= MIN_OCCURRENCES).tolist()
    ranked = [Weight(piece, square, totals[square] / seen[square]) for square in common]
    ranked.sort(key=lambda weight: weight.value)
    ends = ranked[::-1][:SQUARES_PER_END], ranked[:SQUARES_PER_END]
    return PieceWeights(piece, totals.sum() / seen.sum(), *ends)


def _king_weights(bucket: int, weights: Array, counts: Array) -> KingWeights:
    common = np.argwhere(counts >= MIN_OCCURRENCES).tolist()
    ranked = [Weight(_PIECES[plane], square, weights[plane, square]) for plane, square in common]
    ranked.sort(key=lambda weight: -abs(weight.value))
    king = chess.Piece(chess.KING, chess.WHITE)
    return KingWeights(king, int(_KING_OF_BUCKET[bucket]), ranked[:WEIGHTS_PER_KING_SQUARE])
