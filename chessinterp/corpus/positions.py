"""The positions that games, puzzles and listed positions give, before duplicates are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import pyarrow as pa

from chessinterp.arrays import Array, Ints
from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import fen_lines
from chessinterp.boards.frames import boards_to_frame
from chessinterp.boards.identity import position_ids
from chessinterp.corpus.records import Game, Line, Puzzle
from chessinterp.corpus.schema import ORIGINS, POSITIONS, polars_schema
from chessinterp.corpus.splits import SPLITS, split_of
from chessinterp.corpus.synthetic import synthesise

_ORIGIN_INDEX = {origin: index for index, origin in enumerate(ORIGINS)}
_IS_NATURAL = np.array([provenance == "natural" for provenance in ORIGINS.values()])


@dataclass(frozen=True)
class Candidates:
    """Positions that were played, in the order of their lines, then the synthetic ones."""

    game_ids: list[str]  # one per line
    lines: Ints  # [n], indexes `game_ids`
    boards: Boards
    ids: Array  # uint64[n]
    plies: Array  # int32[n]
    ranks: Array  # uint8[n]: split × len(ORIGINS) + origin, so the lowest is the one to keep

    def take(self, rows: Ints) -> "Candidates":
        # `take` copies whole rows, several times faster than indexing does.
        boards = Boards(self.boards.bitboards.take(rows, 0), self.boards.state.take(rows, 0))
        lines, ids, plies, ranks = (
            column.take(rows) for column in (self.lines, self.ids, self.plies, self.ranks)
        )
        return Candidates(self.game_ids, lines, boards, ids, plies, ranks)

    def frame(self) -> pl.DataFrame:
        if not len(self.ids):
            return pl.DataFrame(schema=polars_schema(POSITIONS))
        splits, origins = np.divmod(self.ranks, len(ORIGINS))
        return pl.DataFrame(
            {
                "position_id": self.ids,
                "game_id": pl.Series(self.game_ids).gather(self.lines),
                "ply": self.plies,
                "fen": _fen_column(self.boards),
                "provenance": pl.Series(list(ORIGINS.values())).gather(origins),
                "origin": pl.Series(list(ORIGINS)).gather(origins),
                "split": pl.Series(SPLITS).gather(splits),
                "in_check": in_check(self.boards),
            }
        ).hstack(boards_to_frame(self.boards))


def candidates(lines: Sequence[Line]) -> Candidates:
    played = _played(lines)
    origins = played.ranks % len(ORIGINS)
    parents, boards, lost_pieces = synthesise(played.boards, played.ids, _IS_NATURAL[origins])
    kinds = np.where(lost_pieces, _ORIGIN_INDEX["pieces_removed"], _ORIGIN_INDEX["random_moves"])
    return Candidates(
        played.game_ids,
        np.r_[played.lines, played.lines[parents]],
        Boards.concatenate([played.boards, boards]),
        np.r_[played.ids, position_ids(boards)],
        np.r_[played.plies, played.plies[parents]],
        np.r_[played.ranks, (played.ranks - origins)[parents] + kinds.astype(np.uint8)],
    )


def _fen_column(boards: Boards) -> pl.Series:
    """An Arrow array over the text, in which FENs alternate with line feeds: no copy is made."""
    text = fen_lines(boards)
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    offsets = np.r_[0, np.c_[ends, ends + 1].ravel()]
    strings = pa.LargeStringArray.from_buffers(
        2 * len(ends), pa.py_buffer(offsets), pa.py_buffer(text)
    )
    return pl.Series(strings).gather_every(2)


def _outline(line: Line) -> tuple[int, int, str, str]:
    """The first of a line's boards to store, its ply and origin, and the origin of the rest."""
    if isinstance(line, Puzzle):
        return 1, line.ply, "puzzle", "puzzle"
    if not isinstance(line, Game):
        return 0, 0, "list", "list"
    origin = line.origin
    if origin == "selfplay" and (random_plies := line.random_plies):
        return random_plies, random_plies, "random_opening", origin
    first = 0 if origin == "setup_game" else 1
    return first, first, origin, origin


def _played(lines: Sequence[Line]) -> Candidates:
    bitboards, states, rows = [np.empty((0, 8), np.uint64)], [np.empty((0, 5), np.int16)], []
    for line in lines:
        first, ply, first_origin, origin = _outline(line)
        bitboards.append(line.boards.bitboards[first:])
        states.append(line.boards.state[first:])
        base = SPLITS.index(split_of(line.game_id)) * len(ORIGINS)
        ranks = base + _ORIGIN_INDEX[first_origin], base + _ORIGIN_INDEX[origin]
        rows.append((len(states[-1]), ply, *ranks))
    counts, first_plies, first_ranks, later_ranks = np.array(rows, np.int64).reshape(-1, 4).T
    boards = Boards(np.concatenate(bitboards), np.concatenate(states))
    line_of = np.repeat(np.arange(len(lines)), counts)
    steps = np.arange(len(boards)) - (np.cumsum(counts) - counts)[line_of]
    return Candidates(
        [line.game_id for line in lines],
        line_of,
        boards,
        position_ids(boards),
        (first_plies[line_of] + steps).astype(np.int32),
        np.where(steps == 0, first_ranks[line_of], later_ranks[line_of]).astype(np.uint8),
    )
