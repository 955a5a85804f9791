"""`Boards` as columns of a data frame, and back."""

import numpy as np
import polars as pl

from chessinterp.boards.batch import BITBOARD_NAMES, STATE_NAMES, Boards

BOARD_COLUMNS = (*BITBOARD_NAMES, *STATE_NAMES)


def boards_to_frame(boards: Boards) -> pl.DataFrame:
    columns = (*boards.bitboards.T, *boards.state.T)
    return pl.DataFrame(dict(zip(BOARD_COLUMNS, columns, strict=True)))


def boards_from_frame(frame: pl.DataFrame) -> Boards:
    # Fresh, writable copies: numba compiles a function again for read-only arrays.
    return Boards(
        np.array(frame.select(BITBOARD_NAMES).to_numpy(), np.uint64, order="C"),
        np.array(frame.select(STATE_NAMES).to_numpy(), np.int16, order="C"),
    )
