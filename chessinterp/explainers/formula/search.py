"""The search for one formula: screen all candidates, try the best exactly, and fit again."""

from dataclasses import dataclass, replace

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.problem import Problem
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.subset import choose_columns
from chessinterp.explainers.formula.tuning import P

_INTERCEPT = np.array([[*vocabulary.ONE, vocabulary.ALWAYS]])
_NEWTON_STEPS = 4
_STEP_SIZES = (1.0, 0.4, 0.1)
_SETTLED = 2e-4  # a smaller fall in the loss ends a fit
_RIDGE = 1e-6


@dataclass(frozen=True)
class Fit:
    """One sum. Row 0 of `candidates` is its constant."""

    candidates: Ints  # [1 + terms, 3]
    coefficients: Floats

    @classmethod
    def constant(cls, value: float) -> "Fit":
        return cls(_INTERCEPT, np.array([value], np.float32))

    def total(self, problem: Problem) -> Floats:
        return self.coefficients @ problem.columns.values(self.candidates)


def least_squares(design: Floats, target: Floats) -> Floats:
    design = design.astype(np.float64)
    gram = design @ design.T
    gram += np.diag(_RIDGE * np.diag(gram) + np.finfo(np.float32).tiny)
    return np.linalg.solve(gram, design @ target).astype(np.float32)


@dataclass(frozen=True)
class Search:
    problem: Problem
    screen: Screen
    conditions: Ints
    partner: Floats | float = 1.0  # what the clipped sum is multiplied by

    def beside(self, partner: Floats | float) -> "Search":
        return replace(self, partner=partner)

    def costs(self, candidates: Ints) -> Floats:
        return P["term"] + P["word"] * vocabulary.wordiness(candidates)

    def refit(self, fit: Fit) -> tuple[Fit, float]:
        """Gauss-Newton steps on the coefficients. Returns the loss too, with the terms' costs."""
        problem, coefficients = self.problem, fit.coefficients
        values = problem.columns.values(fit.candidates)
        errors, slope = problem.linearised(coefficients @ values, self.partner)
        loss = float(errors @ errors)
        for _ in range(1 if problem.softness is None else _NEWTON_STEPS):
            before, step = loss, least_squares(problem.scaled(values, slope), errors)
            for size in _STEP_SIZES:
                tried = coefficients + size * step
                errors, slope = problem.linearised(tried @ values, self.partner)
                if errors @ errors < loss:
                    coefficients, loss = tried, float(errors @ errors)
                    break
            if before - loss < _SETTLED:
                break
        return Fit(fit.candidates, coefficients), loss + self.costs(fit.candidates[1:]).sum()

    def improved(self, fit: Fit, size: int, turn: int) -> Fit:
        """One turn: the sum with up to `size` terms, never worse than before."""
        problem = self.problem
        fit, loss = self.refit(fit)
        total = fit.total(problem)
        errors, slope = problem.linearised(total, self.partner)
        candidates = self._shortlist(fit, problem.pull(errors, slope), turn)
        design = problem.design(candidates, slope)
        old = len(fit.candidates)
        target = errors + fit.coefficients @ design[:old]
        # The choice rests on a straight-line view of the clip; if that misleads, change less.
        for steps in (12, 1):
            chosen = choose_columns(
                design, target, self.costs(candidates), list(range(1, old)), size, steps
            )
            rows = [0, *chosen]
            new, new_loss = self.refit(Fit(candidates[rows], least_squares(design[rows], target)))
            if new_loss <= loss + 1e-6:
                return new
        return fit

    def _shortlist(self, fit: Fit, pull: Floats, turn: int) -> Ints:
        """The sum's own candidates, then those that the screen favours and some neighbours."""
        found = [self.screen.promising(self.problem.columns, pull, P["screened"], P["concepts"])]
        terms = fit.candidates[1:]
        for term in terms[: P["nb"]] if turn % 2 else terms[-P["nb"] :]:
            found.append(vocabulary.tables().neighbours(term, self.conditions, P["wide"]))
        return np.concatenate([fit.candidates, vocabulary.unique(np.concatenate(found))])
