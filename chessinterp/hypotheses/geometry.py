"""The pieces, regions and scales that scorers may name, in plain python-chess.

Squares are named as if we were White and the chosen king stood on files e to h. The net sees the
board in the same way: it flips the ranks for Black, and the files for a king on the queenside.
"""

import re
from collections.abc import Callable
from functools import lru_cache

import chess

SIDES = ("our", "their", "all")
KINDS: dict[str, tuple[int, ...]] = {
    "pawns": (chess.PAWN,),
    "knights": (chess.KNIGHT,),
    "bishops": (chess.BISHOP,),
    "rooks": (chess.ROOK,),
    "queens": (chess.QUEEN,),
    "king": (chess.KING,),
    "minors": (chess.KNIGHT, chess.BISHOP),
    "majors": (chess.ROOK, chess.QUEEN),
    "pieces": (chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN),
    "men": (chess.PAWN, chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN),
}
PIECE_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
WHOLE_BOARD = "board"
OFFSETS = range(-7, 8)  # of a file or rank from a king's
SCALE_BITS = 3  # a scale runs from 0 to 7

# What a square is worth, from its file and rank, both counted from 0.
FIXED: dict[str, Callable[[int, int], int]] = {
    WHOLE_BOARD: lambda file, rank: True,
    "rim": lambda file, rank: file in (0, 7) or rank in (0, 7),
    "rook files": lambda file, rank: file in (0, 7),
    "light squares": lambda file, rank: (file + rank) % 2 == 1,
    "dark squares": lambda file, rank: (file + rank) % 2 == 0,
    "a1-h8 diagonal": lambda file, rank: file == rank,
    "h1-a8 diagonal": lambda file, rank: file + rank == 7,
    "height": lambda file, rank: rank,
    "depth": lambda file, rank: 7 - rank,
    "centrality": lambda file, rank: min(file, 7 - file, rank, 7 - rank),
    "centre distance": lambda file, rank: 3 - min(file, 7 - file, rank, 7 - rank),
}
# The same from its offset to the king: files towards that king's edge, ranks as its pawns move.
KING_RELATIVE: dict[str, Callable[[int, int], int]] = {
    "next to king": lambda aside, ahead: max(abs(aside), abs(ahead)) <= 1,
    "within 2 of king": lambda aside, ahead: max(abs(aside), abs(ahead)) <= 2,
    "within 3 of king": lambda aside, ahead: max(abs(aside), abs(ahead)) <= 3,
    "beyond 2 of king": lambda aside, ahead: max(abs(aside), abs(ahead)) > 2,
    "beyond 3 of king": lambda aside, ahead: max(abs(aside), abs(ahead)) > 3,
    "king's file": lambda aside, ahead: aside == 0,
    "king's rank": lambda aside, ahead: ahead == 0,
    "king's diagonals": lambda aside, ahead: abs(aside) == abs(ahead),
    "king's three files": lambda aside, ahead: abs(aside) <= 1,
    "off king's three files": lambda aside, ahead: abs(aside) > 1,
    "king's shield": lambda aside, ahead: abs(aside) <= 1 and 1 <= ahead <= 2,
    "just before king": lambda aside, ahead: abs(aside) <= 1 and ahead == 1,
    "ahead of king": lambda aside, ahead: ahead > 0,
    "level with or behind king": lambda aside, ahead: ahead <= 0,
    "behind king": lambda aside, ahead: ahead < 0,
    "edge side of king": lambda aside, ahead: aside > 0,
    "centre side of king": lambda aside, ahead: aside < 0,
    "king closeness": lambda aside, ahead: 7 - max(abs(aside), abs(ahead)),
    "king distance": lambda aside, ahead: max(abs(aside), abs(ahead)),
    "file distance": lambda aside, ahead: abs(aside),
}
SCALES = (
    "height",
    "depth",
    "centrality",
    "centre distance",
    "king closeness",
    "king distance",
    "file distance",
)

