"""Many formulas at once, in compiled code. `Formula.evaluate` is its plain reference.

A match evaluates a thousand terms on each of a million leaves, in batches too small for NumPy.
"""

from collections.abc import Sequence

import numpy as np

from chessinterp.arrays import Array, Floats
from chessinterp.boards.bits import popcount
from chessinterp.compiled import compiled
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.things import CONDITIONS
from chessinterp.hypotheses.formula.view import View, mask_table, piece_weights
from chessinterp.hypotheses.geometry import SIDES

_BLOCK_SAMPLES = 1_024
_ONES = 0  # the row of values that stands for no thing


class FormulaBank:
    def __init__(self, formulas: Sequence[Formula]) -> None:
        self.formulas = formulas
        sums = [part for formula in formulas for part in formula.sums]
        terms = [(place, term) for place, part in enumerate(sums) for term in part.terms]
        conditions = [CONDITIONS.get(term.condition or "") for _, term in terms]
        things = {term.thing for _, term in terms} | {each.thing for each in conditions if each}
        concepts = sorted(thing for thing in things if thing and thing.measure == "concept")
        counted = sorted(thing for thing in things if thing and thing.measure != "concept")
        row = {thing: place for place, thing in enumerate([None, *concepts, *counted])}
        self._rows, self._concepts = len(row), [thing.subject for thing in concepts]

        # A tally is the pieces of one group under one mask. A thing is a weighted sum of tallies.
        groups: dict[tuple[bool, ...], int] = {}
        tallies, masks = [], []
        for thing in counted:
            weights = piece_weights(thing)
            for weight in np.unique(weights[weights > 0]):
                group = groups.setdefault(tuple(weights == weight), len(groups))
                for digit, mask in enumerate(mask_table(thing.region, thing.king)):
                    tallies.append((row[thing], group, SIDES.index(thing.king), weight << digit))
                    masks.append(mask)
        self._groups = [np.flatnonzero(members) for members in groups]
        self._tallies = np.array(tallies, np.int64).reshape(-1, 4)
        self._masks = np.array(masks, np.uint64).reshape(-1, 64)

        self._constants = np.array([part.constant for part in sums], np.float64)
        self._coefficients = np.array([term.coefficient for _, term in terms], np.float64)
        tests = [(row[c.thing], c.threshold, c.below) if c else (_ONES, 1, 0) for c in conditions]
        layout = [(at, row[t.thing], *test) for (at, t), test in zip(terms, tests, strict=True)]
        self._terms = np.array(layout, np.float64).reshape(-1, 5)

    def evaluate(self, samples: Samples) -> list[Floats]:
        totals = np.empty((len(self._constants), len(samples)))
        concepts = samples.concepts(self._concepts).T
        for start in range(0, len(samples), _BLOCK_SAMPLES):
            rows = slice(start, start + _BLOCK_SAMPLES)
            view = View(Samples(samples.boards[rows], samples.perspective[rows]))
            totals[:, rows] = self._totals(view, concepts[:, rows])
        remaining = iter(totals)
        return [each.combine([next(remaining) for _ in each.sums]) for each in self.formulas]

    def _totals(self, view: View, concepts: Floats) -> Floats:
        values = np.zeros((self._rows, len(view)), np.float32)
        values[_ONES], values[1 : 1 + len(concepts)] = 1, concepts
        pieces = (view.sides[:, None] & view.types).reshape(-1, len(view))
        groups = np.empty((len(self._groups), len(view)), np.uint64)
        for group, members in zip(groups, self._groups, strict=True):
            np.bitwise_or.reduce(pieces[members], out=group)
        _tally(self._tallies, self._masks, groups, np.ascontiguousarray(view.kings), values)
        totals = np.repeat(self._constants[:, None], len(view), axis=1)
        _add_terms(self._terms, self._coefficients, values, totals)
        return totals


@compiled
def _tally(tallies: Array, masks: Array, groups: Array, kings: Array, values: Array) -> None:
    for at in range(len(tallies)):
        out, pieces, king = values[tallies[at, 0]], groups[tallies[at, 1]], kings[tallies[at, 2]]
        mask, weight = masks[at], tallies[at, 3]
        for sample in range(len(out)):
            out[sample] += np.float32(
                np.int32(weight * popcount(pieces[sample] & mask[king[sample]]))
            )


@compiled
def _add_terms(terms: Array, coefficients: Array, values: Array, totals: Array) -> None:
    for at in range(len(terms)):
        total, thing = totals[int(terms[at, 0])], values[int(terms[at, 1])]
        tested, threshold, below = values[int(terms[at, 2])], terms[at, 3], terms[at, 4] != 0
        coefficient = coefficients[at]
        for sample in range(len(total)):
            holds = (tested[sample] < threshold) == below
            total[sample] += coefficient * thing[sample] * holds
