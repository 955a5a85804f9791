import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

from chessinterp.evaluation.intervals import explained_draws
from chessinterp.evaluation.measures import Calibration, placements, spearman
from chessinterp.evaluation.sets import HIGH, LOW, draw_tail
from chessinterp.evaluation.verdicts import Score, is_confirmed

# Few distinct values, so that ties are common.
points = st.lists(st.tuples(st.integers(-5, 5), st.integers(-9, 9)), min_size=2, max_size=40).map(
    lambda pairs: np.array(pairs, float).T
)


@given(points)
def test_spearman_equals_scipy_and_is_zero_where_undefined(xy):
    x, y = xy
    expected = spearmanr(x, y).statistic if np.ptp(x) and np.ptp(y) else 0
    assert spearman(x, y) == pytest.approx(expected, abs=1e-12)


@given(points)
def test_mean_placement_is_the_auc(xy):
    labels = np.repeat([1, 0], xy.shape[1])
    assert placements(*xy).mean() == pytest.approx(roc_auc_score(labels, xy.ravel()))


@given(points)
def test_calibration_equals_scikit_learn(xy):
    probe = np.linspace(-7, 7, 29)
    expected = IsotonicRegression(out_of_bounds="clip").fit(*xy).predict(probe)
    np.testing.assert_allclose(Calibration.fit(*xy)(probe), expected, atol=1e-9)


@pytest.mark.parametrize(("samples", "size"), [(600, 20), (10_000, 100), (80_000, 500)])
def test_a_tail_is_a_sample_of_the_extreme_hundredth(samples, size):
    generator = np.random.default_rng(0)
    activation = generator.permutation(samples).astype(float)
    high, low = (draw_tail(activation, pole, True, generator) for pole in (HIGH, LOW))
    assert len(set(high)) == len(set(low)) == size
    assert activation[high].min() >= samples - max(samples // 100, 20)
    assert activation[low].max() < max(samples // 100, 20)


def test_ties_are_broken_at_random_and_an_unsigned_tail_only_fires():
    activation = np.zeros(10_000)
    activation[:30] = 1
    assert sorted(draw_tail(activation, HIGH, False, np.random.default_rng(0))) == list(range(30))
    assert 3_000 < draw_tail(activation + 1, LOW, True, np.random.default_rng(0)).mean() < 7_000


def test_copies_of_a_position_within_a_game_do_not_narrow_an_interval():
    errors, baseline = np.random.default_rng(0).exponential([[1], [2]], (2, 200))
    games = np.arange(200)
    once = explained_draws(games, errors, baseline)
    copied = explained_draws(*(np.repeat(values, 10) for values in (games, errors, baseline)))
    np.testing.assert_allclose(copied, once)
    # The standard error of a ratio of two exponential means.
    assert once.std() == pytest.approx(0.5 * np.sqrt(2 / 200), rel=0.25)


@pytest.mark.parametrize(
    ("measures", "status"),
    [
        ((0.85, 0.3, 3), "solved"),
        ((0.849, 0.9, 1), "partial"),
        ((0.99, 0.299, 1), "partial"),
        ((0.99, 0.9, 4), "partial"),
        ((0.70, 0.0, 99), "partial"),
        ((0.699, 0.9, 1), "unsolved"),
    ],
)
def test_status_at_the_thresholds(measures, status):
    assert Score(*measures, r2=0, effect_recovered=0).status == status


def test_confirmed_needs_every_criterion():
    just_enough = {
        "fidelity": 0.85,
        "edit_rho": 0.3,
        "specificity_rank": 3,
        "r2": 0.5,
        "r2_gain": 0.05,
        "r2_gain_bound": 0.001,
        "effect_recovered": 0.25,
        "within_budget": True,
    }
    assert is_confirmed(just_enough, audit_holds=True)
    assert not is_confirmed(just_enough, audit_holds=False)
    for name, value in just_enough.items():
        worse = {"specificity_rank": 4, "within_budget": False}.get(name, value - 0.001)
        assert not is_confirmed(just_enough | {name: worse}, audit_holds=True), name
