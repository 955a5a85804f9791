from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.stats import spearmanr

from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.retest import retest
from chessinterp.explainers.calibration import controls
from chessinterp.explainers.calibration.planted import SIZES, hosts, planted_bench, random_formula
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import Thing
from chessinterp.nnue.units import SMALL_NET_UNITS, unit_named

FACTOR, OTHER = unit_named("factor_a00"), unit_named("factor_a01")
WEAK = Probe({"own_material": 1})
KNOWN = Formula(
    (
        Sum(
            0,
            (
                Term(90, Thing("count", "their pawns", "a6-h7")),
                Term(-80, Thing("count", "our pawns", "a2-h3")),
            ),
        ),
    )
)


@pytest.mark.parametrize("name", ["factor_b07", "pair_03", "s5_fc0_02", "s5_fc1_04"])
def test_a_planted_unit_follows_its_formula_and_moves_the_output(stored_bench, name):
    unit = unit_named(name)
    formula = random_formula(unit, 4, stored_bench.calibration(unit).samples, seed=0)
    assert formula.terms_count == 4 and formula.within_budget
    real = stored_bench.random(unit, "selection")
    pool = planted_bench(stored_bench, unit, formula).random(unit, "selection")
    assert np.abs(pool.activation(unit) - formula.evaluate(pool.samples)).max() <= 2
    assert pool.activation(unit).std() > 5
    assert not np.array_equal(pool.trace.positional, real.trace.positional)


def test_every_kind_of_host_meets_every_size():
    planted = {(unit.kind, terms) for unit, terms in hosts(SMALL_NET_UNITS).items()}
    assert planted == {(kind, n) for kind in ("factor", "pair", "fc0", "fc1") for n in SIZES}


def test_the_search_recovers_a_planted_unit_only_if_it_has_the_terms(stored_bench):
    assert controls.planted(FormulaExplainer, stored_bench, FACTOR, 2)["recovered"]
    too_short = partial(FormulaExplainer, max_terms=1)
    assert not controls.planted(too_short, stored_bench, FACTOR, 8)["recovered"]


def test_a_true_scorer_is_confirmed_on_its_own_unit_and_not_on_another(stored_bench):
    judge, hypothesis = Judge(planted_bench(stored_bench, FACTOR, KNOWN)), KNOWN.hypothesis()
    probes = {FACTOR.name: WEAK, OTHER.name: WEAK}
    wrong = controls.misplaced(controls.random_other, judge, FACTOR, hypothesis, probes)
    assert (wrong["given_to"], wrong["confirmed"]) == (OTHER.name, False)
    # The control can fail: the same scorer, handed from the other unit to the one that it fits.
    right = controls.misplaced(controls.random_other, judge, OTHER, hypothesis, probes)
    assert (right["given_to"], right["confirmed"]) == (FACTOR.name, True)


def test_the_controls_audit_what_they_confirm(stored_bench):
    judge = Judge(planted_bench(stored_bench, FACTOR, KNOWN))
    other_source = replace(KNOWN.hypothesis(), code="def f(board, perspective, c):\n    return 1\n")
    row = controls.audited_verdict(judge, FACTOR, other_source, WEAK)
    assert (row["status"], row["confirmed"]) == ("solved", False)
    probes = {"best_concept": WEAK, "lasso": WEAK}
    for sound in (True, False):
        assert retest(judge, FACTOR, KNOWN.hypothesis(), probes, sound)["confirmed"] == sound


def test_the_nearest_unit_is_the_most_correlated(stored_bench):
    others = [unit for unit in stored_bench.layer_group(FACTOR) if unit != FACTOR]
    values = stored_bench.random(FACTOR, "train").activations([FACTOR, *others])
    expected = others[spearmanr(values).statistic[0, 1:].argmax()]
    assert controls.nearest_other(stored_bench, FACTOR, others) == expected
