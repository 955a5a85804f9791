"""Every term that the search may choose, as small integers.

A candidate is a row (group, region, condition) that indexes GROUPS, REGIONS and CONDITION_NAMES. A
concept has the group CONCEPT, and its place among the coded concepts in place of a region.
"""

from functools import cache
from itertools import combinations, product

import numpy as np

from chessinterp.arrays import Array, Bools, Floats, Ints
from chessinterp.concepts.catalog import CODED
from chessinterp.hypotheses.formula.phrases import FILE_WORDS
from chessinterp.hypotheses.formula.things import CONDITIONS, Measure, Thing
from chessinterp.hypotheses.formula.view import mask_table, piece_weights
from chessinterp.hypotheses.geometry import (
    FIXED,
    KINDS,
    KING_RELATIVE,
    SCALE_BITS,
    SCALES,
    SIDES,
    WHOLE_BOARD,
    fixed_worth,
    rectangle,
    rectangle_name,
)

KINGS = SIDES[:2]
GROUPS: tuple[tuple[Measure, str], ...] = (
    *(("count", f"{side} {kind}") for side in KINGS for kind in KINDS),
    *(("count", f"all {kind}") for kind in KINDS if kind != "king"),
    *(("material", f"{side} {kind}") for side in KINGS for kind in ("pieces", "men")),
)
CONCEPT = len(GROUPS)
GROUP_WEIGHTS = np.array([piece_weights(Thing(*group)) for group in GROUPS])  # [groups, 12]

_SPANS = [range(start, stop) for start, stop in combinations(range(9), 2)]
# Only files that a sentence has words for.
_FILE_SPANS = [
    range(ord(first) - ord("a"), ord(last) - ord("a") + 1) for first, last in map(tuple, FILE_WORDS)
]
_BLOCKS = [
    rectangle_name(*sides) for sides in product(_FILE_SPANS, _SPANS) if sides != (range(8),) * 2
]
REGIONS: tuple[tuple[str, str], ...] = tuple(
    (region, king) for king in KINGS for region in (*FIXED, *KING_RELATIVE, *_BLOCKS)
)
_REGIONS_PER_KING = len(REGIONS) // len(KINGS)
_REGION_INDEX = {region: index for index, region in enumerate(REGIONS)}

CONDITION_NAMES: tuple[str | None, ...] = (None, *CONDITIONS)
ALWAYS = 0
# Our king on the whole board counts 1, and so stands for a condition alone.
ONE = GROUPS.index(("count", "our king")), _REGION_INDEX[WHOLE_BOARD, "our"]

# Stretches of files and ranks that have a name of their own. The first look at the board tries
# only these; other blocks are reached from them, an edge at a time.
_PLAIN_FILES = ("ah", "ad", "eh", "ac", "fh", "cf", "de", "ab", "gh", "aa", "hh")
_PLAIN_RANKS = (
    *("11", "22", "33", "44", "55", "66", "77", "88", "34", "45", "56", "36"),
    *("12", "13", "14", "15", "16", "17", "18", "28", "38", "48", "58", "68", "78"),
)
_PLAIN_BLOCKS = {
    f"{files[0]}{ranks[0]}-{files[1]}{ranks[1]}" for files in _PLAIN_FILES for ranks in _PLAIN_RANKS
}

# Parts of `wordiness`.
_EITHER_SIDE, _MIXED_KINDS, _A_CONCEPT = 1.5, 0.5, 1.5
_A_PLAIN_PLACE, _AN_ODD_PLACE, _SAID_TWICE = 0.5, 1.5, 10.0


def _is_plain(region: str) -> bool:
    return region in _PLAIN_BLOCKS or "-" not in region or rectangle(region) is None


def _repeats_our_frame(region: str, king: str) -> bool:
    """A region that looks the same in a mirror does not depend on whose king is chosen."""
    if king == "our" or region in KING_RELATIVE:
        return False
    worth = np.reshape(fixed_worth(region), (8, 8))
    return np.array_equal(worth, worth[:, ::-1])


class Tables:
    """What the compiled code and the search look up by region."""

    def __init__(self) -> None:
        self.masks = np.zeros((len(REGIONS), SCALE_BITS, 64), np.uint64)
        for index, region in enumerate(REGIONS):
            table = mask_table(*region)
            self.masks[index, : len(table)] = table
        self.digits = self.masks.any(axis=2).sum(axis=1)
        self.anchor = np.array([KINGS.index(king) for _, king in REGIONS])
        self.plain = np.array([_is_plain(region) for region, _ in REGIONS])
        self.allowed = _allowed()  # bool[groups, regions]
        self.repeated = np.array([_repeats_our_frame(*region) for region in REGIONS])
        self.allowed[:, self.repeated] = False


@cache
def tables() -> Tables:
    return Tables()


