from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.behaviour.ablation import ablate, matched_group, variance_lost
from chessinterp.evaluation.behaviour.formula_bank import FormulaBank
from chessinterp.evaluation.behaviour.replacement import measure_replacement
from chessinterp.evaluation.behaviour.stand_ins import StandIns
from chessinterp.evaluation.judge import Judge
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import CONDITIONS, Thing
from chessinterp.hypotheses.geometry import FIXED, KINDS, KING_RELATIVE, SCALES, SIDES
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.hypotheses.scorers import fast_scorer
from chessinterp.nnue.units import SMALL_NET_UNITS, unit_named

PAIRS = [unit for unit in SMALL_NET_UNITS if unit.kind == "pair"]


@pytest.fixture(scope="module")
def pool(stored_bench):
    return stored_bench.pool(PAIRS[0], "confirmation").head(3_000)


def varied_formulas():
    """Every region, kind of piece and condition of the language occurs."""
    generator = np.random.default_rng(0)
    things = [None, Thing("concept", "own_material"), Thing("concept", "material_difference")]
    for region in [*FIXED, *KING_RELATIVE, "c3-f6"]:
        for kind in KINDS:
            measure = "graded" if region in SCALES else generator.choice(["count", "material"])
            subject, king = f"{generator.choice(SIDES)} {kind}", generator.choice(SIDES[:2])
            things.append(Thing(str(measure), subject, region, str(king)))
    conditions = [None, *CONDITIONS]
    terms = [
        Term(round(generator.normal(0, 9), 1), thing, conditions[place % len(conditions)])
        for place, thing in enumerate(things)
    ]
    sums = [Sum(30, tuple(terms[start : start + 8])) for start in range(0, len(terms), 8)]
    products = [Formula(two, clipped=True) for two in pairwise(sums)]
    return [Formula((Sum(3, ()),)), *(Formula((part,)) for part in sums), *products]


def test_the_bank_equals_each_formula(pool):
    formulas = varied_formulas()
    for formula, outputs in zip(
        formulas, FormulaBank(formulas).evaluate(pool.samples), strict=True
    ):
        assert np.array_equal(outputs, formula.evaluate(pool.samples))


def test_replacement_equals_the_judges_calibrated_scorers_put_in_one_by_one(stored_bench, pool):
    code = "def f(board, perspective, c):\n    return -c['their_material']\n"
    sources = {
        "pair_00": Probe({"own_material": 2.0, "their_material": -1.0}, 5.0),
        "pair_01": Probe({"material_difference": -1}),
        "pair_02": varied_formulas()[-2].hypothesis(),
        "pair_03": Hypothesis("Little material.", code),
    }
    values = {pair: stored_bench.calibration(pair).activation(pair).mean() for pair in PAIRS}
    for name, source in sources.items():
        scorer = source.scorer if isinstance(source, Probe) else fast_scorer(source)
        calibration = Judge(stored_bench).calibrate(unit_named(name), scorer)
        values[unit_named(name)] = pool.by_position(calibration(scorer(pool.samples)))
    expected, output = stored_bench.kernel.retrace(pool.trace, values), pool.trace.positional

    stand_ins = StandIns(stored_bench, sources)
    whole, by_pair = measure_replacement(stand_ins, pool)
    retained = 1 - np.mean((expected.positional - output) ** 2.0) / output.var()
    assert whole["variance_retained"] == pytest.approx(retained)
    assert whole["variance_retained_low"] < retained < whole["variance_retained_high"]
    assert whole["constant_pairs"] == sum(row["is_constant"] for row in by_pair) == 60
    played = stand_ins.trace(pool.samples.boards[: len(pool.positions)])
    assert np.array_equal(played.positional, expected.positional)


def test_the_pairs_own_values_retain_everything(stored_bench, pool, monkeypatch):
    stand_ins = StandIns(stored_bench, {})
    assert measure_replacement(stand_ins, pool)[0]["variance_retained"] < 0.1
    monkeypatch.setattr(stand_ins, "predict", lambda _: pool.activations(PAIRS).T)
    whole, by_pair = measure_replacement(stand_ins, pool)
    assert {whole["variance_retained"], *(row["r2"] for row in by_pair)} == {1}


def test_a_scorer_that_fails_leaves_its_pair_constant(stored_bench, pool):
    crashing = Hypothesis("Nothing.", "def f(board, perspective, c):\n    return 1 / 0\n")
    measured = measure_replacement(StandIns(stored_bench, {"pair_07": crashing}), pool)
    assert measured == measure_replacement(StandIns(stored_bench, {}), pool)


def test_random_groups_match_the_kinds_and_hold_only_live_units():
    units, live = SMALL_NET_UNITS[::9], SMALL_NET_UNITS[::3]
    group = matched_group(units, live, np.random.default_rng(0))
    assert Counter(unit.kind for unit in group) == Counter(unit.kind for unit in units)
    assert len(set(group)) == len(units) and set(group) <= set(live)


def test_ablation_tells_the_pairs_that_matter_from_those_that_do_not(pool):
    ranked = sorted(PAIRS, key=lambda pair: variance_lost(pool, [pair]))
    least, most = (ablate(pool, units, PAIRS, seed=0) for units in (ranked[:3], ranked[-3:]))
    assert least["variance_lost"] < least["random_median"] < most["variance_lost"]
    assert most["p_value"] <= 0.1 and least["p_value"] >= 0.9
    assert variance_lost(pool, []) == 0
    assert ablate(pool, PAIRS[:2], PAIRS[:2], seed=0)["p_value"] == 1
