"""`chessinterp show`: one unit in the terminal."""

import json
import textwrap
from typing import Any

from chessinterp.cli import options
from chessinterp.cli.output import cell, say, say_table
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.verdicts import CONFIRMED_CRITERIA, MEASURES, SOLVED_CRITERIA
from chessinterp.nnue.units import unit_named

_LINE_WIDTH = 96


def show(
    unit: options.UnitName,
    explainer: options.ExplainerName = None,
    as_json: options.AsJson = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Show a unit's sentence, code, scores and audit, from every explainer or one."""
    unit_named(unit)
    _, store = options.open_warehouse(warehouse=warehouse, explainer=explainer)
    records = store.rows(
        "SELECT * FROM atlas WHERE unit = ? AND explainer = coalesce(?, explainer) "
        "ORDER BY confirmed DESC, r2 DESC, explainer",
        [unit, explainer],
    )
    if not records:
        whose = f" --explainer {explainer}" if explainer else ""
        raise ChessinterpError(
            f"{unit} has no current record: it is stale or has not been run. "
            f"`chessinterp run --units {unit}{whose}` makes one."
        )
    if as_json:
        print(json.dumps(records, indent=2))
        return
    for record in records:
        _say_record(record)
    if probes := store.rows("SELECT * FROM probes WHERE unit = ? ORDER BY probe", [unit]):
        say("Baselines on the same samples")
        rows = [[_name(probe), probe["status"], *map(probe.get, MEASURES)] for probe in probes]
        say_table(["", "status", *MEASURES], rows)
    say(f"\nPage: {store.atlas / 'units' / unit}.html")


def _name(probe: dict[str, Any]) -> str:
    reads = probe["concept"] or f"{len(probe['concepts'])} concepts"
    return f"{probe['probe']}: {reads}"


def _say_record(record: dict[str, Any]) -> None:
    verdict = record["status"] + (" and confirmed" if record["confirmed"] else "")
    audit = f", audit: {record['audit']}" if record["audit"] else ""
    say(f"{record['unit']} by {record['explainer']}: {verdict}{audit}")
    for finding in record["audit_findings"] or ():
        say(f"  Audit: {finding}")
    for reason in record["disputes"]:
        say(f"  Disputed: {reason}")
    if record["error"]:
        say(f"  Error: {record['error']}")
    if record["description"]:
        say("\n" + textwrap.indent(textwrap.fill(record["description"], _LINE_WIDTH), "  "))
        say("\n" + textwrap.indent(record["code"].rstrip(), "    "))
    if record["fidelity"] is not None:
        say()
        say_table(["on confirmation", "value", "95% interval", "needs", ""], _criteria(record))
        say(
            f"\n  Category: {cell(record['category'])}. r2 of the terms in the sentence: "
            f"{cell(record['sentence_r2'])}.\n  Within the size budget: "
            f"{cell(record['within_budget'])}. "
            f"Visits to confirmation: {record['confirmation_visits']}."
        )
    say()


def _criteria(record: dict[str, Any]) -> list[list[Any]]:
    rows = []
    for criterion in SOLVED_CRITERIA + CONFIRMED_CRITERIA:
        name = criterion.measure
        low, high = record.get(f"{name}_low"), record.get(f"{name}_high")
        outcome = "passed" if criterion.passes(record[name]) else "missed"
        rows.append(
            [
                name,
                record[name],
                "" if low is None else f"{low:.3f} to {high:.3f}",
                f"{criterion.relation} {criterion.threshold}",
                ("within noise, " if name in record["near_threshold"] else "") + outcome,
            ]
        )
    return rows
