"""The 87 classical concepts, from what Stockfish 15.1 prints.

A *printout* is int16[n, 70]: the 68 cells of the `eval` table in reading order and the two
evaluation lines, in hundredths of a pawn. SKIPPED marks what the engine did not work out.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from chessinterp.arrays import Array, Bools, Floats, Ints
from chessinterp.boards.batch import BLACK, KINGS, KNIGHTS, WHITE
from chessinterp.concepts.catalog import (
    CLASSICAL,
    CLASSICAL_ROWS,
    ROWS_WITHOUT_SIDES,
    STAGES,
)
from chessinterp.concepts.survey import survey

SKIPPED = np.iinfo(np.int16).min
MIDDLEGAME = 128

# Stockfish 15.1's own constants, in its internal units.
_UNITS_PER_PAWN = 361
_PIECE_VALUES = np.array([0, 781, 825, 1276, 2538])
_ROOK_VALUE = _PIECE_VALUES[3]
_ENDGAME_MATERIAL, _MIDDLEGAME_MATERIAL = 3915, 15258
_FIRST_LAZY_EXIT, _SECOND_LAZY_EXIT = 3631, 2084
_LAZY_MATERIAL_SHARE = 32
_SPECIALISED = ("Pv", "NNv", "NBv", "RvP", "RvB", "RvN", "QvP", "QvR", "NNvP")  # kings left out

_HUNDREDTHS = 100
_ROUNDING = 4 * 0.5 * _UNITS_PER_PAWN / _HUNDREDTHS  # of a sum of four printed cells


def _printed_names() -> Iterator[str]:
    for row in CLASSICAL_ROWS:
        sides = ("difference",) if row in ROWS_WITHOUT_SIDES else ("own", "their", "difference")
        yield from (f"classical_{row}_{side}_{stage}" for side in sides for stage in STAGES)
    yield from ("classical_eval", "classical_final_eval")


PRINTED = tuple(_printed_names())  # for White, "own" is the table's White column
_COLUMN = {name: column for column, name in enumerate(PRINTED)}
_OTHER_SIDE = {"own": "their", "their": "own"}
_OPPOSITE_COLUMN = [
    _COLUMN["_".join(_OTHER_SIDE.get(word, word) for word in name.split("_"))] for name in PRINTED
]
_OPPOSITE_SIGN = np.where(np.arange(len(PRINTED)) == _OPPOSITE_COLUMN, -1, 1).astype(np.int16)
_ROW_TOTALS = np.array(
    [[_COLUMN[f"classical_{row}_difference_{stage}"] for row in CLASSICAL_ROWS] for stage in STAGES]
)

LINE = {concept.name: line for line, concept in enumerate(CLASSICAL)}  # in `classical_values`
_PRINTED_LINES = [LINE[name] for name in PRINTED]
_BLENDED_LINES = [LINE[f"classical_{row}_blended"] for row in CLASSICAL_ROWS]


def _cells(*rows: str) -> list[int]:
    prefixes = tuple(f"classical_{row}_" for row in rows)
    return [column for column, name in enumerate(PRINTED) if name.startswith(prefixes)]


_TABLE = _cells(*CLASSICAL_ROWS)
_LAST_TERMS = _cells("threats", "space")
_LATE_TERMS = _LAST_TERMS + _cells(
    "knights", "bishops", "rooks", "queens", "mobility", "king_safety", "passed"
)


def _counts(bitboards: Array, colour: int) -> Ints:
    """int64[n, 5]: one colour's pawns to queens."""
    return np.bitwise_count(bitboards[:, :KINGS] & bitboards[:, [colour]]).astype(np.int64)


def _non_pawn_material(bitboards: Array) -> Ints:
    return np.bitwise_count(bitboards[:, KNIGHTS:KINGS]) @ _PIECE_VALUES[KNIGHTS:]


def _phase(bitboards: Array) -> Ints:
    material = _non_pawn_material(bitboards).clip(_ENDGAME_MATERIAL, _MIDDLEGAME_MATERIAL)
    return (material - _ENDGAME_MATERIAL) * MIDDLEGAME // (_MIDDLEGAME_MATERIAL - _ENDGAME_MATERIAL)


