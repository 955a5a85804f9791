"""A trace as a table, with values as the engine holds them."""

import numpy as np
import polars as pl

from chessinterp.arrays import Array
from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import Boards
from chessinterp.nnue.regime import in_regime, simple_eval
from chessinterp.nnue.trace import Trace
from chessinterp.nnue.units import FC0_WIDTH


def trace_table(boards: Boards, trace: Trace) -> pl.DataFrame:
    rows = np.arange(len(boards))
    black = boards.white_to_move.astype(np.intp)  # Black's place in an axis that is mover first
    hidden = FC0_WIDTH - 1
    columns: dict[str, Array] = {
        "white_to_move": boards.white_to_move,
        "in_check": in_check(boards),
        "acc_white": 2 * trace.accumulator[rows, 1 - black],
        "acc_black": 2 * trace.accumulator[rows, black],
        "psqt_acc_white": trace.psqt_sums[rows, 1 - black],
        "psqt_acc_black": trace.psqt_sums[rows, black],
        "transformed": trace.pairs.reshape(len(rows), 2 * trace.pairs.shape[2]),
        "bucket": trace.stack,
        "fc0_out": trace.fc0,
        "fc0_sqr_clipped": trace.fc1_inputs[:, :hidden],
        "fc0_clipped": trace.fc1_inputs[:, hidden : 2 * hidden],
        "fc1_out": trace.fc1_sums,
        "fc1_clipped": trace.fc1,
        "fc2_out": trace.fc2,
        "skip": trace.skip,
        "psqt_raw": trace.psqt_raw,
        "positional_raw": trace.positional_raw,
        "psqt": trace.psqt,
        "positional": trace.positional,
        "simple_eval": simple_eval(boards),
        "use_smallnet": in_regime(boards),
    }
    return pl.DataFrame([pl.Series(name, values) for name, values in columns.items()])
