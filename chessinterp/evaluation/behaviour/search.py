"""A 2-ply alpha-beta search of many games at once, so that leaves are evaluated in batches."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.batch import Boards
from chessinterp.evaluation.behaviour.rules import Ending, Successors, endings, successors

MATE = 1 << 24  # above any evaluation
_UNKNOWN = MATE + 1

# A whole number per position, for the side to move.
Evaluator = Callable[[Boards], Ints]


@dataclass(frozen=True)
class Player:
    evaluate: Evaluator
    guess: Evaluator  # cheaper; it orders the replies, which saves work and changes no choice


def choose_moves(player: Player, boards: Boards, history: Array) -> tuple[Array, Boards]:
    """Each game's best move, of equals the first generated, and the position after it.

    `history` is as for `rules.endings`, with a row per board. No game may be over.
    """
    moves = successors(boards)
    tree = _Tree(player, moves, history)
    tree.refute(np.minimum(tree.unread, 1))
    step = 1
    while True:
        leaders = _first_best(tree.ceilings, moves)
        if not tree.unread[leaders].any():
            return moves.moves[leaders], moves.boards[leaders]
        # The most promising move is read to the end, which raises the bar for the others.
        wanted = np.where(tree.contenders(), np.minimum(tree.unread, step), 0)
        wanted[leaders] = tree.unread[leaders]
        tree.refute(wanted)
        step *= 2


class _Tree:
    """Per move, a ceiling on its value: the worst of the replies that have been read so far."""

    def __init__(self, player: Player, moves: Successors, history: Array) -> None:
        self.player, self.moves, self.history = player, moves, history
        ended = endings(moves.boards, history, moves.parents)
        self.ceilings = np.select(
            [ended == Ending.NONE, ended == Ending.CHECKMATE], [_UNKNOWN, MATE]
        )
        self.replies = replies = successors(moves.boards)
        self.unread = np.where(ended == Ending.NONE, replies.counts, 0)
        self._order = np.argsort(replies.parents * (2 * MATE) + player.guess(replies.boards))
        self._ends = replies.starts + replies.counts

    def refute(self, wanted: Ints) -> None:
        """Read the next `wanted[move]` replies to each move."""
        moves = np.repeat(np.arange(len(wanted)), wanted)
        if not len(moves):
            return
        offsets = np.arange(len(moves)) - (np.cumsum(wanted) - wanted)[moves]
        leaves = self.replies.boards[self._order[(self._ends - self.unread)[moves] + offsets]]
        ended = endings(leaves, self.history, self.moves.parents[moves])
        values = np.where(ended == Ending.NONE, self.player.evaluate(leaves), 0)
        np.minimum.at(self.ceilings, moves, np.where(ended == Ending.CHECKMATE, -MATE, values))
        self.unread -= wanted

    def contenders(self) -> Bools:
        """The moves that might yet match their game's best fully read one, if it has any."""
        exact = np.where(self.unread == 0, self.ceilings, -_UNKNOWN)
        alpha = np.maximum.reduceat(exact, self.moves.starts)[self.moves.parents]
        return (alpha > -_UNKNOWN) & (self.ceilings >= alpha)


def _first_best(values: Ints, moves: Successors) -> Ints:
    best = np.maximum.reduceat(values, moves.starts)[moves.parents]
    rows = np.where(values == best, np.arange(len(values)), len(values))
    return np.minimum.reduceat(rows, moves.starts)
