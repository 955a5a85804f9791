"""The net's view of one position. Evaluations are for White, in the engine's internal units."""

from typing import Any, Literal

import chess
import numpy as np
from pydantic import BaseModel, Field

from chessinterp.atlas.attribution import piece_effects
from chessinterp.atlas.records import Record
from chessinterp.atlas.registry import Call
from chessinterp.atlas.workbench.effects import unit_effects
from chessinterp.atlas.workbench.state import current_state
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import parse_fen
from chessinterp.concepts.samples import Samples
from chessinterp.nnue import regime
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.trace import Trace
from chessinterp.nnue.units import SMALL_NET_UNITS, Unit
from chessinterp.settings.model import Settings
from chessinterp.store.warehouse import Warehouse

_WARM_UP = {"fen": chess.STARTING_FEN, "unit": "s7_skip", "zeroed": ["factor_a00"]}


class PositionRequest(BaseModel):
    fen: str
    zeroed: list[str] = Field([], max_length=len(SMALL_NET_UNITS))
    unit: str | None = None  # whose pieces to mark, and whose code to send
    side: Literal["w", "b"] | None = None  # whose view of a factor or pair; else the mover's
    explainer: str | None = None  # whose sentences to show; else each unit's leading one


def describe_position(
    settings: Settings, warehouse: Warehouse, request: PositionRequest
) -> dict[str, Any]:
    state, board = current_state(warehouse), parse_fen(request.fen)
    kernel, records = state.kernel, state.records
    zeroed = [kernel.net.unit(name) for name in request.zeroed]
    chosen = kernel.net.unit(request.unit) if request.unit else None
    boards = Boards.from_chess([board])
    whole = kernel.trace(boards)
    trace = kernel.retrace(whole, dict.fromkeys(zeroed, 0))
    sign = 1 if board.turn else -1

    def record_of(unit: Unit) -> Record:
        if request.explainer in records.explainers:
            return records.get(request.explainer, unit.name)
        return records.leading(unit.name)

    return {
        "fen": board.fen(),
        "stack": int(whole.stack[0]),
        "untouched": _outputs(whole, sign),
        "outputs": _outputs(trace, sign),
        "engine": _engine_use(board, boards, whole),
        "units": [
            _summary(unit, record_of(unit))
            | {"effect": sign * effect, "values": trace.values(unit).ravel().tolist()}
            for unit, effect in unit_effects(kernel, whole, zeroed).items()
        ],
        "chosen": chosen
        and _summary(chosen, record_of(chosen)) | {"code": record_of(chosen).row.get("code")},
        "pieces": chosen and _pieces(kernel, boards, chosen, request.side),
        "explainers": records.explainers,
    }


def _outputs(trace: Trace, sign: int) -> dict[str, int]:
    values = {"evaluation": regime.evaluation(trace), "psqt": trace.psqt}
    return {k: sign * int(v[0]) for k, v in (values | {"positional": trace.positional}).items()}


def _summary(unit: Unit, record: Record) -> dict[str, Any]:
    return {
        "unit": unit.name,
        "kind": unit.kind,
        "stack": unit.stack,
        "verdict": record.verdict,
        "sentence": record.sentence,
        "warnings": record.warnings,
    }


def _engine_use(board: chess.Board, boards: Boards, trace: Trace) -> dict[str, Any]:
    gap, limit = abs(int(regime.simple_eval(boards)[0])), regime.TRIED_ABOVE
    if board.is_check():
        return {"used": False, "reason": "It never evaluates a position in check."}
    if not regime.in_regime(boards)[0]:
        return {"used": False, "reason": f"The material gap is {gap:,}, and must be over {limit}."}
    if not regime.answer_kept(boards, trace)[0]:
        reason = f"It tries it, but asks the big net when the answer is under {regime.KEPT_FROM}."
        return {"used": False, "reason": reason}
    return {"used": True, "reason": f"The material gap is {gap:,}, which is over {limit}."}


def _pieces(kernel: Kernel, boards: Boards, unit: Unit, side: str | None) -> dict[str, Any]:
    """What the piece on each square adds to the unit. A stack unit has only the mover's view."""
    white = np.array([side == "w"]) if side and unit.stack is None else boards.white_to_move
    (effects,) = piece_effects(kernel, unit, Samples(boards, white))
    squares = {chess.SQUARE_NAMES[at]: round(effects[at]) for at in np.flatnonzero(effects)}
    return {"for_white": bool(white[0]), "effects": squares}


CALLS = (Call("position", PositionRequest, describe_position, _WARM_UP),)
