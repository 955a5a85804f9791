"""How a formula fares on `train`, and how likely it is to pass on positions it has not seen."""

from dataclasses import dataclass
from math import prod

import numpy as np
from scipy.special import expit

from chessinterp.evaluation import verdicts
from chessinterp.evaluation.bench import Bench
from chessinterp.evaluation.judge import Trial
from chessinterp.evaluation.measures import Calibration
from chessinterp.explainers.formula.tuning import P
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.nnue.units import Unit

FIDELITY, EDITS, SPECIFICITY = (criterion.measure for criterion in verdicts.SOLVED_CRITERIA)
R2, EFFECT = verdicts.R2.measure, verdicts.EFFECT.measure

# About how much each measure differs between two splits. Specificity is measured here as the
# unit's correlation less that of the rival which would push it out of the passing ranks.
NOISE = {FIDELITY: 0.012, EDITS: 0.045, SPECIFICITY: 0.01, R2: 0.02, EFFECT: 0.05}
_RIVALS = 4


@dataclass(frozen=True)
class Appraisal:
    formula: Formula
    margins: dict[str, float]  # each measure's lead over its threshold, in units of its noise
    fit: float
    rivals: tuple[tuple[Unit, float], ...]

    def merit(self, doubts: dict[str, float]) -> float:
        """The chances of being solved and confirmed, plus the fit. `doubts` lower some margins."""
        chance = {name: expit(lead - doubts.get(name, 0)) for name, lead in self.margins.items()}
        solved = prod(chance[name] for name in (FIDELITY, EDITS, SPECIFICITY))
        return float(solved * (1 + chance[R2] * chance[EFFECT]) + P.get("fitw", 2) * self.fit)


def appraise(bench: Bench, unit: Unit, formula: Formula) -> Appraisal:
    sets = bench.sets(unit, "train")
    outputs = formula.evaluate(sets.random.samples)
    calibration = Calibration.fit(outputs, sets.random.activation(unit))
    trial = Trial(bench, "train", sets, lambda s: outputs if s is sets.random.samples else formula.evaluate(s), calibration)
    score = trial.score
    criteria = (verdicts.FIDELITY, verdicts.EDIT_RHO, verdicts.R2, verdicts.EFFECT)
    leads = {c.measure: getattr(score, c.measure) - c.threshold for c in criteria}

    group, ranks = bench.layer_group(unit), bench.group_ranks(unit, "train")
    own = group.index(unit)
    order = [j for j in np.argsort(-trial.group_correlations, kind="stable") if j != own]
    deciding = order[int(verdicts.SPECIFICITY.threshold) - 1 :][:1]
    leads[SPECIFICITY] = trial.group_correlations[own] - trial.group_correlations[deciding].sum()
    rivals = tuple((group[j], float(np.sign(ranks[j] @ ranks[own]))) for j in order[:_RIVALS])
    fit = (score.r2 + score.effect_recovered) / 2 if unit.kind == "pair" else score.r2
    return Appraisal(formula, {name: leads[name] / NOISE[name] for name in NOISE}, fit, rivals)
