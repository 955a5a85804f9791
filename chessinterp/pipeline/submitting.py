"""Publishing a person's scorer, through the same assets as any explainer's."""

from typing import Any

from chessinterp.errors import ChessinterpError
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.units import Unit
from chessinterp.pipeline import main_job
from chessinterp.pipeline.explainers import is_built_in
from chessinterp.pipeline.launch import Launcher
from chessinterp.settings.model import Settings, load_settings
from chessinterp.store.submissions import submit
from chessinterp.store.warehouse import Warehouse


def publish_submission(
    settings: Settings, warehouse: Warehouse, name: str, unit: Unit, hypothesis: Hypothesis
) -> dict[str, Any]:
    """Returns its row of `atlas`."""
    _check_name(warehouse, name)
    submit(warehouse, name, unit.name, hypothesis)
    launcher = Launcher("score --submit", settings, warehouse)
    main_job.explain(launcher, name, [unit], force=False)
    launcher.launch("publish")
    query = "SELECT * FROM atlas WHERE explainer = ? AND unit = ?"
    return warehouse.rows(query, [name, unit.name])[0]


def _check_name(warehouse: Warehouse, name: str) -> None:
    try:
        load_settings(explainer=name)
    except ChessinterpError:
        raise ChessinterpError(
            "--submit: a name starts with a letter or digit, and has up to 100 of those, spaces "
            "and . _ : / @ + -"
        ) from None
    if is_built_in(name) or warehouse.rows(
        "SELECT 1 FROM llm_calls WHERE ? IN (explainer, model) LIMIT 1", [name]
    ):
        raise ChessinterpError(f"--submit: {name} is another explainer's name. Choose your own.")
