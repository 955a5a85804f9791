"""From a request to the frames of a corpus.

A position belongs to the first split that has it, which is known only when every game has been
seen. So the sources are read once, into a scratch file and a ledger of ids, and a second pass
over that file yields the copies that won. A bad source fails in the first pass, before any chunk.
"""

import pickle
import tempfile
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl
from pydantic_core import to_json

from chessinterp.arrays import Bools
from chessinterp.corpus.admission import VERDICTS, Admission
from chessinterp.corpus.ledger import Ledger
from chessinterp.corpus.positions import Candidates, candidates
from chessinterp.corpus.records import Game, Line, Puzzle, Record, Rejection
from chessinterp.corpus.request import CorpusRequest
from chessinterp.corpus.schema import FRAMES, polars_schema
from chessinterp.corpus.sources import Reading, read_sources
from chessinterp.corpus.splits import split_of
from chessinterp.errors import ChessinterpError
from chessinterp.progress import Progress, no_progress

MAX_CHUNK_POSITIONS = 100_000

_BATCH_POSITIONS = 85_000  # with their synthetic offspring, nearly always one chunk
_BATCH_RECORDS = 20_000
_MIN_BATCH_POSITIONS = 1_000
_PROGRESS_STEPS = 1_000


@dataclass(frozen=True)
class CorpusChunk:
    """Frames with the columns of `schema.FRAMES`. Any of them may be empty."""

    games: pl.DataFrame
    rejected_games: pl.DataFrame
    puzzles: pl.DataFrame
    positions: pl.DataFrame
    sources: pl.DataFrame  # filled in the last chunk only


class _Entry(NamedTuple):
    source: str
    verdict: str
    record: Record


def build_corpus(
    request: CorpusRequest, scratch: Path, progress: Progress = no_progress
) -> Iterator[CorpusChunk]:
    """At least one chunk. Progress is in thousandths: reading is one half, yielding the other."""
    scratch.mkdir(parents=True, exist_ok=True)
    ledger = Ledger(scratch)
    # The file has no name, so it is ours alone and vanishes even if the process is killed.
    with tempfile.TemporaryFile(dir=scratch) as spool:
        with closing(read_sources(request)) as readings:
            intake, batches = _Intake(request, readings, ledger), 0
            while not intake.finished:
                pickle.dump(intake.next_batch(), spool, pickle.HIGHEST_PROTOCOL)
                batches += 1
                progress(int(intake.share_done * _PROGRESS_STEPS / 2), _PROGRESS_STEPS)
        spool.seek(0)
        for batch in range(1, batches + 1):
            chunk, found, leading = pickle.load(spool)
            if batch == batches:
                chunk = replace(chunk, sources=intake.sources())
            kept = leading & (ledger.best_ranks(found.ids) == found.ranks)
            yield from _chunks(chunk, found.take(np.flatnonzero(kept)))
            progress(_PROGRESS_STEPS * (batches + batch) // (2 * batches), _PROGRESS_STEPS)


class _Intake:
    """The first pass: admits records in batches until the sources end or a cap is reached."""

    def __init__(
        self, request: CorpusRequest, readings: Generator[Reading, None, None], ledger: Ledger
    ) -> None:
        self._readings, self._ledger = readings, ledger
        self._admission = Admission(request.filters)
        self._max_positions = request.max_positions or np.iinfo(np.int64).max
        self._max_games = request.max_games or np.iinfo(np.int64).max
        self._games = 0
        self._share_read = 0.0
        self._verdicts: Counter[tuple[str, str]] = Counter()
        self.finished = False

    @property
    def share_done(self) -> float:
        capped = max(self._ledger.size / self._max_positions, self._games / self._max_games)
        return 1.0 if self.finished else max(self._share_read, capped)

    def next_batch(self) -> tuple[CorpusChunk, Candidates, Bools]:
        entries = self._read_entries()
        accepted = [row for row, entry in enumerate(entries) if entry.verdict == "accepted"]
        found = candidates(cast(list[Line], [entries[row].record for row in accepted]))
        fitting = self._count_fitting(found)
        if accepted and not fitting and self._games == len(accepted):
            raise ChessinterpError(
                f"a cap of {self._max_positions:,} positions is too small: it takes whole games, "
                f"and the first one of {entries[accepted[0]].source} has more"
            )
        if fitting < len(accepted):
            entries, self.finished = entries[: accepted[fitting]], True
            found = found.take(np.flatnonzero(found.lines < fitting))
        self._verdicts.update((entry.source, entry.verdict) for entry in entries)
        return _describe(entries), found, self._ledger.offer(found.ids, found.ranks)

    def _count_fitting(self, found: Candidates) -> int:
        """How many of the lines fit under the cap, counting only positions that are new."""
        room = self._max_positions - self._ledger.size
        if len(found.ids) <= room:
            return len(found.game_ids)
        order = np.argsort(found.lines, kind="stable")
        new = found.lines[order][self._ledger.enter(found.ids[order])]
        return int(new[room]) if len(new) > room else len(found.game_ids)

    def sources(self) -> pl.DataFrame:
        names = dict.fromkeys(source for source, _ in self._verdicts)
        rows = [(name, *(self._verdicts[name, verdict] for verdict in VERDICTS)) for name in names]
        return _frame("sources", rows)

    def _read_entries(self) -> list[_Entry]:
        # Batches shrink near the cap, so that a download is not read far past it.
        room = min(_BATCH_POSITIONS, self._max_positions - self._ledger.size + _MIN_BATCH_POSITIONS)
        entries = []
        for share, source, record in self._readings:
            self._share_read = share
            verdict = self._admission.verdict(record)
            entries.append(_Entry(source, verdict, record))
            if not isinstance(record, Rejection):
                room -= len(record.codes) + 1
            self._games += verdict == "accepted"
            if self._games == self._max_games:
                break
            if room <= 0 or len(entries) == _BATCH_RECORDS:
                return entries
        self.finished = True
        return entries


def _frame(name: str, rows: Iterable[tuple[Any, ...]] = ()) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=polars_schema(FRAMES[name]), orient="row")


