"""Hypotheses, their scores and their audits, by explainer and unit."""

from chessinterp.store.schema import Columns, Table
from chessinterp.store.tables.measures import EXPLAINER, MEASURES, STATUS
from chessinterp.store.tables.net import KIND, UNIT

BY_EXPLAINER_AND_UNIT = ("explainer", "unit")

_HYPOTHESIS: Columns = {
    "description": ("String", "The explanation in one sentence."),
    "code": ("String", "Python source of f(board, perspective, c)."),
    "formula": ("String", "JSON of the formula behind the sentence and the code, if there is one."),
}
_ERROR = ("String", "Why there is no hypothesis, or why its code did not run.")
_INTERVALS: Columns = {
    f"{measure}_{end}": ("Float64", f"The {end} end of the 95% interval of {measure}.")
    for measure in ("fidelity", "edit_rho", "r2", "r2_gain", "effect_recovered")
    for end in ("low", "high")
}

HYPOTHESES = Table(
    "hypotheses",
    "hypotheses",
    "Every round of every explainer, with its measures on `selection`.",
    {
        "explainer": EXPLAINER,
        "unit": UNIT,
        "round": ("Int32", "0 for the first try, up to 3."),
        "chosen": ("Boolean", "Whether this round did best, and so goes to `confirmation`."),
        "status": STATUS,
        **_HYPOTHESIS,
        **MEASURES,
        "mistakes": ("String", "JSON: the boards and edits on which it was most wrong."),
        "error": _ERROR,
    },
    BY_EXPLAINER_AND_UNIT,
)
SCORES = Table(
    "scores",
    "scores",
    "Each unit's chosen hypothesis, with its measures on `confirmation`.",
    {
        "explainer": EXPLAINER,
        "unit": UNIT,
        "kind": KIND,
        "status": STATUS,
        "round": ("Int32", "The round that wrote the hypothesis."),
        "category": ("String", "The concept family that accounts for most of f's variance."),
        **_HYPOTHESIS,
        "terms": ("Int32", "A formula's terms; for a pair, those of its longer sum."),
        "nodes": ("Int32", "Nodes in the code's syntax tree."),
        "numbers": ("Int32", "Distinct numbers in the code."),
        "within_budget": ("Boolean", "Whether sentence and code are within the size budget."),
        **MEASURES,
        "sentence_r2": ("Float64", "r2 of only those terms of a formula that its sentence names."),
        "best_concept": ("String", "The single concept that explains the unit best on `train`."),
        "best_concept_r2": ("Float64", "That concept's r2 on the same samples."),
        "r2_gain": ("Float64", "r2 less best_concept_r2."),
        "r2_gain_bound": ("Float64", "The 99% lower bound of r2_gain, by a bootstrap over games."),
        **_INTERVALS,
        "near_threshold": ("List(String)", "The measures that lie within noise of a threshold."),
        "sample_output": ("List(Float64)", "f on up to 300 of the random samples."),
        "sample_predicted": ("List(Float32)", "Calibrated f on those samples."),
        "sample_activation": ("List(Float32)", "The activation on those samples."),
        "error": _ERROR,
    },
    BY_EXPLAINER_AND_UNIT,
)
AUDITS = Table(
    "audits",
    "audits",
    "The audit of each scored hypothesis. Its status and measures are those on the `audit` split.",
    {
        "explainer": EXPLAINER,
        "unit": UNIT,
        "audit": ("String", "holds; failed; or `not solved`, if that is all there is against it."),
        "confirmed": ("Boolean", "Solved, audited, in budget, and well above the best concept."),
        "reproduced": ("Boolean", "Whether the source and the replica gave the recorded numbers."),
        "status": STATUS,
        **MEASURES,
        "flags": ("List(String)", "constant, crashing, non-finite, colour-asymmetric, sentence."),
        "sentence_check": ("String", "agrees, contradicted or undecided."),
        "sentence_detail": ("String", "What the check of the sentence found."),
        "findings": ("List(String)", "What the audit has against the record, in sentences."),
    },
    BY_EXPLAINER_AND_UNIT,
)
DISPUTES = Table(
    "disputes",
    None,
    "Records that a person has disputed with `chessinterp flag`.",
    {
        "explainer": EXPLAINER,
        "unit": UNIT,
        "reason": ("String", "What is said to be wrong."),
        "description": ("String", "The sentence as it stood when it was disputed."),
        "flagged_at": ("Datetime", "When."),
    },
)

TABLES = (HYPOTHESES, SCORES, AUDITS, DISPUTES)