def _allowed() -> Bools:
    allowed = np.ones((len(GROUPS), len(REGIONS)), np.bool_)
    is_scale = np.array([region in SCALES for region, _ in REGIONS])
    is_colour = np.array([region.endswith(" squares") for region, _ in REGIONS])
    moves_with = {k: [king == k and r in KING_RELATIVE for r, king in REGIONS] for k in KINGS}
    for index, (measure, subject) in enumerate(GROUPS):
        side, kind = subject.split()
        if measure == "material":
            allowed[index, is_scale] = False
        if kind != "bishops":
            allowed[index, is_colour] = False
        if kind == "king":
            allowed[index, moves_with[side]] = False
            # A king's place in its own frame never lies on files a to d.
            allowed[index, _reaching_far_side(side)] = False
    allowed[GROUPS.index(("count", "their king")), ONE[1]] = False
    return allowed


def _reaching_far_side(king: str) -> list[int]:
    half = range(4)
    return [
        index
        for index, (region, anchor) in enumerate(REGIONS)
        if anchor == king and (sides := rectangle(region)) and sides[0].start in half
    ]


def neighbours(candidate: Ints, conditions: Ints) -> Ints:
    """Candidates that differ from one in a single respect."""
    group, region, condition = candidate.tolist()
    things = [ONE]
    if group != CONCEPT:
        known = tables()
        regions = [r % _REGIONS_PER_KING if known.repeated[r] else r for r in _nudged(region)]
        nearby = [(group, other) for other in regions]
        nearby += [(other, region) for other in _related_groups(group)]
        things += [thing for thing in nearby if known.allowed[thing]]
    found = [(group, region, other) for other in conditions.tolist()]
    return np.array(found + [(*thing, condition) for thing in things])


@cache
def _related_groups(group: int) -> tuple[int, ...]:
    """Groups that share a piece with this one, or are the same side's."""
    pieces = GROUP_WEIGHTS > 0
    sides = pieces.reshape(len(GROUPS), 2, -1).max(axis=2)
    related = (pieces & pieces[group]).any(axis=1) | (sides == sides[group]).all(axis=1)
    return tuple(np.flatnonzero(related).tolist())


@cache
def _nudged(index: int) -> tuple[int, ...]:
    """A block with one edge moved by a square or two, or seen from the other king."""
    region, king = REGIONS[index]
    found = [(region, KINGS[1 - KINGS.index(king)])]
    sides = (range(8), range(8)) if region == WHOLE_BOARD else rectangle(region)
    for axis, step in product(range(2), (-2, -1, 1, 2)) if sides else ():
        assert sides is not None
        old = sides[axis]
        for new in (range(old.start + step, old.stop), range(old.start, old.stop + step)):
            if new and new.start >= 0 and new.stop <= 8:
                moved = (new, sides[1]) if axis == 0 else (sides[0], new)
                name = WHOLE_BOARD if moved == (range(8),) * 2 else rectangle_name(*moved)
                found.append((name, king))
    return tuple(_REGION_INDEX[region] for region in found if region in _REGION_INDEX)


def unique(candidates: Ints) -> Ints:
    """Sorted, so that candidates with the same thing lie together."""
    shape = CONCEPT + 1, len(REGIONS), len(CONDITION_NAMES)
    keys = np.unique(np.ravel_multi_index(tuple(candidates.T), shape))
    return np.stack(np.unravel_index(keys, shape), axis=1)


def _group_wordiness(subject: str) -> float:
    side, kind = subject.split()
    return _EITHER_SIDE * (side == "all") + _MIXED_KINDS * (len(KINDS[kind]) > 1)


_GROUP_WORDINESS = np.array([*(_group_wordiness(subject) for _, subject in GROUPS), _A_CONCEPT])
# Placing a king under a condition on its own place says one thing twice. [groups, conditions]
_SAYS_TWICE = np.array(
    [
        [str(name).startswith(f"{subject} is") for name in CONDITION_NAMES]
        for _, subject in (*GROUPS, ("concept", "concept"))
    ]
)


def wordiness(candidates: Ints) -> Floats:
    """How much harder than "their pawns" each candidate is to take in. A condition counts 1."""
    group, region, condition = candidates.T
    placed: Array = (group != CONCEPT) & (region != ONE[1])
    place = np.where(tables().plain[region], _A_PLAIN_PLACE, _AN_ODD_PLACE)
    place = place + _SAID_TWICE * _SAYS_TWICE[group, condition]
    return _GROUP_WORDINESS[group] + (condition != ALWAYS) + placed * place


def spelled_out(candidate: Ints) -> tuple[Thing | None, str | None]:
    group, region, condition = candidate.tolist()
    if group == CONCEPT:
        return Thing("concept", CODED[region].name), CONDITION_NAMES[condition]
    if (group, region) == ONE:
        return None, CONDITION_NAMES[condition]
    measure, subject = GROUPS[int(group)]
    if REGIONS[region][0] in SCALES:
        measure = "graded"
    return Thing(measure, subject, *REGIONS[region]), CONDITION_NAMES[condition]