def _describe(entries: list[_Entry]) -> CorpusChunk:
    """A chunk with everything but its positions."""
    games, puzzles, rejections = [], [], []
    for source, verdict, record in entries:
        if isinstance(record, Rejection):
            rejections.append((source, record.game_number, record.reason))
        elif verdict == "accepted" and isinstance(record, Game):
            games.append(_game_row(source, record))
        elif verdict == "accepted" and isinstance(record, Puzzle):
            puzzles.append(_puzzle_row(source, record))
    return CorpusChunk(
        _frame("games", games),
        _frame("rejected_games", rejections),
        _frame("puzzles", puzzles),
        _frame("positions"),
        _frame("sources"),
    )


def _game_row(source: str, game: Game) -> tuple[Any, ...]:
    identity = game.game_id, source, game.game_number, split_of(game.game_id), game.origin
    tags = *game.players, *game.ratings, game.tags.get("Result"), to_json(game.tags).decode()
    return *identity, *tags, game.start_fen, len(game.codes), game.uci


def _puzzle_row(source: str, puzzle: Puzzle) -> tuple[Any, ...]:
    identity = puzzle.puzzle_id, puzzle.game_id, source, split_of(puzzle.game_id)
    line = puzzle.fen, puzzle.ply, puzzle.start_fen, puzzle.uci
    return *identity, *line, puzzle.rating, " ".join(puzzle.themes)


def _chunks(chunk: CorpusChunk, kept: Candidates) -> Iterator[CorpusChunk]:
    positions = kept.frame()
    while len(positions) > MAX_CHUNK_POSITIONS:
        yield replace(_describe([]), positions=positions[:MAX_CHUNK_POSITIONS])
        positions = positions[MAX_CHUNK_POSITIONS:]
    yield replace(chunk, positions=positions)
