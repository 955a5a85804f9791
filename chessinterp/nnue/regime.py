"""When Stockfish 17.1 uses the small net."""

import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.batch import BLACK, KINGS, WHITE, Boards
from chessinterp.boards.bits import popcount
from chessinterp.compiled import compiled
from chessinterp.nnue.trace import Trace, truncated

PIECE_VALUES = np.array([208, 781, 825, 1276, 2538], np.int32)  # pawn to queen, internal units
TRIED_ABOVE = 962
KEPT_FROM = 236


def simple_eval(boards: Boards) -> Ints:
    """The mover's material less the opponent's."""
    white_lead = _white_lead(boards.bitboards)
    return np.where(boards.white_to_move, white_lead, -white_lead)


@compiled
def _white_lead(bitboards: Array) -> Ints:
    lead = np.empty(len(bitboards), np.int32)
    for row in range(len(bitboards)):
        total, white, black = 0, bitboards[row, WHITE], bitboards[row, BLACK]
        for piece in range(KINGS):
            pieces = bitboards[row, piece]
            total += PIECE_VALUES[piece] * (popcount(pieces & white) - popcount(pieces & black))
        lead[row] = total
    return lead


def in_regime(boards: Boards) -> Bools:
    """Whether the material is lopsided enough for the engine to try this net."""
    return np.abs(simple_eval(boards)) > TRIED_ABOVE


def evaluation(trace: Trace) -> Ints:
    """The engine's blend of the net's two outputs, for the mover, in internal units."""
    return truncated(125 * trace.psqt + 131 * trace.positional, 128)


def answer_kept(boards: Boards, trace: Trace) -> Bools:
    """Whether the engine tries this net and does not then turn to the big one."""
    return in_regime(boards) & (np.abs(evaluation(trace)) >= KEPT_FROM)
