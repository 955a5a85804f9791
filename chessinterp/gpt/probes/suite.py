"""All the probes of one model."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from chessinterp.boards.fen import to_fens
from chessinterp.gpt.dataset import Dataset
from chessinterp.gpt.inference import streams_at
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.kit import ProbeKit
from chessinterp.gpt.probes.labels import MINE_THEIRS
from chessinterp.gpt.probes.state import probe_state
from chessinterp.gpt.probes.tactics import probe_tactics
from chessinterp.gpt.puzzles import Puzzles
from chessinterp.gpt.replay import SYMBOLS, contents, replay
from chessinterp.gpt.tokens import UCI, Games
from chessinterp.progress import Progress, no_progress

# The games of each role, per game that the probes are fitted on.
GAME_SHARES = {"train": 1.0, "validation": 0.15, "test": 0.4}
EXAMPLE_GAMES = 100
EXAMPLES_PER_KIND = 4


@dataclass(frozen=True)
class ProbeResults:
    scores: pl.DataFrame
    examples: pl.DataFrame
    kit: ProbeKit


def run_probes(
    model: ChessGPT,
    dataset: Dataset,
    puzzles: Puzzles,
    train_games: int,
    progress: Progress = no_progress,
) -> ProbeResults:
    games = {
        role: dataset.games(role, max(1, round(share * train_games)))
        for role, share in GAME_SHARES.items()
    }
    models = {"model": model, "untrained": ChessGPT(model.size)}
    # The tactics take about half as long as the rest.
    state = probe_state(models, games, lambda done, of: progress(2 * done, of and 3 * of))
    tactic_scores, tactics = probe_tactics(models, puzzles)
    board = state.table.filter(probe="board", view=MINE_THEIRS, measure="accuracy", chosen=True)
    kit = ProbeKit(state.boards, state.covariances, board["layer"].item(), tactics)
    scores = pl.concat([state.table, tactic_scores], how="diagonal_relaxed")
    return ProbeResults(scores, example_boards(model, kit, games["test"][:EXAMPLE_GAMES]), kit)


def example_boards(model: ChessGPT, kit: ProbeKit, games: Games) -> pl.DataFrame:
    """Boards as the best layer has them: some drawn at random, and the worst of different games."""
    boards, rows = replay(games), np.arange(len(games.tokens))
    stream = streams_at(model, games, rows)[kit.best_layer]
    believed = kit.believed(kit.best_layer, stream, ~boards.white_to_move)
    wrong = (believed != contents(boards)).sum(1)
    worst = np.array([game[wrong[game].argmax()] for game in np.split(rows, games.starts[1:])])
    drawn = np.random.default_rng(0).permutation(rows)[: 2 * EXAMPLES_PER_KIND]
    picked = {
        "random": drawn[np.argsort(games.plies[drawn])],
        "worst": worst[np.argsort(-wrong[worst], kind="stable")[:EXAMPLES_PER_KIND]],
    }
    return pl.DataFrame(
        {
            "kind": kind,
            "layer": kit.best_layer,
            "ply": int(games.plies[row]),
            "moves": " ".join(UCI[token] for token in games.tokens[row - games.plies[row] : row]),
            "fen": fen,
            "believed": "".join(SYMBOLS[content] for content in believed[row]),
            "wrong_squares": int(wrong[row]),
        }
        for kind, chosen in picked.items()
        for row, fen in zip(chosen, to_fens(boards[chosen]), strict=True)
    )
