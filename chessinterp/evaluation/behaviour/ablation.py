"""Whether a category's units matter more to the output than as many units chosen at random."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from chessinterp.evaluation.behaviour.replacement import output_errors
from chessinterp.evaluation.intervals import COVERAGE
from chessinterp.evaluation.measures import share_explained
from chessinterp.evaluation.pool import Pool
from chessinterp.nnue.units import Unit

RANDOM_GROUPS = 99  # so that the smallest p-value is 0.01


def variance_lost(pool: Pool, units: Sequence[Unit]) -> float:
    zeroed = pool.forward.retrace(pool.trace, dict.fromkeys(units, 0))
    return 1 - share_explained(*output_errors(pool.trace, zeroed))


def matched_group(
    units: Sequence[Unit], live: Sequence[Unit], generator: np.random.Generator
) -> list[Unit]:
    """As many of the live units of each kind as `units` has."""
    group = []
    for kind, count in sorted(Counter(unit.kind for unit in units).items()):
        alike = [unit for unit in live if unit.kind == kind]
        group += [alike[place] for place in generator.choice(len(alike), count, replace=False)]
    return group


def ablate(pool: Pool, units: Sequence[Unit], live: Sequence[Unit], seed: int) -> dict[str, Any]:
    """A row of the view `ablations`, less whose it is."""
    generator = np.random.default_rng(seed)
    groups = (matched_group(units, live, generator) for _ in range(RANDOM_GROUPS))
    at_random = np.array([variance_lost(pool, group) for group in groups])
    lost = variance_lost(pool, units)
    low, high = np.percentile(at_random, COVERAGE)
    return {
        "units": len(units),
        "variance_lost": lost,
        "random_median": float(np.median(at_random)),
        "random_low": float(low),
        "random_high": float(high),
        "p_value": (1 + int((at_random >= lost).sum())) / (1 + RANDOM_GROUPS),
        "random_groups": RANDOM_GROUPS,
        "positions": len(pool.positions),
    }
