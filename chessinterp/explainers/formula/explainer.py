"""The `formula` explainer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.effects import fc0_slopes, pair_slopes
from chessinterp.explainers.formula.problem import Problem, soft_clip
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.search import Fit, Search, least_squares
from chessinterp.explainers.formula.targets import Draw, draw_samples, problem_for
from chessinterp.explainers.formula.tuning import P
from chessinterp.explainers.rounds import Round
from chessinterp.hypotheses.formula.model import MAX_TERMS, PRODUCT_DIVISOR, Formula
from chessinterp.hypotheses.formula.terms import Sum, Term, rounded
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.trace import CLIP
from chessinterp.nnue.units import ACCUMULATOR, Unit

NAMES = vocabulary.CONDITION_NAMES
ZONES = [
    "on its back rank",
    "off its back rank",
    "past its second rank",
    "on a central file",
    "on a wing",
]
MORE = [
    "on its first two ranks",
    "off the central files",
    "uncastled",
    "tucked in its corner",
    "past its third rank",
    "within two files of the centre",
]
ACC = [
    None,
    *[f"our king is {z}" for z in ZONES + MORE],
    "we have a queen",
    "they have no queen",
    "they have a queen",
    "few pieces remain",
]
STK = [
    None,
    *[f"{s} king is {z}" for z in ZONES[:2] + ZONES[3:] for s in ("our", "their")],
    "the kings are on the same side",
    "the kings are on opposite sides",
    "we are ahead in material",
    "we are behind in material",
    "we have a queen",
    "they have a queen",
    "they have no queen",
]


class Population:
    def __init__(self, bench: Bench, pool: Pool) -> None:
        self.bench, self.pool = bench, pool
        acc = pool.population == ACCUMULATOR
        screened = np.array([NAMES.index(n) for n in (ACC if acc else STK)])
        columns = Columns(pool.head(3000).samples)
        self.screen = Screen(columns, screened, ("our", "their"))
        share = columns.holds.mean(axis=1)
        self.conditions = np.flatnonzero(
            (share > 0.02) & (share < 0.98) | (np.arange(len(share)) == 0)
        )

    @cached_property
    def slopes(self) -> Floats:
        return fc0_slopes(self.bench.net, self.pool.trace)


class FormulaExplainer:
    def __init__(self, bench: Bench, max_terms: int = MAX_TERMS) -> None:
        self.bench, self.max_terms = bench, max_terms
        self._lock = Lock()
        self._population: Population | None = None

    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        if earlier:
            return None
        return self.formula(unit).hypothesis()

    def population(self, unit: Unit) -> Population:
        with self._lock:
            if self._population is None or self._population.pool.population != unit.population:
                self._population = Population(self.bench, self.bench.pool(unit, "train"))
            return self._population

    def formula(self, unit: Unit) -> Formula:
        population = self.population(unit)
        pool = population.pool
        importance = np.ones(len(pool))
        if unit.kind == "pair":
            effect = np.square(pair_slopes(self.bench.net, pool, population.slopes, unit))
            importance = 1 - P["effect"] + P["effect"] * effect / (effect.mean() or 1)
        draw = draw_samples(unit, pool, importance, P["prow" if unit.kind == "pair" else "rows"])
        natural = draw.activation[: len(draw.rows)]
        mean = float(np.average(natural, weights=draw.weights))
        softness = None
        if unit.kind == "fc1":
            softness = P["soft"] * float(
                np.sqrt(np.average(natural**2, weights=draw.weights * (natural > 0)))
            )
        if unit.kind == "pair":
            softness = P["psoft"]
        problem = problem_for(draw, softness, P["ew"])
        search = Search(problem, population.screen, population.conditions)
        sizes = [min(size, self.max_terms) for size in (3, 6, *[8] * 30)]
        if unit.kind != "pair":
            fit = Fit.constant(
                mean if softness is None else softness * np.log(np.expm1(mean / softness))
            )
            for turn in range(P["turns"]):
                fit = search.improved(fit, sizes[turn], turn)
            return finished(problem, [fit], False)
        factors = [
            activation_on(pool.forward, f, draw.samples).astype(np.float32)
            for f in self.bench.net.factors(unit)
        ]
        fits = [Fit.constant(float(np.clip(f, 0, CLIP).mean())) for f in factors]
        totals = list(factors)
        for turn in range(P["pturns"] + 2):
            for index in range(2):
                partner = problem.partner(factors if turn < P.get("aided", 3) else totals, index)
                fits[index] = search.beside(partner).improved(fits[index], sizes[turn], turn)
                totals[index] = fits[index].total(problem)
        return finished(problem, fits, True)


def finished(problem: Problem, fits: list[Fit], clipped: bool) -> Formula:
    sums = []
    totals = [fit.total(problem) for fit in fits]
    natural = slice(problem.edits.start)
    weights = np.square(problem.weight[natural])
    for index, fit in enumerate(fits):
        values = problem.columns.values(fit.candidates)[:, natural]
        slope = problem.linearised(totals[index], problem.partner(totals, index))[1][natural]
        terms = []
        for candidate, coefficient, value in zip(
            fit.candidates[1:], fit.coefficients[1:], values[1:]
        ):
            mean = np.average(value, weights=weights * slope**2 + 1e-20)
            share = weights @ np.square(coefficient * slope * (value - mean))
            terms.append(
                Term(
                    rounded(coefficient),
                    *vocabulary.spelled_out(candidate),
                    rounded(share),
                    rounded(coefficient * mean, 3),
                )
            )
        terms.sort(key=lambda term: -term.share)
        sums.append(Sum(rounded(fit.coefficients[0], 3), tuple(terms)))
    return Formula(tuple(sums), clipped)
