"""Tests of the method itself."""

from chessinterp.store.schema import Table, View
from chessinterp.store.tables.measures import EXPLAINER, MEASURES, STATUS
from chessinterp.store.tables.net import KIND, UNIT

CALIBRATION_TRIALS = Table(
    "calibration_trials",
    "calibration",
    "One row per control and unit, with its verdict on `confirmation`.",
    {
        "explainer": EXPLAINER,
        "control": ("String", "planted, wrong_unit, nearest_unit, shuffled, seed_1 or seed_2."),
        "unit": UNIT,
        "kind": KIND,
        "given_to": ("String", "wrong_unit, nearest_unit: the unit on which f was tested."),
        "status": STATUS,
        "confirmed": ("Boolean", "By the usual criteria, audit included; null for planted."),
        **MEASURES,
        "description": ("String", "The sentence of the hypothesis that was tested."),
        "code": ("String", "Its source."),
        "best_concept_status": ("String", "shuffled: the status of that net's best concept."),
        "lasso_status": ("String", "shuffled: the status of that net's Lasso probe."),
        "planted_code": ("String", "planted: the formula that was put in the unit's place."),
        "planted_terms": ("Int32", "planted: its terms; for a pair, those of each sum."),
        "planted_status": ("String", "planted: the status that the planted formula itself gets."),
        "recovered": ("Boolean", "planted: r2 ≥ 0.9, and solved if the planted formula is."),
    },
    ("explainer", "control", "unit"),
)

_RERUN = "starts_with(control, 'seed') AND tested"
CALIBRATION = View(
    "calibration",
    "The counts of each control, beside those of the same units in the real run.",
    f"""SELECT explainer, control, coalesce(t.kind, 'all') AS kind,
        count(*) FILTER (tested) AS units, count(*) FILTER (t.status = 'dead') AS dead,
        count(*) FILTER (t.status = 'solved') AS solved,
        count(*) FILTER (t.confirmed) AS confirmed,
        count(*) FILTER (t.confirmed) / nullif(count(*) FILTER (tested), 0) AS confirmed_rate,
        count(*) FILTER (recovered) AS recovered, median(t.r2) AS median_r2,
        count(*) FILTER (best_concept_status = 'solved') AS best_concept_solved,
        count(*) FILTER (lasso_status = 'solved') AS lasso_solved,
        count(a.fidelity) AS real_units,
        count(*) FILTER (a.status = 'solved') AS real_solved,
        count(*) FILTER (a.confirmed) AS real_confirmed, median(a.r2) AS real_median_r2,
        count(*) FILTER ({_RERUN} AND (t.status = 'solved') <> (a.status = 'solved'))
            AS solved_flips,
        count(*) FILTER ({_RERUN} AND t.confirmed <> a.confirmed) AS confirmed_flips
    FROM (
        SELECT *, status NOT IN ('dead', 'undetermined') AS tested FROM calibration_trials
    ) t
    LEFT JOIN atlas a USING (explainer, unit)
    GROUP BY explainer, control, ROLLUP (t.kind)""",
    {
        **CALIBRATION_TRIALS.describe("explainer", "control"),
        "kind": "factor, pair, fc0, skip, fc1, or all.",
        "units": "The units tested: neither dead nor undetermined.",
        "dead": "The dead units; the shuffled net has its own.",
        "solved": "The units solved under the control.",
        "confirmed": "Those confirmed under it.",
        "confirmed_rate": "confirmed as a share of units.",
        "recovered": "planted: the formulas recovered.",
        "median_r2": "The median r2 under the control.",
        "best_concept_solved": "shuffled: the units that the best single concept solves.",
        "lasso_solved": "shuffled: the units that the Lasso probe solves.",
        "real_units": "Of the units with the same names, those tested in the real run.",
        "real_solved": "Those solved there.",
        "real_confirmed": "Those confirmed there.",
        "real_median_r2": "Their median r2 there.",
        "solved_flips": "seeds: the units solved under one of the two seeds only.",
        "confirmed_flips": "seeds: the units confirmed under one of the two seeds only.",
    },
)

TABLES = (CALIBRATION_TRIALS,)
VIEWS = (CALIBRATION,)
