"""The sections on verdicts: the headline, and the counts by kind and by size."""

from typing import Any

from chessinterp.report.behaviour import BASELINE_NAMES
from chessinterp.report.sections import (
    DEFAULT_EXPLAINER,
    KIND_ORDER,
    Row,
    Section,
    command,
    elo_with_interval,
    of_columns,
    with_interval,
)
from chessinterp.store.figures import material_alone
from chessinterp.store.warehouse import Warehouse

BY_SIZE = {1: "formula-1", 2: "formula-2", 4: "formula-4", 8: DEFAULT_EXPLAINER}
HEADLINE_TERMS = 2

_COUNTS = """count(*) FILTER (status <> 'dead') AS live,
    count(*) FILTER (status = 'solved') AS solved,
    count(*) FILTER (status = 'partial') AS partial,
    count(*) FILTER (status = 'solved' AND kind = 'factor') AS factors,
    count(*) FILTER (status = 'solved' AND kind = 'pair') AS pairs, median(r2) AS r2"""


def totals(warehouse: Warehouse) -> dict[str, dict[str, Any]]:
    """By explainer."""
    rows = warehouse.rows(
        f"""SELECT explainer, {_COUNTS}, count(*) FILTER (confirmed) AS confirmed,
            median(sentence_r2) AS sentence_r2, avg(terms) AS terms,
            max(confirmation_visits) AS visits
        FROM atlas GROUP BY explainer"""
    )
    return {row["explainer"]: row for row in rows}


def headline(warehouse: Warehouse, explainer: str) -> Section:
    explainers = totals(warehouse)
    probes = warehouse.rows(
        f"SELECT probe, {_COUNTS} FROM probes JOIN units USING (unit) GROUP BY probe"
    )
    counts: dict[tuple[str, str | None], Row] = {(row["probe"], None): row for row in probes}
    counts |= {("explainer", name): row for name, row in explainers.items()}
    names: dict[tuple[str, str | None], str] = {("explainer", explainer): explainer}
    if explainer == DEFAULT_EXPLAINER:
        names["explainer", BY_SIZE[HEADLINE_TERMS]] = f"the same, at most {HEADLINE_TERMS} terms"
    names |= {(method, None): name for method, name in reversed(BASELINE_NAMES.items())}
    retained, played = (
        {(row["method"], row["explainer"]): row for row in warehouse.rows(query)}
        for query in ("SELECT * FROM replacement WHERE regime = 'all'", "SELECT * FROM matches")
    )
    rows = [
        [
            name,
            *(counts.get(key, {}).get(count) for count in ("live", "solved", "pairs", "confirmed")),
            with_interval(retained.get(key), "variance_retained"),
            elo_with_interval(played.get(key)),
        ]
        for key, name in names.items()
    ]
    return Section(
        "Headline",
        "All figures are from the confirmation split; brackets hold 95% intervals. Confirmed units "
        "are among the solved. A baseline has no sentence or audit, so it cannot be confirmed, and "
        "the Lasso probe has no size budget. The last two columns are for the net with all 64 "
        "pairs replaced. A dash is a figure that does not apply or has not been measured.",
        ["", "live units", "solved", "pairs solved", "confirmed", "variance retained", "Elo"],
        rows if explainer in explainers else [],
        command("run", explainer),
    )


def by_kind(warehouse: Warehouse, explainer: str) -> Section:
    rows = warehouse.rows(
        "SELECT *, failed + undetermined AS untested FROM verdicts WHERE explainer = ? "
        f"ORDER BY {KIND_ORDER}",
        [explainer],
    )
    counts = ("units", "dead", "confirmed", "solved", "partial", "unsolved", "untested")
    return of_columns(
        "Verdicts by kind of unit",
        "Untested units are `failed` or `undetermined`. A unit is near a threshold if the 95% "
        "interval of some measure holds one.",
        {
            "": "kind",
            **{name: name for name in counts},
            "failed audits": "failed_audits",
            "near a threshold": "near_threshold",
        },
        rows,
        command("run", explainer),
    )


