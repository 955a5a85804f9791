"""Whether the explanations can stand in for the net: replacement, matches and ablation."""

from collections.abc import Iterable
from typing import Any

from markupsafe import Markup

from chessinterp.atlas.charts import Bar, Series, bars, plot
from chessinterp.atlas.formats import number
from chessinterp.atlas.records import Row, grouped
from chessinterp.atlas.registry import Page
from chessinterp.store.warehouse import Warehouse

_BASELINES = {"constants": "constants", "best_concept": "best concepts", "lasso": "Lasso probes"}


def _stand_ins(rows: Iterable[Row]) -> list[tuple[str, Row]]:
    """With their labels: the baselines, weakest first, then the explainers."""
    places = {method: place for place, method in enumerate(_BASELINES)}
    ordered = sorted(
        rows, key=lambda r: (places.get(r["method"], len(places)), r["explainer"] or "")
    )
    return [(row["explainer"] or _BASELINES[row["method"]], row) for row in ordered]


def _bar(label: str, row: Row, column: str, note: str = "") -> Bar:
    figures = row[column], row[f"{column}_low"], row[f"{column}_high"]
    return Bar(label, *figures, tone="main" if row["explainer"] else "baseline", note=note)


def replacement_bars(rows: Iterable[Row]) -> list[Bar]:
    def note(row: Row) -> str:
        left = row["constant_pairs"] if row["explainer"] else 0
        return f"{left} of the pairs left constant" if left else ""

    return [_bar(label, row, "variance_retained", note(row)) for label, row in _stand_ins(rows)]


def _replacement(warehouse: Warehouse) -> dict[str, Any]:
    rows = warehouse.rows("SELECT * FROM replacement ORDER BY regime")
    covers = (1, *(row["variance_retained_low"] or 0 for row in rows))
    pairs = warehouse.rows(
        "SELECT * FROM pair_replacement WHERE method = 'explainer' AND regime = 'all' "
        "AND NOT is_constant ORDER BY explainer, unit"
    )
    return {
        "regimes": [
            (regime, own[0]["positions"], bars(replacement_bars(own), covers=covers))
            for regime, own in grouped(rows, "regime").items()
        ],
        "pairs": {name: _pair_charts(own) for name, own in grouped(pairs, "explainer").items()},
        "relation": warehouse.rows(
            "SELECT * FROM fidelity_relation ORDER BY explainer, "
            "list_position(['all', 'factor', 'pair', 'fc0', 'skip', 'fc1'], kind)"
        ),
    }


def _pair_charts(rows: list[Row]) -> dict[str, Markup]:
    def pairs(x: str, y: str) -> Series:
        return Series("", [row[x] for row in rows], [row[y] for row in rows], "points")

    fidelities = [row["fidelity"] for row in rows if row["fidelity"] is not None] or [1]
    equal = Series("equal", (0, 1), (0, 1), "dashed", "baseline")
    level = Series("the probe", (min(fidelities), 1), (0, 0), "dashed", "baseline")
    return {
        "Against the probe": plot([equal, pairs("lasso_r2", "r2")], "Lasso r²", "r² of f"),
        "Fidelity and fit": plot([pairs("fidelity", "r2")], "fidelity", "r² of f", (0, 1)),
        "Fidelity and advantage": plot(
            [level, pairs("fidelity", "advantage")], "fidelity", "r² less the probe's"
        ),
    }


def _matches(warehouse: Warehouse) -> dict[str, Any]:
    matches = _stand_ins(warehouse.rows("SELECT * FROM matches"))
    return {
        "matches": matches,
        "scores": bars([_bar(label, row, "score") for label, row in matches], 3, covers=(0.5,)),
        "ratings": bars([_bar(label, row, "elo") for label, row in matches], 0),
    }


def _ablation(warehouse: Warehouse) -> dict[str, Any]:
    rows = warehouse.rows(
        "SELECT * FROM ablations ORDER BY explainer, variance_lost DESC, category"
    )
    charts = {
        explainer: bars([bar for row in own for bar in _ablation_bars(row)], 3)
        for explainer, own in grouped(rows, "explainer").items()
    }
    return {"charts": charts, "first": next(iter(rows), None)}


def _ablation_bars(row: Row) -> tuple[Bar, Bar]:
    note = f"{row['units']} of the units, p = {number(row['p_value'], 3)}"
    random = row["random_median"], row["random_low"], row["random_high"]
    return (
        Bar(row["category"].replace("_", " "), row["variance_lost"], note=note),
        Bar("", *random, tone="baseline", note="random groups like it"),
    )


PAGES = (
    Page(
        "replacement",
        "Replacement",
        30,
        _replacement,
        downloads=("replacement", "pair_replacement", "fidelity_relation"),
    ),
    Page("matches", "Matches", 40, _matches, downloads=("matches",)),
    Page("ablation", "Ablation", 45, _ablation, downloads=("ablations",)),
)
