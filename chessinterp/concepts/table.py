"""All concepts of a batch of positions, as the warehouse stores them."""

import numpy as np
import polars as pl

from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CLASSICAL, CODED
from chessinterp.concepts.engine import Engine
from chessinterp.concepts.samples import Samples

CONCEPT_SCHEMA = pl.Schema(
    [(concept.name, pl.Int16()) for concept in CODED]
    + [(concept.name, pl.Float32()) for concept in CLASSICAL]
)


def concept_frame(boards: Boards, engine: Engine | None) -> pl.DataFrame:
    """One row per position, from the mover's view.

    A classical term is null where the engine skipped it; all 87 are null for a position in check,
    and without an engine.
    """
    samples = Samples(boards, boards.white_to_move, engine)
    coded = np.empty((len(CODED), len(boards)), np.int16)
    classical = np.full((len(CLASSICAL), len(boards)), np.nan, np.float32)
    for rows, block in samples.blocks(samples.available, skipped=np.nan):
        coded[:, rows] = block[: len(CODED)]
        if engine is not None:
            classical[:, rows] = block[len(CODED) :]
    columns = dict(zip(CONCEPT_SCHEMA, (*coded, *classical), strict=True))
    return pl.DataFrame(columns, schema=CONCEPT_SCHEMA, nan_to_null=True)
