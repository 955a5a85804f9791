"""`Samples`: positions, each seen by one side, and their concept values."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from chessinterp.arrays import Array, Bools, Floats, Ints
from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CLASSICAL_FAMILY, CODED, CONCEPTS, concept_named
from chessinterp.concepts.classical import (
    LINE,
    PRINTED,
    SKIPPED,
    classical_values,
    printout_from_columns,
    turned,
)
from chessinterp.concepts.coded import CHUNK, Measures, copy_selection, measure_families, selection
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
            printout = turned(printout, ~boards.white_to_move)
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
        if self._measures and len(chosen) <= MAX_CACHED_SAMPLES:
            index = np.arange(len(self))[rows]
            chosen._measures = {f: values.take(index, 1) for f, values in self._measures.items()}
        chosen._printout = None if self._printout is None else self._printout[rows]
        return chosen

    def opposite(self) -> "Samples":
        """The same boards, seen by the other side."""
        other = Samples(self.boards, ~self.perspective, self.engine)
        other._measures = {family: values[::-1].copy() for family, values in self._measures.items()}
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
        values = np.empty((len(names), len(self)), np.float32)
        for rows, block in self.blocks(names):
            values[:, rows] = block
        return values.T

    def blocks(self, names: Sequence[str], skipped: float = 0) -> Iterator[tuple[slice, Floats]]:
        """The concepts in bounded memory: some rows, and their float32[len(names), rows]."""
        concepts = [concept_named(name) for name in names]
        families = {concept.family for concept in concepts} - {CLASSICAL_FAMILY}
        selections = {family: selection(concepts, family) for family in families}
        places = [place for place, name in enumerate(names) if name in LINE]
        lines = [LINE[names[place]] for place in places]
        printout = self._full_printout(names[places[0]]) if places else None
        cached = self._cache_measures(families)
        for start in range(0, len(self), CHUNK):
            rows = slice(start, start + CHUNK)
            bitboards, white = self.boards.bitboards[rows], self.perspective[rows]
            block = np.empty((len(names), len(white)), np.float32)
            fresh = measure_families(bitboards, white, families - cached.keys())
            for family, chosen in selections.items():
                values, offset = (fresh[family], 0) if family in fresh else (cached[family], start)
                copy_selection(values, offset, chosen, block)
            if printout is not None:
                terms = classical_values(turned(printout[rows], ~white), bitboards)[lines]
                block[places] = np.where(np.isnan(terms), skipped, terms)
            yield rows, block

    def _cache_measures(self, families: set[str]) -> Measures:
        if len(self) <= MAX_CACHED_SAMPLES:
            missing = families - self._measures.keys()
            # A new dictionary, since another thread may be reading the old one.
            fresh = measure_families(self.boards.bitboards, self.perspective, missing)
            self._measures = self._measures | fresh
        return self._measures

    def _full_printout(self, needed_for: str) -> Array:
        if self.engine is None:
            raise EngineError(f"The concept {needed_for} needs {ENGINE_NAME}, which was not found.")
        printout = self._known_printout()
        unasked = np.flatnonzero(printout[:, -1] == _UNASKED)
        if len(unasked):
            printout = printout.copy()  # the old one may be shared
            printout[unasked] = _evaluate_each_once(self.engine, self.boards[unasked])
            self._printout = printout
        return printout

    def _known_printout(self) -> Array:
        if self._printout is None:
            return np.full((len(self), len(PRINTED)), _UNASKED, np.int16)
        return self._printout


def _evaluate_each_once(engine: Engine, boards: Boards) -> Array:
    """A batch often holds a position twice, once for each perspective."""
    rows = np.hstack([boards.bitboards.view(np.uint8), boards.state.view(np.uint8)])
    keys = rows.view(np.dtype((np.void, rows.shape[1]))).ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return engine.evaluate(boards[first])[inverse]
