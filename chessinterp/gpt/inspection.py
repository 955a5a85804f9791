"""One position close up: the model's moves, each layer's board, and the effect of edits."""

from collections.abc import Sequence
from typing import Any

import chess
import numpy as np
from torch import Tensor

from chessinterp.arrays import Array
from chessinterp.boards.batch import Boards
from chessinterp.corpus.games import parse_game
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.evaluation import move_name
from chessinterp.gpt.inference import last_moments
from chessinterp.gpt.interventions.cases import changes_between, with_changes
from chessinterp.gpt.interventions.edits import BoardEdit, Dose, TacticEdit
from chessinterp.gpt.model import ChessGPT, Edit
from chessinterp.gpt.presets import MAX_PLIES
from chessinterp.gpt.probes.kit import ProbeKit
from chessinterp.gpt.probes.labels import as_mover_sees
from chessinterp.gpt.replay import contents, placement
from chessinterp.gpt.tokens import MOVES, START, TOKEN_OF, Games, encode

MOVES_SHOWN = 8


def read_moves(text: str) -> list[str]:
    """The UCI moves of a pasted game, in SAN or UCI, that leaves the model room for one more."""
    if not text.strip():
        return []
    game = parse_game(text)
    if game.start_fen is not None:
        raise ChessinterpError("ChessGPT reads only moves, so a game needs the standard start.")
    if len(game.codes) >= MAX_PLIES:
        raise ChessinterpError(
            f"ChessGPT reads at most {MAX_PLIES - 1} half-moves, "
            f"and this game has {len(game.codes):,}."
        )
    return game.moves


class Inspection:
    """The position after some legal moves. Edits are added first, and then `report` is asked."""

    def __init__(self, model: ChessGPT, kit: ProbeKit | None, moves: Sequence[str]) -> None:
        self._model, self._kit = model, kit
        self._board = chess.Board()
        for move in moves:
            self._board.push_uci(move)
        self._edited = self._board
        self._black = np.array([self._board.turn == chess.BLACK])
        self._edits: list[Edit] = []
        _, self._moments = next(last_moments(model, Games.of([np.append(encode(moves), START)])))

    def believe(self, pieces: str, strength: float) -> None:
        """Edit the belief towards a FEN placement. The last block is left to draw the result."""
        try:
            wanted = chess.BaseBoard(pieces)
        except ValueError:
            raise ChessinterpError(f"{pieces[:80]!r} is not a placement of pieces.") from None
        self._edited = with_changes(self._board, {s: wanted.piece_at(s) for s in chess.SQUARES})
        before, after = (
            as_mover_sees(_contents(b), self._black) for b in (self._board, self._edited)
        )
        if strength and (before != after).any():
            dose = Dose("weights", strength, max(1, self._model.size.layers - 1))
            self._edits.append(BoardEdit(self._probes(), changes_between(before, after), dose))

    def steer(self, theme: str, strength: float) -> None:
        if theme not in self._probes().tactics:
            raise ChessinterpError(f"No direction was fitted for the tactic {theme[:40]!r}.")
        self._edits.append(TacticEdit(self._probes().tactics[theme], strength))

    def report(self) -> dict[str, Any]:
        plain, edited = self._moments.run(), self._moments.run(self._edit)
        before, after = (outcome.logits[0].softmax(0).numpy() for outcome in (plain, edited))
        legal = [TOKEN_OF[move.uci()] for move in self._board.legal_moves]
        # The unedited favourite stays in the list, to show where its probability went.
        shown = dict.fromkeys([*np.argsort(-after)[:MOVES_SHOWN], before.argmax()])
        outcome = self._board.outcome()
        reply = max(legal, key=lambda token: after[token], default=None)
        return {
            "fen": self._board.fen(),
            "moves": [move.uci() for move in self._board.move_stack],
            "movetext": chess.Board().variation_san(self._board.move_stack),
            "ending": outcome and outcome.termination.name.lower().replace("_", " "),
            "legal_moves": [MOVES[token].uci() for token in legal],
            "reply": None if reply is None else MOVES[reply].uci(),
            "edited": bool(self._edits),
            "candidates": [self._candidate(MOVES[t], before[t], after[t]) for t in shown],
            "layers": self._layers(edited.streams),
            "tactics": sorted(self._kit.tactics) if self._kit else [],
        }

    def _probes(self) -> ProbeKit:
        if self._kit is None:
            raise ChessinterpError("This model has no probes yet: run `chessinterp gpt probe`.")
        return self._kit

    def _edit(self, layer: int, stream: Tensor) -> Tensor:
        for edit in self._edits:
            stream = edit(layer, stream)
        return stream

    def _candidate(self, move: chess.Move, before: float, after: float) -> dict[str, Any]:
        legal, legal_as_edited = (move in list(b.legal_moves) for b in (self._board, self._edited))
        return {
            "uci": move.uci(),
            "name": move_name(self._edited if legal_as_edited else self._board, move),
            "probability": float(after),
            "unedited": float(before),
            "legal": legal,
            "legal_as_edited": legal_as_edited,
        }

    def _layers(self, streams: list[Tensor]) -> list[dict[str, Any]]:
        """Squares are wrong against the edited board, which is the true one until it is edited."""
        if self._kit is None:
            return []
        wanted, layers = _contents(self._edited)[0], []
        for layer, stream in enumerate(streams):
            (believed,) = self._kit.believed(layer, stream, self._black)
            wrong = [chess.SQUARE_NAMES[square] for square in np.flatnonzero(believed != wanted)]
            layers.append({"pieces": placement(believed), "wrong": wrong})
        return layers


def _contents(board: chess.Board) -> Array:
    return contents(Boards.from_chess([board]))
