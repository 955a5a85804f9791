"""The baselines that an explanation has to beat: the best single concept and a Lasso probe."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from chessinterp.arrays import Array, Floats, Ints
from chessinterp.compiled import compiled
from chessinterp.concepts.catalog import concept_named
from chessinterp.concepts.lasso import fit_lassos
from chessinterp.concepts.monotone import isotonic_r2, value_groups
from chessinterp.concepts.samples import Samples
from chessinterp.errors import ChessinterpError

# Concepts that tie to this many decimals of r² go to the earlier, plainer one in the catalog.
_R2_DECIMALS = 9


@dataclass(frozen=True)
class Baselines:
    spearman: dict[str, float]  # 0 where the concept or the activation is constant
    best_concept: str
    best_sign: int  # +1 if the activation rises with it, −1 if it falls
    best_train_r2: float  # of its isotonic fit, on the samples that it was fitted to
    lasso: dict[str, float]  # the weights that are not zero, in the concepts' own units
    intercept: float
    alpha: float  # the chosen penalty


def fit_baselines(
    samples: Samples, activations: Floats, games: Ints | None = None
) -> list[Baselines]:
    """Baselines over every available concept, for each column of float[n, units].

    Given each sample's game, the Lasso's penalty is chosen on other games than it is fitted on.
    """
    if not len(samples):
        raise ChessinterpError("There are no training samples to fit the baselines on.")
    activations = np.asarray(activations, np.float64)
    if games is not None:
        by_game = np.argsort(games, kind="stable")
        samples, activations = samples[by_game], activations[by_game]
    names = samples.available
    concepts = samples.concepts(names)
    groups = value_groups(concepts)
    spearman = _unit_ranks(value_groups(activations)) @ _unit_ranks(groups).T
    r2 = isotonic_r2(groups, activations).round(_R2_DECIMALS)
    baselines = []
    for unit, lasso in enumerate(fit_lassos(concepts, activations)):
        best, falling = np.unravel_index(r2[unit].argmax(), r2[unit].shape)
        baselines.append(
            Baselines(
                spearman=dict(zip(names, spearman[unit].clip(-1, 1).tolist(), strict=True)),
                best_concept=names[best],
                best_sign=-1 if falling else 1,
                best_train_r2=float(r2[unit].max()),
                lasso={name: w for name, w in zip(names, lasso.weights.tolist(), strict=True) if w},
                intercept=lasso.intercept,
                alpha=lasso.alpha,
            )
        )
    return baselines


def _unit_ranks(groups: Ints) -> Floats:
    """Each row's ranks, ties averaged, centred and of length 1; zeros for a constant row."""
    ranks = np.zeros(groups.shape, np.float32)
    for row, group in enumerate(groups):
        counts = np.bincount(group)
        if len(counts) > 1:
            centred = counts.cumsum() - (counts + len(group)) / 2
            ranks[row] = (centred / np.sqrt(counts @ centred**2))[group]
    return ranks


def linear_scorer(
    weights: Mapping[str, float], intercept: float = 0.0
) -> Callable[[Samples], Floats]:
    """A weighted sum of concepts. Equal samples get equal outputs, whatever batch they are in."""
    names = [concept_named(name).name for name in weights]
    factors = np.array(list(weights.values()), np.float64)

    def scorer(samples: Samples) -> Floats:
        total = np.full(len(samples), intercept, np.float64)
        for rows, block in samples.blocks(names):
            _add_weighted(factors, block, total[rows])
        return total

    return scorer


@compiled
def _add_weighted(weights: Array, block: Array, total: Array) -> None:
    # BLAS would round a row differently by its place in the batch, and so break ties at random.
    for line in range(len(weights)):
        for row in range(len(total)):
            total[row] += weights[line] * block[line, row]
