"""The outputs of many units' scorers on any positions."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from chessinterp.boards.batch import Boards
from chessinterp.concepts.engine import Engine
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.trace import stacks_of
from chessinterp.nnue.units import Unit, by_population


def predictions(
    boards: Boards,
    units: Sequence[Unit],
    hypotheses: Mapping[str, Hypothesis],
    engine: Engine | None,
) -> pl.DataFrame:
    """For the mover, one column per unit: null outside its stack, or if it has no hypothesis."""
    stacks, columns = stacks_of(boards), {}
    for group in by_population(units).values():
        stack = group[0].stack
        rows = np.arange(len(boards)) if stack is None else np.flatnonzero(stacks == stack)
        samples = Samples(boards[rows], boards.white_to_move[rows], engine)
        for unit in group:
            columns[unit.name] = outputs = np.full(len(boards), np.nan)
            if unit.name in hypotheses and len(rows):
                try:
                    outputs[rows] = fast_scorer(hypotheses[unit.name])(samples)
                except ScorerError as error:
                    raise ScorerError(f"The scorer of {unit.name} failed: {error}") from None
    return pl.DataFrame(columns, nan_to_null=True)
