"""`chessinterp flag`: dispute a record."""

from typing import Annotated

from typer import Option

from chessinterp.cli import options
from chessinterp.cli.output import say
from chessinterp.errors import ChessinterpError
from chessinterp.nnue.units import unit_named


def flag(
    unit: options.UnitName,
    reason: Annotated[str, Option(metavar="TEXT", help="What is wrong with the record.")],
    explainer: options.ExplainerName = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Dispute a unit's record. The reason is shown wherever the unit is.

    Without --explainer it is the configured explainer's record, or the unit's only one.
    """
    unit_named(unit)
    settings, store = options.open_warehouse(warehouse=warehouse, explainer=explainer)
    from chessinterp.store.submissions import dispute

    rows = store.rows("SELECT explainer FROM atlas WHERE unit = ? ORDER BY explainer", [unit])
    names = [row["explainer"] for row in rows]
    whose = names[0] if explainer is None and len(names) == 1 else settings.explainer
    if whose not in names:
        others = f" Use --explainer with one of: {', '.join(names)}." if names else ""
        raise ChessinterpError(f"{unit} has no current record by {whose} to dispute.{others}")
    dispute(store, whose, unit, reason)
    if store.atlas.exists():
        from chessinterp.atlas.build import build_atlas

        build_atlas(store)
    say(f"Disputed {unit} by {whose}.")
