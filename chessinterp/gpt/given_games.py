"""A model's measures on any games at all, with no warehouse and no filter."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from chessinterp.corpus.records import Game, Rejection
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.evaluation import MEASURES, evaluate, evaluate_baseline
from chessinterp.gpt.frequency import MoveFrequencies
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import MAX_PLIES
from chessinterp.gpt.tokens import Games, encode
from chessinterp.progress import Progress, no_progress


def readable_games(records: Iterable[Game | Rejection]) -> tuple[Games, dict[str, int]]:
    """The games that a model can read, and counts of what it cannot."""
    games, left_out, reason = [], Counter[str](), ""
    for record in records:
        if isinstance(record, Rejection):
            left_out["rejected_games"] += 1
            reason = reason or f" (game {record.game_number}: {record.reason})"
        elif record.start_fen is not None:
            left_out["setup_games"] += 1
        elif moves := record.moves:
            games.append(encode(moves[:MAX_PLIES]))
            left_out["moves_past_the_limit"] += len(moves[MAX_PLIES:])
    if not games:
        raise ChessinterpError(f"there is no game with moves from the standard start{reason}")
    return Games.of(games), dict(+left_out)


def evaluate_given(
    model: ChessGPT, games: Games, progress: Progress = no_progress
) -> dict[str, Any]:
    """The measures over every move. Each half of the games supplies the other's baseline."""
    measures = evaluate(model, games, progress).row(0, named=True)
    halves = games[0::2], games[1::2]
    baseline = None
    if len(games) > 1:
        parts = [
            evaluate_baseline(MoveFrequencies(other), half).select(MEASURES).row(0)
            for half, other in (halves, halves[::-1])
        ]
        means = np.average(parts, 0, [len(half.tokens) for half in halves])
        baseline = dict(zip(MEASURES, means.tolist(), strict=True))
    sizes = {"games": len(games), "positions": len(games.tokens)}
    return {name: measures[name] for name in MEASURES} | sizes | {"frequency_baseline": baseline}
