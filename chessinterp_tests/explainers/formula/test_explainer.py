from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.judge import Judge
from chessinterp.evaluation.verdicts import Score
from chessinterp.explainers.calibration.planted import planted_bench
from chessinterp.explainers.formula.explainer import FormulaExplainer
from chessinterp.explainers.rounds import Round, best_round, run_rounds
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import Thing

QUEEN, PAWNS = Thing("count", "their queens", "a5-h8"), Thing("count", "our pawns", "f1-h3")
ROOKS = Thing("count", "our rooks")


def explain(bench, name, max_terms=8):
    rounds = run_rounds(FormulaExplainer(bench, max_terms), bench.net.unit(name), Judge(bench))
    best = best_round(rounds)
    return Formula.from_json(best.hypothesis.formula), best.score


def test_a_planted_sum_is_found_again_with_no_spare_term(stored_bench):
    terms = (Term(90, QUEEN), Term(-40, PAWNS, "our king is on its back rank"))
    unit = stored_bench.net.unit("factor_a05")
    found, score = explain(planted_bench(stored_bench, unit, Formula((Sum(7, terms),))), unit.name)
    assert {replace(term, share=0, mean=0) for term in found.terms} == set(terms)
    assert score.r2 > 0.999


@pytest.mark.parametrize("name", ["pair_05", "s7_fc1_01"])
def test_a_planted_clipped_unit_is_found_again(stored_bench, name):
    sums = Sum(-30, (Term(25, PAWNS), Term(30, QUEEN))), Sum(20, (Term(40, ROOKS),))
    unit = stored_bench.net.unit(name)
    planted = Formula(sums if unit.kind == "pair" else sums[:1], clipped=True)
    _, score = explain(planted_bench(stored_bench, unit, planted), name)
    assert score.r2 > 0.98


@pytest.mark.parametrize("name", ["pair_35", "s7_fc1_16"])
def test_the_inner_sums_are_only_an_aid(stored_bench, name, monkeypatch):
    _, aided = explain(stored_bench, name)
    monkeypatch.setattr("chessinterp.explainers.formula.targets.inner_sums", lambda *_: None)
    _, unaided = explain(stored_bench, name)
    assert aided.r2 > 0.3
    assert unaided.r2 > aided.r2 - 0.15


@pytest.mark.parametrize("max_terms", [1, 2, 8])
def test_real_units_keep_to_the_budget(stored_bench, max_terms):
    for name in ("factor_a12", "pair_37"):
        formula, score = explain(stored_bench, name, max_terms)
        assert formula.within_budget
        assert 1 <= formula.terms_count <= max_terms
        assert score.r2 > 0.25


def test_only_train_is_read(stored_bench):
    def load(population, split):
        assert split == "train"
        return stored_bench.load(population, split)

    bench = replace(stored_bench, load=load)
    explainer, unit = FormulaExplainer(bench), bench.net.unit("s7_fc0_03")
    first = explainer.propose(unit, ())
    assert explainer.propose(unit, (Round(0, first, Score(0.9, 0.1, 9, 0.5, 0.5)),)) != first


def test_a_result_depends_on_no_other_unit_or_thread(stored_bench):
    units = [stored_bench.net.unit(name) for name in ("s7_fc1_00", "s7_fc0_01", "s6_fc0_01")]
    alone = [FormulaExplainer(stored_bench).propose(unit, ()) for unit in units]
    explainer = FormulaExplainer(stored_bench)
    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(lambda unit: explainer.propose(unit, ()), units[::-1]))
    assert together[::-1] == alone


def test_a_later_round_is_the_same_from_a_fresh_explainer(stored_bench):
    explainer, unit = FormulaExplainer(stored_bench), stored_bench.net.unit("s7_fc0_03")
    earlier = (Round(0, explainer.propose(unit, ()), Score(0.9, 0.1, 1, 0.5, 0.5)),)
    second = explainer.propose(unit, earlier)
    assert second is not None
    assert FormulaExplainer(stored_bench).propose(unit, earlier) == second


def test_a_shuffled_net_is_searched_like_any_other(stored_bench):
    bench = replace(stored_bench, net=stored_bench.net.shuffled(0), dead=())
    formula, _ = explain(bench, "factor_a12")
    assert formula.within_budget
    assert formula != explain(stored_bench, "factor_a12")[0]


def test_more_terms_than_the_budget_are_refused(stored_bench):
    with pytest.raises(ChessinterpError, match="1 to 8 terms"):
        FormulaExplainer(stored_bench, 9)
