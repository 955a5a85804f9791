"""The behavioural tests: replacement, matches, ablation, and verdicts on other positions."""

from chessinterp.store.schema import Columns, Table, View
from chessinterp.store.tables.measures import EXPLAINER, MEASURES, STATUS
from chessinterp.store.tables.net import KIND, UNIT

BY_STAND_IN = ("method", "explainer")

_STAND_IN: Columns = {
    "method": ("String", "What supplies the 64 pairs: constants, best_concept, lasso, explainer."),
    "explainer": ("String", "Whose scorers, if the method is `explainer`; else null."),
}
_REGIME = ("String", "all, or engine for the positions on which Stockfish tries this net.")

REPLACEMENT = Table(
    "replacement",
    "replacement",
    "The net with all 64 pairs replaced by calibrated stand-ins, on `confirmation` positions.",
    {
        **_STAND_IN,
        "regime": _REGIME,
        "variance_retained": ("Float64", "1 − SSE/SST of the positional output."),
        "variance_retained_low": ("Float64", "The low end of its 95% interval, over games."),
        "variance_retained_high": ("Float64", "The high end of that interval."),
        "positions": ("Int32", "The positions measured: up to 20,000 in each regime."),
        "constant_pairs": ("Int32", "The pairs that have no working scorer, and get their mean."),
    },
    BY_STAND_IN,
)
PAIR_ROWS = Table(
    "pair_replacement_rows",
    "replacement",
    "What `pair_replacement` reads.",
    {
        **_STAND_IN,
        "regime": _REGIME,
        "unit": UNIT,
        "r2": ("Float64", "1 − SSE/SST of the stand-in against the pair's activation."),
        "is_constant": ("Boolean", "Whether the stand-in is the pair's mean on `train`."),
    },
    BY_STAND_IN,
    public=False,
)
PAIR_REPLACEMENT = View(
    "pair_replacement",
    "How well each stand-in follows each pair, on the positions of `replacement`.",
    """SELECT p.*, l.r2 AS lasso_r2, p.r2 - l.r2 AS advantage, s.fidelity
    FROM pair_replacement_rows p
    LEFT JOIN pair_replacement_rows l
        ON l.method = 'lasso' AND l.regime = p.regime AND l.unit = p.unit
    LEFT JOIN scores s ON s.explainer = p.explainer AND s.unit = p.unit""",
    {
        **PAIR_ROWS.comments,
        "lasso_r2": "The same for the Lasso probe.",
        "advantage": "r2 less lasso_r2.",
        "fidelity": "The hypothesis's fidelity, as in `scores`; null for a baseline.",
    },
)
FIDELITY_UNITS = View(
    "fidelity_units",
    "What `fidelity_relation` reads.",
    """SELECT s.explainer, unnest([s.kind, 'all']) AS kind, s.fidelity, s.r2,
        s.r2 - p.r2 AS advantage
    FROM scores s JOIN probes p ON p.unit = s.unit AND p.probe = 'lasso'
    WHERE s.fidelity IS NOT NULL AND p.r2 IS NOT NULL""",
    {
        "explainer": EXPLAINER[1],
        "kind": "factor, pair, fc0, skip, fc1, or all.",
        **{name: MEASURES[name][1] for name in ("fidelity", "r2")},
        "advantage": "r2 less the Lasso probe's.",
    },
    public=False,
)


def _mean_rank(column: str) -> str:
    """Twice the average rank, give or take a constant, so that ties share a rank."""
    return (
        f"2 * rank() OVER (PARTITION BY explainer, kind ORDER BY {column}) "
        f"+ count(*) OVER (PARTITION BY explainer, kind, {column}) AS {column}_rank"
    )


FIDELITY_RELATION = View(
    "fidelity_relation",
    "Whether high fidelity means a close fit: correlations over units, on `confirmation`.",
    f"""SELECT explainer, kind, count(*) AS units,
        nullif(corr(fidelity_rank, r2_rank), 'NaN'::DOUBLE) AS spearman_r2,
        nullif(corr(fidelity_rank, advantage_rank), 'NaN'::DOUBLE) AS spearman_advantage,
        median(fidelity) AS median_fidelity, median(r2) AS median_r2,
        median(advantage) AS median_advantage, count(*) FILTER (advantage > 0) AS above_lasso
    FROM (SELECT *, {", ".join(map(_mean_rank, ("fidelity", "r2", "advantage")))}
        FROM fidelity_units)
    GROUP BY explainer, kind""",
    {
        **{name: FIDELITY_UNITS.comments[name] for name in ("explainer", "kind")},
        "units": "The units that have both a scored hypothesis and a Lasso probe.",
        "spearman_r2": "Spearman correlation of fidelity with r2.",
        "spearman_advantage": "The same with the advantage: r2 less the Lasso probe's.",
        "median_fidelity": "The median fidelity.",
        "median_r2": "The median r2.",
        "median_advantage": "The median advantage.",
        "above_lasso": "The units whose r2 is above the Lasso probe's.",
    },
)

