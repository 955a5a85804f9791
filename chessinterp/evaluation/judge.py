"""Puts any scorer through the tests of docs/method.md."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.measures import (
    Calibration,
    placements,
    share_explained,
    spearman,
    standard_ranks,
)
from chessinterp.evaluation.mistakes import Mistakes, worst_mistakes
from chessinterp.evaluation.sets import Sets
from chessinterp.evaluation.verdicts import Score
from chessinterp.hypotheses.record import Scorer, ScorerError
from chessinterp.nnue.units import Unit

MAX_OUTPUT = 1e150  # differences and slopes of larger outputs would overflow


def outputs_of(scorer: Scorer, samples: Samples) -> Floats:
    outputs = np.asarray(scorer(samples), np.float64)
    if not (np.abs(outputs) <= MAX_OUTPUT).all():
        raise ScorerError("f returned a value that is not finite")
    return outputs


@dataclass(frozen=True, eq=False)
class Trial:
    """One scorer's outputs on one unit's sets, and all that follows from them."""

    bench: Bench
    split: str
    sets: Sets
    scorer: Scorer
    calibration: Calibration

    @cached_property
    def outputs(self) -> Floats:
        """On the random samples, like `activation` and `predicted`."""
        return outputs_of(self.scorer, self.sets.random.samples)

    @cached_property
    def activation(self) -> Floats:
        return self.sets.random.activation(self.sets.unit)

    @cached_property
    def predicted(self) -> Floats:
        return self.calibration(self.outputs)

    @cached_property
    def _extreme_outputs(self) -> Floats:
        return outputs_of(self.scorer, self.sets.extremes)

    @property
    def tail_outputs(self) -> Floats:
        return self._extreme_outputs[: len(self.sets.tail_rows)]

    @property
    def edit_outputs(self) -> Floats:
        return self._extreme_outputs[len(self.sets.tail_rows) :]

    @property
    def output_changes(self) -> Floats:
        return self.edit_outputs - self.tail_outputs[self.sets.edit_origins]

    @property
    def is_constant(self) -> bool:
        return not np.ptp(np.concatenate([self.outputs, self._extreme_outputs]))

    @property
    def tail_placements(self) -> Floats:
        """Per tail sample, the share of the random samples that f puts on the right side of it."""
        below = placements(self.tail_outputs, self.outputs)
        return np.where(self.sets.poles > 0, below, 1 - below)

    @cached_property
    def group_correlations(self) -> Floats:
        """Absolute Spearman correlation of f with each unit of `Bench.layer_group`."""
        ranks = self.bench.group_ranks(self.sets.unit, self.split)
        return np.abs(ranks @ standard_ranks(self.outputs))

    @property
    def errors(self) -> tuple[Floats, Floats]:
        """Squared errors per random sample: of calibrated f, and of the mean."""
        activation = self.activation
        return (self.predicted - activation) ** 2, (activation - activation.mean()) ** 2

    @cached_property
    def output_errors(self) -> tuple[Floats, Floats]:
        """Squared errors of the positional output per random position: with the unit replaced by
        calibrated f, and by its mean on `train`."""
        unit, random = self.sets.unit, self.sets.random

        def errors(values: Floats) -> Floats:
            replaced = self.bench.kernel.retrace(random.trace, {unit: values})
            return (replaced.positional - random.trace.positional).astype(np.float64) ** 2

        mean = self.bench.calibration(unit).activation(unit).mean(keepdims=True)
        return errors(random.by_position(self.predicted)), errors(mean)

    @property
    def r2(self) -> float:
        return share_explained(*self.errors) if np.ptp(self.outputs) else 0.0

    @cached_property
    def score(self) -> Score:
        group = self.bench.layer_group(self.sets.unit)
        if self.is_constant:
            return Score(0.0, 0.0, len(group), 0.0, 0.0)
        poles, placed = self.sets.poles, self.tail_placements
        own = self.group_correlations[group.index(self.sets.unit)]
        return Score(
            fidelity=float(np.mean([placed[poles == pole].mean() for pole in np.unique(poles)])),
            edit_rho=spearman(self.output_changes, self.sets.activation_changes),
            specificity_rank=int((self.group_correlations >= own).sum()),  # a tie counts against
            r2=self.r2,
            effect_recovered=share_explained(*self.output_errors),
        )

    def mistakes(self) -> Mistakes:
        before = self.calibration(self.tail_outputs)
        changes = self.calibration(self.edit_outputs) - before[self.sets.edit_origins]
        return worst_mistakes(self.sets, self.predicted, changes)


@dataclass(frozen=True)
class Judge:
    """Its methods need `Bench.is_determined` to hold for `train` and for the split."""

    bench: Bench

    def calibrate(self, unit: Unit, scorer: Scorer) -> Calibration:
        train = self.bench.calibration(unit)
        return Calibration.fit(outputs_of(scorer, train.samples), train.activation(unit))

    def trial(
        self, unit: Unit, scorer: Scorer, split: str, calibration: Calibration | None = None
    ) -> Trial:
        calibration = calibration or self.calibrate(unit, scorer)
        return Trial(self.bench, split, self.bench.sets(unit, split), scorer, calibration)

    def score(self, unit: Unit, scorer: Scorer, split: str) -> Score:
        return self.trial(unit, scorer, split).score

    def mistakes(self, unit: Unit, scorer: Scorer, split: str) -> Mistakes:
        return self.trial(unit, scorer, split).mistakes()
