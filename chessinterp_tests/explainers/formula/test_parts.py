"""The search's fast parts against plain versions of them."""

from itertools import combinations

import numpy as np
import pytest

from chessinterp.concepts.catalog import CODED
from chessinterp.explainers.formula import vocabulary
from chessinterp.explainers.formula.aids import fc0_slopes
from chessinterp.explainers.formula.columns import Columns
from chessinterp.explainers.formula.links import Curve, soft_clip
from chessinterp.explainers.formula.problem import Problem
from chessinterp.explainers.formula.screen import LANES, Screen
from chessinterp.explainers.formula.subset import Subsets
from chessinterp.hypotheses.formula.terms import Term
from chessinterp.hypotheses.formula.view import View
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp_tests.hypotheses.formula.strategies import some_samples


def random_candidates(size, seed=0):
    generator = np.random.default_rng(seed)
    things = generator.permutation(np.argwhere(vocabulary.tables().allowed))[:size]
    things[::9] = [[vocabulary.CONCEPT, j] for j in generator.choice(len(CODED), len(things[::9]))]
    things = np.repeat(things, 2, axis=0)
    conditions = generator.integers(len(vocabulary.CONDITION_NAMES), size=len(things))
    return vocabulary.unique(np.column_stack([things, conditions]))


def test_compiled_columns_equal_the_terms_that_they_stand_for():
    candidates, view = random_candidates(400), View(some_samples())
    expected = [Term(1, *vocabulary.spelled_out(each)).evaluate(view) for each in candidates]
    assert np.array_equal(Columns(some_samples()).values(candidates), expected)


def test_design_and_pull_agree_with_the_plain_weighting():
    columns, generator = Columns(some_samples()), np.random.default_rng(0)
    target, weight, slope, errors = generator.random((4, len(columns)), np.float32)
    problem = Problem(columns, target, weight, generator.integers(20, size=30))
    candidates = random_candidates(50)
    values = columns.values(candidates)
    design = problem.weighted(values * slope)
    assert np.allclose(problem.design(candidates, slope), design, atol=1e-4)
    assert np.allclose(values @ problem.pull(errors, slope), design @ errors, atol=1e-2)


@pytest.mark.parametrize("king", vocabulary.KINGS)
@pytest.mark.parametrize("region", ["f1-h8", "within 3 of king", "ahead of king", "king distance"])
def test_the_screen_finds_a_term_from_its_own_values(region, king):
    columns = Columns(some_samples())
    group = vocabulary.GROUPS.index(("count", "their pieces"))
    planted = np.array([[group, vocabulary.REGIONS.index((region, king)), 2]])
    values = columns.values(planted)[0]
    best = Screen(columns, np.arange(LANES)).promising(columns, values - values.mean(), 1, 0)
    assert np.array_equal(best, planted)


@pytest.mark.parametrize("seed", range(5))
def test_exchanges_reach_the_best_subset_and_drop_what_does_not_pay(seed):
    generator = np.random.default_rng(seed)
    design = generator.normal(size=(12, 300)).astype(np.float32)
    design[0] = 1
    design[1] = design[4] + design[7] + 0.3 * design[1]  # a decoy that a greedy choice takes first
    target = (design[4] + design[7] + 0.1 * generator.normal(size=300)).astype(np.float32)

    def error(rows):
        return np.linalg.lstsq(design[[0, *rows]].T, target)[1][0]

    best = {0, *min(combinations(range(1, 12), 2), key=error)}
    subsets = Subsets(design, target, np.full(12, 0.5))
    assert set(subsets.improved([0], size=2, changes=1)) == {0, 1}
    assert set(subsets.improved([0], size=5, changes=12)) == best == {0, 4, 7}
    subsets.narrow([0, 1, 2], size=5)
    assert set(subsets.improved([0, 1, 2], size=5, changes=12)) == best


def test_the_soft_clip_has_the_slopes_that_it_reports():
    total, step = np.linspace(-200, 300, 101), 1e-4
    value, slope, widening = soft_clip(total, 20)
    assert np.allclose((soft_clip(total + step, 20)[0] - value) / step, slope, atol=1e-4)
    assert np.allclose((soft_clip(total, 20 * np.exp(step))[0] - value) / step, widening, atol=1e-2)
    assert np.allclose(soft_clip(total, 1e-3)[0], np.clip(total, 0, 127), atol=1e-2)


def test_a_curve_follows_a_rising_target_and_never_falls():
    outputs, weights = np.linspace(0, 100, 500), np.ones(500)
    assert np.allclose(Curve.fit(outputs, outputs**2, weights)(outputs)[0], outputs**2, atol=200)
    assert (Curve.fit(outputs, np.sin(outputs / 20), weights)(outputs)[1] > 0).all()


def test_slopes_predict_what_a_nudge_does_to_the_output():
    net = default_net()
    kernel, nudge = Kernel(net), 200
    trace = kernel.trace(some_samples().boards)
    units = [unit for unit in net.units if unit.kind == "fc0" and unit.index == 3]
    up, down = (
        kernel.retrace(trace, {unit: trace.values(unit) + sign * nudge for unit in units})
        for sign in (1, -1)
    )
    measured = (up.positional_raw - down.positional_raw) / (2 * nudge)
    assert np.corrcoef(fc0_slopes(net, trace)[:, 3], measured)[0, 1] > 0.9
