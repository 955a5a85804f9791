"""How much of a measure is noise: a bootstrap over games, whose positions are not independent."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from chessinterp.arrays import Array, Floats
from chessinterp.evaluation import verdicts
from chessinterp.evaluation.judge import Trial
from chessinterp.evaluation.measures import standard_ranks
from chessinterp.evaluation.sets import RANDOM_SAMPLES

DRAWS = 1_000
COVERAGE = (2.5, 97.5)
GAIN_BOUND_PERCENTILE = 1
WITH_INTERVALS = ("fidelity", "edit_rho", "r2", "r2_gain", "effect_recovered")


@cache
def _game_weights(games: int) -> Floats:
    """[DRAWS, games]. The Poisson bootstrap, since any prefix of its columns serves fewer games."""
    return np.random.default_rng(0).poisson(size=(games, DRAWS)).T.astype(np.float64)


def resampled_sums(games: Array, *columns: Floats) -> Floats:
    """[columns, DRAWS]: each column's sum over games drawn with replacement. Calls with the same
    games share their draws, so their results are paired."""
    _, group = np.unique(games, return_inverse=True)
    per_game = np.stack([np.bincount(group, column) for column in columns])
    count = per_game.shape[1]
    return per_game @ _game_weights(max(count, RANDOM_SAMPLES))[:, :count].T


def _ratio(numerator: Floats, denominator: Floats, undefined: float = np.nan) -> Floats:
    result = np.full(len(numerator), undefined)
    return np.divide(numerator, denominator, out=result, where=denominator > 0)


def explained_draws(games: Array, errors: Floats, baseline_errors: Floats) -> Floats:
    error, baseline = resampled_sums(games, errors, baseline_errors)
    return 1 - _ratio(error, baseline, undefined=1.0)


def _correlation_draws(games: Array, first: Floats, second: Floats) -> Floats:
    """Ranks are those of the whole sample, and are not computed again for each draw."""
    x, y = standard_ranks(first), standard_ranks(second)
    n, sx, sy, xx, yy, xy = resampled_sums(games, np.ones(len(x)), x, y, x * x, y * y, x * y)
    spread = np.sqrt(np.maximum((n * xx - sx**2) * (n * yy - sy**2), 0))
    return _ratio(n * xy - sx * sy, spread, undefined=0.0)


def _fidelity_draws(trial: Trial) -> Floats:
    """Only the tails are drawn: they are far fewer than the random samples."""
    sets = trial.sets
    columns = []
    for pole in np.unique(sets.poles):
        inside = (sets.poles == pole).astype(np.float64)
        columns += [inside * trial.tail_placements, inside]
    sums = resampled_sums(sets.pool.game_ids[sets.tail_rows], *columns)
    return np.mean([_ratio(*pole) for pole in sums.reshape(-1, 2, DRAWS)], axis=0)


def _specificity_is_close(trial: Trial) -> bool:
    """Whether the unit could swap places with the rival that decides its passing."""
    unit, random = trial.sets.unit, trial.sets.random
    group = trial.bench.layer_group(unit)
    rivals = [group[j] for j in np.argsort(-trial.group_correlations) if group[j] != unit]
    place = int(verdicts.SPECIFICITY.threshold)
    if len(rivals) < place:
        return False
    own, rival = (
        np.abs(_correlation_draws(random.game_ids, trial.outputs, random.activation(other)))
        for other in (unit, rivals[place - 1])
    )
    low, high = np.percentile(own - rival, COVERAGE)
    return bool(low < 0 < high)


@dataclass(frozen=True)
class Uncertainty:
    intervals: dict[str, tuple[float, float]]  # by measure
    r2_gain_bound: float
    near_threshold: list[str]  # the measures whose noise could change the verdict


def uncertainty(trial: Trial, best_concept: Trial) -> Uncertainty:
    sets, games = trial.sets, trial.sets.random.game_ids
    r2, concept_r2 = (explained_draws(games, *each.errors) for each in (trial, best_concept))
    edit_games = sets.pool.game_ids[sets.tail_rows[sets.edit_origins]]
    draws = {
        "fidelity": _fidelity_draws(trial),
        "edit_rho": _correlation_draws(edit_games, trial.output_changes, sets.activation_changes),
        "r2": r2,
        "r2_gain": r2 - concept_r2,
        "effect_recovered": explained_draws(
            games[: len(sets.random.positions)], *trial.output_errors
        ),
    }
    if trial.is_constant:
        draws |= {name: np.zeros(DRAWS) for name in draws if name != "r2_gain"}
    intervals = {}
    for name, values in draws.items():
        low, high = np.nanpercentile(values, COVERAGE)
        intervals[name] = float(low), float(high)

    criteria = verdicts.SOLVED_CRITERIA
    if trial.score.status == "solved":
        criteria += verdicts.CONFIRMED_CRITERIA
    thresholds = [(c.measure, c.threshold) for c in criteria if c.measure in intervals]
    thresholds.append(("fidelity", verdicts.PARTIAL_FIDELITY))
    near = {name for name, level in thresholds if intervals[name][0] < level < intervals[name][1]}
    if _specificity_is_close(trial):
        near.add("specificity_rank")
    bound = float(np.percentile(draws["r2_gain"], GAIN_BOUND_PERCENTILE))
    return Uncertainty(intervals, bound, sorted(near))
