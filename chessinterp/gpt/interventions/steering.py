"""Does pushing the model towards a tactic make it find more of them?"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
import torch

from chessinterp.arrays import Ints
from chessinterp.gpt.inference import last_moments
from chessinterp.gpt.interventions.edits import TacticEdit, controls
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.kit import ProbeKit
from chessinterp.gpt.puzzles import Puzzles
from chessinterp.gpt.replay import legal_tokens, replay
from chessinterp.gpt.tokens import Games
from chessinterp.progress import Progress, no_progress

STRENGTHS = (0.5, 1.0, 2.0, 4.0, 8.0)


def steer_tactics(
    model: ChessGPT, kit: ProbeKit, puzzles: Puzzles, progress: Progress = no_progress
) -> pl.DataFrame:
    """For each theme, every strength on its validation puzzles and the best on its test puzzles."""
    rows = []
    for number, theme in enumerate(kit.tactics):
        validation, test = (puzzles.of_role(r).of_theme(theme) for r in ("validation", "test"))
        if len(validation) and len(test):
            tried = _trials(model, kit, theme, validation, STRENGTHS)
            steered = [row for row in tried if row["method"] == "probe"]
            best = max(steered, key=lambda row: row["success"])["strength"]
            tested = _trials(model, kit, theme, test, [best])
            for role, results in (("validation", tried), ("test", tested)):
                rows += [row | {"role": role, "chosen": row["strength"] == best} for row in results]
        progress(number + 1, len(kit.tactics))
    return pl.DataFrame(rows)


def _trials(
    model: ChessGPT, kit: ProbeKit, theme: str, puzzles: Puzzles, strengths: Sequence[float]
) -> list[dict[str, Any]]:
    """The position before each of the solver's moves is steered."""
    games, steps = puzzles.games, puzzles.step_rows
    prefixes = Games.of([games.tokens[row - games.plies[row] : row + 1] for row in steps])
    generator, tactic = torch.Generator().manual_seed(0), kit.tactics[theme]
    moves: dict[tuple[float, str], Ints] = defaultdict(lambda: np.zeros(len(steps), np.int64))
    for batch, moments in last_moments(model, prefixes):
        for strength in strengths:
            edit = TacticEdit(tactic, strength)
            moves[strength, "probe"][batch] = moments.run(edit).logits.argmax(1).numpy()
            for method, other in controls(edit.sizes, kit, generator).items():
                moves[strength, method][batch] = moments.run(other).logits.argmax(1).numpy()
    legal, rows = legal_tokens(replay(games)[steps]), []
    for (strength, method), chosen in moves.items():
        solved, unsteered = puzzles.solved(chosen), puzzles.solved(moves[strength, "none"])
        rows.append(
            {
                "experiment": "tactic",
                "target": theme,
                "method": method,
                "direction": "pattern",
                "strength": strength,
                "last_layer": tactic.layer,
                "cases": len(puzzles),
                "success": solved.mean(),
                "gained": (solved & ~unsteered).sum(),
                "lost": (~solved & unsteered).sum(),
                "top1_legal": legal[np.arange(len(steps)), chosen].mean(),
            }
        )
    return rows
