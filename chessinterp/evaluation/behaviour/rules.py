"""The rules of a game, for many positions at once: what can follow, and how it ends."""

from dataclasses import dataclass
from enum import IntEnum

import chess
import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import (
    BISHOPS,
    CASTLING,
    EN_PASSANT,
    HALFMOVE_CLOCK,
    KINGS,
    KNIGHTS,
    PAWNS,
    QUEENS,
    ROOKS,
    TURN,
    WHITE,
    Boards,
)
from chessinterp.boards.identity import position_ids
from chessinterp.boards.moves import MAX_MOVES, legal_moves, play
from chessinterp.compiled import compiled

FIFTY_MOVES = 100  # plies
_QUICKEST_REPETITION = 8  # quiet plies before a position can stand for the third time
_LIGHT, _DARK = np.uint64(chess.BB_LIGHT_SQUARES), np.uint64(chess.BB_DARK_SQUARES)


class Ending(IntEnum):
    """In order of precedence. Draws that a player could claim are taken as claimed."""

    NONE = 0
    CHECKMATE = 1
    STALEMATE = 2
    MATERIAL = 3
    FIFTY_MOVES = 4
    REPETITION = 5


@dataclass(frozen=True)
class Successors:
    """Every position one legal move on, in the order of their parents."""

    boards: Boards
    moves: Array  # int16[n], as in `boards.moves`
    parents: Ints  # [n]
    counts: Ints  # per parent

    @property
    def starts(self) -> Ints:
        """Per parent, the row of its first successor."""
        return np.cumsum(self.counts) - self.counts


def successors(boards: Boards) -> Successors:
    table, counts = _move_table(boards.bitboards, boards.state)
    parents = np.repeat(np.arange(len(boards)), counts)
    moves = table[parents, np.arange(len(parents)) - (np.cumsum(counts) - counts)[parents]]
    after = Boards(boards.bitboards.take(parents, 0), boards.state.take(parents, 0))
    _play_all(after.bitboards, after.state, moves)
    return Successors(after, moves, parents, counts)


def repetition_keys(boards: Boards) -> Array:
    """uint64[n], equal for positions that are the same by the rule of repetition."""
    # An id ignores the colours, mirroring, castling and en passant. These put them back.
    white_king = np.bitwise_count((boards.bitboards[:, KINGS] & boards.bitboards[:, WHITE]) - 1)
    rest = np.column_stack([boards.state[:, [TURN, CASTLING, EN_PASSANT]], white_king])
    return position_ids(boards) ^ rest.astype(np.int16, order="C").view(np.uint64)[:, 0]


def endings(boards: Boards, history: Array, games: Ints) -> Ints:
    """An `Ending` per position. Row `games[i]` of `history` holds the keys that came before it."""
    stuck = _move_table(boards.bitboards, boards.state)[1] == 0
    clock = boards.state[:, HALFMOVE_CLOCK]
    repeated = clock >= _QUICKEST_REPETITION
    keys = repetition_keys(boards[repeated])
    repeated[repeated] = (history[games[repeated]] == keys[:, None]).sum(axis=1) >= 2
    reasons = {
        Ending.CHECKMATE: stuck & in_check(boards),
        Ending.STALEMATE: stuck,
        Ending.MATERIAL: _nobody_can_mate(boards),
        Ending.FIFTY_MOVES: clock >= FIFTY_MOVES,
        Ending.REPETITION: repeated,
    }
    return np.select(list(reasons.values()), list(reasons), Ending.NONE)


def _nobody_can_mate(boards: Boards) -> Bools:
    pieces = boards.bitboards.T
    knights, bishops = pieces[KNIGHTS], pieces[BISHOPS]
    one_colour = (knights == 0) & (((bishops & _LIGHT) == 0) | ((bishops & _DARK) == 0))
    lone_knight = (np.bitwise_count(knights) == 1) & (bishops == 0)
    return ((pieces[PAWNS] | pieces[ROOKS] | pieces[QUEENS]) == 0) & (one_colour | lone_knight)


@compiled
def _move_table(bitboards: Array, states: Array) -> tuple[Array, Ints]:
    table = np.empty((len(bitboards), MAX_MOVES), np.int16)
    counts = np.empty(len(bitboards), np.int64)
    for row in range(len(bitboards)):
        counts[row] = legal_moves(bitboards[row], states[row], table[row])
    return table, counts


@compiled
def _play_all(bitboards: Array, states: Array, moves: Array) -> None:
    for row in range(len(moves)):
        play(bitboards[row], states[row], moves[row])
