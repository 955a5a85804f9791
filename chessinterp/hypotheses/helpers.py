"""Functions that every scorer may call, so that it reads well. docs/formulas.md lists the names.

A bad name raises ValueError, which the sandbox reports as the scorer's mistake.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter

import chess

from chessinterp.hypotheses.geometry import (
    KINDS,
    PIECE_VALUES,
    SCALES,
    WHOLE_BOARD,
    parse_pieces,
    region_masks,
)

_CACHED_QUERIES = 4096
_BITBOARD_OF: dict[str, Callable[[chess.Board], int]] = {
    **{kind: attrgetter(kind) for kind in ("pawns", "knights", "bishops", "rooks", "queens")},
    "king": attrgetter("kings"),
    "minors": lambda board: board.knights | board.bishops,
    "majors": lambda board: board.rooks | board.queens,
    "pieces": lambda board: board.occupied ^ board.kings ^ board.pawns,
    "men": lambda board: board.occupied ^ board.kings,
}
# A kind's bitboard, its colour (None for both), the king's colour, and masks by the king's square.
_Query = tuple[Callable[[chess.Board], int], bool | None, bool, tuple[tuple[int, ...], ...]]


@lru_cache(maxsize=_CACHED_QUERIES)
def _query(perspective: bool, pieces: str, region: str, king: str, scale: bool) -> _Query:
    side, kind = parse_pieces(pieces)
    if scale != (region in SCALES):
        raise ValueError(f"{region!r}: graded() takes one of {SCALES}, and count() a region")
    masks = region_masks(region, king)
    if not perspective:
        flipped = {planes: tuple(map(chess.flip_vertical, planes)) for planes in set(masks)}
        masks = tuple(flipped[masks[chess.square_mirror(square)]] for square in chess.SQUARES)
    colours = {"our": bool(perspective), "their": not perspective}
    return _BITBOARD_OF[kind], colours.get(side), colours[king], masks


def count(
    board: chess.Board, perspective: bool, pieces: str, region: str = WHOLE_BOARD, king: str = "our"
) -> int:
    """How many of `pieces` stand in `region`: count(board, perspective, "their rooks", "a1-h2").

    `pieces` is "our", "their" or "all", then pawns, knights, bishops, rooks, queens, king, minors,
    majors, pieces (no pawns or king) or men (all but the king). `region` is a square, a block such
    as "f2-h3", or a name such as "within 2 of king", "king's shield" or "king's three files".
    Squares are named as if we were White and `king` ("our" or "their") stood on files e to h.
    """
    bitboard_of, colour, king_colour, masks = _query(perspective, pieces, region, king, False)
    colours = board.occupied_co
    mask = masks[(board.kings & colours[king_colour]).bit_length() - 1][0] & bitboard_of(board)
    return (mask if colour is None else mask & colours[colour]).bit_count()


def material(
    board: chess.Board, perspective: bool, pieces: str, region: str = WHOLE_BOARD, king: str = "our"
) -> int:
    """Like count, with a pawn worth 1, a knight or bishop 3, a rook 5 and a queen 9."""
    bitboard_of, colour, king_colour, masks = _query(perspective, pieces, region, king, False)
    colours = board.occupied_co
    mask = masks[(board.kings & colours[king_colour]).bit_length() - 1][0] & bitboard_of(board)
    if colour is not None:
        mask &= colours[colour]
    return (
        (mask & board.pawns).bit_count()
        + _KNIGHT * (mask & board.knights).bit_count()
        + _BISHOP * (mask & board.bishops).bit_count()
        + _ROOK * (mask & board.rooks).bit_count()
        + _QUEEN * (mask & board.queens).bit_count()
    )


_KNIGHT, _BISHOP, _ROOK, _QUEEN = (PIECE_VALUES[piece] for piece in KINDS["pieces"])


def graded(
    board: chess.Board, perspective: bool, pieces: str, scale: str, king: str = "our"
) -> int:
    """The sum over `pieces` of a scale: graded(board, perspective, "our pawns", "height").

    Scales: "height" (ranks from our back rank), "depth" (from theirs), "centrality" (0 on the rim
    to 3), "centre distance", and, to `king`, "king distance", "king closeness" (7 minus that) and
    "file distance".
    """
    bitboard_of, colour, king_colour, masks = _query(perspective, pieces, scale, king, True)
    colours = board.occupied_co
    chosen = bitboard_of(board) if colour is None else bitboard_of(board) & colours[colour]
    total = 0
    for mask in masks[(board.kings & colours[king_colour]).bit_length() - 1][::-1]:
        total = 2 * total + (chosen & mask).bit_count()
    return total


def clip(value: float, low: float, high: float) -> float:
    """`value`, but no less than `low` and no more than `high`."""
    return low if value < low else high if value > high else value


HELPERS: dict[str, object] = {"count": count, "material": material, "graded": graded, "clip": clip}
