"""The coded concepts of a batch, a family at a time."""

from collections.abc import Collection, Sequence
from importlib import import_module

import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.compiled import compiled
from chessinterp.concepts.catalog import CODED, Concept
from chessinterp.concepts.survey import survey, turned_round

# For each family, int16[2, n, ideas]: the perspective's values, then the opponent's.
Measures = dict[str, Array]

CHUNK = 2048  # positions whose survey fits the processor's cache

_IDEAS = {
    family: list(dict.fromkeys(concept.idea for concept in CODED if concept.family == family))
    for family in dict.fromkeys(concept.family for concept in CODED)
}
_COLUMN = {idea: column for ideas in _IDEAS.values() for column, idea in enumerate(ideas)}
_SIGNS = {"own": (1, 0), "their": (0, 1), "difference": (1, -1), "both": (1, 0)}
_RECORD = {family: np.dtype([(i, np.int16) for i in ideas]) for family, ideas in _IDEAS.items()}
_MEASURE = {
    family: import_module(f"chessinterp.concepts.families.{family}").measure for family in _IDEAS
}


def measure_families(bitboards: Array, white: Bools, families: Collection[str]) -> Measures:
    size = len(bitboards)
    measures = {family: np.empty((2, size, len(_IDEAS[family])), np.int16) for family in families}
    for start in range(0, size if families else 0, CHUNK):
        rows = slice(start, start + CHUNK)
        armies = survey(bitboards[rows], white[rows])
        for side, (ours, theirs) in enumerate((armies, turned_round(armies))):
            for family, values in measures.items():
                _MEASURE[family](ours, theirs, values[side, rows].view(_RECORD[family]).ravel())
    return measures


def selection(concepts: Sequence[Concept], family: str) -> Array:
    """int64[k, 4] for the family's concepts: place in the list, idea, and the two sides' signs."""
    places = [(place, c) for place, c in enumerate(concepts) if c.family == family]
    return np.array([(place, _COLUMN[c.idea], *_SIGNS[c.side]) for place, c in places])


@compiled
def copy_selection(values: Array, start: int, selection: Array, out: Array) -> None:
    """Fill some lines of `out` (float32[concepts, m]) from a family's rows `start` onwards."""
    for place, idea, own_sign, their_sign in selection:
        own, their, line = values[0, start:, idea], values[1, start:, idea], out[place]
        for row in range(len(line)):
            # From int32, the conversion to a float is several times faster than from int64.
            line[row] = np.int32(own_sign * own[row] + their_sign * their[row])
