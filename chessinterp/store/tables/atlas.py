"""The published record of every unit, and the headline counts."""

from chessinterp.store.schema import View
from chessinterp.store.tables.explanations import AUDITS, SCORES

_FIRST = ("explainer", "unit", "kind", "category", "status")
_REST = [
    name
    for name in SCORES.columns
    if name not in (*_FIRST, "formula") and not name.startswith("sample_")
]

CONFIRMATION_VISITS = View(
    "confirmation_visits",
    "How often each unit has met `confirmation`. Each visit makes that split less of a fresh test.",
    """SELECT split_part(partition, '|', 1) AS explainer, split_part(partition, '|', 2) AS unit,
        count(*) AS visits
    FROM result_states WHERE asset = 'scores' AND detail IS NOT NULL GROUP BY ALL""",
    {
        **SCORES.describe("explainer", "unit"),
        "visits": "The hypotheses scored there, stale and superseded ones included.",
    },
)
ATLAS = View(
    "atlas",
    "One row per explainer and unit: the hypothesis, its measures on `confirmation`, its audit.",
    f"""SELECT {", ".join(f"s.{name}" for name in _FIRST)},
        coalesce(a.confirmed, false) AS confirmed, a.audit, a.findings AS audit_findings,
        {", ".join(f"s.{name}" for name in _REST)},
        coalesce(v.visits, 0) AS confirmation_visits, coalesce(d.reasons, []) AS disputes
    FROM scores s
    LEFT JOIN audits a USING (explainer, unit)
    LEFT JOIN confirmation_visits v USING (explainer, unit)
    LEFT JOIN (
        SELECT explainer, unit, list(reason ORDER BY flagged_at) AS reasons
        FROM disputes GROUP BY ALL
    ) d USING (explainer, unit)""",
    {
        **SCORES.describe(*_FIRST),
        **AUDITS.describe("confirmed"),
        "audit": f"{AUDITS.comments['audit']} Null if there is no audit, or none yet.",
        "audit_findings": AUDITS.comments["findings"],
        **SCORES.describe(*_REST),
        "confirmation_visits": "How often this explainer has brought the unit to `confirmation`.",
        "disputes": "The reasons that people gave for disputing the record.",
    },
)

_STATUSES = ("solved", "partial", "unsolved", "failed", "undetermined", "dead")
VERDICTS = View(
    "verdicts",
    "How many units have each verdict, by explainer and kind.",
    f"""SELECT explainer, coalesce(kind, 'all') AS kind, count(*) AS units,
        count(*) FILTER (confirmed) AS confirmed,
        {", ".join(f"count(*) FILTER (status = '{s}') AS {s}" for s in _STATUSES)},
        count(*) FILTER (audit = 'failed') AS failed_audits,
        count(*) FILTER (len(near_threshold) > 0) AS near_threshold,
        count(*) FILTER (len(disputes) > 0) AS disputed
    FROM atlas GROUP BY explainer, ROLLUP (atlas.kind)""",
    {
        **SCORES.describe("explainer"),
        "kind": "factor, pair, fc0, skip, fc1, or all.",
        "units": "Units with a current record.",
        "confirmed": "The solved units that are also confirmed.",
        **{status: f"Units whose status is {status}." for status in _STATUSES},
        "failed_audits": "Units whose audit failed.",
        "near_threshold": "Units with a measure within noise of a threshold.",
        "disputed": "Units that a person has disputed.",
    },
)

VIEWS = (CONFIRMATION_VISITS, ATLAS, VERDICTS)
