"""The front page: headline results, a map of the net, and the table of units."""

from collections import Counter
from typing import Any

from chessinterp.atlas import charts
from chessinterp.atlas.pages.behaviour import replacement_bars
from chessinterp.atlas.records import READS, VERDICTS, Records, grouped, load_records
from chessinterp.atlas.registry import Page
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit
from chessinterp.store.warehouse import Warehouse

_BASELINES = {"best_concept": "best single concept", "lasso": "Lasso probe"}
_SIZES = """SELECT * FROM
    (SELECT count(*) AS puzzles FROM puzzles),
    (SELECT count(*) AS concepts FROM concept_catalog WHERE available),
    (SELECT sum(positions) AS positions, sum(in_regime) / sum(positions) AS regime
        FROM splits WHERE provenance = 'natural')"""


def _front(warehouse: Warehouse) -> dict[str, Any]:
    records = load_records(warehouse)
    by_explainer = {
        explainer: [records.get(explainer, unit.name) for unit in SMALL_NET_UNITS]
        for explainer in records.explainers
    }
    return {
        "sizes": warehouse.rows(_SIZES)[0],
        "records": records,
        "by_explainer": by_explainer,
        "kinds": {unit.name: unit.kind for unit in SMALL_NET_UNITS},
        "verdicts": VERDICTS,
        "tallies": {name: Counter(r.verdict for r in own) for name, own in by_explainer.items()},
        "baselines": _baseline_tallies(warehouse, records),
        **_behaviour(warehouse),
        "layers": _layers(),
        "categories": sorted(
            {r.row.get("category") or "" for own in by_explainer.values() for r in own} - {""}
        ),
    }


def _baseline_tallies(warehouse: Warehouse, records: Records) -> dict[str, Counter[str]]:
    rows = warehouse.rows("SELECT probe, status FROM probes")
    tallies = {}
    for probe, label in _BASELINES.items():
        if tally := Counter(row["status"] for row in rows if row["probe"] == probe):
            tally["dead"] = len(records.dead)
            tally["undetermined"] += len(SMALL_NET_UNITS) - tally.total()
            tallies[label] = tally
    return tallies


def _behaviour(warehouse: Warehouse) -> dict[str, Any]:
    regimes = grouped(warehouse.rows("SELECT * FROM replacement"), "regime")
    everywhere, in_regime = (replacement_bars(regimes.get(name, ())) for name in ("all", "engine"))
    retests = warehouse.rows(
        "SELECT * FROM retest_verdicts WHERE subset = 'regime' AND kind = 'all'"
    )
    return {
        "replacement": everywhere and charts.bars(everywhere, covers=(0, 1)),
        "regime": {"retained": in_regime, "verdicts": retests},
    }


def _layers() -> dict[str, dict[str, list[Unit]]]:
    """The rows of the map, in two blocks."""
    blocks: dict[str, dict[str, list[Unit]]] = {"accumulator": {}, "stacks": {}}
    for unit in SMALL_NET_UNITS:
        if unit.stack is None:
            label = unit.name.rstrip("_0123456789").replace("_", " ")
            blocks["accumulator"].setdefault(label, []).append(unit)
        else:
            blocks["stacks"].setdefault(f"stack {unit.stack}", []).append(unit)
    return blocks


PAGES = (
    Page(
        "index",
        "Units",
        10,
        _front,
        reads=(*READS, "splits", "concept_catalog", "replacement", "retests"),
        downloads=("atlas", "verdicts", "probes"),
    ),
    Page("workbench", "Workbench", 20),
)
