"""One unit's page, from all that has been gathered for it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import chess
import numpy as np
from markupsafe import Markup

from chessinterp.atlas import charts, links
from chessinterp.atlas.records import Record, Row
from chessinterp.atlas.rendering import render
from chessinterp.atlas.site import Site
from chessinterp.atlas.units.wiring import Link
from chessinterp.evaluation.verdicts import CONFIRMED_CRITERIA, MEASURES, SOLVED_CRITERIA
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit

# Each costs about 7 MB over the whole atlas. Any further explainers are in the page's last tables.
EXPLAINERS_IN_FULL = 3


@dataclass(frozen=True)
class UnitPage:
    unit: Unit
    records: list[Record]
    inputs: list[tuple[Link, Record]]
    outputs: list[tuple[Link, Record]]
    evidence: dict[str, Any]
    details: dict[str, list[Row]]


def page_file(unit: Unit) -> str:
    return f"units/{unit.name}.html"


def write_pages(site: Site, shared: dict[str, Any], pages: Sequence[UnitPage]) -> None:
    for page in pages:
        site.write(page_file(page.unit), render("unit.html", **shared, **_variables(page)))


def _variables(page: UnitPage) -> dict[str, Any]:
    unit, evidence, details = page.unit, page.evidence, page.details
    place = SMALL_NET_UNITS.index(unit)
    explained = [_explanation(record, details) for record in page.records]
    return {
        **vars(page),
        "title": unit.name,
        "root": "../",
        "downloads": (),
        "previous": SMALL_NET_UNITS[place - 1].name,
        "following": SMALL_NET_UNITS[(place + 1) % len(SMALL_NET_UNITS)].name,
        "statistics": next(iter(details["statistics"]), None),
        "explained": explained,
        "in_full": explained[:EXPLAINERS_IN_FULL],
        "probes": {row["probe"]: row for row in details["probes"]},
        "factors": _factors(page),
        "histogram": evidence
        and charts.histogram(evidence["edges"], evidence["counts"], "activation"),
        "criteria": {"solved": SOLVED_CRITERIA, "confirmed": CONFIRMED_CRITERIA},
        "measures": MEASURES,
        "links": links,
        "scatter": _scatter,
        "edited_squares": _edited_squares,
    }


def _explanation(record: Record, details: dict[str, list[Row]]) -> dict[str, Any]:
    rounds, audits, samples = (
        [row for row in details[name] if row["explainer"] == record.explainer]
        for name in ("rounds", "audits", "samples")
    )
    return {
        "record": record,
        "rounds": rounds,
        "audit": next(iter(audits), None),
        "samples": next(iter(samples), None),
        "mistakes": next((row["mistakes"] for row in rounds if row["mistakes"]), None),
        "command": shlex.join(
            ["chessinterp", "run", "--units", record.unit, "--explainer", record.explainer]
        ),
    }


def _factors(page: UnitPage) -> list[str]:
    """Those whose weights the page draws."""
    if page.unit.kind == "pair":
        return [link.source for link, _ in page.inputs]
    return [page.unit.name] if page.unit.kind == "factor" else []


def _scatter(samples: Row) -> Markup:
    output, predicted = np.array(samples["sample_output"]), np.array(samples["sample_predicted"])
    order = np.argsort(output)
    # The calibration is a staircase, and only the ends of its steps need drawing.
    steps = np.diff(predicted[order], prepend=np.nan, append=np.nan) != 0
    corners = order[steps[:-1] | steps[1:]]
    series = [
        charts.Series("a sample", output, samples["sample_activation"], "points"),
        charts.Series("calibrated f", output[corners], predicted[corners], "line", "second"),
    ]
    return charts.plot(series, "f", "activation")


def _edited_squares(fen: str, edited_fen: str) -> list[str]:
    before, after = (_letters(each) for each in (fen, edited_fen))
    squares = [chess.SQUARE_NAMES[chess.square_mirror(square)] for square in chess.SQUARES]
    return [square for square, old, new in zip(squares, before, after, strict=True) if old != new]


def _letters(fen: str) -> str:
    """One per square, from a8 to h1."""
    placement = fen.split()[0].replace("/", "")
    return "".join("." * int(letter) if letter.isdigit() else letter for letter in placement)
