"""The sections on replacement, matches, ablation and other positions."""

from chessinterp.report.sections import (
    KIND_ORDER,
    Row,
    Section,
    command,
    elo_with_interval,
    of_columns,
    with_interval,
)
from chessinterp.store.warehouse import Warehouse

BASELINE_NAMES = {"constants": "constants", "best_concept": "best concept", "lasso": "Lasso probe"}
_STAND_IN_ORDER = "explainer NULLS FIRST, list_position(['constants', 'best_concept'], method)"


def stand_in_name(row: Row) -> str:
    return row["explainer"] or BASELINE_NAMES[row["method"]]


def replacement(warehouse: Warehouse) -> Section:
    rows = warehouse.rows(f"SELECT * FROM replacement ORDER BY {_STAND_IN_ORDER}")
    engine = {(r["method"], r["explainer"]): r for r in rows if r["regime"] == "engine"}
    positions = {row["regime"]: row["positions"] for row in rows}
    return Section(
        "Replacement",
        "Calibrated stand-ins supply all 64 pairs, and the later layers are untouched. The figures "
        "are the share of the positional output's variance that is retained, with 95% intervals, "
        f"on {positions.get('all', 0):,} confirmation positions and on "
        f"{positions.get('engine', 0):,} in the engine's regime. A pair without a working scorer "
        "gets its mean.",
        ["", "all positions", "engine's regime", "pairs left constant"],
        [
            [
                stand_in_name(row),
                with_interval(row, "variance_retained"),
                with_interval(engine.get((row["method"], row["explainer"])), "variance_retained"),
                row["constant_pairs"],
            ]
            for row in rows
            if row["regime"] == "all"
        ],
        "chessinterp run",
    )


def matches(warehouse: Warehouse, explainer: str) -> Section:
    rows = warehouse.rows(f"SELECT * FROM matches ORDER BY {_STAND_IN_ORDER}")
    shown = [row | {"name": stand_in_name(row), "elo": elo_with_interval(row)} for row in rows]
    text = (
        "The replaced net plays the original, both with a 2-ply alpha-beta search: {openings} "
        "openings from held-out games, each with both colours. A game still going {ply_limit} "
        "plies after its opening is a draw, and counts as unfinished too. The 95% interval is over "
        "openings. The net's material output is never replaced. This is a coarse check."
    )
    counts = {name: name for name in ("wins", "draws", "losses", "unfinished", "score")}
    return of_columns(
        "Matches against the original net",
        text.format(**rows[0]) if rows else "",
        {"": "name", **counts, "Elo": "elo"},
        shown,
        command("behaviour", explainer),
    )


def ablation(warehouse: Warehouse, explainer: str) -> Section:
    rows = warehouse.rows(
        "SELECT *, random_median AS random FROM ablations WHERE explainer = ? "
        "ORDER BY units DESC, category",
        [explainer],
    )
    text = (
        "One category's units are set to zero. Variance lost is SSE/SST of the positional output, "
        "and can exceed 1. Beside it stand the median and the middle 95% of {random_groups} random "
        "groups with as many live units of each kind; p is the share of groups, the category "
        "counted, that lose as much or more. It is not corrected for the number of categories."
    )
    return of_columns(
        "Category ablation",
        text.format(**rows[0]) if rows else "",
        {
            "": "category",
            "units": "units",
            "variance lost": "variance_lost",
            "random groups": "random",
            "p": "p_value",
        },
        [row | {"random": with_interval(row, "random")} for row in rows],
        command("behaviour", explainer),
    )


def regime(warehouse: Warehouse, explainer: str) -> Section:
    text = "the held-out positions on which Stockfish tries this net"
    return _retests(warehouse, explainer, "regime", "In the engine's regime", text)


def robustness(warehouse: Warehouse, explainer: str) -> Section:
    text = "held-out positions with random moves played or pieces taken off"
    return _retests(warehouse, explainer, "synthetic", "On synthetic positions", text)


def _retests(warehouse: Warehouse, explainer: str, subset: str, title: str, where: str) -> Section:
    rows = warehouse.rows(
        f"SELECT * FROM retest_verdicts WHERE explainer = ? AND subset = ? ORDER BY {KIND_ORDER}",
        [explainer, subset],
    )
    for row in rows:
        for name in ("solved", "confirmed"):
            row[name] = f"{row[name]} ({row[f'natural_{name}']})"
        if row["median_r2"] is not None:
            row["median_r2"] = "{median_r2:.3f} ({natural_median_r2:.3f})".format(**row)
    return of_columns(
        f"{title} (in brackets: on all natural positions)",
        f"The published hypotheses and their calibrations, unchanged, on {where}. The last two "
        "columns count the units that the baselines solve on the same sets.",
        {
            "": "kind",
            "tested": "units",
            "too few samples": "undetermined",
            "solved": "solved",
            "confirmed": "confirmed",
            "median r²": "median_r2",
            "best concept": "best_concept_solved",
            "Lasso probe": "lasso_solved",
        },
        rows,
        command("behaviour", explainer),
    )


def fidelity(warehouse: Warehouse, explainer: str) -> Section:
    return of_columns(
        "Fidelity and closeness of fit",
        "Fidelity asks only whether a scorer finds the unit's extremes. Rho is its Spearman "
        "correlation, over units, with r² and with the advantage, which is r² less that of the "
        "Lasso probe.",
        {
            "": "kind",
            "units": "units",
            "median fidelity": "median_fidelity",
            "rho with r²": "spearman_r2",
            "rho with advantage": "spearman_advantage",
            "median advantage": "median_advantage",
            "above the probe": "above_lasso",
        },
        warehouse.rows(
            f"SELECT * FROM fidelity_relation WHERE explainer = ? ORDER BY {KIND_ORDER}",
            [explainer],
        ),
        command("run", explainer),
    )
