"""The search for one sum: screen all candidates, try the best exactly, and fit again."""

from dataclasses import dataclass, replace

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.problem import Curve, Problem, soft_clip
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.subset import choose_columns
from chessinterp.explainers.formula.tuning import P
from chessinterp.nnue.trace import CLIP

_INTERCEPT = np.array([[*vocabulary.ONE, vocabulary.ALWAYS]])
_NEWTON_STEPS = 4
_STEP_SIZES = (1.0, 0.4, 0.1)
_CHANGES_PER_TURN = (12, 2)
_SETTLED = 3e-4  # a smaller fall in the loss ends a fit
_RIDGE = 1e-6
SOFTNESS_RANGE = (2.0, 60.0)


@dataclass(frozen=True)
class Fit:
    """One sum. Row 0 of `candidates` is its constant."""

    candidates: Ints  # [1 + terms, 3]
    coefficients: Floats
    softness: float | None  # of its clip; None if it has none

    @classmethod
    def constant(cls, value: float, softness: float | None) -> "Fit":
        return cls(_INTERCEPT, np.array([value], np.float32), softness)

    def output(self, columns: Columns) -> Floats:
        return self.through_clip(columns.values(self.candidates))[0]

    def through_clip(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Like `soft_clip`, from its candidates' values."""
        total = self.coefficients @ values
        if self.softness is None:
            return total, np.ones_like(total), np.zeros_like(total)
        return soft_clip(total, self.softness)

    def hardened(self, below: float, above: float) -> "Fit":
        """With a nearly hard clip, whose corners lie so many times the softness further out."""
        assert self.softness is not None
        coefficients = self.coefficients.copy()
        coefficients[0] += below * self.softness
        coefficients *= CLIP / (CLIP + (below + above) * self.softness)
        return Fit(self.candidates, coefficients, P.get("hard", 3.0))

    def moved(self, step: Floats) -> "Fit":
        """The last entry of `step` is for the log of the softness."""
        softness = self.softness
        if softness is not None and step[-1]:
            softness = float(np.clip(softness * np.exp(np.clip(step[-1], -1, 1)), *P["srange"]))
        return Fit(self.candidates, self.coefficients + step[:-1], softness)


def least_squares(design: Floats, target: Floats) -> Floats:
    design = design.astype(np.float64)
    gram = design @ design.T
    gram += np.diag(_RIDGE * np.diag(gram) + _RIDGE**2)
    return np.linalg.solve(gram, design @ target).astype(np.float32)


@dataclass(frozen=True)
class Search:
    problem: Problem
    screen: Screen
    conditions: Ints  # those that a term may take
    partner: Floats | float = 1.0  # what the clipped sum is multiplied by
    curve: Curve | None = None  # what that product then goes through

    def costs(self, candidates: Ints) -> Floats:
        return P["term"] + P["word"] * vocabulary.wordiness(candidates)

    def refit(self, fit: Fit) -> tuple[Fit, float]:
        """Gauss-Newton steps on the numbers. Returns the loss too, with the terms' costs."""
        values = self.problem.columns.values(fit.candidates)
        errors, slope, widening = self._linearised(fit, values)
        loss = float(errors @ errors)
        for _ in range(1 if fit.softness is None else _NEWTON_STEPS):
            free = fit.softness is not None and len(values) > 1 and self.curve is None
            design = self.problem.weighted(np.vstack([values * slope, widening * free]))
            step = least_squares(design, errors)
            if free and fit.moved(step).softness == fit.softness:  # at the end of its range
                design[-1] = 0
                step = least_squares(design, errors)
            before = loss
            for size in _STEP_SIZES:
                tried = fit.moved(size * step)
                errors, slope, widening = self._linearised(tried, values)
                if errors @ errors < loss:
                    fit, loss = tried, float(errors @ errors)
                    break
            if before - loss < _SETTLED:
                break
        return fit, loss + float(self.costs(fit.candidates[1:]).sum())

    def improved(self, fit: Fit, size: int) -> Fit:
        """One turn: the sum with up to `size` terms, never worse than before."""
        problem = self.problem
        fit, loss = self.refit(fit)
        errors, slope, _ = self._linearised(fit, problem.columns.values(fit.candidates))
        candidates = self._shortlist(fit, problem.pull(errors, slope))
        design = problem.design(candidates, slope)
        old = len(fit.candidates)
        target = errors + fit.coefficients @ design[:old]
        # The choice rests on a straight-line view of the clip; if that misleads, change less.
        for changes in _CHANGES_PER_TURN:
            kept = list(range(1, old))
            rows = [0, *choose_columns(design, target, self.costs(candidates), kept, size, changes)]
            if sorted(rows) == list(range(old)):
                break
            new = Fit(candidates[rows], least_squares(design[rows], target), fit.softness)
            new, new_loss = self.refit(new)
            if new_loss < loss:
                return new
        return fit

    def _linearised(self, fit: Fit, values: Floats) -> tuple[Floats, Floats, Floats]:
        output, slope, widening = (each * self.partner for each in fit.through_clip(values))
        if self.curve is not None:
            output, steepness = self.curve(output)
            slope = slope * steepness
        return self.problem.errors(output), slope, widening

    def _shortlist(self, fit: Fit, pull: Floats) -> Ints:
        """The sum's own candidates, then those that the screen favours and their neighbours."""
        screened = P["screened"] * (2 if len(fit.candidates) == 1 else 1)
        found = [self.screen.promising(self.problem.columns, pull, screened, P["concepts"])]
        for term in fit.candidates[1:][: P["nb"]]:
            found.append(vocabulary.tables().neighbours(term, self.conditions, P["wide"]))
        return np.concatenate([fit.candidates, vocabulary.unique(np.concatenate(found))])
