"""How a formula fares on `train`, and how likely it is to pass on positions it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np
from scipy.special import expit

from chessinterp.arrays import Floats
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation import verdicts
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.judge import Trial
from chessinterp.evaluation.measures import Calibration
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.view import View
from chessinterp.nnue.units import Unit

FIDELITY, EDITS, SPECIFICITY = (criterion.measure for criterion in verdicts.SOLVED_CRITERIA)
R2, EFFECT = verdicts.R2.measure, verdicts.EFFECT.measure

# About how much each measure differs between two splits. Specificity is measured here as the
# unit's correlation less that of the rival which would push it out of the passing ranks.
_NOISE = {FIDELITY: 0.012, EDITS: 0.045, SPECIFICITY: 0.01, R2: 0.02, EFFECT: 0.05}
_FIT_WEIGHT = 2.0  # so that passing a test is not bought with much of the formula's accuracy
_RIVALS = 4


@dataclass(frozen=True)
class Appraisal:
    formula: Formula
    leads: dict[str, float]  # each measure's lead over its threshold, in units of its noise
    fit: float
    rivals: tuple[tuple[Unit, float], ...]  # those most like f, with the sign of their likeness

    def merit(self, doubts: Mapping[str, float]) -> float:
        """The chances of being solved and confirmed, plus the fit. `doubts` lower some leads."""
        chance = {name: expit(lead - doubts.get(name, 0)) for name, lead in self.leads.items()}
        solved = prod(chance[name] for name in (FIDELITY, EDITS, SPECIFICITY))
        return float(solved * (1 + chance[R2] * chance[EFFECT]) + _FIT_WEIGHT * self.fit)


def appraise(bench: Bench, unit: Unit, formulas: Sequence[Formula]) -> list[Appraisal]:
    """Formulas with the same terms share the work of counting them."""
    sets, view_of = bench.sets(unit, "train"), cache(View)

    def trial(formula: Formula) -> Trial:
        @cache
        def scorer(samples: Samples) -> Floats:
            return formula.evaluate_on(view_of(samples))

        calibration = Calibration.fit(scorer(sets.random.samples), sets.random.activation(unit))
        return Trial(bench, "train", sets, scorer, calibration)

    group = bench.layer_group(unit)
    ranks = bench.group_ranks(unit, "train")
    likeness = np.sign(ranks @ ranks[group.index(unit)])
    return [_appraisal(formula, trial(formula), group, likeness) for formula in formulas]


def _appraisal(formula: Formula, trial: Trial, group: list[Unit], likeness: Floats) -> Appraisal:
    unit, score, correlations = trial.sets.unit, trial.score, trial.group_correlations
    criteria = (verdicts.FIDELITY, verdicts.EDIT_RHO, verdicts.R2, verdicts.EFFECT)
    leads = {each.measure: getattr(score, each.measure) - each.threshold for each in criteria}
    own = group.index(unit)
    order = [j for j in np.argsort(-correlations, kind="stable") if j != own]
    deciding = order[int(verdicts.SPECIFICITY.threshold) - 1 :][:1]
    leads[SPECIFICITY] = correlations[own] - correlations[deciding].sum()
    return Appraisal(
        formula,
        {name: leads[name] / noise for name, noise in _NOISE.items()},
        (score.r2 + score.effect_recovered) / 2 if unit.kind == "pair" else score.r2,
        tuple((group[j], float(likeness[j])) for j in order[:_RIVALS]),
    )
