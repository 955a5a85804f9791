"""How much of the net's positional output survives when stand-ins supply all its pairs."""

from typing import Any

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.evaluation.behaviour.stand_ins import StandIns
from chessinterp.evaluation.intervals import COVERAGE, explained_draws
from chessinterp.evaluation.measures import share_explained
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.trace import Trace

POSITIONS = 20_000


def output_errors(original: Trace, changed: Trace) -> tuple[Floats, Floats]:
    """Per position, the squared errors of the changed positional output, and of the mean."""
    output = original.positional.astype(np.float64)
    return (changed.positional - output) ** 2, (output - output.mean()) ** 2


def measure_replacement(
    stand_ins: StandIns, pool: Pool
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A row of the view `replacement` and those of `pair_replacement`, less whose they are."""
    predicted = stand_ins.predict(pool.samples)
    constant = stand_ins.constant_pairs
    errors = output_errors(pool.trace, stand_ins.replaced(pool.trace, predicted))
    games = pool.game_ids[: len(pool.positions)]
    low, high = np.percentile(explained_draws(games, *errors), COVERAGE)
    whole = {
        "variance_retained": share_explained(*errors),
        "variance_retained_low": float(low),
        "variance_retained_high": float(high),
        "positions": len(pool.positions),
        "constant_pairs": len(constant),
    }
    by_pair = [
        {
            "unit": pair.name,
            "r2": _r2(values, pool.activation(pair)),
            "is_constant": pair in constant,
        }
        for pair, values in zip(stand_ins.pairs, predicted, strict=True)
    ]
    return whole, by_pair


def _r2(predicted: Floats, activation: Floats) -> float:
    return share_explained((predicted - activation) ** 2, (activation - activation.mean()) ** 2)
