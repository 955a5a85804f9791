"""A scorer from the page, through the same tests as `chessinterp score`."""

from threading import Lock
from typing import Any

from pydantic import BaseModel

from chessinterp.atlas.registry import Call
from chessinterp.evaluation.verdicts import SOLVED_CRITERIA
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.hypotheses.sandbox.syntax import check_syntax
from chessinterp.nnue.units import unit_named
from chessinterp.settings.model import Settings
from chessinterp.store.trying import try_in_warehouse
from chessinterp.store.warehouse import Warehouse

_one_at_a_time = Lock()  # each may load a pool of positions


class ScoreRequest(BaseModel):
    unit: str
    code: str


def score(settings: Settings, warehouse: Warehouse, request: ScoreRequest) -> dict[str, Any]:
    unit = unit_named(request.unit)
    check_syntax(request.code)
    with _one_at_a_time:
        record = try_in_warehouse(warehouse, unit, Hypothesis("", request.code), settings.engine)
    needs = {each.measure: f"{each.relation} {each.threshold}" for each in SOLVED_CRITERIA}
    return record | {"needs": needs}


CALLS = (Call("score", ScoreRequest, score),)
