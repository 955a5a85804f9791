"""Where every unit stands with every explainer: a verdict, or the reason why there is none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from chessinterp.store.warehouse import Warehouse

STALE, NOT_RUN = "stale", "not yet run"
VERDICTS = (
    "confirmed",
    "solved",
    "partial",
    "unsolved",
    "failed",
    "undetermined",
    "dead",
    STALE,
    NOT_RUN,
)
READS = ("atlas", "hypotheses", "units", "disputes")
DEFAULT_EXPLAINER = "formula"
_SHORT_FORMULA = re.compile(r"formula-\d+")
_DISPUTES = """SELECT explainer, unit, reason, description,
    strftime(make_timestamp(epoch_us(flagged_at)), '%Y-%m-%d') AS day
    FROM disputes ORDER BY flagged_at"""
_RESULTS = """SELECT partition, bool_or(state = 'stale') AS stale,
        list(batch ORDER BY asset) FILTER (state = 'current') AS batches
    FROM lineage WHERE asset IN ('hypotheses', 'scores', 'audits') AND state <> 'superseded'
    GROUP BY partition"""

Row = dict[str, Any]


@dataclass(frozen=True)
class Record:
    explainer: str
    unit: str
    verdict: str  # one of VERDICTS; a confirmed unit is solved as well
    row: Row = field(default_factory=dict)  # of the view `atlas`; empty without a current score
    disputes: tuple[Row, ...] = ()
    batches: tuple[str, ...] = ()  # those that hold its current results

    @property
    def sentence(self) -> str:
        return self.row.get("description") or ""

    @property
    def is_measured(self) -> bool:
        return self.row.get("fidelity") is not None

    @property
    def warnings(self) -> list[str]:
        """What must be said wherever the record is shown."""
        failed = ["audit failed"] if self.row.get("audit") == "failed" else []
        return failed + (["disputed"] if self.disputes else [])


@dataclass(frozen=True)
class Records:
    explainers: list[str]  # the leading one first; never empty
    _by_unit: dict[str, dict[str, Record]]
    dead: frozenset[str]

    def get(self, explainer: str, unit: str) -> Record:
        blank = Record(explainer, unit, "dead" if unit in self.dead else NOT_RUN)
        return self._by_unit.get(unit, {}).get(explainer, blank)

    def of_unit(self, unit: str) -> list[Record]:
        """At least one. Those with a sentence come first, but never by their scores: picking each
        unit's best on `confirmation` would flatter it."""
        known = self._by_unit.get(unit, {})
        records = [known[explainer] for explainer in self.explainers if explainer in known]
        records.sort(key=lambda record: (not record.sentence, not record.row))
        return records or [self.get(self.explainers[0], unit)]

    def leading(self, unit: str) -> Record:
        return self.of_unit(unit)[0]


def grouped(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    """By the value of a column, or the tuple of several, in the order of their first rows."""
    groups = defaultdict(list)
    for row in rows:
        groups[itemgetter(*columns)(row)].append(row)
    return dict(groups)


def game_counts(warehouse: Warehouse) -> Row:
    """So that a page can say when its games are self-play."""
    query = "SELECT count(*) AS games, count(*) FILTER (origin = 'selfplay') AS selfplay FROM games"
    return warehouse.rows(query)[0]


def load_records(warehouse: Warehouse) -> Records:
    rows = {(row["explainer"], row["unit"]): row for row in warehouse.rows("SELECT * FROM atlas")}
    disputes = grouped(warehouse.rows(_DISPUTES), "explainer", "unit")
    by_unit: dict[str, dict[str, Record]] = defaultdict(dict)
    for result in warehouse.rows(_RESULTS):
        explainer, unit = key = tuple(result["partition"].split("|"))
        row, batches = rows.get(key, {}), tuple(result["batches"] or ())
        verdict = _verdict(row, result["stale"])
        by_unit[unit][explainer] = Record(
            explainer, unit, verdict, row, tuple(disputes.get(key, ())), batches
        )
    dead = frozenset(row["unit"] for row in warehouse.rows("SELECT unit FROM units WHERE dead"))
    return Records(_in_order([r for own in by_unit.values() for r in own.values()]), by_unit, dead)


def _verdict(row: Row, stale: bool) -> str:
    if row:
        return "confirmed" if row["confirmed"] else row["status"]
    return STALE if stale else NOT_RUN


def _in_order(records: list[Record]) -> list[str]:
    """By the units that each covers. The search's shortened forms serve as comparisons: last."""
    covered = Counter(record.explainer for record in records if record.row)

    def place(name: str) -> tuple[bool, bool, int, bool, str]:
        is_short = bool(_SHORT_FORMULA.fullmatch(name))
        return not covered[name], is_short, -covered[name], name != DEFAULT_EXPLAINER, name

    return sorted({record.explainer for record in records}, key=place) or [DEFAULT_EXPLAINER]
