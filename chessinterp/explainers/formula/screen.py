"""A first look at every plain candidate at once, to find the few that are worth an exact trial.

A count in a region is a sum over squares, so its product with a residual follows from one table:
the residual summed by piece, square and condition.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.boards.bits import lowest_square, without_lowest
from chessinterp.compiled import compiled
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.vocabulary import (
    ALWAYS,
    CONCEPT,
    GROUP_WEIGHTS,
    KINGS,
    REGIONS,
    tables,
)
from chessinterp.hypotheses.geometry import KING_RELATIVE, OFFSETS, fixed_worth

LANES = 16  # conditions looked at together: two vector registers
_RARE = 0.02  # added to each variance, so that a candidate seen a few times cannot lead
_CHUNK = 512


@cache
def _frame(king: str, relative: bool) -> tuple[Ints, Floats, Array]:
    """Some regions, their worth by cell (float32[regions, cells]), and cells by king and square."""
    known = tables()
    regions = [
        index
        for index, (region, anchor) in enumerate(REGIONS)
        if anchor == king and (region in KING_RELATIVE) == relative
        if known.plain[index] and not known.repeated[index]
    ]
    names = [REGIONS[index][0] for index in regions]
    origin, square = np.indices((64, 64))
    if not relative:
        worth = [fixed_worth(name) for name in names]
        cells = np.where(origin & 4, square, square ^ 7)
    else:
        offsets = [(aside, ahead) for ahead in OFFSETS for aside in OFFSETS]
        worth = [[KING_RELATIVE[name](*offset) for offset in offsets] for name in names]
        aside = np.where(origin & 4, 1, -1) * ((square & 7) - (origin & 7))
        ahead = (1 if king == "our" else -1) * ((square >> 3) - (origin >> 3))
        cells = (ahead - OFFSETS.start) * len(OFFSETS) + aside - OFFSETS.start
    return np.array(regions), np.array(worth, np.float32), cells.astype(np.uint8)


class Screen:
    """The candidates of one population, with the spread of each on a sample of it."""

    def __init__(self, columns: Columns, conditions: Ints) -> None:
        self.conditions = np.resize(conditions, LANES)
        shares = columns.holds.mean(axis=1)
        is_useful = np.minimum(shares, 1 - shares) > _RARE
        is_useful[ALWAYS] = True
        self.useful = np.flatnonzero(is_useful)  # conditions that are worth trying on a term
        self._frames = [(king, relative) for king in KINGS for relative in (False, True)]
        holds = columns.holds[self.conditions].T / len(columns)
        self._scales = []  # for each frame, float32[groups, regions, conditions]
        for frame in self._frames:
            regions = _frame(*frame)[0]
            group, region = np.nonzero(tables().allowed[:, regions])
            things = np.stack([group, regions[region], np.full_like(group, ALWAYS)], axis=1)
            scale = np.zeros((len(GROUP_WEIGHTS), len(regions), LANES), np.float32)
            for start in range(0, len(things), _CHUNK):
                chunk = slice(start, start + _CHUNK)
                scale[group[chunk], region[chunk]] = _inverse_spread(
                    columns.values(things[chunk]), holds
                )
            self._scales.append(np.ascontiguousarray(scale.transpose(0, 2, 1)))
        self._concept_scale = _inverse_spread(columns.concepts, holds)

    def promising(self, columns: Columns, pull: Floats, size: int, concepts: int) -> Ints:
        """Candidates that correlate best with `pull`; one for each frame, group and condition."""
        lanes = np.ascontiguousarray((columns.holds[self.conditions] * pull).T, np.float32)
        found, scores = [], []
        for (king, relative), scale in zip(self._frames, self._scales, strict=True):
            regions, worth, cells = _frame(king, relative)
            sums = np.zeros((len(columns.pieces), worth.shape[1], LANES), np.float32)
            _sum_by_cell(columns.pieces, columns.kings[KINGS.index(king)], cells, lanes, sums)
            by_group = np.tensordot(GROUP_WEIGHTS.astype(np.float32), sums.transpose(0, 2, 1), 1)
            score = np.abs(by_group.reshape(-1, worth.shape[1]) @ worth.T)
            score *= scale.reshape(score.shape)
            group, lane = np.divmod(np.arange(len(score)), LANES)
            best = score.argmax(axis=1)
            found.append(np.stack([group, regions[best], self.conditions[lane]], axis=1))
            scores.append(score[np.arange(len(score)), best])
        chosen = _best(np.concatenate(found), np.concatenate(scores), size)
        score = np.abs(columns.concepts @ lanes) * self._concept_scale
        index = np.arange(len(score))
        named = np.stack([np.full_like(index, CONCEPT), index, self.conditions[score.argmax(1)]], 1)
        return np.concatenate([chosen, _best(named, score.max(axis=1), concepts)])


def _best(candidates: Ints, scores: Floats, size: int) -> Ints:
    order = np.argsort(-scores, kind="stable")[:size]
    return candidates[order[scores[order] > 0]]


def _inverse_spread(values: Floats, holds: Floats) -> Floats:
    variance = np.maximum(np.square(values) @ holds - np.square(values @ holds), 0)
    return 1 / np.sqrt(variance + _RARE)


def _typed_add_lanes(_: Any, sums: Any, at: Any, lanes: Any, row: Any) -> Any:
    """One vector addition of rows of LANES floats. numba would add them one by one, fearing that
    the arrays overlap."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        def pointer(kind: Any, array: Any, index: Any) -> Any:
            data = context.make_array(kind)(context, builder, array).data
            vector = ir.VectorType(ir.FloatType(), LANES)
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])

        target, source = pointer(sums, *values[:2]), pointer(lanes, *values[2:])
        total = builder.fadd(builder.load(target, align=1), builder.load(source, align=1))
        builder.store(total, target, align=1)

    return types.void(sums, types.int64, lanes, types.int64), generate


_add_lanes = intrinsic(_typed_add_lanes)


@compiled
def _sum_by_cell(pieces: Array, kings: Array, cells: Array, lanes: Array, sums: Array) -> None:
    for piece in range(len(pieces)):
        for i in range(len(kings)):
            remaining = pieces[piece, i]
            while remaining:
                cell = cells[kings[i], np.uint64(lowest_square(remaining))]
                remaining = without_lowest(remaining)
                _add_lanes(sums, piece * sums.shape[1] + cell, lanes, i)
