"""The sections on the tests of the method."""

from typing import Any

from chessinterp.report.sections import KIND_ORDER, Section, command, of_columns
from chessinterp.store.warehouse import Warehouse

MAX_FALSE_RATE = 0.01
_MISPLACED = {"wrong_unit": "a random other unit", "nearest_unit": "the most similar other unit"}


def _counts(warehouse: Warehouse, explainer: str, condition: str) -> list[dict[str, Any]]:
    order = f"control, {KIND_ORDER}"
    query = f"SELECT * FROM calibration WHERE explainer = ? AND {condition} ORDER BY {order}"
    return warehouse.rows(query, [explainer])


def planted(warehouse: Warehouse, explainer: str) -> Section:
    rows = warehouse.rows(
        """SELECT coalesce(planted_terms::VARCHAR, 'all') AS terms, count(*) AS units,
            count(*) FILTER (status = 'solved') AS solved, count(*) FILTER (recovered) AS recovered,
            count(*) FILTER (planted_status = 'solved') AS solvable,
            median(r2) AS median, min(r2) AS lowest
        FROM calibration_trials WHERE explainer = ? AND control = 'planted' AND r2 IS NOT NULL
        GROUP BY ROLLUP (planted_terms) HAVING count(*) > 0 ORDER BY planted_terms NULLS LAST""",
        [explainer],
    )
    counts = {name: name for name in ("units", "recovered", "solved", "solvable")}
    return of_columns(
        "Planted units",
        "A random formula takes a unit's place in the net, and the search looks for it. Recovered "
        "means r² of 0.9 or more, and solved if it is solvable; the terms found need not be the "
        "same. Solvable means that the planted formula itself is solved, which ties can prevent.",
        {"terms planted": "terms", **counts, "median r²": "median", "lowest r²": "lowest"},
        rows,
        command("calibrate", explainer),
    )


def misplaced(warehouse: Warehouse, explainer: str) -> Section:
    found = {row["control"]: row for row in _counts(warehouse, explainer, "kind = 'all'")}
    rows = [
        found[control] | {"name": name, "rate": f"{found[control]['confirmed_rate']:.1%}"}
        for control, name in _MISPLACED.items()
        if control in found and found[control]["units"]
    ]
    text = (
        "Each hypothesis is calibrated and judged as if it belonged to another unit of its layer "
        "group. The most similar unit is the hardest case, and may be a true near-copy."
    )
    if rows and rows[0]["control"] == "wrong_unit":
        kept = "within" if found["wrong_unit"]["confirmed_rate"] <= MAX_FALSE_RATE else "above"
        text += f" The rate for a random unit is {kept} the limit of {MAX_FALSE_RATE:.0%}."
    return of_columns(
        "Scorers given to the wrong unit",
        text,
        {
            "given to": "name",
            "scorers": "units",
            "confirmed on their own unit": "real_confirmed",
            "solved": "solved",
            "confirmed": "confirmed",
            "rate confirmed": "rate",
        },
        rows,
        command("calibrate", explainer),
    )


def shuffled(warehouse: Warehouse, explainer: str) -> Section:
    rows = _counts(warehouse, explainer, "control = 'shuffled'")
    for row in rows:
        for name in ("units", "solved", "confirmed"):
            row[name] = f"{row[name]} ({row[f'real_{name}']})"
    return of_columns(
        "A net with shuffled weights (in brackets: the real net)",
        "Each neuron keeps its weights, but they lead from other inputs. The whole method runs on "
        "that net, with its own dead units and baselines. What is confirmed here owes nothing to "
        "training. The last two columns count the units that its baselines solve.",
        {
            "": "kind",
            "dead": "dead",
            "tested": "units",
            "solved": "solved",
            "confirmed": "confirmed",
            "median r²": "median_r2",
            "real median r²": "real_median_r2",
            "best concept": "best_concept_solved",
            "Lasso probe": "lasso_solved",
        },
        rows,
        command("calibrate", explainer),
    )


def seeds(warehouse: Warehouse, explainer: str) -> Section:
    rows = _counts(warehouse, explainer, "starts_with(control, 'seed') AND kind = 'all'")
    for row in rows:
        row["control"] = row["control"].replace("_", " + ")
        for name in ("solved", "confirmed"):
            row[name] = f"{row[name]} ({row[f'real_{name}']})"
    return of_columns(
        "Other seeds (in brackets: the published run)",
        "The whole method again, on the same positions, with the tails, random samples, edits and "
        "calibration samples drawn anew. A flip is a unit whose verdict differs from the published "
        "one, in either direction.",
        {
            "": "control",
            "units": "units",
            "solved": "solved",
            "flips of solved": "solved_flips",
            "confirmed": "confirmed",
            "flips of confirmed": "confirmed_flips",
        },
        rows,
        command("calibrate", explainer),
    )


SECTIONS = (planted, misplaced, shuffled, seeds)
