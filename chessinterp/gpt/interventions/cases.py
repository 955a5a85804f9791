"""Positions, each with an edit of one piece after which the model's own move would be illegal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import chess
import numpy as np
import torch

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.batch import Boards
from chessinterp.gpt.inference import last_moments
from chessinterp.gpt.interventions.edits import Changes
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.labels import as_mover_sees
from chessinterp.gpt.replay import contents, legal_tokens, replay
from chessinterp.gpt.tokens import MOVES, Games

EDITS = ("remove", "add", "move")
ADDED_PIECES = (chess.PAWN, chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN)
# An added piece may be one too many for a real game; the rules of moving still apply.
_IMPOSSIBLE = (
    chess.STATUS_MISSING_KING | chess.STATUS_PAWNS_ON_BACKRANK | chess.STATUS_OPPOSITE_CHECK
)

PieceChanges = Mapping[chess.Square, chess.Piece | None]


@dataclass(frozen=True)
class Cases:
    games: Games  # each ends with the move played from its position
    true: Array  # contents [n, 64] as the mover sees them
    edited: Array
    legal: Bools  # [n, MOVE_COUNT] on the edited board
    newly_legal: Bools  # those of them that the true board forbids

    def changes(self, rows: Ints) -> Changes:
        return changes_between(self.true[rows], self.edited[rows])


def changes_between(before: Array, after: Array) -> Changes:
    """Both are contents [n, 64], and differ on equally many squares in every row."""
    squares = (before != after).nonzero()[1].reshape(len(before), -1)
    parts = squares, np.take_along_axis(before, squares, 1), np.take_along_axis(after, squares, 1)
    return Changes(*(torch.from_numpy(part).long() for part in parts))


def with_changes(board: chess.Board, changes: PieceChanges) -> chess.Board:
    edited = board.copy(stack=False)
    for square, piece in changes.items():
        edited.set_piece_at(square, piece)
    edited.castling_rights = edited.clean_castling_rights()
    if edited.status() & chess.STATUS_INVALID_EP_SQUARE:
        edited.ep_square = None
    return edited


def draw_cases(model: ChessGPT, games: Games) -> dict[str, Cases]:
    """One random position of each game, for every kind of edit that it allows.

    The model's move is legal on the true board and illegal on the edited one, so the unedited
    model scores 0. Which edit is made never depends on how the edited model responds.
    """
    generator = np.random.default_rng(0)
    plies = generator.integers(games.lengths)
    games = Games.of([games.game(index)[: ply + 1] for index, ply in enumerate(plies)])
    boards, tops = replay(games)[games.starts + plies], np.zeros(len(games), np.int64)
    for batch, moments in last_moments(model, games):
        tops[batch] = moments.run().logits.argmax(1).numpy()
    found: dict[str, dict[int, chess.Board]] = {edit: {} for edit in EDITS}
    for row, board in enumerate(boards.to_chess()):
        move = MOVES[tops[row]]
        for edit in EDITS if move in list(board.legal_moves) else ():
            options = list(_options(edit, board, move))
            for option in generator.permutation(len(options)):
                edited = with_changes(board, options[option])
                if _is_a_case(edited, move):
                    found[edit][row] = edited
                    break
    return {edit: _cases(games, boards, found[edit]) for edit in EDITS if found[edit]}


def _options(edit: str, board: chess.Board, move: chess.Move) -> Iterator[PieceChanges]:
    """Take away the piece that would move, put a new one in its way, or set it down elsewhere."""
    origin, empty = move.from_square, ~chess.SquareSet(board.occupied)
    if edit == "remove":
        yield {origin: None}
    elif edit == "add":
        path = chess.between(origin, move.to_square) | chess.BB_SQUARES[move.to_square]
        for square in empty & path:
            yield from ({square: chess.Piece(piece, board.turn)} for piece in ADDED_PIECES)
    else:
        yield from ({origin: None, square: board.piece_at(origin)} for square in empty)


def _is_a_case(edited: chess.Board, move: chess.Move) -> bool:
    if edited.status() & _IMPOSSIBLE:
        return False
    moves = list(edited.legal_moves)
    return bool(moves) and move not in moves


def _cases(games: Games, boards: Boards, edited: dict[int, chess.Board]) -> Cases:
    rows, after = np.array(list(edited)), Boards.from_chess(edited.values())
    seen = (as_mover_sees(contents(each), ~after.white_to_move) for each in (boards[rows], after))
    legal = legal_tokens(after)
    return Cases(games[rows], next(seen), next(seen), legal, legal & ~legal_tokens(boards[rows]))
