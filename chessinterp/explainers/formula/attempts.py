"""One unit's search from start to end: a first fit, then more that answer its weaknesses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from chessinterp.explainers.formula.appraisal import (
    EDITS,
    EFFECT,
    FIDELITY,
    R2,
    SPECIFICITY,
    Appraisal,
    appraise,
)
from chessinterp.explainers.formula.population import Population
from chessinterp.explainers.formula.problem import Curve
from chessinterp.explainers.formula.rounding import Rounding
from chessinterp.explainers.formula.search import Fit, Search
from chessinterp.explainers.formula.targets import Emphasis, draw_samples
from chessinterp.explainers.formula.tuning import P
from chessinterp.hypotheses.formula.model import PRODUCT_DIVISOR, Formula
from chessinterp.nnue.trace import CLIP
from chessinterp.nnue.units import Unit

_SAFE = 2.0  # a margin, in units of noise


class Attempts:
    def __init__(self, population: Population, unit: Unit, max_terms: int) -> None:
        self.population, self.unit, self.max_terms = population, unit, max_terms
        is_pair = unit.kind == "pair"
        self.emphasis = Emphasis(P["ew"], P["effect"] if is_pair else P["feffect"])
        sensitivity = population.sensitivity(unit)
        size = P["prow" if is_pair else "rows"]
        self.draw = draw_samples(unit, population.pool, sensitivity, self.emphasis.effect, size)
        self.doubts: dict[str, float] = {}
        self.misses: list[tuple[str, ...]] = []
        self.proposed: list[Appraisal] = []
        self.tried: list[Appraisal] = []
        self.blurs = P["ptemps" if is_pair else "temps"]
        self.fits = self._constants()
        self.hard = False

    def first(self) -> Formula:
        blurs = self.blurs if not self.unit.signed else self.blurs[: P.get("lturns", 4)]
        start = 0
        if self.draw.inner is not None and P.get("linit", 1):
            start = 1
            for index, fit in enumerate(self.fits):
                search = Search(self.draw.inner_problem(index, self.emphasis, blurs[0]), self.population.screen, self.population.conditions)
                line = replace(fit, softness=None)
                for turn in range(P.get("linit", 1)):
                    line = search.improved(line, min(P.get("size0", 4) * (turn + 1), self.max_terms))
                self.fits[index] = replace(line, softness=fit.softness)
        for turn, blur in list(enumerate(blurs))[start:]:
            if self.unit.kind == "pair" and turn == P.get("harden", 99):
                self.fits = [fit.hardened(*P["hm"]) for fit in self.fits]
                self.hard = True
            self._turn(blur, min(4 * (turn + 1), self.max_terms), aided=turn < P["aided"])
        latest = self._appraise()
        for _ in range(P["react"]):
            weak = [name for name, lead in latest.margins.items() if lead < _SAFE and name != R2]
            if not weak or min(latest.margins[name] for name in (FIDELITY, EDITS)) < -8:
                break
            if weak == [EFFECT] and (latest.margins[R2] < -1 or not self.unit.signed):
                break
            latest = self._answer(weak, latest)
        return self._propose()

    def after(self, missed: Sequence[str]) -> Formula | None:
        """The next formula, given the measures that the last one missed on `selection`."""
        last = self.proposed[-1]
        for name in missed:
            self.doubts[name] = max(self.doubts.get(name, 0), last.margins[name] + 1)
        self._answer(missed, last)
        return self._propose()

    def _propose(self) -> Formula | None:
        seen = [each.formula for each in self.proposed]
        fresh = [each for each in self.tried if each.formula not in seen]
        if not fresh:
            return None
        self.proposed.append(max(fresh, key=lambda each: each.merit(self.doubts)))
        return self.proposed[-1].formula

    def _answer(self, weak: Sequence[str], latest: Appraisal) -> Appraisal:
        old = self.emphasis
        self.emphasis = Emphasis(
            old.edits + P["edstep"] * (EDITS in weak),
            min(old.effect + P["efstep"] * (EFFECT in weak and self.unit.signed), 0.95),
            old.tails + P["tail"] * (FIDELITY in weak),
            old.contrast + P["rivals"] * (SPECIFICITY in weak),
            latest.rivals,
        )
        self._turn(self.blurs[-1], self.max_terms, aided=False)
        return self._appraise()

    def _constants(self) -> list[Fit]:
        draw = self.draw
        natural = slice(len(draw.rows))
        mean = float(np.average(draw.activation[natural], weights=draw.weights))
        if self.unit.signed:
            return [Fit.constant(mean, None)]
        if draw.inner is None:
            start = mean if self.unit.kind == "fc1" else float(np.sqrt(mean * PRODUCT_DIVISOR))
            return [Fit.constant(start, CLIP / 8)] * (1 if self.unit.kind == "fc1" else 2)
        return [
            Fit.constant(float(np.average(total[natural], weights=draw.weights)), draw.softness(total, self.blurs[0]))
            for total in draw.inner
        ]

    def _turn(self, blur: float, size: int, aided: bool) -> None:
        """While `aided`, a pair's sum is fitted beside the net's own other factor."""
        draw, fits = self.draw, self.fits
        search = Search(draw.problem(self.emphasis, blur), self.population.screen, self.population.conditions)
        for index in range(len(fits)):
            if len(fits) == 2:
                true_partner = aided and draw.inner is not None
                other = draw.blurred(blur)[1 - index] if true_partner else fits[1 - index].output(draw.columns)
                search = replace(search, partner=other / PRODUCT_DIVISOR)
            if self.hard:
                natural = slice(len(draw.rows))
                outputs = (search.partner * fits[index].output(draw.columns))[natural]
                search = replace(search, curve=Curve.fit(outputs, search.problem.target[natural], search.problem.weight[natural] ** 2))
            fits[index] = search.improved(fits[index], size)

    def _appraise(self) -> Appraisal:
        rounding = Rounding(self.draw, self.fits)
        choices = {"pair": P["pwiden"], "fc1": P["fwiden"]}.get(self.unit.kind, [None])
        if self.hard:
            choices = P.get('hwiden', [(0, 0), (2, 0), (5, 2)])
        new = [appraise(self.population.bench, self.unit, rounding.formula(each)) for each in choices]
        self.tried += new
        best = max(new, key=lambda each: each.merit(self.doubts))
        P.setdefault("log", []).append((self.unit.kind, choices[new.index(best)]))
        return best
