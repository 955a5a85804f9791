"""Where a scorer goes most wrong: its counterexamples."""

from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.boards.edits import describe_edit
from chessinterp.boards.fen import to_fens
from chessinterp.evaluation.sets import Sets

MISTAKES_PER_KIND = 3
_SMALLEST_MISTAKE = 0.5  # activations are whole numbers


@dataclass(frozen=True)
class BoardMistake:
    position_id: int
    fen: str
    white_perspective: bool
    activation: float
    predicted: float  # calibrated f


@dataclass(frozen=True)
class EditMistake:
    position_id: int  # of the position before the edit
    fen: str
    white_perspective: bool
    edit: str
    edited_fen: str
    activation_change: float
    predicted_change: float


@dataclass(frozen=True)
class Mistakes:
    too_high: tuple[BoardMistake, ...] = ()
    too_low: tuple[BoardMistake, ...] = ()
    edits: tuple[EditMistake, ...] = ()


def worst_mistakes(sets: Sets, predicted: Floats, predicted_changes: Floats) -> Mistakes:
    """`predicted` is per random sample, and `predicted_changes` per edit."""
    worst = np.argsort(-np.abs(predicted_changes - sets.activation_changes), kind="stable")
    return Mistakes(
        _boards(sets, predicted, direction=1),
        _boards(sets, predicted, direction=-1),
        tuple(_edit(sets, row, predicted_changes[row]) for row in worst[:MISTAKES_PER_KIND]),
    )


def _boards(sets: Sets, predicted: Floats, direction: int) -> tuple[BoardMistake, ...]:
    random = sets.random
    activation = random.activation(sets.unit)
    excess = direction * (predicted - activation)
    order = np.argsort(-excess, kind="stable")
    # One board per game: neighbouring positions repeat the same mistake.
    firsts = np.sort(np.unique(random.game_ids[order], return_index=True)[1])
    rows = order[firsts[:MISTAKES_PER_KIND]]
    return tuple(
        BoardMistake(
            int(random.position_ids[row]),
            fen,
            bool(random.samples.perspective[row]),
            float(activation[row]),
            float(predicted[row]),
        )
        for row, fen in zip(rows, to_fens(random.samples.boards[rows]), strict=True)
        if excess[row] >= _SMALLEST_MISTAKE
    )


def _edit(sets: Sets, row: int, predicted_change: float) -> EditMistake:
    origin = sets.tail_rows[sets.edit_origins[row]]
    (before,) = sets.pool.samples.boards[[origin]].to_chess()
    (after,) = sets.edited.boards[[row]].to_chess()
    return EditMistake(
        int(sets.pool.position_ids[origin]),
        before.fen(),
        bool(sets.edited.perspective[row]),
        describe_edit(before, after),
        after.fen(),
        float(sets.activation_changes[row]),
        float(predicted_change),
    )
