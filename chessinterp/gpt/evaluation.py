"""How well the next move is predicted."""

from collections.abc import Iterable

import chess
import numpy as np
import polars as pl
import torch
from torch import Tensor

from chessinterp.arrays import Bools, Floats
from chessinterp.gpt.frequency import MoveFrequencies
from chessinterp.gpt.inference import BATCH_TOKENS, predictions
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.replay import legal_tokens, replay
from chessinterp.gpt.tokens import MOVE_COUNT, MOVES, TOKEN_OF, Games
from chessinterp.progress import Progress, no_progress

MEASURES = ("accuracy", "top1_legal", "legal_mass", "entropy", "loss")
REPLIES_SHOWN = 10


def measure(logits: Tensor, played: Tensor, legal: Bools) -> Floats:
    """[positions, MEASURES]. Illegal moves are not masked; entropy and loss are in nats."""
    logs, allowed = logits.log_softmax(1), torch.from_numpy(legal)
    probabilities, top, rows = logs.exp(), logs.max(1).indices, torch.arange(len(logs))
    columns = (
        top == played,
        allowed[rows, top],
        (probabilities * allowed).sum(1),
        -(probabilities * logs).sum(1),
        -logs[rows, played],
    )
    return torch.stack([column.double() for column in columns], 1).numpy()


def evaluate(model: ChessGPT, games: Games, progress: Progress = no_progress) -> pl.DataFrame:
    """The measures over every move of the games: first overall, then by move number."""
    return _tabulate("model", predictions(model, games), games, progress)


def evaluate_baseline(baseline: MoveFrequencies, games: Games) -> pl.DataFrame:
    batches = (games[batch] for batch in games.batches(BATCH_TOKENS))
    guesses = ((batch, baseline.logits(batch)) for batch in batches)
    return _tabulate("frequency", guesses, games, no_progress)


def _tabulate(
    predictor: str, guesses: Iterable[tuple[Games, Tensor]], games: Games, progress: Progress
) -> pl.DataFrame:
    counts, done = np.bincount(games.plies // 2), 0
    sums = np.zeros((len(counts), len(MEASURES)))
    for batch, logits in guesses:
        played, legal = torch.from_numpy(batch.tokens).long(), legal_tokens(replay(batch))
        np.add.at(sums, batch.plies // 2, measure(logits, played, legal))
        done += len(batch.tokens)
        progress(done, len(games.tokens))
    rows = [(predictor, None, int(counts.sum()), *sums.sum(0) / counts.sum())]
    rows += [(predictor, move + 1, int(n), *sums[move] / n) for move, n in enumerate(counts)]
    return pl.DataFrame(rows, ["predictor", "move_number", "positions", *MEASURES], orient="row")


def replies_to_e4(model: ChessGPT, games: Games) -> pl.DataFrame:
    """The model's likeliest replies to 1. e4, beside how often `games` has them."""
    e4 = TOKEN_OF["e2e4"]
    _, logits = next(predictions(model, Games.of([np.array([e4, e4])])))
    probabilities = logits[1].softmax(0).numpy()
    played = games.tokens[(games.plies == 1) & (np.roll(games.tokens, 1) == e4)]
    shares = np.bincount(played, minlength=MOVE_COUNT) / max(1, len(played))
    board = chess.Board()
    board.push(MOVES[e4])
    rows = [
        {
            "move": move_name(board, MOVES[token]),
            "legal": board.is_legal(MOVES[token]),
            "probability": float(probabilities[token]),
            "share_played": float(shares[token]) if len(played) else None,
        }
        for token in np.argsort(-probabilities)[:REPLIES_SHOWN]
    ]
    return pl.DataFrame(rows)


def move_name(board: chess.Board, move: chess.Move) -> str:
    """SAN, which only a legal move has; else UCI."""
    return board.san(move) if move in list(board.legal_moves) else move.uci()