def by_size(warehouse: Warehouse, _: str) -> Section:
    found = totals(warehouse)
    rows: list[Row] = [found[name] | {"size": n} for n, name in BY_SIZE.items() if name in found]
    missing = [f"`{command('run', name)}`" for name in BY_SIZE.values() if name not in found]
    return of_columns(
        "Shorter formulas",
        "Each row is a search of its own. A pair may have that many terms in each of its two sums."
        + (f" Missing rows come from {', '.join(missing)}." if missing else ""),
        {
            "terms at most": "size",
            "live units": "live",
            "solved": "solved",
            "pairs solved": "pairs",
            "confirmed": "confirmed",
            "median r²": "r2",
            "median sentence r²": "sentence_r2",
        },
        rows,
        command("run", DEFAULT_EXPLAINER),
    )


def sentences(warehouse: Warehouse, explainer: str) -> Section:
    rows = warehouse.rows(
        f"""SELECT * FROM (
            SELECT coalesce(kind, 'all') AS kind, count(*) AS units, median(terms) AS terms,
                median(r2) AS r2, median(sentence_r2) AS sentence,
                median(best_concept_r2) AS concept
            FROM scores WHERE explainer = ? AND r2 IS NOT NULL GROUP BY ROLLUP (scores.kind)
        ) WHERE units > 0 ORDER BY {KIND_ORDER}""",
        [explainer],
    )
    return of_columns(
        "What the sentences say",
        "Medians over the tested units. A sentence names only a formula's main terms; the "
        "sentence's r² is that of those terms alone.",
        {
            "": "kind",
            "units": "units",
            "terms": "terms",
            "r²": "r2",
            "sentence r²": "sentence",
            "best concept's r²": "concept",
        },
        [row | {"terms": row["terms"] and f"{row['terms']:g}"} for row in rows],
        command("run", explainer),
    )


def earlier_study(warehouse: Warehouse, explainer: str) -> Section:
    rows: list[list[Any]] = []
    if own := totals(warehouse).get(explainer):
        (net,) = warehouse.rows(
            """SELECT * FROM (SELECT count(*) FILTER (dead) AS dead FROM units),
            (SELECT sum(positions) AS positions, sum(in_regime) / sum(positions) AS regime
                FROM splits WHERE provenance = 'natural')"""
        )
        rows = [
            ["natural positions", 2_897_376, net["positions"]],
            ["of those, in the engine's regime", "about 19%", f"{net['regime']:.0%}"],
            ["dead units", 19, net["dead"]],
            ["live units with a record", 557, own["live"]],
            ["solved", 146, own["solved"]],
            ["factors solved", 55, own["factors"]],
            ["pairs solved", 9, own["pairs"]],
            ["partial", 378, own["partial"]],
            ["right, and more than one concept", "about 70, by its own estimate", own["confirmed"]],
            [
                "stack units where material alone passes fidelity and edits",
                "105 of 365",
                "{passing} of {units}".format(**material_alone(warehouse)),
            ],
            ["matches with all pairs replaced", "as constants", _standing(warehouse, explainer)],
        ]
    return Section(
        "Beside an earlier study of this net",
        "That study had a language model, gpt-6-luna, describe each unit. Two caveats hold for "
        "every row. Its positions and sampling differ from ours. And a fitted formula is not a "
        "model's description. Our figure for right, and more than one concept, is `confirmed`. "
        "Material alone is the same scorer in both, so its row shows whose tests are easier.",
        ["", "earlier study", explainer],
        rows,
        command("run", explainer),
    )


def _standing(warehouse: Warehouse, explainer: str) -> str | None:
    rows = warehouse.rows(
        """SELECT CASE WHEN own.score_low > base.score_high THEN 'above constants, intervals apart'
            WHEN own.score_high < base.score_low THEN 'below constants, intervals apart'
            ELSE 'as constants, intervals overlap' END AS standing
        FROM matches own JOIN matches base ON base.method = 'constants' WHERE own.explainer = ?""",
        [explainer],
    )
    return rows[0]["standing"] if rows else None
