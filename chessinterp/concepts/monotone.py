"""How much of each activation a rising or a falling function of one concept can explain."""

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.compiled import compiled

_UNIT_BLOCK = 16  # units whose activations stay in the processor's cache from concept to concept


def value_groups(columns: Floats) -> Ints:
    """int32[columns, n]: each value's place among its column's distinct values."""
    groups = np.empty(columns.shape[::-1], np.int32)
    for index, column in enumerate(columns.T):
        groups[index] = np.searchsorted(np.unique(column), column)
    return groups


def isotonic_r2(groups: Ints, activations: Floats) -> Floats:
    """float64[units, concepts, 2]: r² of the best rising, and of the best falling, function.

    `groups` comes from `value_groups`. A constant activation has r² 0.
    """
    centred = activations - activations.mean(axis=0, dtype=np.float64)
    spread = np.linalg.norm(centred, axis=0)
    scaled = centred / np.where(np.ptp(activations, axis=0) > 0, spread, np.inf)
    r2 = np.empty((activations.shape[1], len(groups), 2))
    for start in range(0, len(r2), _UNIT_BLOCK):
        block = np.ascontiguousarray(scaled[:, start : start + _UNIT_BLOCK], np.float32)
        for concept, group in enumerate(groups):
            counts = np.bincount(group).astype(np.float64)
            sums = np.zeros((len(counts), block.shape[1]))
            _add_by_group(group, block, sums)
            explained = np.empty((block.shape[1], 2))
            _pool_violators(counts, sums, np.empty((2, len(counts))), explained)
            r2[start : start + _UNIT_BLOCK, concept] = explained
    return r2


@compiled
def _add_by_group(groups: Array, values: Array, sums: Array) -> None:
    for row in range(len(groups)):
        group = groups[row]
        for unit in range(values.shape[1]):
            sums[group, unit] += values[row, unit]


@compiled
def _pool_violators(counts: Array, sums: Array, pools: Array, explained: Array) -> None:
    """The sum of squares of each unit's monotone fit. `pools` is room for sums and counts."""
    for unit in range(sums.shape[1]):
        for direction in range(2):
            size = 0
            for group in range(len(counts)):
                total, count = (1 - 2 * direction) * sums[group, unit], counts[group]
                while size and pools[0, size - 1] * count >= total * pools[1, size - 1]:
                    size -= 1
                    total += pools[0, size]
                    count += pools[1, size]
                pools[0, size], pools[1, size] = total, count
                size += 1
            squares = 0.0
            for pool in range(size):
                squares += pools[0, pool] * pools[0, pool] / pools[1, pool]
            explained[unit, direction] = squares
