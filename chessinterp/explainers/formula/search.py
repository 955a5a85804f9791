"""The search for one sum: screen all candidates, try the best exactly, and fit again."""

from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.links import Curve, soft_clip
from chessinterp.explainers.formula.problem import Problem
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.subset import Subsets, least_squares
from chessinterp.nnue.trace import CLIP

# A term must explain this share of the variance, and more for each unit of its wordiness.
TERM_COST = 0.006
WORD_COST = 0.0012

_SCREENED = 80
_SCREENED_CONCEPTS = 12
_CHANGES_PER_TURN = (12, 2)
_NEWTON_STEPS = 3
_STEP_SIZES = (1.0, 0.4, 0.1)
_SETTLED = 5e-4  # a smaller fall in the loss ends a fit
_SOFTNESS_RANGE = (2.0, 60.0)
_INTERCEPT = np.array([[*vocabulary.ONE, vocabulary.ALWAYS]])

# How far a hard clip's two corners lie beyond those of a soft one, in units of its softness.
Margins = tuple[float, float]


@dataclass(frozen=True)
class Fit:
    """One sum. Row 0 of `candidates` is its constant."""

    candidates: Ints  # [1 + terms, 3]
    coefficients: Floats
    softness: float | None  # of its clip; None if it has none

    @classmethod
    def constant(cls, value: float, softness: float | None = None) -> "Fit":
        return cls(_INTERCEPT, np.array([value], np.float32), softness)

    def output(self, columns: Columns) -> Floats:
        return self.through_clip(columns.values(self.candidates))[0]

    def through_clip(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Like `soft_clip`, from its candidates' values."""
        total = self.coefficients @ values
        if self.softness is None:
            return total, np.ones_like(total), np.zeros_like(total)
        return soft_clip(total, self.softness)

    def widened(self, margins: Margins, softness: float | None = None) -> "Fit":
        """Rescaled, so that a sharper clip cuts only where the soft one had become flat."""
        assert self.softness is not None
        below, above = (margin * self.softness for margin in margins)
        coefficients = self.coefficients.copy()
        coefficients[0] += below
        return Fit(self.candidates, coefficients * (CLIP / (CLIP + below + above)), softness)

    def moved(self, step: Floats) -> "Fit":
        """The last entry of `step` is for the log of the softness."""
        softness = self.softness
        if softness is not None and step[-1]:
            softness = float(np.clip(softness * np.exp(np.clip(step[-1], -1, 1)), *_SOFTNESS_RANGE))
        return Fit(self.candidates, self.coefficients + step[:-1], softness)


@dataclass(frozen=True)
class _Point:
    """A fit, with the problem linearised around it."""

    fit: Fit
    errors: Floats
    slope: Floats
    widening: Floats

    @property
    def loss(self) -> float:
        return float(self.errors @ self.errors)


@dataclass(frozen=True)
class Search:
    problem: Problem
    screen: Screen
    thrift: float = 1.0  # scales the cost of a term
    partner: Floats | float = 1.0  # what the clipped sum is multiplied by
    curve: Curve | None = None  # what that product then goes through

    def improved(self, fit: Fit, size: int) -> Fit:
        """One turn: the sum with up to `size` terms, never worse than before."""
        old = self._refit(fit)
        candidates = self._shortlist(old)
        design = self.problem.design(candidates, old.slope)
        kept = list(range(len(fit.candidates)))
        target = old.errors + old.fit.coefficients @ design[kept]
        subsets = Subsets(design, target, self._costs(candidates))
        if len(kept) > 1:
            subsets.narrow(kept, size)
        # The choice rests on a straight-line view of the clip; if that misleads, change less.
        for changes in _CHANGES_PER_TURN:
            rows = subsets.improved(kept, size, changes)
            if sorted(rows) == kept:
                break
            coefficients = least_squares(design[rows], target)
            new = self._refit(Fit(candidates[rows], coefficients, old.fit.softness))
            if self._price(new) < self._price(old):
                return new.fit
        return old.fit

    def _costs(self, candidates: Ints) -> Floats:
        return self.thrift * (TERM_COST + WORD_COST * vocabulary.wordiness(candidates))

    def _price(self, point: _Point) -> float:
        return point.loss + float(self._costs(point.fit.candidates[1:]).sum())

    def _refit(self, fit: Fit) -> _Point:
        """Gauss-Newton steps on the coefficients, and on the softness if there is no curve."""
        values = self.problem.columns.values(fit.candidates)
        point = self._at(fit, values)
        for _ in range(1 if fit.softness is None else _NEWTON_STEPS):
            before, step = point, self._step(point, values)
            tries = (self._at(before.fit.moved(size * step), values) for size in _STEP_SIZES)
            point = next((tried for tried in tries if tried.loss < before.loss), before)
            if before.loss - point.loss < _SETTLED:
                break
        return point

    def _step(self, point: _Point, values: Floats) -> Floats:
        design = self.problem.weighted(np.vstack([values * point.slope, point.widening]))
        if point.fit.softness is not None and len(values) > 1 and self.curve is None:
            step = least_squares(design, point.errors)
            if point.fit.moved(step).softness != point.fit.softness:  # else at its range's end
                return step
        return np.append(least_squares(design[:-1], point.errors), np.float32(0))

    def _at(self, fit: Fit, values: Floats) -> _Point:
        output, slope, widening = (each * self.partner for each in fit.through_clip(values))
        if self.curve is not None:
            output, steepness = self.curve(output)
            slope = slope * steepness
        return _Point(fit, self.problem.errors(output), slope, widening)

    def _shortlist(self, point: _Point) -> Ints:
        """The sum's own candidates, then the screen's favourites and its terms' neighbours."""
        own, pull = point.fit.candidates, self.problem.pull(point.errors, point.slope)
        screened = _SCREENED * (1 if len(own) > 1 else 2)
        found = [self.screen.promising(self.problem.columns, pull, screened, _SCREENED_CONCEPTS)]
        found += [vocabulary.neighbours(term, self.screen.useful) for term in own[1:]]
        return np.concatenate([own, vocabulary.unique(np.concatenate(found))])
