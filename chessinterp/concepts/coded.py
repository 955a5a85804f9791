"""The coded concepts of a batch, a family at a time."""

from collections.abc import Collection
from importlib import import_module

import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.concepts.catalog import CODED, Concept
from chessinterp.concepts.survey import survey, turned_round

# For each family, int16[2, n, ideas]: the perspective's values, then the opponent's.
Measures = dict[str, Array]

CHUNK = 4096  # positions whose survey fits the processor's cache

_IDEAS = {
    family: list(dict.fromkeys(concept.idea for concept in CODED if concept.family == family))
    for family in dict.fromkeys(concept.family for concept in CODED)
}
_COLUMN = {idea: column for ideas in _IDEAS.values() for column, idea in enumerate(ideas)}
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


def coded_values(measures: Measures, concept: Concept) -> Array:
    """int16[n]"""
    own, their = measures[concept.family][:, :, _COLUMN[concept.idea]]
    if concept.side == "difference":
        return own - their
    return their if concept.side == "their" else own
