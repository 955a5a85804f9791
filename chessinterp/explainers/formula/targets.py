"""From a unit's `train` pool to the problems that the search solves."""

import zlib
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Bools, Floats, Ints
from chessinterp.boards.edits import random_edits
from chessinterp.concepts.samples import Samples
from chessinterp.evaluation.measures import standard_ranks
from chessinterp.evaluation.pool import Pool, activation_on
from chessinterp.evaluation.sets import HIGH, LOW, draw_tail
from chessinterp.explainers.formula.aids import unclipped
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.problem import Problem, soft_clip
from chessinterp.explainers.formula.tuning import P
from chessinterp.hypotheses.formula.model import PRODUCT_DIVISOR
from chessinterp.nnue.trace import CLIP
from chessinterp.nnue.units import Unit

_ROUNDING = 1.0  # the net rounds down where it clips and multiplies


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

    def blurred(self, blur: float) -> Floats:
        """[sums, samples]: the inner sums under a clip whose softness is `blur` of their spread.

        A unit that seldom fires then says on every sample how near it came.
        """
        assert self.inner is not None
        return np.stack([soft_clip(total, self.softness(total, blur))[0] for total in self.inner])

    def softness(self, total: Floats, blur: float) -> float:
        return max(blur * _spread(total[: len(self.rows)], self.weights), _ROUNDING)

    def problem(self, emphasis: Emphasis, blur: float) -> Problem:
        activation = self.activation if self.inner is None else _product(self.blurred(blur))
        natural = activation[: len(self.rows)]
        changes = activation[len(self.rows) :] - natural[self.origins]
        weights = self.weights * (1 - emphasis.effect + emphasis.effect * self.sensitivity)
        weights /= weights.sum()
        weights += emphasis.tails * self.extreme / self.extreme.sum()
        if emphasis.contrast:
            natural = natural + emphasis.contrast * _spread(natural, weights) * self._lead(emphasis)
        weights /= weights.sum() * _spread(natural, weights) ** 2 or 1
        edit_weights = np.ones(len(changes))
        if P["rankedit"]:
            edit_weights = 1 / (np.abs(changes) + P["rankedit"] * np.abs(changes).mean() + 1e-9)
        edit_weights *= emphasis.edits / (edit_weights @ np.square(changes) or np.inf)
        return Problem(
            self.columns,
            np.concatenate([natural, changes]).astype(np.float32),
            np.sqrt(np.concatenate([weights, edit_weights])).astype(np.float32),
            self.origins,
        )

    def inner_problem(self, index: int, emphasis: Emphasis, blur: float) -> Problem:
        """One inner sum as it is, weighted by how much it matters through the clip."""
        assert self.inner is not None
        total = self.inner[index]
        partner = self.blurred(blur)[1 - index] if len(self.inner) == 2 else 1
        reach = soft_clip(total, self.softness(total, blur))[1] * partner
        weights = np.zeros(len(total))
        weights[: len(self.rows)] = self.weights * (1 - emphasis.effect + emphasis.effect * self.sensitivity)
        weights *= reach ** P.get("reach", 1)
        weights /= weights.sum() * _spread(total, weights) ** 2 or 1
        return Problem(self.columns, total, np.sqrt(weights).astype(np.float32), self.origins)

    def _lead(self, emphasis: Emphasis) -> Floats:
        """Per row, in standard deviations: the unit's rank less its rivals' mean rank."""

        def ranks(unit: Unit) -> Floats:
            _, group = np.unique(self.pool.activation(unit)[self.rows], return_inverse=True)
            sizes = np.bincount(group, self.weights)
            rank = (np.cumsum(sizes) - sizes / 2)[group] - sizes.sum() / 2
            return rank / (_spread(rank, self.weights) or 1)

        return ranks(self.unit) - np.mean([sign * ranks(u) for u, sign in emphasis.rivals], axis=0)


def _spread(values: Floats, weights: Floats) -> float:
    centred = values - np.average(values, weights=weights)
    return float(np.sqrt(np.average(np.square(centred), weights=weights)))


def _product(clipped: Floats) -> Floats:
    return clipped[0] if len(clipped) == 1 else clipped[0] * clipped[1] / PRODUCT_DIVISOR


def draw_samples(unit: Unit, pool: Pool, sensitivity: Floats, effect: float, size: int) -> Draw:
    """Samples far from the mean, or that matter to the output, are drawn more and weigh less."""
    generator = np.random.default_rng(zlib.crc32(unit.name.encode()))
    activation = pool.activation(unit)
    poles = (HIGH, LOW) if unit.signed else (HIGH,)
    tails = [draw_tail(activation, pole, unit.signed, generator) for pole in poles]
    extremes = np.concatenate([tail[: P["edits"] // len(poles)] for tail in tails])

    spread = np.square(activation - activation.mean())
    chance = (1 - effect + effect * sensitivity) * np.sqrt(1 + spread / (spread.mean() or 1))
    chance = np.minimum(chance * size / chance.sum(), 1)
    chance[extremes] = 1
    rows = np.flatnonzero(generator.random(len(chance)) < chance)

    originals = pool.samples[extremes]
    pieces = (2, 32) if unit.stack is None else (4 * unit.stack + 1, 4 * unit.stack + 4)
    boards, origins = random_edits(originals.boards, generator, pieces)
    edited = Samples(boards, originals.perspective[origins])
    samples = Samples.concatenate([pool.samples[rows], edited])
    values = np.concatenate([activation[rows], activation_on(pool.forward, unit, edited)])
    return Draw(
        unit,
        pool,
        rows,
        1 / chance[rows],
        sensitivity[rows],
        np.isin(rows, extremes),
        np.searchsorted(rows, extremes[origins]),
        values,
        _inner_sums(unit, pool, samples, values),
        Columns(samples),
    )


def _inner_sums(unit: Unit, pool: Pool, samples: Samples, activation: Floats) -> Floats | None:
    """None where they do not give the activation, as for a planted unit."""
    if unit.signed:
        return None
    movers = samples.perspective == samples.boards.white_to_move
    inner = unclipped(pool.forward.net, unit, pool.forward.trace(samples.boards), movers)
    agrees = np.abs(_product(np.clip(inner, 0, CLIP)) - activation).max() <= _ROUNDING
    return inner if agrees else None
