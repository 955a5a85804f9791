"""The page on what linear probes read from ChessGPT."""

from collections.abc import Sequence
from typing import Any

import chess
from markupsafe import Markup

from chessinterp.atlas.charts import plot
from chessinterp.atlas.gpt.curves import TONES, curve, having
from chessinterp.atlas.records import Row, grouped
from chessinterp.store.warehouse import Warehouse

# Heading -> probe, target and measure.
_BY_LAYER = {
    "The full board": ("board", "all", "accuracy"),
    "Squares that hold a piece": ("board", "all", "occupied_accuracy"),
    "Boards wholly right": ("board", "all", "whole_board"),
    "The places of the 12 pieces": ("piece_location", "all", "f1"),
    "Occupancy": ("occupancy", "all", "balanced_accuracy"),
    "Material balance": ("material", "balance", "r2"),
    "The turn": ("turn", "white_to_move", "balanced_accuracy"),
    "En passant": ("en_passant", "available", "auc"),
    "Castling short": ("castling", "my_kingside", "balanced_accuracy"),
}
_LISTED = {"piece_location": "f1", "piece_count": "r2", "castling": "balanced_accuracy"}
_CHARTED_THEMES = ("fork", "pin", "skewer", "mate")
_AS_DRAWN = [file + rank for rank in reversed(chess.RANK_NAMES) for file in chess.FILE_NAMES]
_MARK = 0.6


def content(warehouse: Warehouse) -> dict[str, Any]:
    rows = warehouse.rows("SELECT * FROM gpt_probes ORDER BY probe, target, layer")
    if not rows:
        return {"board": None}
    chosen = having(rows, chosen=True, view="mine_theirs")
    (board,) = having(chosen, probe="board", measure="accuracy")
    at_best = having(rows, view="mine_theirs", layer=board["layer"])
    squares = {row["target"]: row["value"] for row in having(at_best, probe="board_by_square")}
    examples = warehouse.rows("SELECT * FROM gpt_boards ORDER BY kind, ply")
    return {
        "board": board,
        "by_layer": {
            heading: _by_layer(rows, *names)
            for heading, names in _BY_LAYER.items()
            if having(rows, probe=names[0], target=names[1])
        },
        "by_move": {
            heading: _by_move(having(at_best, probe="board_by_move", measure=measure), measure)
            for heading, measure in (("Squares right", "accuracy"), ("Boards right", "whole_board"))
        },
        "squares": [(name, squares[name]) for name in _AS_DRAWN],
        "listed": {
            probe: having(chosen, probe=probe, measure=measure)
            for probe, measure in _LISTED.items()
        },
        "examples": grouped([_example(row) for row in examples], "kind"),
        **_tactics(having(rows, probe="tactic")),
    }


def _by_layer(rows: Sequence[Row], probe: str, target: str, measure: str) -> Markup:
    both = having(rows, probe=probe, measure=measure)
    mine = having(both, view="mine_theirs", target=target)
    white = having(both, view="white_black", target=target.replace("my_", "white_"))
    series = [curve("mine/theirs", mine, "layer", "value")]
    if probe not in ("turn", "en_passant"):  # these are the same in both views
        series.append(curve("white/black", white, "layer", "value", "third"))
    series += [
        curve("untrained", mine, "layer", "untrained", "second"),
        curve("shuffled", mine, "layer", "shuffled", "fourth"),
        curve("majority", mine, "layer", "majority", "baseline"),
    ]
    return plot(series, "layer", measure.replace("_", " "), (1,), _whole_ticks(mine, "layer"))


def _whole_ticks(rows: Sequence[Row], column: str) -> list[tuple[float, str]]:
    return [(value, str(value)) for value in sorted({row[column] for row in rows})]


def _by_move(rows: Sequence[Row], measure: str) -> Markup:
    series = (
        curve("model", rows, "target", "value"),
        curve("untrained", rows, "target", "untrained_best", "second"),
        curve("majority", rows, "target", "majority", "baseline"),
    )
    return plot(series, "first of five move numbers", measure.replace("_", " "), (1,))


def _example(row: Row) -> Row:
    true, believed = chess.BaseBoard(row["fen"].split()[0]), chess.BaseBoard(None)
    for square, symbol in enumerate(row["believed"]):
        believed.set_piece_at(square, None if symbol == "." else chess.Piece.from_symbol(symbol))
    wrong = (s for s in chess.SQUARES if true.piece_at(s) != believed.piece_at(s))
    marks = {chess.square_name(square): _MARK for square in wrong}
    return {**row, "believed": believed.board_fen(), "marks": marks}


def _tactics(rows: Sequence[Row]) -> dict[str, Any]:
    now = having(rows, moves_ahead=0, solution_moves=None)
    chosen = having(rows, chosen=True)
    parts = {
        "By layer": (now, "layer", "layer"),
        "By how far ahead the puzzle lies": (
            having(chosen, solution_moves=None),
            "moves_ahead",
            "moves before the puzzle",
        ),
        "By the length of the solution": (
            [row for row in chosen if row["solution_moves"]],
            "solution_moves",
            "moves in the solution (3: or more)",
        ),
    }
    charts = {}
    for heading, (own, column, label) in parts.items():
        series = [
            curve(theme, having(own, target=theme), column, "value", tone)
            for theme, tone in zip(_CHARTED_THEMES, TONES, strict=True)
            if having(own, target=theme)
        ]
        if series:
            series.append(curve("chance", own, column, "majority", "baseline"))
            charts[heading] = plot(series, label, "AUC", (1,), _whole_ticks(own, column))
    themes = sorted(having(now, chosen=True), key=lambda row: -row["value"])
    return {"tactics": themes, "tactic_charts": charts}
