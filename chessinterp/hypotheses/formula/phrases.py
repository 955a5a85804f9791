"""Things in a chess player's words.

Wide regions are placed by a king, which holds on any board. Narrow ones read far better as squares,
and a sentence that names a square ends with SQUARES_NOTE.
"""

import chess

from chessinterp.concepts.catalog import BY_NAME
from chessinterp.hypotheses.formula.things import Thing
from chessinterp.hypotheses.geometry import WHOLE_BOARD, parse_pieces, rectangle, rectangle_name

SQUARES_NOTE = "[squares as for White, our king on the kingside]"
_NARROW = 2  # files

KIND_WORDS = {
    "pawns": "pawns",
    "knights": "knights",
    "bishops": "bishops",
    "rooks": "rooks",
    "queens": "queen",
    "king": "king",
    "minors": "minor pieces",
    "majors": "major pieces",
    "pieces": "pieces",
    "men": "pieces or pawns",
}
MATERIAL_WORDS = {"pieces": "non-pawn material", "men": "material"}

# By first and last file, with the chosen king on files e to h. {king} stands for that king.
FILE_WORDS = {
    "ah": "",
    "bg": "off the rook files",
    "cf": "on the four middle files",
    "de": "on the centre files",
    "eh": "on {king}'s side",
    "ad": "on the side opposite {king}",
    "fh": "on {king}'s flank",
    "ac": "on the flank opposite {king}",
    "ae": "off {king}'s flank",
    "dh": "off the flank opposite {king}",
    "gh": "on {king}'s two outer files",
    "ab": "on the two outer files opposite {king}",
    "af": "off {king}'s two outer files",
    "ch": "off the two outer files opposite {king}",
    "ag": "off {king}'s rook file",
    "bh": "off the rook file opposite {king}",
    "hh": "on {king}'s rook file",
    "gg": "on {king}'s knight file",
    "ff": "on {king}'s bishop file",
    "ee": "on {king}'s centre file",
    "aa": "on the rook file opposite {king}",
    "bb": "on the knight file opposite {king}",
    "cc": "on the bishop file opposite {king}",
    "dd": "on the centre file opposite {king}",
    "fg": "on {king}'s bishop or knight file",
    "ef": "on {king}'s centre or bishop file",
    "bc": "on the bishop or knight file opposite {king}",
    "cd": "on the centre or bishop file opposite {king}",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_RANK_WORDS = {
    (1, 8): "",
    (1, 1): "on our back rank",
    (8, 8): "on their back rank",
    (2, 2): "on our second rank",
    (7, 7): "on their second rank",
    (3, 3): "on our third rank",
    (6, 6): "on their third rank",
    (4, 4): "on our fourth rank",
    (5, 5): "on their fourth rank",
    (1, 2): "on our first two ranks",
    (7, 8): "on their first two ranks",
    (1, 3): "on our first three ranks",
    (6, 8): "on their first three ranks",
    (1, 4): "in our half",
    (5, 8): "in their half",
    (2, 8): "off our back rank",
    (1, 7): "off their back rank",
    (3, 8): "beyond our second rank",
    (1, 6): "beyond their second rank",
    (4, 8): "beyond our third rank",
    (1, 5): "beyond their third rank",
    (2, 7): "off both back ranks",
    (3, 6): "on the four middle ranks",
    (4, 5): "on the two middle ranks",
}
_PLACE_WORDS = {
    WHOLE_BOARD: "",
    "d4-e5": "in the centre",
    "c3-f6": "in the wider centre",
    "rim": "on the edge of the board",
    "rook files": "on the rook files",
    "height": "near their back rank",
    "depth": "near our back rank",
    "centrality": "near the centre",
    "centre distance": "far from the centre",
    "next to king": "next to {king}",
    "within 2 of king": "within two steps of {king}",
    "within 3 of king": "within three steps of {king}",
    "beyond 2 of king": "over two steps from {king}",
    "beyond 3 of king": "over three steps from {king}",
    "king's file": "on the same file as {king}",
    "king's rank": "on the same rank as {king}",
    "king's diagonals": "on a diagonal with {king}",
    "king's three files": "within one file of {king}",
    "off king's three files": "over one file from {king}",
    "king's shield": "in the two rows sheltering {king}",
    "just before king": "just in front of {king}",
    "ahead of king": "on ranks ahead of {king}",
    "level with or behind king": "level with or behind {king}",
    "behind king": "on ranks behind {king}",
    "edge side of king": "on the edge side of {king}",
    "centre side of king": "on the open side of {king}",
    "king closeness": "close to {king}",
    "king distance": "far from {king}",
    "file distance": "many files from {king}",
}
_BY_THEIR_CORNER = {  # h8, a dark square
    "dark squares": "on the colour of {king}'s corner",
    "light squares": "off the colour of {king}'s corner",
    "a1-h8 diagonal": "on the long diagonal to {king}'s corner",
    "h1-a8 diagonal": "on the long diagonal that misses {king}'s corner",
}


def names_squares(region: str, king: str) -> bool:
    if king != "our" or region in _PLACE_WORDS:
        return False
    sides = rectangle(region)
    return sides is None or len(sides[0]) <= _NARROW or _file_letters(sides[0]) not in FILE_WORDS


def _file_letters(files: range) -> str:
    return "abcdefgh"[files[0]] + "abcdefgh"[files[-1]]


def _square_phrase(region: str) -> str:
    sides = rectangle(region)
    if sides is None:
        return f"on the {region}"
    first, last = tuple(_file_letters(sides[0]))
    if len(sides[1]) < 8:
        return f"on {region.replace('-', ' or ' if len(sides[0]) * len(sides[1]) == 2 else '–')}"
    return f"on the {first}-file" if first == last else f"on files {first} to {last}"


def place_phrase(region: str, king: str) -> str:
    if names_squares(region, king):
        return _square_phrase(region)
    return _place_template(region).replace("{king}", f"{king} king")


def _place_template(region: str) -> str:
    if region in _PLACE_WORDS:
        return _PLACE_WORDS[region]
    if region in _BY_THEIR_CORNER:
        return _BY_THEIR_CORNER[region]
    sides = rectangle(region)
    assert sides is not None
    first, last = tuple(_file_letters(sides[0]))
    files = FILE_WORDS.get(
        first + last, f"on files {first} to {last} with {{king}} on the kingside"
    )
    return f"{_rank_phrase(sides[1][0] + 1, sides[1][-1] + 1)} {files}".strip()


def _rank_phrase(low: int, high: int) -> str:
    if (low, high) in _RANK_WORDS:
        return _RANK_WORDS[low, high]
    side, low, high = ("our", low, high) if low + high < 9 else ("their", 9 - high, 9 - low)
    link = "or" if high == low + 1 else "to"
    return f"on {side} {_ORDINALS[low - 1]} {link} {_ORDINALS[high - 1]} rank"


def subject_phrase(measure: str, pieces: str) -> str:
    side, kind = parse_pieces(pieces)
    owner = "either side's" if side == "all" else side
    if measure != "material":
        return f"{owner} {KIND_WORDS[kind]}"
    return f"{owner} {MATERIAL_WORDS.get(kind, f'material in {KIND_WORDS[kind]}')}"


def thing_phrase(thing: Thing) -> str:
    if thing.measure == "concept":
        return BY_NAME[thing.subject].phrase
    subject, region = subject_phrase(thing.measure, thing.subject), thing.region
    if thing.subject.endswith(" pawns") and names_squares(region, thing.king):
        region = _within_pawn_ranks(region)
    if thing.measure == "count" and region in chess.SQUARE_NAMES:
        subject = subject.replace("pieces or", "piece or").removesuffix("s")
    if thing.measure == "graded" and not thing.subject.endswith(" king"):
        subject += ", especially"  # such a sum grows with the number of pieces, wherever they are
    return f"{subject} {place_phrase(region, thing.king)}".strip()


def _within_pawn_ranks(region: str) -> str:
    """No pawn stands on a back rank, so "a1–a3" would puzzle where "a2 or a3" does not."""
    sides = rectangle(region)
    if sides is None or len(sides[1]) == 8:
        return region
    ranks = range(max(sides[1].start, 1), min(sides[1].stop, 7))
    return rectangle_name(sides[0], ranks) if ranks else region
