"""Which pieces matter to a unit: what it loses when each is taken off the board."""

from dataclasses import dataclass, replace

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.boards.batch import BLACK, KINGS, WHITE, Boards
from chessinterp.nnue.trace import WEIGHT_SHIFT, Forward, Trace
from chessinterp.nnue.units import Unit


@dataclass(frozen=True)
class Removals:
    """Some boards, and each again without each of its pieces other than the kings."""

    whole: Trace
    without: Trace  # one row per removal
    rows: Ints  # per removal, its board
    squares: Ints

    @classmethod
    def of(cls, forward: Forward, boards: Boards, stack: int | None = None) -> "Removals":
        """All go through `stack`, or else their whole board's: one piece fewer may mean another
        stack, in which a unit does not exist."""
        bitboards = boards.bitboards
        removable = (bitboards[:, WHITE] | bitboards[:, BLACK]) & ~bitboards[:, KINGS]
        bits = np.uint64(1) << np.arange(64, dtype=np.uint64)
        rows, squares = np.nonzero(removable[:, None] & bits)
        fewer = boards[rows]
        fewer.bitboards[:] &= ~bits[squares, None]
        whole = forward.trace(boards)
        if stack is not None:
            whole = _through(forward, whole, np.full_like(whole.stack, stack))
        return cls(whole, _through(forward, forward.trace(fewer), whole.stack[rows]), rows, squares)

    def of_unit(self, unit: Unit, sides: Ints) -> Floats:
        """[boards, 64]. `sides` is 0 for the mover's view of a board and 1 for the opponent's."""
        whole = _values(self.whole, unit, sides)
        return self._by_square(whole, _values(self.without, unit, sides[self.rows]))

    def of_positional(self) -> Floats:
        """[boards, 64], for the mover."""
        return self._by_square(self.whole.positional, self.without.positional)

    def _by_square(self, whole: Floats, without: Floats) -> Floats:
        losses = np.zeros((len(self.whole), 64))
        losses[self.rows, self.squares] = whole[self.rows] - without
        return losses


def _through(forward: Forward, trace: Trace, stack: Ints) -> Trace:
    fc0, skip = forward.fc0_layer(trace.pairs, stack)
    inputs, sums, fc1 = forward.fc1_layer(fc0, stack)
    later = {"fc1_inputs": inputs, "fc1_sums": sums, "fc1": fc1}
    return replace(
        trace, stack=stack, fc0=fc0, skip=skip, fc2=forward.fc2_layer(fc1, stack), **later
    )


def _values(trace: Trace, unit: Unit, sides: Ints) -> Floats:
    if unit.kind == "fc1":
        # Before the clip, or nothing would matter on a board where it is silent or saturated.
        return trace.fc1_sums[:, unit.index] / (1 << WEIGHT_SHIFT)
    values = trace.values(unit).astype(np.float64)
    return values[np.arange(len(values)), sides] if unit.stack is None else values
