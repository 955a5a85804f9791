"""The measures' record, and the fixed thresholds that turn them into verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["solved", "partial", "unsolved", "failed", "undetermined", "dead"]

DEAD_BELOW = 1e-4  # share of a unit's natural samples on which it is not zero
MIN_SAMPLES = 500
MIN_FIRING = 20
PARTIAL_FIDELITY = 0.70
MEASURES = ("fidelity", "edit_rho", "specificity_rank", "r2", "effect_recovered")


@dataclass(frozen=True)
class Criterion:
    measure: str  # also the name of its column in `scores` and `atlas`
    relation: Literal["≥", "≤", ">"]
    threshold: float

    def passes(self, value: float | None) -> bool:
        if value is None:
            return False
        return {
            "≥": value >= self.threshold,
            "≤": value <= self.threshold,
            ">": value > self.threshold,
        }[self.relation]


FIDELITY = Criterion("fidelity", "≥", 0.85)
EDIT_RHO = Criterion("edit_rho", "≥", 0.3)
SPECIFICITY = Criterion("specificity_rank", "≤", 3)
R2 = Criterion("r2", "≥", 0.5)
R2_GAIN = Criterion("r2_gain", "≥", 0.05)
R2_GAIN_BOUND = Criterion("r2_gain_bound", ">", 0)
EFFECT = Criterion("effect_recovered", "≥", 0.25)

SOLVED_CRITERIA: tuple[Criterion, ...] = (FIDELITY, EDIT_RHO, SPECIFICITY)
CONFIRMED_CRITERIA = (R2, R2_GAIN, R2_GAIN_BOUND, EFFECT)


@dataclass(frozen=True)
class Score:
    fidelity: float
    edit_rho: float
    specificity_rank: int
    r2: float
    effect_recovered: float

    @property
    def missed(self) -> tuple[str, ...]:
        """The measures that keep it from being solved."""
        return tuple(c.measure for c in SOLVED_CRITERIA if not c.passes(getattr(self, c.measure)))

    @property
    def status(self) -> Status:
        if not self.missed:
            return "solved"
        return "partial" if self.fidelity >= PARTIAL_FIDELITY else "unsolved"

    @property
    def merit(self) -> tuple[bool, int, float]:
        """Orders the rounds of one unit."""
        return self.status != "unsolved", -len(self.missed), self.fidelity + self.r2


def is_confirmed(scores: Mapping[str, Any], audit_holds: bool) -> bool:
    """For a row of `scores`."""
    criteria = SOLVED_CRITERIA + CONFIRMED_CRITERIA
    return (
        all(criterion.passes(scores[criterion.measure]) for criterion in criteria)
        and bool(scores["within_budget"])
        and audit_holds
    )