def _is_specialised(bitboards: Array) -> Bools:
    # The table is all zeros then, but so is that of a symmetrical position: go by the material.
    found = np.zeros(len(bitboards), np.bool_)
    white, black = _counts(bitboards, WHITE), _counts(bitboards, BLACK)
    for strong, weak in ((white, black), (black, white)):
        found |= ~weak.any(axis=1) & (strong @ _PIECE_VALUES >= _ROOK_VALUE)
        for endgame in _SPECIALISED:
            more, less = ([men.count(kind) for kind in "PNBRQ"] for men in endgame.split("v"))
            found |= (strong == more).all(axis=1) & (weak == less).all(axis=1)
    return found


def _in_contact(bitboards: Array) -> Bools:
    white, black = survey(bitboards, np.ones(len(bitboards), np.bool_))
    return (white["attacks"] | white["men"]) & (black["attacks"] | black["men"]) != 0


def mark_skipped(printout: Array, bitboards: Array) -> None:
    """Replace with SKIPPED the zeros that the engine prints for terms that it never reached.

    Its output does not say so. A lazy exit was taken if the later terms are all zero and the score
    before the `winnable` row passes that exit's threshold, as far as the rounded print can tell.
    Rounding gets the benefit of the doubt where the armies touch: threats are seldom zero there.
    """
    score = printout[:, _cells("total")].sum(axis=1) - printout[:, _cells("winnable")].sum(axis=1)
    lead = np.abs(score) * _UNITS_PER_PAWN / _HUNDREDTHS + _ROUNDING * _in_contact(bitboards)
    lead -= _non_pawn_material(bitboards) // _LAZY_MATERIAL_SHARE
    first = (lead > _FIRST_LAZY_EXIT) & ~printout[:, _LATE_TERMS].any(axis=1)
    second = (lead > _SECOND_LAZY_EXIT) & ~printout[:, _LAST_TERMS].any(axis=1)
    specialised = _is_specialised(bitboards)
    for rows, cells in ((first, _LATE_TERMS), (second, _LAST_TERMS), (specialised, _TABLE)):
        printout[np.flatnonzero(rows)[:, None], cells] = SKIPPED


def turned(printout: Array, rows: Bools) -> Array:
    """A copy in which the chosen rows are seen by the other side."""
    seen = printout.copy()
    # In int16, −SKIPPED wraps round to SKIPPED.
    seen[rows] = printout[rows].take(_OPPOSITE_COLUMN, axis=1) * _OPPOSITE_SIGN
    return seen


def printout_from_columns(columns: Mapping[str, Floats]) -> Array:
    """The inverse of `classical_values`, from the PRINTED concepts alone."""
    hundredths = (np.rint(columns[name] * _HUNDREDTHS) for name in PRINTED)
    return np.column_stack([np.nan_to_num(h, nan=SKIPPED).astype(np.int16) for h in hundredths])


def classical_values(printout: Array, bitboards: Array) -> Floats:
    """float32[87, n] in the catalog's order. NaN for a skipped term, and all NaN in check."""
    values = np.empty((len(CLASSICAL), len(printout)), np.float32)
    cells = np.ascontiguousarray(printout.T)
    pawns = cells / np.float32(_HUNDREDTHS)
    pawns[cells == SKIPPED] = np.nan
    values[_PRINTED_LINES] = pawns
    phase = _phase(bitboards).astype(np.float32)
    mg, eg = pawns[_ROW_TOTALS]
    values[_BLENDED_LINES] = (mg * phase + eg * (MIDDLEGAME - phase)) / MIDDLEGAME
    specialised = cells[_TABLE[0]] == SKIPPED
    values[LINE["classical_phase"]] = phase
    values[LINE["classical_specialised_endgame"]] = specialised
    values[LINE["classical_lazy_exit"]] = (cells[_LAST_TERMS[0]] == SKIPPED) & ~specialised
    values[:, cells[_COLUMN["classical_eval"]] == SKIPPED] = np.nan
    return values
