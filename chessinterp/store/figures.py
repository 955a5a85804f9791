"""Figures that the closing summary, the atlas and the report all give."""

from chessinterp.evaluation.verdicts import EDIT_RHO, FIDELITY
from chessinterp.store.warehouse import Warehouse


def material_alone(warehouse: Warehouse) -> dict[str, int]:
    """The live stack `units`, and those `passing` fidelity and edits by material balance alone."""
    (counts,) = warehouse.rows(
        """SELECT count(*) AS units, count(*) FILTER (fidelity >= ? AND edit_rho >= ?) AS passing
        FROM probes JOIN units USING (unit) WHERE probe = 'material' AND stack IS NOT NULL""",
        [FIDELITY.threshold, EDIT_RHO.threshold],
    )
    return counts
