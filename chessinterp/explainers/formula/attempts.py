"""One unit's search from start to end: a first fit, then more that answer its weaknesses."""

from collections.abc import Collection

from chessinterp.explainers.formula.appraisal import (
    EDITS,
    EFFECT,
    FIDELITY,
    R2,
    SPECIFICITY,
    Appraisal,
    appraise,
)
from chessinterp.explainers.formula.fitter import Fitter
from chessinterp.explainers.formula.population import Population
from chessinterp.explainers.formula.targets import Emphasis, draw_samples
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.nnue.units import Unit

_SAMPLES = {"pair": 10_000, "factor": 4_000, "fc0": 4_000, "skip": 4_000, "fc1": 5_000}
_SAMPLES_PER_GAME = 3  # neighbouring positions of a game say nearly the same
_LEAST_SAMPLES = 2_000
_EDIT_WEIGHT = 0.12
_EFFECT_WEIGHT = {"pair": 0.8, "factor": 0.4, "fc0": 0.2}
_MOST_EFFECT_WEIGHT = 0.95
# What each answer to a weakness adds to the emphasis.
_STEP = Emphasis(edits=0.4, effect=0.3, tails=0.15, contrast=0.3)
_ANSWERS_ON_TRAIN = 2
# Leads over a threshold, in units of noise.
_SAFE = 2.0
_OUT_OF_REACH = {FIDELITY: -8.0, EDITS: -8.0, R2: -2.5}


class Attempts:
    def __init__(self, population: Population, unit: Unit, max_terms: int) -> None:
        self.unit, self._bench = unit, population.bench
        self.misses: list[tuple[str, ...]] = []  # on `selection`, by round
        self._emphasis = Emphasis(_EDIT_WEIGHT, _EFFECT_WEIGHT.get(unit.kind, 0.0))
        self._doubts: dict[str, float] = {}
        self._tried: list[Appraisal] = []
        self._proposed: list[Appraisal] = []
        pool = population.pool
        size = min(_SAMPLES[unit.kind], max(_SAMPLES_PER_GAME * population.games, _LEAST_SAMPLES))
        draw = draw_samples(unit, pool, population.sensitivity(unit), self._emphasis.effect, size)
        self._fitter = Fitter(draw, population.screen, max_terms, self._emphasis)

    def first(self) -> Formula | None:
        """Round 0, which knows only `train`."""
        latest = self._appraise()
        for _ in range(_ANSWERS_ON_TRAIN):
            if not (weak := self._weaknesses(latest)):
                break
            latest = self._answer(weak, latest)
        return self._propose()

    def after(self, missed: tuple[str, ...]) -> Formula | None:
        """The next formula, given the measures that the last one missed on `selection`."""
        self.misses.append(missed)
        last = self._proposed[-1]
        if _is_hopeless(last):
            return None
        for name in missed:
            self._doubts[name] = max(self._doubts.get(name, 0), last.leads[name] + 1)
        self._answer(missed, last)
        return self._propose()

    def _weaknesses(self, appraisal: Appraisal) -> set[str]:
        if _is_hopeless(appraisal):
            return set()
        weak = {name for name, lead in appraisal.leads.items() if lead < _SAFE}
        if appraisal.leads[R2] < _OUT_OF_REACH[R2]:
            weak -= {R2, EFFECT}
        if self.unit.kind == "pair":  # its weights stay with the output, which it must stand in for
            weak -= {R2, EFFECT}
        return weak

    def _answer(self, weak: Collection[str], latest: Appraisal) -> Appraisal:
        old = self._emphasis
        edits = old.edits + _STEP.edits * (EDITS in weak)
        effect = min(old.effect + _STEP.effect * (EFFECT in weak), _MOST_EFFECT_WEIGHT)
        if R2 in weak:  # r² gains from whatever weight the others can spare
            edits *= 1 if EDITS in weak else 1 / 4
            effect *= 1 if EFFECT in weak else 1 / 4
        tails = old.tails + _STEP.tails * (FIDELITY in weak)
        contrast = old.contrast + _STEP.contrast * (SPECIFICITY in weak)
        self._emphasis = Emphasis(edits, effect, tails, contrast, latest.rivals)
        self._fitter.turn(self._emphasis)
        return self._appraise()

    def _appraise(self) -> Appraisal:
        new = appraise(self._bench, self.unit, self._fitter.formulas())
        self._tried += new
        return max(new, key=lambda each: each.merit(self._doubts))

    def _propose(self) -> Formula | None:
        seen = [each.formula for each in self._proposed]
        fresh = [each for each in self._tried if each.formula not in seen]
        if not fresh:
            return None
        self._proposed.append(max(fresh, key=lambda each: each.merit(self._doubts)))
        return self._proposed[-1].formula


def _is_hopeless(appraisal: Appraisal) -> bool:
    return any(appraisal.leads[name] < _OUT_OF_REACH[name] for name in (FIDELITY, EDITS))
