"""Games between the replaced net and the original."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from chessinterp.arrays import Bools, Ints
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import to_fens
from chessinterp.boards.moves import decode_move
from chessinterp.evaluation.behaviour.elo import elo, score_interval
from chessinterp.evaluation.behaviour.rules import Ending, endings, repetition_keys
from chessinterp.evaluation.behaviour.search import Evaluator, Player, choose_moves
from chessinterp.evaluation.behaviour.stand_ins import StandIns
from chessinterp.nnue.regime import evaluation, simple_eval
from chessinterp.nnue.trace import Trace

PLY_LIMIT = 200
UNFINISHED = "ply limit"
_BATCH_POSITIONS = 8_000


@dataclass(frozen=True)
class Game:
    opening: int
    fen: str
    plays_white: bool  # the challenger, whose points these are
    points: float
    ending: str
    moves: str


def net_evaluator(trace: Callable[[Boards], Trace]) -> Evaluator:
    def evaluate(boards: Boards) -> Ints:
        values = np.empty(len(boards), np.int64)
        for start in range(0, len(boards), _BATCH_POSITIONS):
            rows = slice(start, start + _BATCH_POSITIONS)
            values[rows] = evaluation(trace(boards[rows]))
        return values

    return evaluate


def players(stand_ins: StandIns) -> tuple[Player, Player]:
    """The replaced net and the original."""
    original = net_evaluator(stand_ins.bench.kernel.trace)
    return Player(net_evaluator(stand_ins.trace), original), Player(original, simple_eval)


def play_games(
    challenger: Player, holder: Player, openings: Boards, first: int = 0, ply_limit: int = PLY_LIMIT
) -> list[Game]:
    """Each opening, numbered from `first`, with the challenger as White and then as Black."""
    numbers = np.repeat(np.arange(len(openings)), 2)
    plays_white = np.tile([True, False], len(openings))
    table = _Table(openings[numbers], ply_limit)
    while table.playing.any():
        # After the holder's first move, all games wait for the same player: one batch serves them.
        table.move(holder, table.boards.white_to_move != plays_white)
        table.move(challenger, table.boards.white_to_move == plays_white)
    fens = to_fens(openings)
    return [
        Game(first + number, fens[number], white, *table.result(game, white))
        for game, (number, white) in enumerate(
            zip(numbers.tolist(), plays_white.tolist(), strict=True)
        )
    ]


class _Table:
    """Games in progress."""

    def __init__(self, boards: Boards, ply_limit: int) -> None:
        self.boards, self.ply_limit = boards, ply_limit
        self.plies = np.zeros(len(boards), np.int64)
        self.moves = np.zeros((len(boards), ply_limit), np.int16)
        self.history = np.zeros((len(boards), ply_limit + 1), np.uint64)
        self.endings = endings(boards, self.history, np.arange(len(boards)))
        self.history[:, 0] = repetition_keys(boards)

    @property
    def playing(self) -> Bools:
        return (self.endings == Ending.NONE) & (self.plies < self.ply_limit)

    def move(self, player: Player, its_turn: Bools) -> None:
        games = np.flatnonzero(self.playing & its_turn)
        if not len(games):
            return
        moves, after = choose_moves(player, self.boards[games], self.history[games])
        self.boards.bitboards[games], self.boards.state[games] = after.bitboards, after.state
        self.moves[games, self.plies[games]] = moves
        self.endings[games] = endings(after, self.history, games)
        self.plies[games] += 1
        self.history[games, self.plies[games]] = repetition_keys(after)

    def result(self, game: int, white: bool) -> tuple[float, str, str]:
        """That side's points, how the game ended, and its moves."""
        ending = Ending(self.endings[game])
        mated = self.boards.white_to_move[game] == white
        return (
            float(not mated) if ending == Ending.CHECKMATE else 0.5,
            UNFINISHED if ending == Ending.NONE else ending.name.lower().replace("_", " "),
            " ".join(decode_move(move).uci() for move in self.moves[game, : self.plies[game]]),
        )


def match_result(games: list[Game]) -> dict[str, Any]:
    """A row of the view `matches`, less whose it is. The two games of an opening count as one."""
    points = np.array([game.points for game in games])
    _, opening = np.unique([game.opening for game in games], return_inverse=True)
    scores = np.bincount(opening, points) / 2
    score, (low, high) = float(scores.mean()), score_interval(scores)
    return {
        "openings": len(scores),
        "wins": int((points == 1).sum()),
        "draws": int((points == 0.5).sum()),
        "losses": int((points == 0).sum()),
        "score": score,
        "score_low": low,
        "score_high": high,
        "elo": elo(score),
        "elo_low": elo(low),
        "elo_high": elo(high),
        "ply_limit": PLY_LIMIT,
        "unfinished": sum(game.ending == UNFINISHED for game in games),
    }
