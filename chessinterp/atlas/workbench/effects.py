"""What each unit does to the evaluation of one position."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from chessinterp.nnue.regime import evaluation
from chessinterp.nnue.trace import Forward, Trace
from chessinterp.nnue.units import Unit


def unit_effects(forward: Forward, trace: Trace, zeroed: Sequence[Unit]) -> dict[Unit, int]:
    """For the units that the position passes through: the mover's evaluation with the unit at
    work, less that with it at zero. All the others of `zeroed` stay at zero in both.

    `trace` is the untouched net's, of one position."""
    zeros = dict.fromkeys(zeroed, 0)
    now = forward.retrace(trace, zeros)
    units = [unit for unit in forward.net.units if unit.stack in (None, trace.stack[0])]
    effects = {}
    # A batch per layer, a row per unit: replacing a later layer would undo an earlier one's change.
    for _, group in groupby(units, lambda unit: unit.kind):
        layer = list(group)
        others = {unit: 0 for unit in zeroed if unit not in layer}
        working = forward.retrace(trace, others)
        switched = {}
        for row, unit in enumerate(layer):
            switched[unit] = np.repeat(now.values(unit), len(layer), axis=0)
            switched[unit][row] = working.values(unit)[0] if unit in zeros else 0
        copies = trace[np.zeros(len(layer), np.intp)]
        changes = evaluation(forward.retrace(copies, others | switched)) - evaluation(now)
        for unit, change in zip(layer, changes.tolist(), strict=True):
            effects[unit] = change if unit in zeros else -change
    return effects
