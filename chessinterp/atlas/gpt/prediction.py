"""The page on how well ChessGPT predicts moves and solves puzzles."""

from typing import Any

from chessinterp.atlas.charts import plot
from chessinterp.atlas.gpt.curves import curve, having
from chessinterp.store.warehouse import Warehouse

MIN_POSITIONS = 30  # behind a point of a curve
MIN_PUZZLES = 20  # behind a row of the table
_CURVES = {
    "top1_legal": "Top move legal",
    "accuracy": "Top move played",
    "legal_mass": "Probability on legal moves",
    "entropy": "Entropy, in nats",
}


def content(warehouse: Warehouse) -> dict[str, Any]:
    rows = warehouse.rows("SELECT * FROM gpt_evaluation ORDER BY predictor DESC")
    by_move = [row for row in rows if row["move_number"] and row["positions"] >= MIN_POSITIONS]
    charts = {}
    for measure, heading in _CURVES.items() if by_move else ():
        series = (
            curve("model", having(by_move, predictor="model"), "move_number", measure),
            curve(
                "frequency",
                having(by_move, predictor="frequency"),
                "move_number",
                measure,
                "baseline",
            ),
        )
        charts[heading] = plot(series, "move number", measure, y_covers=(0, 1))
    if losses := warehouse.rows("SELECT tokens / 1e6 AS millions, * FROM gpt_training"):
        series = (
            curve("validation games", losses, "millions", "validation_loss"),
            curve("training games", losses, "millions", "train_loss", "second"),
        )
        charts["Loss during training"] = plot(series, "millions of moves", "nats per move")
    return {
        "model": next(iter(warehouse.rows("SELECT * FROM gpt_model")), None),
        "selfplay": warehouse.rows(
            "SELECT avg((origin = 'selfplay')::INT) AS share "
            "FROM gpt_dataset JOIN games USING (game_id)"
        )[0]["share"],
        "overall": having(rows, move_number=None),
        "charts": charts,
        "replies": warehouse.rows("SELECT * FROM gpt_replies ORDER BY probability DESC"),
        "puzzles": warehouse.rows(
            "SELECT * FROM gpt_puzzles_solved WHERE puzzles >= ? OR theme = 'all' "
            "ORDER BY theme <> 'all', solved DESC, theme",
            [MIN_PUZZLES],
        ),
    }
