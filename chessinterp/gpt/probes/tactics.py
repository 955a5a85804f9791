"""Probes that tell puzzles of one theme from the other puzzles."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import torch
from torch import Tensor

from chessinterp.arrays import Bools, Floats, Ints
from chessinterp.gpt.inference import streams_at
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.kit import Tactic
from chessinterp.gpt.probes.labels import MINE_THEIRS
from chessinterp.gpt.probes.linear import Whitened
from chessinterp.gpt.probes.scoring import auc, side_by_side
from chessinterp.gpt.probes.state import KEYS, SCORED_ROLES
from chessinterp.gpt.puzzles import Puzzles
from chessinterp.gpt.tokens import Games

THEMES = (
    *("fork", "pin", "skewer", "discoveredAttack", "hangingPiece", "deflection", "attraction"),
    *("sacrifice", "trappedPiece", "promotion", "backRankMate", "mate"),
)
MOVES_AHEAD = 4  # the puzzle's own position, and the solver's three turns before it
LONG_SOLUTION = 3  # this many moves or more are one group
MIN_EXAMPLES = 5  # of each answer, for a score to be given
SHRINKAGE = 0.3  # the ridge penalty, as a share of the stream's mean variance


def probe_tactics(
    models: dict[str, ChessGPT], puzzles: Puzzles
) -> tuple[pl.DataFrame, dict[str, Tactic]]:
    """Scores of the themes that have enough puzzles, and the direction of each."""
    puzzles = Puzzles(puzzles.frame.filter(pl.col("ply") >= 2 * (MOVES_AHEAD - 1)))
    roles = {role: (puzzles.frame["role"] == role).to_numpy() for role in ("train", *SCORED_ROLES)}
    themes = [t for t in THEMES if all(_enough(puzzles.has(t)[rows]) for rows in roles.values())]
    if not themes:
        return pl.DataFrame(), {}
    truth = np.column_stack([puzzles.has(theme) for theme in themes])
    labels = torch.from_numpy(truth[roles["train"]])
    shuffled = labels[np.random.default_rng(0).permutation(len(labels))]
    groups = np.minimum(puzzles.step_counts, LONG_SOLUTION)
    rows: list[dict[str, Any]] = []
    steps = {}
    for name, model in models.items():
        streams = _streams(model, puzzles)
        for layer, ahead in np.ndindex(streams.shape[:2]):
            inputs = Whitened(streams[layer, ahead, roles["train"]], SHRINKAGE)
            probes = {name: inputs.ridge(labels)}
            if name == "model":
                probes |= {"shuffled": inputs.ridge(shuffled), "majority": inputs.ridge(0 * labels)}
                if ahead == 0:
                    steps[layer] = _unit_steps(inputs.covariance, probes[name].weight[:, 0])
            for subject, probe in probes.items():
                scores = probe.scores(streams[layer, ahead])[:, 0].numpy()
                tags = {"subject": subject, "layer": layer, "moves_ahead": ahead}
                scored = _scored(scores, truth, themes, roles, groups if ahead == 0 else None)
                rows += [tags | row for row in scored]
    results = pl.DataFrame(rows, schema_overrides={"solution_moves": pl.Int64}).with_columns(
        probe=pl.lit("tactic"), view=pl.lit(MINE_THEIRS), measure=pl.lit("auc")
    )
    table = side_by_side(results, [*KEYS, "moves_ahead", "solution_moves"])
    chosen = table.filter("chosen", pl.col("moves_ahead") == 0, pl.col("solution_moves").is_null())
    return table, {
        theme: Tactic(layer, steps[layer][:, themes.index(theme)].contiguous())
        for theme, layer in chosen.select("target", "layer").iter_rows()
    }


def _enough(truth: Bools) -> bool:
    return bool(min(truth.sum(), (~truth).sum()) >= MIN_EXAMPLES)


def _streams(model: ChessGPT, puzzles: Puzzles) -> Tensor:
    """[layers + 1, MOVES_AHEAD, puzzles, width]."""
    games = Games.of([puzzles.games.game(i)[: ply + 1] for i, ply in enumerate(puzzles.plies)])
    rows = games.starts + puzzles.plies - 2 * np.arange(MOVES_AHEAD)[:, None]
    return torch.unflatten(streams_at(model, games, rows.ravel()), 1, rows.shape)


def _unit_steps(covariance: Tensor, weights: Tensor) -> Tensor:
    shifts = covariance @ weights  # [width, themes]
    return shifts / (weights * shifts).sum(0).sqrt().clamp(min=torch.finfo(shifts.dtype).eps)


def _scored(
    scores: Floats,
    truth: Bools,
    themes: list[str],
    roles: dict[str, Bools],
    solution_moves: Ints | None,
) -> Iterator[dict[str, Any]]:
    """Over all puzzles, then among those whose solutions are equally long."""
    lengths = [None, *(range(1, LONG_SOLUTION + 1) if solution_moves is not None else ())]
    for role in SCORED_ROLES:
        for length in lengths:
            rows = roles[role] if length is None else roles[role] & (solution_moves == length)
            for column, theme in enumerate(themes):
                if _enough(truth[rows, column]):
                    score = auc(scores[rows, column], truth[rows, column])
                    names = {"role": role, "target": theme, "solution_moves": length}
                    yield names | {"samples": int(rows.sum()), "score": score}
