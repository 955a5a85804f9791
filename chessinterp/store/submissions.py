"""What people put into a warehouse: their own scorers, and disputes of records."""

from datetime import UTC, datetime

from chessinterp.errors import ChessinterpError
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.store.tables.explanations import DISPUTES
from chessinterp.store.tables.llm import SUBMISSIONS
from chessinterp.store.warehouse import Warehouse

MAX_REASON_CHARACTERS = 2000


def submitted(warehouse: Warehouse, name: str) -> dict[str, Hypothesis]:
    """By unit, the latest scorer handed in under this name."""
    rows = warehouse.rows(
        "SELECT unit, description, code FROM submissions WHERE explainer = ? ORDER BY submitted_at",
        [name],
    )
    return {row.pop("unit"): Hypothesis(**row) for row in rows}


def submit(warehouse: Warehouse, name: str, unit: str, hypothesis: Hypothesis) -> None:
    if submitted(warehouse, name).get(unit) != hypothesis:
        row = {"explainer": name, "unit": unit, "submitted_at": datetime.now(UTC)}
        row |= {"description": hypothesis.description, "code": hypothesis.code}
        warehouse.append(SUBMISSIONS, [row])


def dispute(warehouse: Warehouse, explainer: str, unit: str, reason: str) -> None:
    """The unit must have a current record by this explainer. Saying the same again adds nothing."""
    reason = " ".join(reason.encode(errors="replace").decode().split())
    if not 0 < len(reason) <= MAX_REASON_CHARACTERS:
        raise ChessinterpError(f"A reason has from 1 to {MAX_REASON_CHARACTERS:,} characters.")
    (record,) = warehouse.rows(
        "SELECT explainer, unit, description, disputes FROM atlas WHERE explainer = ? AND unit = ?",
        [explainer, unit],
    )
    if reason not in record.pop("disputes"):
        warehouse.append(DISPUTES, [record | {"reason": reason, "flagged_at": datetime.now(UTC)}])
