"""Puzzles with the games that led to them: a model of moves cannot be shown a bare position."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import torch
from torch import Tensor

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.boards.batch import TURN
from chessinterp.boards.fen import boards_from_fens
from chessinterp.gpt.dataset import ROLE_OF_SPLIT
from chessinterp.gpt.frequency import MoveFrequencies
from chessinterp.gpt.inference import streams_at
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import MAX_PLIES
from chessinterp.gpt.replay import legal_tokens, replay
from chessinterp.gpt.tokens import MOVE_COUNT, TOKEN_OF, Games, encode

ALL_THEMES = "all"
LINE_COLUMNS = ("puzzle_id", "game_id", "role", "themes", "ply", "moves")


def join_puzzles(puzzles: pl.DataFrame, games: Mapping[str, str]) -> pl.DataFrame:
    """LINE_COLUMNS for each puzzle whose game (id -> UCI moves) passes through its position.

    `moves` is the game up to the puzzle and then its solution, which starts after `ply` of them.
    The ply in a puzzle's URL has shifted between exports, so the position itself is looked for.
    """
    puzzles = puzzles.filter(pl.col("game_id").is_in(list(games)))
    wanted = boards_from_fens(puzzles["start_fen"])
    rows = []
    for index, puzzle in enumerate(puzzles.iter_rows(named=True)):
        history, line = games[puzzle["game_id"]].split(), puzzle["moves"].split()
        # The last token is never played: it gives a row to the game's final position.
        boards = replay(Games.of([encode([*history, line[0]])]))
        same = (boards.bitboards == wanted.bitboards[index]).all(1)
        plies = np.flatnonzero(same & (boards.state[:, TURN] == wanted.state[index, TURN]))
        if not len(plies):
            continue
        ply = int(plies[np.abs(plies + 1 - puzzle["ply"]).argmin()])  # it may be a repetition
        if ply + len(line) <= MAX_PLIES:
            names = puzzle["puzzle_id"], puzzle["game_id"], ROLE_OF_SPLIT[puzzle["split"]]
            rows.append((*names, puzzle["themes"], ply + 1, " ".join(history[:ply] + line)))
    schema = {name: pl.Int32 if name == "ply" else pl.String for name in LINE_COLUMNS}
    return pl.DataFrame(rows, schema, orient="row")


@dataclass(frozen=True)
class Puzzles:
    """Joined puzzles. A *step* is one of the solver's moves."""

    frame: pl.DataFrame  # LINE_COLUMNS

    def __len__(self) -> int:
        return len(self.frame)

    def of_role(self, role: str) -> "Puzzles":
        return Puzzles(self.frame.filter(pl.col("role") == role))

    def of_theme(self, theme: str) -> "Puzzles":
        return Puzzles(self.frame.filter(self.has(theme)))

    def has(self, theme: str) -> Bools:
        return self.frame["themes"].str.split(" ").list.contains(theme).to_numpy()

    @cached_property
    def games(self) -> Games:
        return Games.from_uci(self.frame["moves"])

    @cached_property
    def plies(self) -> Ints:
        return self.frame["ply"].to_numpy().astype(np.int64)

    @cached_property
    def step_counts(self) -> Ints:
        return (self.games.lengths - self.plies + 1) // 2

    @cached_property
    def step_rows(self) -> Ints:
        """The rows of `games` at which the solver moves, puzzle by puzzle."""
        since = self.games.plies - np.repeat(self.plies, self.games.lengths)
        return np.flatnonzero((since >= 0) & (since % 2 == 0))

    @cached_property
    def accepted(self) -> Bools:
        """[steps, MOVE_COUNT]: the solution's move and, as on Lichess, any other that mates."""
        accepted = np.zeros((len(self.step_rows), MOVE_COUNT), np.bool_)
        accepted[np.arange(len(accepted)), self.games.tokens[self.step_rows]] = True
        last_steps = np.cumsum(self.step_counts) - 1
        boards = replay(self.games)[self.step_rows[last_steps]]
        for step, board in zip(last_steps, boards.to_chess(), strict=True):
            for move in list(board.legal_moves):
                board.push(move)
                accepted[step, TOKEN_OF[move.uci()]] |= board.is_checkmate()
                board.pop()
        return accepted

    def solved(self, tokens: Array) -> Bools:
        """For each puzzle, whether the move chosen at every step is accepted."""
        right = self.accepted[np.arange(len(tokens)), tokens]
        return np.logical_and.reduceat(right, np.cumsum(self.step_counts) - self.step_counts)


def solve_puzzles(model: ChessGPT, puzzles: Puzzles, baseline: MoveFrequencies) -> pl.DataFrame:
    """The share of puzzles solved, over all and by theme. Empty if there are no puzzles."""
    if not len(puzzles):
        return pl.DataFrame()
    games, rows = puzzles.games, puzzles.step_rows
    legal = torch.from_numpy(legal_tokens(replay(games)[rows]))
    stream = streams_at(model, games, rows)[-1].float()
    logits = model.logits(stream, torch.from_numpy(games.plies[rows])).detach()

    def solved_by(scores: Tensor, allowed: Tensor | None) -> Bools:
        scores = scores if allowed is None else scores.masked_fill(~allowed, -torch.inf)
        return puzzles.solved(scores.argmax(1).numpy())

    odds = puzzles.accepted.sum(1) / legal.sum(1).clamp(min=1).numpy()
    results = pl.DataFrame(
        {
            "theme": (f"{ALL_THEMES} " + puzzles.frame["themes"]).str.strip_chars().str.split(" "),
            "solved": solved_by(logits, None),
            "solved_legal_only": solved_by(logits, legal),
            "frequency": solved_by(baseline.logits(games, rows), legal),
            "chance": np.multiply.reduceat(
                odds, np.cumsum(puzzles.step_counts) - puzzles.step_counts
            ),
        }
    )
    by_theme = results.explode("theme").group_by("theme")
    return by_theme.agg(pl.len().alias("puzzles"), pl.all().mean()).sort(
        ["puzzles", "theme"], descending=[True, False]
    )