MATCHES = Table(
    "matches",
    "matches",
    "The net with all 64 pairs replaced against the original, both searching 2 plies.",
    {
        **_STAND_IN,
        "openings": ("Int32", "The openings, each played with both colours."),
        "wins": ("Int32", "The games that the replaced net won."),
        "draws": ("Int32", "Those drawn, by the rules or at the ply limit."),
        "losses": ("Int32", "Those that it lost."),
        "score": ("Float64", "Its share of the points."),
        "score_low": ("Float64", "The low end of the score's 95% interval, over openings."),
        "score_high": ("Float64", "The high end of that interval."),
        "elo": ("Float64", "Its rating less the original's; null at a score of 0 or 1."),
        "elo_low": ("Float64", "The low end of the 95% interval; null if there is none."),
        "elo_high": ("Float64", "The high end of that interval; null if there is none."),
        "ply_limit": ("Int32", "The plies after the opening at which a game counts as drawn."),
        "unfinished": ("Int32", "The draws that reached that limit."),
        "constant_pairs": REPLACEMENT.columns["constant_pairs"],
    },
    BY_STAND_IN,
)
MATCH_GAMES = Table(
    "match_games",
    "matches",
    "Every game of `matches`.",
    {
        **_STAND_IN,
        "opening": ("Int32", "The opening's number, from 0."),
        "fen": ("String", "The position from which the game is played."),
        "plays_white": ("Boolean", "Whether the replaced net has White."),
        "points": ("Float64", "The replaced net's: 1, 0.5 or 0."),
        "ending": ("String", "checkmate, stalemate, material, fifty moves, repetition, ply limit."),
        "moves": ("String", "The moves in UCI notation, with spaces between them."),
    },
    BY_STAND_IN,
)

ABLATIONS = Table(
    "ablations",
    "ablations",
    "One category's units set to zero, beside random groups with as many live units of each kind.",
    {
        "explainer": EXPLAINER,
        "category": ("String", "The concept family, as in `scores`."),
        "units": ("Int32", "The units in that category."),
        "variance_lost": ("Float64", "SSE/SST of the positional output; it can exceed 1."),
        "random_median": ("Float64", "The median of the same over the random groups."),
        "random_low": ("Float64", "Their 2.5th percentile."),
        "random_high": ("Float64", "Their 97.5th percentile."),
        "p_value": ("Float64", "The share of groups, this one counted, that lose as much or more."),
        "random_groups": ("Int32", "The number of random groups."),
        "positions": ("Int32", "The `confirmation` positions measured."),
    },
    ("explainer",),
)

_SUBSET = ("String", "regime, where Stockfish tries this net, or synthetic.")
RETESTS = Table(
    "retests",
    "retests",
    "The published hypotheses, unchanged, tested on other `confirmation` positions.",
    {
        "explainer": EXPLAINER,
        "subset": _SUBSET,
        "unit": UNIT,
        "kind": KIND,
        "status": STATUS,
        "confirmed": ("Boolean", "By the usual criteria, on this subset's held-out positions."),
        **MEASURES,
        "best_concept_status": ("String", "The best single concept's status on the same sets."),
        "best_concept_r2": ("Float64", "Its r2 there."),
        "lasso_status": ("String", "The Lasso probe's status on the same sets."),
        "lasso_r2": ("Float64", "Its r2 there."),
    },
    ("explainer", "subset", "unit"),
)
RETEST_VERDICTS = View(
    "retest_verdicts",
    "Counts on each subset, beside those of the same units on all natural positions.",
    """SELECT explainer, subset, coalesce(r.kind, 'all') AS kind,
        count(*) FILTER (tested) AS units, count(*) FILTER (NOT tested) AS undetermined,
        count(*) FILTER (r.status = 'solved') AS solved, count(*) FILTER (r.confirmed) AS confirmed,
        median(r.r2) AS median_r2,
        count(*) FILTER (tested AND a.status = 'solved') AS natural_solved,
        count(*) FILTER (tested AND a.confirmed) AS natural_confirmed,
        median(a.r2) FILTER (tested) AS natural_median_r2,
        count(*) FILTER (r.status = 'solved' AND a.status = 'solved') AS solved_on_both,
        count(*) FILTER (best_concept_status = 'solved') AS best_concept_solved,
        count(*) FILTER (lasso_status = 'solved') AS lasso_solved
    FROM (SELECT *, status <> 'undetermined' AS tested FROM retests) r
    JOIN atlas a USING (explainer, unit)
    GROUP BY explainer, subset, ROLLUP (r.kind)""",
    {
        **RETESTS.describe("explainer", "subset"),
        "kind": FIDELITY_UNITS.comments["kind"],
        "units": "The units with a hypothesis and enough samples in the subset.",
        "undetermined": "Those with a hypothesis and too few samples there.",
        "solved": "The units solved on the subset.",
        "confirmed": "Those confirmed on it.",
        "median_r2": "The median r2 on it.",
        "natural_solved": "Of the same units, those solved on all natural positions.",
        "natural_confirmed": "Those confirmed on all natural positions.",
        "natural_median_r2": "Their median r2 on all natural positions.",
        "solved_on_both": "The units solved on the subset and on all natural positions.",
        "best_concept_solved": "The units that the best single concept solves on the subset.",
        "lasso_solved": "The units that the Lasso probe solves on it.",
    },
)

TABLES = (REPLACEMENT, PAIR_ROWS, MATCHES, MATCH_GAMES, ABLATIONS, RETESTS)
VIEWS = (PAIR_REPLACEMENT, FIDELITY_UNITS, FIDELITY_RELATION, RETEST_VERDICTS)
