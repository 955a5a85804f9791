from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import r2_score, roc_auc_score

from chessinterp.concepts.probes import linear_scorer
from chessinterp.evaluation.category import category_of_outputs
from chessinterp.evaluation.intervals import uncertainty
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.pool import activation_on
from chessinterp.hypotheses.record import ScorerError
from chessinterp.nnue.replica import Replica

UNITS = ["factor_b07", "pair_20", "s5_fc0_03", "s5_skip", "s5_fc1_03"]
MATERIAL = linear_scorer({"material_difference": 1})


def oracle(bench, unit):
    return partial(activation_on, bench.kernel, unit)


def plain_measures(bench, unit, f, split):
    """docs/method.md, word for word, with the replica and the libraries' statistics."""
    sets, train, replica = bench.sets(unit, split), bench.calibration(unit), Replica(bench.net)
    random, tails = sets.random.samples, sets.pool.samples[sets.tail_rows]
    activation = partial(activation_on, replica, unit)
    calibration = IsotonicRegression(out_of_bounds="clip")
    predicted = calibration.fit(f(train.samples), activation(train.samples)).predict(f(random))

    aucs = []
    for pole in set(sets.poles):
        tail = f(tails[sets.poles == pole])
        labels = [1] * len(tail) + [0] * len(random)
        aucs.append(roc_auc_score(labels, pole * np.concatenate([tail, f(random)])))
    before = tails[sets.edit_origins]
    changes = [g(sets.edited) - g(before) for g in (f, activation)]
    correlations = {
        other: abs(spearmanr(f(random), sets.random.activation(other)).statistic)
        for other in bench.layer_group(unit)
        if np.ptp(sets.random.activation(other))
    }
    boards = random.boards[: len(sets.random.positions)]
    whole = replica.trace(boards).positional
    f_error, mean_error = (
        ((replica.trace(boards, {unit: values}).positional - whole).astype(float) ** 2).sum()
        for values in (sets.random.by_position(predicted), activation(train.samples).mean())
    )
    return {
        "fidelity": np.mean(aucs),
        "edit_rho": spearmanr(*changes).statistic,
        "specificity_rank": 1 + sum(rho > correlations[unit] for rho in correlations.values()),
        "r2": r2_score(activation(random), predicted),
        "effect_recovered": 1 - f_error / mean_error,
    }


@pytest.mark.parametrize("name", UNITS)
def test_measures_equal_their_plain_definitions(stored_bench, name):
    unit = stored_bench.net.unit(name)
    truth = oracle(stored_bench, unit)
    spread = stored_bench.calibration(unit).activation(unit).std()

    def blurred(samples):
        return truth(samples) + 0.2 * spread * MATERIAL(samples)

    score = Judge(stored_bench).score(unit, blurred, "selection")
    assert 0 < score.r2 < 0.99
    assert asdict(score) == pytest.approx(plain_measures(stored_bench, unit, blurred, "selection"))


@pytest.mark.parametrize("name", UNITS)
def test_the_activation_itself_is_solved_and_its_negative_is_not(stored_bench, name):
    unit, judge = stored_bench.net.unit(name), Judge(stored_bench)
    truth = oracle(stored_bench, unit)
    score = judge.score(unit, truth, "selection")
    assert (score.status, score.specificity_rank) == ("solved", 1)
    assert min(score.edit_rho, score.r2, score.effect_recovered) > 0.97
    assert judge.score(unit, lambda samples: -truth(samples), "selection").status == "unsolved"


def test_a_constant_scores_nothing_and_an_infinite_one_fails(stored_bench):
    unit, judge = stored_bench.net.unit("pair_20"), Judge(stored_bench)
    score = judge.score(unit, lambda samples: np.ones(len(samples)), "selection")
    assert list(asdict(score).values()) == [0, 0, 64, 0, 0]
    with pytest.raises(ScorerError, match="not finite"):
        judge.score(unit, lambda samples: np.full(len(samples), np.inf), "selection")


def test_sets_depend_on_the_seed_alone(stored_bench):
    unit = stored_bench.net.unit("s5_skip")
    first, again, other = (
        replace(stored_bench, seed=seed).sets(unit, "selection") for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first.edited.boards.bitboards, again.edited.boards.bitboards)
    assert not np.array_equal(first.edited.boards.bitboards, other.edited.boards.bitboards)
    assert set(stored_bench.kernel.trace(first.edited.boards).stack) == {5}


def test_intervals_hold_the_measures(stored_bench):
    unit, judge = stored_bench.net.unit("s5_skip"), Judge(stored_bench)
    weak = judge.trial(unit, lambda samples: -MATERIAL(samples), "selection")
    exact = judge.trial(unit, oracle(stored_bench, unit), "selection")
    noise = uncertainty(weak, best_concept=exact)
    for name in ("fidelity", "edit_rho", "r2", "effect_recovered"):
        low, high = noise.intervals[name]
        assert low < getattr(weak.score, name) < high
    assert noise.r2_gain_bound < weak.r2 - exact.r2
    assert uncertainty(exact, best_concept=weak).r2_gain_bound > 0


def test_mistakes_are_the_largest_errors(stored_bench):
    trial = Judge(stored_bench).trial(stored_bench.net.unit("pair_20"), MATERIAL, "selection")
    worst = trial.mistakes().too_low[0]
    assert worst.activation - worst.predicted == (trial.activation - trial.predicted).max()


def test_the_category_of_free_code(stored_bench):
    samples = stored_bench.random(stored_bench.net.unit("pair_20"), "train").samples
    assert category_of_outputs(MATERIAL(samples), samples) == "material"
    assert category_of_outputs(np.zeros(len(samples)), samples) is None
