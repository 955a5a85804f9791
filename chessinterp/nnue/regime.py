"""When Stockfish 17.1 uses the small net."""

import numpy as np

from chessinterp.arrays import Bools, Ints
from chessinterp.boards.batch import BLACK, KINGS, WHITE, Boards
from chessinterp.nnue.trace import Trace, truncated

PIECE_VALUES = np.array([208, 781, 825, 1276, 2538], np.int32)  # pawn to queen, internal units
TRIED_ABOVE = 962
KEPT_FROM = 236


def simple_eval(boards: Boards) -> Ints:
    """The mover's material less the opponent's."""
    pieces = boards.bitboards[:, :KINGS]
    white, black = (
        np.bitwise_count(pieces & boards.bitboards[:, [side]]) @ PIECE_VALUES
        for side in (WHITE, BLACK)
    )
    return np.where(boards.white_to_move, white - black, black - white)


def in_regime(boards: Boards) -> Bools:
    """Whether the material is lopsided enough for the engine to try this net."""
    return np.abs(simple_eval(boards)) > TRIED_ABOVE


def evaluation(trace: Trace) -> Ints:
    """The engine's blend of the net's two outputs, for the mover, in internal units."""
    return truncated(125 * trace.psqt + 131 * trace.positional, 128)


def answer_kept(boards: Boards, trace: Trace) -> Bools:
    """Whether the engine tries this net and does not then turn to the big one."""
    return in_regime(boards) & (np.abs(evaluation(trace)) >= KEPT_FROM)
