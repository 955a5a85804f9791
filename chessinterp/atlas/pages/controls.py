"""Whether the verdicts can be trusted: other positions, other explainers, tests of the method."""

from typing import Any

from markupsafe import Markup

from chessinterp.atlas.charts import Bar, bars
from chessinterp.atlas.records import Row, grouped
from chessinterp.atlas.registry import Page
from chessinterp.store.figures import material_alone
from chessinterp.store.warehouse import Warehouse

_KIND_ORDER = "list_position(['factor', 'pair', 'fc0', 'skip', 'fc1', 'all'], kind)"
_CONTROL_ORDER = "list_position(['planted', 'shuffled', 'wrong_unit', 'nearest_unit'], control)"
_BY_KIND = f"""SELECT * FROM (
        SELECT explainer AS name, kind, status, true AS is_explainer FROM atlas
        UNION ALL SELECT probe, kind, status, false FROM probes JOIN units USING (unit)
    ) WHERE status <> 'dead' ORDER BY {_KIND_ORDER}, NOT is_explainer, name"""
_COMPARED = """SELECT explainer, other_explainer, count(*) AS units,
        count(*) FILTER (status = 'solved') AS solved, count(*) FILTER (confirmed) AS confirmed,
        count(*) FILTER (other_status = 'solved') AS other_solved,
        count(*) FILTER (other_confirmed) AS other_confirmed, count(*) FILTER (flipped) AS flipped
    FROM comparisons
    WHERE status <> 'dead' AND (
        starts_with(other_explainer, explainer || '+')
        OR explainer = 'formula' AND regexp_full_match(other_explainer, 'formula-[0-9]+')
    ) GROUP BY ALL ORDER BY ALL"""
_PROBES = {"best_concept": "best concept", "lasso": "Lasso probe", "material": "material alone"}


def _controls(warehouse: Warehouse) -> dict[str, Any]:
    retests = warehouse.rows("SELECT * FROM retest_verdicts WHERE kind = 'all' ORDER BY ALL")
    by_kind = grouped(warehouse.rows(_BY_KIND), "kind")
    return {
        "by_kind": {kind: _solved_bars(rows) for kind, rows in by_kind.items()},
        "material": material_alone(warehouse),
        "retests": [(row, _retest_bars(row)) for row in retests],
        "variants": [(row, _variant_bars(row)) for row in warehouse.rows(_COMPARED)],
    }


def _solved_bars(rows: list[Row]) -> Markup:
    groups = grouped(rows, "is_explainer", "name")
    return bars(
        [
            Bar(
                name if is_explainer else _PROBES.get(name, name),
                sum(row["status"] == "solved" for row in own),
                tone="main" if is_explainer else "baseline",
                note=f"of {len(own)}",
            )
            for (is_explainer, name), own in groups.items()
        ],
        covers=[len(own) for own in groups.values()],
    )


def _retest_bars(row: Row) -> Markup:
    rows = [
        Bar("solved", row["solved"], note="here"),
        Bar("solved", row["natural_solved"], tone="third", note="on all positions"),
        Bar("confirmed", row["confirmed"], note="here"),
        Bar("confirmed", row["natural_confirmed"], tone="third", note="on all positions"),
        Bar("best concept", row["best_concept_solved"], tone="baseline", note="solved here"),
        Bar("Lasso probe", row["lasso_solved"], tone="baseline", note="solved here"),
    ]
    return bars(rows, covers=(row["units"],))


def _variant_bars(row: Row) -> Markup:
    rows = [
        bar
        for verdict in ("solved", "confirmed")
        for bar in (
            Bar(row["explainer"], row[verdict], note=verdict),
            Bar(row["other_explainer"], row[f"other_{verdict}"], tone="third", note=verdict),
        )
    ]
    return bars(rows, covers=(row["units"],))


def _calibration(warehouse: Warehouse) -> dict[str, Any]:
    order = f"explainer, {_CONTROL_ORDER}, control, {_KIND_ORDER}"
    rows = warehouse.rows(f"SELECT * FROM calibration ORDER BY {order}")
    return {
        "explainers": {
            explainer: {
                control: (own[-1], _calibration_bars(control, own))
                for control, own in grouped(of_explainer, "control").items()
            }
            for explainer, of_explainer in grouped(rows, "explainer").items()
        }
    }


def _calibration_bars(control: str, rows: list[Row]) -> Markup:
    """`rows` are by kind, and end with the total."""
    total = rows[-1]
    if control == "planted":
        chart = [Bar(r["kind"], r["recovered"], note=f"of {r['units']}") for r in rows]
        return bars(chart, covers=(total["units"],))
    chart = []
    for verdict in ("solved", "confirmed"):
        chart += [
            Bar(verdict, total[f"real_{verdict}"], note=f"real run, of {total['real_units']}"),
            Bar(verdict, total[verdict], tone="second", note=f"control, of {total['units']}"),
        ]
    if control == "shuffled":
        chart += [
            Bar(_PROBES[probe], total[f"{probe}_solved"], tone="baseline", note="solved, control")
            for probe in ("best_concept", "lasso")
        ]
    return bars(chart, covers=(total["units"], total["real_units"]))


PAGES = (
    Page(
        "controls",
        "Controls",
        50,
        _controls,
        reads=("atlas", "probes", "units"),
        downloads=("retest_verdicts", "retests"),
    ),
    Page("calibration", "Calibration", 60, _calibration, downloads=("calibration",)),
)
