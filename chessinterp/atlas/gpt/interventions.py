"""The page on editing ChessGPT's board and steering it towards tactics."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from chessinterp.atlas.charts import Bar, bars, plot
from chessinterp.atlas.gpt.curves import TONES, curve, having
from chessinterp.atlas.records import Row, grouped
from chessinterp.store.warehouse import Warehouse

METHODS = {
    "probe": "probe direction",
    "random": "random direction",
    "random_shaped": "random, shaped",
    "none": "no edit",
}


def content(warehouse: Warehouse) -> dict[str, Any]:
    rows = warehouse.rows("SELECT * FROM gpt_interventions ORDER BY NOT chosen, cases DESC, target")
    edits = having(rows, experiment="board", role="test")
    tried = having(rows, experiment="board", role="validation", target="all")
    steered = grouped(having(rows, experiment="tactic", role="test"), "target")
    doses = {
        heading: _by_strength(tried, column)
        for heading, column in (("Top move legal", "success"), ("Damage", "damaged_squares"))
    }
    return {
        "methods": METHODS,
        "edits": [
            _by_method(own)
            for reach in grouped(edits, "last_layer").values()
            for own in grouped(reach, "target").values()
        ],
        "headline": _bars(having(edits, chosen=True, target="all")) if edits else None,
        "doses": doses if tried else {},
        "steered": [_by_method(own) for own in steered.values()],
    }


def _by_method(rows: Sequence[Row]) -> dict[str, Row]:
    return {row["method"]: row for row in rows}


def _bars(rows: Sequence[Row]) -> Markup:
    own = _by_method(rows)
    shown = [
        Bar(label, own[method]["success"], tone="main" if method == "probe" else "baseline")
        for method, label in METHODS.items()
    ]
    return bars(shown, covers=(1,))


def _by_strength(rows: Sequence[Row], column: str) -> Markup:
    doses = sorted({(row["direction"], row["last_layer"]) for row in rows}, reverse=True)
    series = [
        curve(
            f"{direction}, blocks 1–{last}",
            having(rows, direction=direction, last_layer=last),
            "strength",
            column,
            tone,
        )
        for (direction, last), tone in zip(doses, TONES, strict=False)
    ]
    return plot(series, "strength", column.replace("_", " "), (0, 1))
