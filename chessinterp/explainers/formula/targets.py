"""From a unit on a bench to the problem that the search solves. Only `train` is read."""

import zlib
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Floats, Ints
from chessinterp.boards.edits import EDITS_PER_BOARD, random_edits
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.measures import standard_ranks
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.evaluation.sets import HIGH, LOW, draw_tail
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.problem import Problem
from chessinterp.explainers.formula.tuning import P
from chessinterp.nnue.units import Unit


@dataclass(frozen=True)
class Draw:
    """The samples that one unit is fitted on: rows of the pool, then edits of its extremes."""

    rows: Ints
    weights: Floats  # per row: its importance over its chance of being drawn
    samples: Samples
    origins: Ints  # per edit, the place in `rows` of the sample that it changes
    activation: Floats  # per sample
    columns: Columns


def draw_samples(unit: Unit, pool: Pool, importance: Floats, size: int) -> Draw:
    """Samples far from the mean, or important ones, are drawn more often and weigh less."""
    generator = np.random.default_rng(zlib.crc32(unit.name.encode()))
    activation = pool.activation(unit)
    poles = (HIGH, LOW) if unit.signed else (HIGH,)
    tails = [draw_tail(activation, pole, unit.signed, generator) for pole in poles]
    extremes = np.concatenate([tail[: P["edits"] // len(poles)] for tail in tails])

    spread = np.square(activation - activation.mean())
    chance = importance * np.sqrt(1 + spread / (spread.mean() or 1))
    chance = np.minimum(chance * size / chance.sum(), 1)
    chance[extremes] = 1
    rows = np.flatnonzero(generator.random(len(chance)) < chance)

    originals = pool.samples[extremes]
    pieces = (2, 32) if unit.stack is None else (4 * unit.stack + 1, 4 * unit.stack + 4)
    boards, origins = random_edits(originals.boards, generator, pieces)
    edited = Samples(boards, originals.perspective[origins])
    samples = Samples.concatenate([pool.samples[rows], edited])
    return Draw(
        rows,
        importance[rows] / chance[rows],
        samples,
        np.searchsorted(rows, extremes[origins]),
        np.concatenate([activation[rows], activation_on(pool.forward, unit, edited)]),
        Columns(samples),
    )


def problem_for(draw: Draw, softness: float | None, edit_weight: float) -> Problem:
    natural = draw.activation[: len(draw.rows)]
    changes = draw.activation[len(draw.rows) :] - natural[draw.origins]
    variation = draw.weights @ np.square(natural - np.average(natural, weights=draw.weights))
    edit_weights = np.ones(len(changes))
    if P["rankedit"]:
        edit_weights = 1 / (np.abs(changes) + P["rankedit"] * np.abs(changes).mean() + 1e-9)
    edit_weights *= edit_weight / (edit_weights @ np.square(changes) or np.inf)
    weight = np.sqrt(np.concatenate([draw.weights / (variation or 1), edit_weights]))
    target = np.concatenate([natural, changes])
    return Problem(
        draw.columns, target.astype(np.float32), weight.astype(np.float32), draw.origins, softness
    )
