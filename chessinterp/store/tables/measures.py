"""Columns that several tables share."""

from chessinterp.store.schema import Columns

EXPLAINER = ("String", "Who wrote the hypothesis: formula, published, a model or a person.")
STATUS = ("String", "solved, partial, unsolved, failed, undetermined or dead.")

MEASURES: Columns = {
    "fidelity": ("Float64", "AUC with which f tells the unit's tails from random samples."),
    "edit_rho": ("Float64", "Spearman correlation of f's change with the unit's, over edits."),
    "specificity_rank": ("Int32", "The unit's rank in its layer group by correlation with f."),
    "r2": ("Float64", "The share of the activation's variance that calibrated f explains."),
    "effect_recovered": ("Float64", "The share of the unit's effect on the output that f keeps."),
}
