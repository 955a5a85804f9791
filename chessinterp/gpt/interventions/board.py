"""Does the model move by the board that the probes read? Edit that board and see."""

from dataclasses import asdict
from itertools import product
from typing import get_args

import numpy as np
import polars as pl
import torch

from chessinterp.arrays import Array, Ints
from chessinterp.gpt.inference import Outcome, last_moments
from chessinterp.gpt.interventions.cases import Cases, draw_cases
from chessinterp.gpt.interventions.edits import BoardEdit, Direction, Dose, controls
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.probes.kit import ProbeKit
from chessinterp.gpt.tokens import Games
from chessinterp.progress import Progress, no_progress

STRENGTHS = (2.0, 4.0, 8.0, 12.0, 16.0, 24.0, 32.0)
ALL_EDITS = "all"
_DOSE = ["direction", "strength", "last_layer"]
_MEASURES = ["success", "legal_mass", "new_move_mass", "edit_read", "damaged_squares"]


def edit_boards(
    model: ChessGPT, kit: ProbeKit, validation: Games, test: Games, progress: Progress = no_progress
) -> pl.DataFrame:
    """Every dose on validation games, then the best ones on test games beside the controls.

    One dose serves all kinds of edit. It is chosen twice: with every block edited, and with the
    last block left alone, where the edit cannot reach the output without passing through a block.
    """
    reaches = sorted({model.size.layers, max(1, model.size.layers - 1)})
    doses = [Dose(*each) for each in product(get_args(Direction), STRENGTHS, reaches)]
    tried = _trials(model, kit, validation, doses, with_controls=False)
    if tried.is_empty():
        return tried
    progress(1, 2)
    ranked = tried.filter(target=ALL_EDITS).sort("success", "strength", descending=[True, False])
    best = ranked.unique("last_layer", keep="first", maintain_order=True).select(_DOSE)
    tested = _trials(model, kit, test, [Dose(*row) for row in best.iter_rows()], with_controls=True)
    chosen = pl.all_horizontal(
        pl.col(name) == value for name, value in best.row(0, named=True).items()
    )
    roles = {"validation": tried, "test": tested}
    table = pl.concat(
        frame.with_columns(role=pl.lit(r)) for r, frame in roles.items() if len(frame)
    )
    return table.with_columns(experiment=pl.lit("board"), chosen=chosen)


def _trials(
    model: ChessGPT, kit: ProbeKit, games: Games, doses: list[Dose], with_controls: bool
) -> pl.DataFrame:
    generator, frames = torch.Generator().manual_seed(0), []
    for name, cases in draw_cases(model, games).items():
        for rows, moments in last_moments(model, cases.games):
            believed = _believed(kit, moments.run())
            for dose in doses:
                edit = BoardEdit(kit, cases.changes(rows), dose)
                outcomes = {"probe": moments.run(edit)}
                if with_controls:
                    others = controls(edit.sizes, kit, generator)
                    outcomes |= {method: moments.run(other) for method, other in others.items()}
                for method, outcome in outcomes.items():
                    tags = {"target": name, "method": method, **asdict(dose)}
                    frames.append(pl.DataFrame(tags | _judged(kit, cases, rows, believed, outcome)))
    if not frames:
        return pl.DataFrame()
    results = pl.concat(frames)
    results = pl.concat([results.with_columns(target=pl.lit(ALL_EDITS)), results])
    groups = results.group_by("target", "method", *_DOSE, maintain_order=True)
    return groups.agg(pl.len().alias("cases"), pl.col(_MEASURES).mean())


def _believed(kit: ProbeKit, outcome: Outcome) -> Array:
    return kit.boards[kit.best_layer].predict(outcome.streams[kit.best_layer]).numpy()


def _judged(
    kit: ProbeKit, cases: Cases, rows: Ints, before: Array, outcome: Outcome
) -> dict[str, Array]:
    """`before` is the board that was believed without the edit."""
    legal, true, edited = cases.legal[rows], cases.true[rows], cases.edited[rows]
    after, touched = _believed(kit, outcome), true != edited
    probabilities = outcome.logits.softmax(1).numpy()
    return {
        "success": legal[np.arange(len(rows)), outcome.logits.argmax(1).numpy()],
        "legal_mass": (probabilities * legal).sum(1),
        "new_move_mass": (probabilities * cases.newly_legal[rows]).sum(1),
        "edit_read": ((after == edited) | ~touched).all(1),
        "damaged_squares": ((before == true) & (after != true) & ~touched).sum(1),
    }