_RECTANGLE = re.compile(r"([a-h])([1-8])(?:-([a-h])([1-8]))?")
_CACHED_REGIONS = 4096


def parse_pieces(pieces: str) -> tuple[str, str]:
    """The side and the kind in words such as "their rooks"."""
    side, _, kind = pieces.partition(" ")
    kind = kind if kind in KINDS else kind + "s"
    if side not in SIDES or kind not in KINDS:
        raise ValueError(f"{pieces!r} is not one of {SIDES} followed by one of {tuple(KINDS)}")
    return side, kind


def rectangle(region: str) -> tuple[range, range] | None:
    """The files and ranks of "f2-h3" or "g2", counted from 0; None for any other text."""
    match = _RECTANGLE.fullmatch(region)
    if match is None:
        return None
    files = sorted(chess.FILE_NAMES.index(name) for name in (match[1], match[3] or match[1]))
    ranks = sorted(int(name) - 1 for name in (match[2], match[4] or match[2]))
    return range(files[0], files[1] + 1), range(ranks[0], ranks[1] + 1)


def rectangle_name(files: range, ranks: range) -> str:
    first = chess.square_name(chess.square(files[0], ranks[0]))
    last = chess.square_name(chess.square(files[-1], ranks[-1]))
    return first if first == last else f"{first}-{last}"


def fixed_worth(region: str) -> list[int]:
    """Each square's worth in a region or scale that does not move with the king."""
    if region in FIXED:
        return [int(FIXED[region](square & 7, square >> 3)) for square in chess.SQUARES]
    sides = rectangle(region)
    if sides is None:
        names = ", ".join(map(repr, [*FIXED, *KING_RELATIVE]))
        raise ValueError(f"{region!r} is not a square, a block such as 'f2-h3', or one of {names}")
    return [int(square & 7 in sides[0] and square >> 3 in sides[1]) for square in chess.SQUARES]


def _planes(worth: list[int]) -> tuple[int, ...]:
    return tuple(
        sum(1 << square for square in chess.SQUARES if worth[square] >> plane & 1)
        for plane in range(max(max(worth).bit_length(), 1))
    )


@lru_cache(maxsize=_CACHED_REGIONS)
def region_masks(region: str, king: str) -> tuple[tuple[int, ...], ...]:
    """For White and each square of the king, bitboards of the binary digits of each square's worth.

    A region has one digit, a scale up to SCALE_BITS.
    """
    if king not in SIDES[:2]:
        raise ValueError(f"king must be 'our' or 'their', not {king!r}")
    if region not in KING_RELATIVE:
        planes = _planes(fixed_worth(region))
        mirrored = tuple(map(chess.flip_horizontal, planes))
        return tuple(planes if square & 4 else mirrored for square in chess.SQUARES)
    return _moving_masks(KING_RELATIVE[region], forward=1 if king == "our" else -1)


def _moving_masks(worth: Callable[[int, int], int], forward: int) -> tuple[tuple[int, ...], ...]:
    """Cut from one board of 15 × 15 squares with the king in its middle. Each scorer's process
    pays for this again, and a loop over 64 × 64 squares would take longer than most scorers."""
    table = [[worth(aside, forward * up) for aside in OFFSETS] for up in OFFSETS]
    by_plane = []
    for plane in range(int(max(map(max, table))).bit_length()):
        rows = [sum((value >> plane & 1) << at for at, value in enumerate(row)) for row in table]
        strips = {  # by the king's file: 15 ranks of 8 files
            file: int.from_bytes(bytes(row >> (7 - file) & 0xFF for row in rows), "little")
            for file in range(4, 8)
        }
        masks = [0] * 64
        for rank in range(8):
            for file, strip in strips.items():
                mask = masks[8 * rank + file] = strip >> 8 * (7 - rank) & chess.BB_ALL
                masks[8 * rank + 7 - file] = chess.flip_horizontal(mask)
        by_plane.append(masks)
    return tuple(zip(*by_plane, strict=True))
