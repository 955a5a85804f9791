"""The tails and edits on which one unit's scorers are tested."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.boards.edits import random_edits
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.nnue.units import Unit

TAIL_SHARE = 0.01
MIN_TAIL = 20
MAX_TAIL = 500
EDITED_PER_POLE = 50
RANDOM_SAMPLES = 5_000
HIGH, LOW = 1, -1


@dataclass(frozen=True, eq=False)
class Sets:
    unit: Unit
    pool: Pool
    random: Pool  # the same for all units of the population
    tail_rows: Ints  # samples of `pool`
    poles: Ints  # HIGH or LOW, per tail sample
    edited: Samples
    edit_origins: Ints  # per edit, the tail sample that it changes
    activation_changes: Floats  # per edit

    @cached_property
    def extremes(self) -> Samples:
        """The tails, then the edits: all that is this unit's own, for one call of a scorer."""
        return Samples.concatenate([self.pool.samples[self.tail_rows], self.edited])


def draw_tail(activation: Floats, pole: int, signed: bool, generator: np.random.Generator) -> Ints:
    """Rows of the most extreme 1%, in random order."""
    size = max(int(np.ceil(TAIL_SHARE * len(activation))), MIN_TAIL)
    # Activations are whole numbers, so noise below 1 breaks ties and nothing else.
    keys = -pole * activation + generator.random(len(activation))
    rows = np.sort(np.argpartition(keys, size - 1)[:size])
    if not signed:
        rows = rows[activation[rows] != 0]
    return generator.permutation(rows)[:MAX_TAIL]


def draw_sets(unit: Unit, pool: Pool, random: Pool, generator: np.random.Generator) -> Sets:
    activation = pool.activation(unit)
    signs = (HIGH, LOW) if unit.signed else (HIGH,)
    tails = [draw_tail(activation, pole, unit.signed, generator) for pole in signs]
    rows = np.concatenate(tails)
    poles = np.repeat(signs, [len(tail) for tail in tails])

    chosen = np.concatenate([np.flatnonzero(poles == pole)[:EDITED_PER_POLE] for pole in signs])
    originals = pool.samples[rows[chosen]]
    pieces = (2, 32) if unit.stack is None else (4 * unit.stack + 1, 4 * unit.stack + 4)
    boards, origins = random_edits(originals.boards, generator, pieces)
    edited = Samples(boards, originals.perspective[origins], pool.engine)
    changes = activation_on(pool.forward, unit, edited) - activation[rows[chosen[origins]]]
    return Sets(unit, pool, random, rows, poles, edited, chosen[origins], changes)
