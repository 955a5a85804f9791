"""Measures of a probe that a constant answer cannot pass. One that is undefined is NaN."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
import numpy as np
import polars as pl

from chessinterp.arrays import Array, Bools, Floats
from chessinterp.evaluation.measures import placements
from chessinterp.gpt.probes.labels import SQUARES, Labels, amount_names, flag_names, piece_names
from chessinterp.gpt.replay import CONTENTS, EMPTY

ALL = "all"
MOVES_PER_BAND = 5
LAST_BAND = 12  # move 61 and later


class Result(NamedTuple):
    probe: str
    target: str
    measure: str
    samples: int
    score: float


def auc(scores: Floats, truth: Bools) -> float:
    if truth.all() or not truth.any():
        return np.nan
    return float(placements(scores[truth], scores[~truth]).mean())


def balanced_accuracy(said: Bools, truth: Bools) -> Floats:
    """Per column, the mean of the two answers' recalls."""
    with np.errstate(invalid="ignore"):
        return (
            (said & truth).sum(0) / truth.sum(0) + (~said & ~truth).sum(0) / (~truth).sum(0)
        ) / 2


def score_board(said: Array, labels: Labels) -> Iterator[Result]:
    """`said` is the contents of each square, [n, 64]."""
    truth, count = labels.squares.numpy(), len(said)
    right = said == truth
    pairs = truth.astype(np.int16).ravel() * CONTENTS + said.ravel()
    confusion = np.bincount(pairs, minlength=CONTENTS**2).reshape(CONTENTS, CONTENTS)
    with np.errstate(invalid="ignore"):
        f1 = (2 * confusion.diagonal() / (confusion.sum(0) + confusion.sum(1)))[EMPTY + 1 :]
    yield Result("board", ALL, "accuracy", count, right.mean())
    yield Result("board", ALL, "occupied_accuracy", count, right[truth != EMPTY].mean())
    yield Result("board", ALL, "whole_board", count, right.all(1).mean())
    yield Result("piece_location", ALL, "f1", count, np.nanmean(f1))
    for name, score in zip(piece_names(labels.view), f1, strict=True):
        yield Result("piece_location", name, "f1", count, score)
    for name, score in zip(chess.SQUARE_NAMES, right.mean(0), strict=True):
        yield Result("board_by_square", name, "accuracy", count, score)
    bands = np.minimum((labels.move_numbers.numpy() - 1) // MOVES_PER_BAND, LAST_BAND)
    for band in np.unique(bands):
        rows, first = right[bands == band], str(band * MOVES_PER_BAND + 1)
        yield Result("board_by_move", first, "accuracy", len(rows), rows.mean())
        yield Result("board_by_move", first, "whole_board", len(rows), rows.all(1).mean())


def score_flags(margins: Floats, labels: Labels) -> Iterator[Result]:
    """`margins` is the log-odds of each flag."""
    truth, said, count = labels.flags.numpy() > 0, margins > 0, len(margins)
    balanced = balanced_accuracy(said, truth)
    right, mean_balanced = (said == truth)[:, :SQUARES], float(np.nanmean(balanced[:SQUARES]))
    yield Result("occupancy", ALL, "balanced_accuracy", count, mean_balanced)
    yield Result("occupancy", ALL, "accuracy", count, right.mean())
    yield Result("occupancy", ALL, "whole_board", count, right.all(1).mean())
    for name, score in zip(chess.SQUARE_NAMES, balanced, strict=False):
        yield Result("occupancy", name, "balanced_accuracy", count, score)
    for column, (probe, target) in enumerate(flag_names(labels.view), SQUARES):
        yield Result(probe, target, "balanced_accuracy", count, balanced[column])
        yield Result(probe, target, "auc", count, auc(margins[:, column], truth[:, column]))


def score_amounts(said: Floats, labels: Labels) -> Iterator[Result]:
    truth = labels.amounts.numpy()
    errors, spreads = ((said - truth) ** 2).mean(0), truth.var(0)
    for names, error, spread in zip(amount_names(labels.view), errors, spreads, strict=True):
        yield Result(*names, "r2", len(truth), 1 - error / spread if spread else np.nan)


def side_by_side(results: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """One row per `keys` and layer, with the test score of the model beside its controls.

    `results` has those columns and `subject` (model, untrained, shuffled, majority), `role`,
    `samples` and `score`. Each model's layer is the one that did best on validation games.
    """

    def score_of(subject: str, role: str) -> pl.Expr:
        wanted = (pl.col("subject") == subject) & (pl.col("role") == role)
        return pl.col("score").fill_nan(None).filter(wanted).first()

    def best_by(column: str) -> pl.Expr:
        return pl.col("layer") == pl.col("layer").get(pl.col(column).fill_null(-np.inf).arg_max())

    table = results.group_by([*keys, "layer"], maintain_order=True).agg(
        samples=pl.col("samples").filter(pl.col("role") == "test").first(),
        value=score_of("model", "test"),
        **{name: score_of(name, "test") for name in ("untrained", "shuffled", "majority")},
        validation=score_of("model", "validation"),
        untrained_validation=score_of("untrained", "validation"),
    )
    table = table.with_columns(
        chosen=(best_by("validation") & pl.col("validation").is_not_null()).over(keys),
        untrained_best=pl.col("untrained")
        .filter(best_by("untrained_validation"))
        .first()
        .over(keys),
    )
    return table.drop("untrained_validation").filter(pl.col("value").is_not_null())
