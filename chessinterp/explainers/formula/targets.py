"""From a unit's `train` pool to the problems that the search solves."""

import zlib
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Bools, Floats, Ints
from chessinterp.boards.edits import random_edits
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.evaluation.sets import HIGH, LOW, draw_tail
from chessinterp.explainers.formula.aids import inner_sums, product
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.links import soft_clip
from chessinterp.explainers.formula.problem import Problem
from chessinterp.nnue.units import Unit

_EDITED_SAMPLES = 200
_LEAST_SOFTNESS = 1.0
_PIECES_PER_STACK = 4


@dataclass(frozen=True)
class Emphasis:
    """What the loss attends to, besides the plain squared error."""

    edits: float  # the weight of the edits, that of the samples being 1
    effect: float  # the share of the weight that follows the effect on the net's output
    tails: float = 0.0  # the extra weight of the extreme samples, together
    contrast: float = 0.0  # how far the target is pushed away from the unit's rivals
    rivals: tuple[tuple[Unit, float], ...] = ()  # with the sign of their likeness


@dataclass(frozen=True)
class Draw:
    """The samples that one unit is fitted on: rows of the pool, then edits of its extremes."""

    unit: Unit
    pool: Pool
    rows: Ints
    weights: Floats  # per row: 1 over its chance of being drawn
    sensitivity: Floats  # per row
    extreme: Bools  # per row
    origins: Ints  # per edit, the place in `rows` of the sample that it changes
    activation: Floats  # per sample
    inner: Floats | None  # [sums, samples]: the net's own sums, if they give the activation
    columns: Columns

    def mean(self, values: Floats) -> float:
        return float(np.average(values[: len(self.rows)], weights=self.weights))

    def softness(self, total: Floats, blur: float) -> float:
        return max(blur * _spread(total[: len(self.rows)], self.weights), _LEAST_SOFTNESS)

    def blurred(self, blur: float) -> Floats:
        """[sums, samples]: the inner sums under a clip whose softness is `blur` of their spread.

        A unit that seldom fires then says on every sample how near it came.
        """
        assert self.inner is not None
        return np.stack([soft_clip(total, self.softness(total, blur))[0] for total in self.inner])

    def problem(self, emphasis: Emphasis, blur: float) -> Problem:
        is_blurred = blur and self.inner is not None
        activation = product(self.blurred(blur)) if is_blurred else self.activation
        natural = activation[: len(self.rows)]
        changes = activation[len(self.rows) :] - natural[self.origins]
        weights = self._weights(emphasis)
        if emphasis.contrast and emphasis.rivals:
            natural = natural + emphasis.contrast * _spread(natural, weights) * self._lead(emphasis)
        weights /= weights.sum() * _spread(natural, weights) ** 2 or 1
        # The edit test compares ranks, so a few large changes must not drown the many small.
        sizes = np.abs(changes)
        edit_weights = 1 / (sizes + sizes.mean()) if sizes.any() else sizes
        edit_weights *= emphasis.edits / (edit_weights @ np.square(changes) or 1)
        return self._posed(np.append(natural, changes), np.append(weights, edit_weights))

    def inner_problem(self, index: int, emphasis: Emphasis, blur: float) -> Problem:
        """One inner sum as it is, weighted by how much of it shows through the clip."""
        assert self.inner is not None
        total = self.inner[index]
        partner = self.blurred(blur)[1 - index] if len(self.inner) == 2 else 1
        weights = np.append(self._weights(emphasis), np.zeros(len(self.origins)))
        weights *= soft_clip(total, self.softness(total, blur))[1] * partner + 1e-12
        return self._posed(total, weights / (weights.sum() * _spread(total, weights) ** 2 or 1))

    def _posed(self, target: Floats, weights: Floats) -> Problem:
        weight = np.sqrt(weights).astype(np.float32)
        return Problem(self.columns, target.astype(np.float32), weight, self.origins)

    def _weights(self, emphasis: Emphasis) -> Floats:
        weights = self.weights * (1 - emphasis.effect + emphasis.effect * self.sensitivity)
        return weights / weights.sum() + emphasis.tails * self.extreme / self.extreme.sum()

    def _lead(self, emphasis: Emphasis) -> Floats:
        """Per row, in standard deviations: the unit's rank less its rivals' mean rank."""

        def ranks(unit: Unit) -> Floats:
            _, group = np.unique(self.pool.activation(unit)[self.rows], return_inverse=True)
            sizes = np.bincount(group, self.weights)
            rank = (np.cumsum(sizes) - sizes / 2)[group] - sizes.sum() / 2
            return rank / (_spread(rank, self.weights) or 1)

        return ranks(self.unit) - np.mean([sign * ranks(u) for u, sign in emphasis.rivals], axis=0)


def _spread(values: Floats, weights: Floats) -> float:
    weights = weights / weights.sum()
    return float(np.sqrt(weights @ np.square(values - weights @ values)))


def draw_samples(unit: Unit, pool: Pool, sensitivity: Floats, effect: float, size: int) -> Draw:
    """Samples far from the mean, or that matter to the output, are drawn more and weigh less."""
    generator = np.random.default_rng(zlib.crc32(unit.name.encode()))
    activation = pool.activation(unit)
    poles = (HIGH, LOW) if unit.signed else (HIGH,)
    tails = [draw_tail(activation, pole, unit.signed, generator) for pole in poles]
    extremes = np.concatenate([tail[: _EDITED_SAMPLES // len(poles)] for tail in tails])

    spread = np.square(activation - activation.mean())
    chance = (1 - effect + effect * sensitivity) * np.sqrt(1 + spread / (spread.mean() or 1))
    chance = np.minimum(chance * (size / chance.sum()), 1)
    chance[extremes] = 1
    rows = np.flatnonzero(generator.random(len(chance)) < chance)

    edited, origins = _edits(unit, pool, extremes, activation[extremes], generator)
    samples = Samples.concatenate([pool.samples[rows], edited])
    values = np.append(activation[rows], activation_on(pool.forward, unit, edited))
    return Draw(
        unit,
        pool,
        rows,
        1 / chance[rows],
        sensitivity[rows],
        np.isin(rows, extremes),
        np.searchsorted(rows, extremes[origins]),
        values,
        inner_sums(pool.forward, unit, samples, values),
        Columns(samples),
    )


def _edits(
    unit: Unit, pool: Pool, rows: Ints, activation: Floats, generator: np.random.Generator
) -> tuple[Samples, Ints]:
    """Edited samples, and the place in `rows` of each one's original."""
    originals = pool.samples[rows]
    if not np.array_equal(activation_on(pool.forward, unit, originals), activation):
        return originals[:0], rows[:0]  # the pool's activation is not the net's
    pieces = 2, 32
    if unit.stack is not None:
        pieces = _PIECES_PER_STACK * unit.stack + 1, _PIECES_PER_STACK * (unit.stack + 1)
    boards, origins = random_edits(originals.boards, generator, pieces)
    return Samples(boards, originals.perspective[origins]), origins
