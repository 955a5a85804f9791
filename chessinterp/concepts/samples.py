"""`Samples`: positions, each seen by one side, and their concept values."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from chessinterp.arrays import Array, Bools, Floats, Ints
from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CLASSICAL_FAMILY, CODED, CONCEPTS, Concept, concept_named
from chessinterp.concepts.classical import (
    PRINTED,
    SKIPPED,
    classical_values,
    for_opponent,
    printout_from_columns,
)
from chessinterp.concepts.coded import CHUNK, Measures, coded_values, measure_families
from chessinterp.concepts.engine import ENGINE_NAME, Engine, EngineError

if TYPE_CHECKING:
    import polars as pl

# Coded concepts take half a kilobyte a sample and are quick to redo: large batches keep none.
MAX_CACHED_SAMPLES = 50_000

_UNASKED = SKIPPED + 1  # fills the printout's rows that the engine has yet to see
_CODED_NAMES = tuple(concept.name for concept in CODED)
_ALL_NAMES = tuple(concept.name for concept in CONCEPTS)


class Samples:
    """Concepts are worked out when first asked for, and follow the samples into derived batches."""

    def __init__(self, boards: Boards, perspective: Bools, engine: Engine | None = None) -> None:
        if np.shape(perspective) != (len(boards),):
            raise ValueError(f"{len(boards)} boards need as many perspectives")
        self.boards = boards
        self.perspective: Bools = np.array(perspective, np.bool_)  # True for White
        self.engine = engine
        self._measures: Measures = {}
        self._printout: Array | None = None  # for White, so that both perspectives can share it

    @classmethod
    def from_frame(cls, frame: "pl.DataFrame", engine: Engine | None = None) -> "Samples":
        """The mover's view of a frame's boards. Stored classical columns spare the engine."""
        from chessinterp.boards.frames import boards_from_frame  # imports polars

        boards = boards_from_frame(frame)
        samples = cls(boards, boards.white_to_move, engine)
        if engine is not None and set(PRINTED) <= set(frame.columns):
            printout = printout_from_columns({name: frame[name].to_numpy() for name in PRINTED})
            printout = _turned(printout, ~boards.white_to_move)
            printout[printout[:, -1] == SKIPPED] = _UNASKED  # in check, or stored with no engine
            samples._printout = printout
        return samples

    @classmethod
    def concatenate(cls, batches: Sequence["Samples"]) -> "Samples":
        joined = cls(
            Boards.concatenate([batch.boards for batch in batches]),
            np.concatenate([np.empty(0, np.bool_), *(batch.perspective for batch in batches)]),
            next((batch.engine for batch in batches if batch.engine), None),
        )
        if any(batch._printout is not None for batch in batches):
            joined._printout = np.concatenate([batch._known_printout() for batch in batches])
        if batches and len(joined) <= MAX_CACHED_SAMPLES:
            for family in set.intersection(*(set(batch._measures) for batch in batches)):
                parts = [batch._measures[family] for batch in batches]
                joined._measures[family] = np.concatenate(parts, axis=1)
        return joined

    def __len__(self) -> int:
        return len(self.boards)

    def __getitem__(self, rows: slice | Ints | Bools | list[int]) -> "Samples":
        chosen = Samples(self.boards[rows], self.perspective[rows], self.engine)
        chosen._measures = {family: values[:, rows] for family, values in self._measures.items()}
        chosen._printout = None if self._printout is None else self._printout[rows]
        return chosen

    def opposite(self) -> "Samples":
        """The same boards, seen by the other side."""
        other = Samples(self.boards, ~self.perspective, self.engine)
        other._measures = {family: values[::-1] for family, values in self._measures.items()}
        other._printout = self._printout
        return other

    def colour_swapped(self) -> "Samples":
        """The same situations, with the colours and so the perspectives exchanged."""
        return Samples(self.boards.colour_swapped(), ~self.perspective, self.engine)

    @property
    def available(self) -> tuple[str, ...]:
        return _CODED_NAMES if self.engine is None else _ALL_NAMES

    def concepts(self, names: Sequence[str]) -> Floats:
        """float32[n, len(names)], column by column in memory. A skipped classical term is 0."""
        values = np.empty((len(self), len(names)), np.float32, order="F")
        for rows, column, piece in self.pieces(names, skipped=0):
            values[rows, column] = piece
        return values

    def pieces(self, names: Sequence[str], skipped: float) -> Iterator[tuple[slice, int, Array]]:
        """Concept values in small pieces: some rows, an index into `names`, and the values.

        Coded concepts are int16. Classical ones are float32, with `skipped` for a missing term.
        """
        concepts = dict(enumerate(map(concept_named, names)))
        classical = {i: c for i, c in concepts.items() if c.family == CLASSICAL_FAMILY}
        if classical:
            for rows, column, piece in self._classical_pieces(classical):
                yield rows, column, np.where(np.isnan(piece), skipped, piece)
        yield from self._coded_pieces({i: c for i, c in concepts.items() if i not in classical})

    def _chunks(self) -> Iterator[slice]:
        return (slice(start, start + CHUNK) for start in range(0, len(self), CHUNK))

    def _coded_pieces(self, concepts: dict[int, Concept]) -> Iterator[tuple[slice, int, Array]]:
        bitboards, white, cached = self.boards.bitboards, self.perspective, self._measures
        missing = {concept.family for concept in concepts.values()} - cached.keys()
        if len(self) <= MAX_CACHED_SAMPLES:
            # A new dictionary, since another thread may be reading the old one.
            cached = self._measures = cached | measure_families(bitboards, white, missing)
            missing = set()
        for rows in self._chunks():
            measures = {family: values[:, rows] for family, values in cached.items()}
            measures |= measure_families(bitboards[rows], white[rows], missing)
            for column, concept in concepts.items():
                yield rows, column, coded_values(measures, concept)

    def _classical_pieces(self, concepts: dict[int, Concept]) -> Iterator[tuple[slice, int, Array]]:
        if self.engine is None:
            name = next(iter(concepts.values())).name
            raise EngineError(f"The concept {name} needs {ENGINE_NAME}, which was not found.")
        printout = self._known_printout()
        unasked = np.flatnonzero(printout[:, -1] == _UNASKED)
        if len(unasked):
            printout = printout.copy()  # the old one may be shared
            printout[unasked] = self.engine.evaluate(self.boards[unasked])
        self._printout = printout
        for rows in self._chunks():
            seen = _turned(printout[rows], ~self.perspective[rows])
            values = classical_values(seen, self.boards.bitboards[rows], tuple(concepts.values()))
            for column, piece in zip(concepts, values, strict=True):
                yield rows, column, piece

    def _known_printout(self) -> Array:
        if self._printout is None:
            return np.full((len(self), len(PRINTED)), _UNASKED, np.int16)
        return self._printout


def _turned(printout: Array, rows: Bools) -> Array:
    """A copy in which some rows are seen by the other side."""
    turned = printout.copy()
    turned[rows] = for_opponent(printout[rows])
    return turned
