"""The `formula` explainer."""

from collections.abc import Sequence
from threading import Lock, local

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.bench import Bench
from chessinterp.explainers.formula.attempts import Attempts
from chessinterp.explainers.formula.population import Population
from chessinterp.explainers.rounds import Round
from chessinterp.hypotheses.formula.model import MAX_TERMS
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit


class FormulaExplainer:
    """A unit's formulas depend on the bench and on its own earlier rounds, and on nothing else."""

    def __init__(self, bench: Bench, max_terms: int = MAX_TERMS) -> None:
        if not 1 <= max_terms <= MAX_TERMS:
            raise ChessinterpError(f"A formula has 1 to {MAX_TERMS} terms, not {max_terms}.")
        self.bench, self.max_terms = bench, max_terms
        self._lock = Lock()
        self._population: Population | None = None
        self._thread = local()  # holds the attempts at the unit that this thread last worked on

    def propose(self, unit: Unit, earlier: Sequence[Round]) -> Hypothesis | None:
        if earlier and earlier[-1].score is None:
            return None
        misses = [each.score.missed if each.score else () for each in earlier]
        attempts: Attempts | None = getattr(self._thread, "attempts", None)
        if (
            attempts is None
            or not misses
            or (attempts.unit, attempts.misses) != (unit, misses[:-1])
        ):
            attempts = self._thread.attempts = Attempts(self._shared(unit), unit, self.max_terms)
            formula = attempts.first()
        for missed in misses[len(attempts.misses) :]:
            formula = attempts.after(missed)
        return None if formula is None else formula.hypothesis()

    def _shared(self, unit: Unit) -> Population:
        with self._lock:
            if self._population is None or self._population.pool.population != unit.population:
                self._population = Population(self.bench, self.bench.pool(unit, "train"))
            return self._population
