"""The sums of one unit, and the turns that improve them."""

from dataclasses import replace

import numpy as np

from chessinterp.explainers.formula.links import Curve
from chessinterp.explainers.formula.rounding import Rounding
from chessinterp.explainers.formula.screen import Screen
from chessinterp.explainers.formula.search import Fit, Margins, Search
from chessinterp.explainers.formula.targets import Draw, Emphasis
from chessinterp.hypotheses.formula.model import PRODUCT_DIVISOR, Formula
from chessinterp.nnue.trace import CLIP

# A clipped unit is first fitted to a blurred copy of itself, which sharpens from turn to turn.
_BLURS = {"pair": (0.5, 0.2, 0.1, 0.05), "fc1": (0.3, 0.1, 0.0)}
_PLAIN_TURNS = 4
_TERMS_PER_TURN = 4
_PAIR_THRIFT = 0.25  # a pair's terms share its variance between two sums, and add up in the output
_FIRST_SOFTNESS = CLIP / 8  # where the net's own sums are no guide
# After its first turn a product's clips become nearly hard, and a curve is fitted behind them.
_HARD_MARGINS, _HARD_SOFTNESS = (2.0, 2.0), 5.0
# The clips among which a finished formula's is chosen. None leaves the sum unclipped.
_CLIPS: dict[str, tuple[Margins | None, ...]] = {
    "pair": ((0, 0), (4, 2), (-4, 0)),
    "fc1": (None, (2, 3), (1, 1), (0.5, 3), (-1, 3)),
}


class Fitter:
    def __init__(self, draw: Draw, screen: Screen, max_terms: int, emphasis: Emphasis) -> None:
        self._draw, self._screen, self._max_terms = draw, screen, max_terms
        self._blurs = _BLURS.get(draw.unit.kind, (0.0,) * _PLAIN_TURNS)
        self._thrift = _PAIR_THRIFT if draw.unit.kind == "pair" else 1.0
        self._is_hard = False
        self._fits = self._start(emphasis)
        for blur in self._blurs:
            self.turn(emphasis, blur)

    def turn(self, emphasis: Emphasis, blur: float | None = None) -> None:
        """Improves each sum once."""
        blur = self._blurs[-1] if blur is None else blur
        search = Search(self._draw.problem(emphasis, blur), self._screen, self._thrift)
        if len(self._fits) == 1:
            self._fits = [self._improved(search, self._fits[0])]
            return
        for index in range(2):
            self._fits[index] = self._improved(self._beside(search, index, blur), self._fits[index])
        if not self._is_hard:
            self._fits = [fit.widened(_HARD_MARGINS, _HARD_SOFTNESS) for fit in self._fits]
            self._is_hard = True

    def formulas(self) -> list[Formula]:
        rounding = Rounding(self._draw, self._fits)
        return [rounding.formula(margins) for margins in _CLIPS.get(self._draw.unit.kind, (None,))]

    def _improved(self, search: Search, fit: Fit) -> Fit:
        return search.improved(fit, min(len(fit.candidates) - 1 + _TERMS_PER_TURN, self._max_terms))

    def _beside(self, search: Search, index: int, blur: float) -> Search:
        """The search for one factor of a product. At first its partner is the net's own."""
        draw, problem = self._draw, search.problem
        if not self._is_hard and draw.inner is not None:
            return replace(search, partner=draw.blurred(blur)[1 - index] / PRODUCT_DIVISOR)
        partner = self._fits[1 - index].output(draw.columns) / PRODUCT_DIVISOR
        if not self._is_hard:
            return replace(search, partner=partner)
        natural = slice(len(draw.rows))
        outputs = (partner * self._fits[index].output(draw.columns))[natural]
        curve = Curve.fit(outputs, problem.target[natural], np.square(problem.weight[natural]))
        return replace(search, partner=partner, curve=curve)

    def _start(self, emphasis: Emphasis) -> list[Fit]:
        draw = self._draw
        mean = draw.mean(draw.activation)
        if draw.unit.signed:
            return [Fit.constant(mean)]
        if draw.inner is not None:
            return [self._inner_fit(index, emphasis) for index in range(len(draw.inner))]
        if draw.unit.kind == "pair":
            return [Fit.constant(np.sqrt(abs(mean) * PRODUCT_DIVISOR), _FIRST_SOFTNESS)] * 2
        return [Fit.constant(mean, _FIRST_SOFTNESS)]

    def _inner_fit(self, index: int, emphasis: Emphasis) -> Fit:
        draw, blur = self._draw, self._blurs[0]
        assert draw.inner is not None
        search = Search(draw.inner_problem(index, emphasis, blur), self._screen, self._thrift)
        fit = Fit.constant(draw.mean(draw.inner[index]))
        for _ in draw.inner:  # two turns for a pair's larger task
            fit = self._improved(search, fit)
        return replace(fit, softness=draw.softness(draw.inner[index], blur))
