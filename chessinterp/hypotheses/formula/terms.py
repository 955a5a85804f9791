"""Terms and their sums."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.hypotheses.formula.things import CONDITIONS, Thing
from chessinterp.hypotheses.formula.view import View

SIGNIFICANT_DIGITS = 2


def rounded(number: float, digits: int = SIGNIFICANT_DIGITS) -> float:
    return float(f"{number:.{digits}g}") + 0.0  # adding 0 turns -0 into 0


def number_source(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


@dataclass(frozen=True)
class Term:
    coefficient: float
    thing: Thing | None  # None stands for 1: the term is then its condition alone
    condition: str | None = None  # a key of CONDITIONS
    # Two notes from the fit, which serve the sentence and do not change the formula's value:
    share: float = 0.0  # how much of the formula's variation the term accounts for
    mean: float = 0.0  # its average value

    def evaluate(self, view: View) -> Floats:
        values = np.ones(len(view)) if self.thing is None else view.value(self.thing)
        if self.condition is not None:
            values = np.where(view.holds(self.condition), values, 0.0)
        return self.coefficient * values

    def source(self, variable: str) -> list[str]:
        line = f"{variable} {'-' if self.coefficient < 0 else '+'}= "
        line += number_source(abs(self.coefficient))
        if self.thing is not None:
            line += f" * {self.thing.source()}"
        if self.condition is None:
            return [line]
        return [f"if {CONDITIONS[self.condition].source()}:  # {self.condition}", f"    {line}"]


@dataclass(frozen=True)
class Sum:
    constant: float
    terms: tuple[Term, ...]

    def evaluate(self, view: View) -> Floats:
        # In the source's order, so that both forms round alike and break no tie differently.
        total = np.full(len(view), float(self.constant))
        for term in self.terms:
            total += term.evaluate(view)
        return total

    def source(self, variable: str) -> list[str]:
        lines = [line for term in self.terms for line in term.source(variable)]
        return [f"{variable} = {number_source(self.constant)}", *lines]

    def keeping(self, terms: Collection[Term]) -> "Sum":
        """Other terms are held at their mean, so that a clip still falls in the right place."""
        left_out = sum(term.mean for term in self.terms if term not in terms)
        return Sum(self.constant + left_out, tuple(term for term in self.terms if term in terms))
