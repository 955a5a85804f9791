"""Units whose formula is known, because we put it there. The search has to find it again."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.verdicts import Score
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded
from chessinterp.hypotheses.formula.things import CONDITIONS, Thing
from chessinterp.hypotheses.formula.view import View
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import Net
from chessinterp.nnue.trace import CLIP, WEIGHT_SHIFT, Trace
from chessinterp.nnue.units import Unit

RECOVERED_R2 = 0.9
SIZES = (1, 2, 4, 8)
_HOST_EVERY = {"factor": 11, "pair": 5, "fc0": 15, "fc1": 32}  # about 40 hosts in all
_PIECES = ("pawns", "knights", "bishops", "rooks", "queens", "minors", "majors", "pieces")
_CONCEPT_SHARE = 0.25
_CONDITION_SHARE = 0.5
_MIN_VARYING = 0.05  # the share of samples on which a term leaves its commonest value
_SPREAD = {"factor": CLIP, "pair": CLIP / 4, "fc0": CLIP << WEIGHT_SHIFT, "fc1": CLIP / 4}


def hosts(units: Sequence[Unit]) -> dict[Unit, int]:
    """The units in whose place a formula is planted, each with its number of terms."""
    sizes: dict[Unit, int] = {}
    for kind, every in _HOST_EVERY.items():
        chosen = [unit for unit in units if unit.kind == kind][::every]
        sizes |= {unit: SIZES[place % len(SIZES)] for place, unit in enumerate(chosen)}
    return sizes


def is_recovered(found: Score, planted: Score) -> bool:
    """A unit with few values may not be solved even by its own formula: ties cap the AUC."""
    return found.r2 >= RECOVERED_R2 and (found.status == "solved" or planted.status != "solved")


def random_formula(unit: Unit, terms: int, samples: Samples, seed: int) -> Formula:
    """Drawn from the language of formulas, with no regard to what the search looks for."""
    generator, view = np.random.default_rng([seed, zlib.crc32(unit.name.encode())]), View(samples)
    sums = []
    for _ in range(2 if unit.kind == "pair" else 1):
        spread = _SPREAD[unit.kind] / np.sqrt(terms)
        part = Sum(0, tuple(_random_term(view, spread, generator) for _ in range(terms)))
        centre = 0 if unit.signed else CLIP / 4  # so that the clip at 0 has work to do
        sums.append(replace(part, constant=round(centre - part.evaluate(view).mean())))
    return Formula(tuple(sums), clipped=not unit.signed)


def _random_term(view: View, spread: float, generator: np.random.Generator) -> Term:
    while True:
        is_conditional = generator.random() < _CONDITION_SHARE
        condition = str(generator.choice(list(CONDITIONS))) if is_conditional else None
        term = Term(1, _random_thing(generator), condition)
        values = term.evaluate(view)
        if np.unique(values, return_counts=True)[1].max() <= (1 - _MIN_VARYING) * len(values):
            weight = generator.choice([-1, 1]) * generator.uniform(0.5, 1.5)
            return replace(term, coefficient=rounded(weight * spread / values.std()))


def _random_thing(generator: np.random.Generator) -> Thing:
    if generator.random() < _CONCEPT_SHARE:
        return Thing("concept", CODED[generator.integers(len(CODED))].name)
    subject = f"{generator.choice(['our', 'their'])} {generator.choice(_PIECES)}"
    (left, right), (low, high) = np.sort(generator.integers(8, size=(2, 2)))
    return Thing("count", subject, f"{'abcdefgh'[left]}{low + 1}-{'abcdefgh'[right]}{high + 1}")


class PlantedKernel(Kernel):
    """The net with a formula in one unit's place. The layers after it follow suit."""

    def __init__(self, unit: Unit, formula: Formula, net: Net) -> None:
        super().__init__(net)
        self.unit, self.formula = unit, formula

    def trace_whole(self, boards: Boards) -> Trace:
        trace, unit, movers = super().trace_whole(boards), self.unit, boards.white_to_move
        if unit.stack is None:
            views = View(Samples(boards, movers)), View(Samples(boards, ~movers))
            sums = [np.stack([part.evaluate(v) for v in views], 1) for part in self.formula.sums]
            inputs = self.net.factors(unit) if unit.kind == "pair" else (unit,)
            return self.retrace(trace, dict(zip(inputs, sums, strict=True)))
        total = np.rint(self.formula.sums[0].evaluate(View(Samples(boards, movers))))
        if unit.kind == "fc1":  # a real unit's sum before the clip is there to be seen, too
            rows = trace.stack == unit.stack
            trace.fc1_sums[rows, unit.index] = total[rows] * (1 << WEIGHT_SHIFT)
        return self.retrace(trace, {unit: total})


def planted_bench(bench: Bench, unit: Unit, formula: Formula) -> Bench:
    dead = {name for name in bench.dead if name != unit.name}
    return replace(bench, dead=dead, make_forward=partial(PlantedKernel, unit, formula))
