"""Calibrated scorers that supply all of a net's pairs."""

from collections.abc import Mapping

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.boards.batch import Boards
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.behaviour.formula_bank import FormulaBank
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.judge import outputs_of
from chessinterp.evaluation.measures import Calibration
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.record import Hypothesis, ScorerError
from chessinterp.hypotheses.scorers import source_scorer
from chessinterp.nnue.trace import Trace
from chessinterp.nnue.units import Unit

# By the name of a pair. A pair that is left out gets its mean.
Sources = Mapping[str, Probe | Hypothesis]


class StandIns:
    """Scorers of one sort run together, because they read much the same things."""

    def __init__(self, bench: Bench, sources: Sources) -> None:
        self.bench = bench
        self.pairs = [unit for unit in bench.net.units if unit.kind == "pair"]
        self._probes: dict[Unit, Probe] = {}
        self._formulas: dict[Unit, Formula] = {}
        self._programs: dict[Unit, Hypothesis] = {}
        for pair in self.pairs:
            source = sources.get(pair.name)
            if isinstance(source, Probe):
                self._probes[pair] = source
            elif source and source.formula:
                self._formulas[pair] = Formula.from_json(source.formula)
            elif source:
                self._programs[pair] = source
        self._concepts, self._weights = _weight_matrix(list(self._probes.values()))
        self._bank = FormulaBank(list(self._formulas.values()))
        train = bench.calibration(self.pairs[0])
        self._means = [train.activation(pair).mean() for pair in self.pairs]
        self._calibrations = {
            pair: _corners(Calibration.fit(outputs, train.activation(pair)))
            for pair, outputs in self._outputs(train.samples).items()
        }

    @property
    def constant_pairs(self) -> list[Unit]:
        """Those without a scorer, and those whose scorer has failed on some position."""
        working = {*self._probes, *self._formulas, *self._programs}
        return [pair for pair in self.pairs if pair not in working]

    def predict(self, samples: Samples) -> Floats:
        """float64[pairs, samples]"""
        predicted = np.empty((len(self.pairs), len(samples)))
        outputs = self._outputs(samples)
        for row, pair, mean in zip(predicted, self.pairs, self._means, strict=True):
            row[:] = self._calibrations[pair](outputs[pair]) if pair in outputs else mean
        return predicted

    def replaced(self, trace: Trace, predicted: Floats) -> Trace:
        """`predicted` is for the movers' views of the positions, and then their opponents'."""
        values = predicted.reshape(len(self.pairs), 2, len(trace)).transpose(0, 2, 1)
        return self.bench.kernel.retrace(trace, dict(zip(self.pairs, values, strict=True)))

    def trace(self, boards: Boards) -> Trace:
        """The replaced net."""
        movers = Samples(boards, boards.white_to_move, self.bench.engine)
        predicted = self.predict(Samples.concatenate([movers, movers.opposite()]))
        return self.replaced(self.bench.kernel.trace(boards), predicted)

    def _outputs(self, samples: Samples) -> dict[Unit, Floats]:
        outputs: dict[Unit, Floats] = {}
        if self._probes:
            # Intercepts are left out, since the calibration absorbs them.
            sums = self._weights @ samples.concepts(self._concepts).T
            outputs |= zip(self._probes, sums, strict=True)
        if self._formulas:
            outputs |= zip(self._formulas, self._bank.evaluate(samples), strict=True)
        for pair, hypothesis in list(self._programs.items()):
            try:
                outputs[pair] = outputs_of(source_scorer(hypothesis), samples)
            except ScorerError:
                del self._programs[pair]
        return outputs


def _weight_matrix(probes: list[Probe]) -> tuple[list[str], Floats]:
    """The concepts that any of the probes reads, and float64[probes, concepts]."""
    names = sorted({name for probe in probes for name in probe.weights})
    rows = [[probe.weights.get(name, 0) for name in names] for probe in probes]
    return names, np.array(rows, np.float64).reshape(len(probes), len(names))


def _corners(calibration: Calibration) -> Calibration:
    """The same map with far fewer knots to search: those inside its flat stretches are dropped."""
    rises = np.diff(calibration.activations) > 0
    kept = np.append(True, rises) | np.append(rises, True)
    return Calibration(calibration.outputs[kept], calibration.activations[kept])
