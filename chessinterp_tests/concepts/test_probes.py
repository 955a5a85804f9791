import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import Lasso

from chessinterp.boards.batch import Boards
from chessinterp.concepts.lasso import fit_lassos
from chessinterp.concepts.monotone import isotonic_r2, value_groups
from chessinterp.concepts.probes import fit_baselines, linear_scorer
from chessinterp.concepts.samples import Samples
from chessinterp.errors import ChessinterpError
from chessinterp_tests.support import random_positions

BOARDS = Boards.from_chess(random_positions())
SAMPLES = Samples(BOARDS, BOARDS.white_to_move)
PLANTED = {"own_king_advancement": 40.0, "their_pawns": -25.0, "own_rook_mobility": 8.0}


@given(st.integers(0, 2**32 - 1), st.integers(5, 200), st.integers(1, 50))
def test_isotonic_r2_equals_scikit_learns(seed, size, distinct):
    generator = np.random.default_rng(seed)
    concepts = generator.integers(distinct, size=(size, 2)) / 4
    activations = generator.normal(500, 1, (size, 17)) + np.sin(concepts[:, :1])
    r2 = isotonic_r2(value_groups(concepts), activations)
    for unit, concept, falling in [(0, 0, 0), (0, 0, 1), (16, 1, 0), (16, 0, 1)]:
        x, y = concepts[:, concept], activations[:, unit]
        expected = IsotonicRegression(increasing=not falling).fit(x, y).score(x, y)
        assert r2[unit, concept, falling] == pytest.approx(expected, abs=1e-6)


def test_lasso_equals_scikit_learns_estimator_and_penalises_noise_more():
    generator = np.random.default_rng(0)
    x = generator.normal(3, 1, (400, 60)) * generator.uniform(0.1, 10, 60)
    y = generator.normal(7, 1, (400, 2))
    y[:, 0] += 5 * (x / x.std(axis=0)).sum(axis=1)
    signal, noise = fits = fit_lassos(x, y)
    assert noise.alpha >= 30 * signal.alpha
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    for fit, target in zip(fits, y.T, strict=True):
        expected = Lasso(alpha=fit.alpha * target.std(), tol=1e-9).fit(z, target).predict(z)
        found = x @ fit.weights + fit.intercept
        np.testing.assert_allclose(found, expected, atol=0.01 * target.std())


def test_the_best_concept_is_found_by_r2_even_where_ranks_hide_it():
    mobility, gate, rare = SAMPLES.concepts(
        ["own_mobility", "own_pawns", "their_rooks_on_seventh"]
    ).T
    activations = np.column_stack([np.sqrt(mobility), gate - 1000 * rare])
    rising, falling = fit_baselines(SAMPLES, activations)
    assert (rising.best_concept, rising.best_sign) == ("own_mobility", 1)
    assert rising.best_train_r2 == pytest.approx(1)
    assert (falling.best_concept, falling.best_sign) == ("their_rooks_on_seventh", -1)
    assert abs(falling.spearman["own_pawns"]) > abs(falling.spearman["their_rooks_on_seventh"])


def test_spearman_equals_scipys_for_all_379(engine):
    samples = Samples(BOARDS[::5], BOARDS[::5].white_to_move, engine)
    activation = linear_scorer(PLANTED)(samples).clip(0)
    [baselines] = fit_baselines(samples, activation[:, None])
    assert len(baselines.spearman) == 379
    for name, values in zip(samples.available, samples.concepts(samples.available).T, strict=True):
        expected = spearmanr(values, activation).statistic if np.ptp(values) else 0
        assert baselines.spearman[name] == pytest.approx(expected, abs=1e-5)


def test_the_probe_predicts_a_planted_unit_on_other_games():
    unit = linear_scorer(PLANTED, 300)
    train, test = SAMPLES[:4000], SAMPLES[4200:]
    noise = np.random.default_rng(0).normal(0, 20, len(train))
    [baselines] = fit_baselines(train, (unit(train) + noise)[:, None])
    predicted = linear_scorer(baselines.lasso, baselines.intercept)(test)
    assert np.mean((predicted - unit(test)) ** 2) < 0.01 * unit(test).var()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [1, 3, 300])
def test_a_constant_activation_gets_empty_baselines(size):
    [baselines] = fit_baselines(SAMPLES[:size], np.full((size, 1), 0.1))
    assert set(baselines.spearman.values()) == {0}
    assert (baselines.best_train_r2, baselines.lasso) == (0, {})
    scorer = linear_scorer(baselines.lasso, baselines.intercept)
    assert scorer(SAMPLES[:2]) == pytest.approx([0.1, 0.1])


def test_no_samples_and_unknown_concepts_are_errors():
    with pytest.raises(ChessinterpError, match="no training samples"):
        fit_baselines(SAMPLES[:0], np.empty((0, 2)))
    with pytest.raises(ChessinterpError, match="no concept named 'luck'"):
        linear_scorer({"luck": 1})


def test_a_linear_scorer_gives_a_sample_the_same_bits_in_any_batch():
    weights = np.random.default_rng(0).normal(size=len(SAMPLES.available))
    scorer = linear_scorer(dict(zip(SAMPLES.available, weights, strict=True)), 2)
    values = scorer(SAMPLES)
    np.testing.assert_allclose(values, SAMPLES.concepts(SAMPLES.available) @ weights + 2)
    for rows in (slice(3, 4), slice(1, None, 7)):
        np.testing.assert_array_equal(scorer(SAMPLES[rows]), values[rows])


def test_knowing_the_games_keeps_the_probe_from_learning_them_by_heart():
    games = np.cumsum(np.diff([board.ply() for board in random_positions()], prepend=0) < 0)
    generator = np.random.default_rng(0)
    rows = generator.permutation(len(games))
    luck = generator.normal(size=(games.max() + 1, 5))[games[rows]]
    careless = fit_baselines(SAMPLES[rows], luck)
    careful = fit_baselines(SAMPLES[rows], luck, games[rows])
    assert np.median([b.alpha for b in careful]) >= 10 * max(b.alpha for b in careless)
