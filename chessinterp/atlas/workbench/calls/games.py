"""A game's positions, to step through: one that is pasted, or one from the warehouse."""

from collections.abc import Sequence
from typing import Any

import chess
from pydantic import BaseModel

from chessinterp.atlas.registry import Call
from chessinterp.corpus.games import parse_game
from chessinterp.errors import ChessinterpError
from chessinterp.settings.model import Settings
from chessinterp.store.warehouse import Warehouse

MAX_PLIES = 2000


class PastedGame(BaseModel):
    text: str


class StoredGame(BaseModel):
    game_id: str


def read_pasted(settings: Settings, warehouse: Warehouse, request: PastedGame) -> dict[str, Any]:
    game = parse_game(request.text)
    return _replayed(game.start_fen, game.moves)


def read_stored(settings: Settings, warehouse: Warehouse, request: StoredGame) -> dict[str, Any]:
    """Never a held-out game: whoever writes a scorer must not have seen its boards."""
    rows = warehouse.rows(
        "SELECT start_fen, moves FROM games WHERE game_id = $1 AND split IN ('train', 'selection') "
        "UNION ALL SELECT start_fen, moves FROM puzzles "
        "WHERE game_id = $1 AND split IN ('train', 'selection')",
        [request.game_id],
    )
    if not rows:
        raise ChessinterpError(f"There is no train or selection game {request.game_id[:40]!r}.")
    return _replayed(rows[0]["start_fen"], rows[0]["moves"].split())


def _replayed(start_fen: str | None, moves: Sequence[str]) -> dict[str, Any]:
    if len(moves) > MAX_PLIES:
        raise ChessinterpError(f"The workbench takes games of up to {MAX_PLIES:,} half-moves.")
    board = chess.Board(start_fen or chess.STARTING_FEN)
    steps = [{"move": "start", "fen": board.fen(), "ply": board.ply()}]
    for move in moves:
        number = f"{board.fullmove_number}{'.' if board.turn else '…'}"
        san = board.san_and_push(chess.Move.from_uci(move))
        steps.append({"move": f"{number} {san}", "fen": board.fen(), "ply": board.ply()})
    return {"steps": steps}


CALLS = (
    Call("pasted-game", PastedGame, read_pasted, {"text": "1. e4 e5"}),
    Call("stored-game", StoredGame, read_stored),
)
