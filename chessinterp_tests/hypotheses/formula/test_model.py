import json

import numpy as np
import pytest
from hypothesis import given

from chessinterp.errors import ChessinterpError
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import Thing
from chessinterp.hypotheses.sandbox import run_source
from chessinterp_tests.hypotheses.formula.strategies import formulas, some_samples

ROOKS = Thing("count", "their rooks", "a1-h4")


def plain(*terms):
    return Formula((Sum(0, terms),))


@given(formulas)
def test_the_vectorised_form_equals_the_source_to_the_last_bit(formula):
    samples = some_samples()
    assert np.array_equal(formula.evaluate(samples), run_source(formula.source(), samples))


@given(formulas)
def test_a_formula_is_colour_symmetric_and_survives_storage(formula):
    samples = some_samples()
    assert np.array_equal(formula.evaluate(samples), formula.evaluate(samples.colour_swapped()))
    assert Formula.from_json(formula.to_json()) == formula


def test_the_source_reads_as_written():
    formula = plain(Term(3, ROOKS), Term(-1.5, Thing("concept", "own_pawns"), "we have no queen"))
    assert formula.source().splitlines() == [
        "def f(board, perspective, c):",
        "    total = 0",
        '    total += 3 * count(board, perspective, "their rooks", "a1-h4")',
        '    if not count(board, perspective, "our queens"):  # we have no queen',
        '        total -= 1.5 * c["own_pawns"]',
        "    return total",
    ]


def test_the_budget_is_eight_rounded_terms_a_sum():
    eight = Sum(0, (Term(12, ROOKS),) * 8)
    product = Formula((eight, Sum(0, eight.terms[:3])), clipped=True)
    assert product.within_budget
    assert product.terms_count == 8
    assert not plain(*eight.terms, Term(1, ROOKS)).within_budget
    assert not plain(Term(12.3, ROOKS)).within_budget


def test_the_category_is_the_family_with_most_variance():
    mobility, pawns = Thing("concept", "own_mobility"), Thing("count", "our pawns")
    assert plain(Term(100, ROOKS), Term(1, mobility)).category(some_samples()) == "placement"
    assert plain(Term(1, ROOKS), Term(1, mobility)).category(some_samples()) == "mobility"
    assert plain(Term(1, ROOKS), Term(9, pawns)).category(some_samples()) == "material"


@pytest.mark.parametrize(
    "term",
    [
        [1, ["count", 'our rooks") + evil("', "board", "our"], None],
        [1, ["exec", "our rooks", "board", "our"], None],
        [1, ["count", "our rooks", "height", "our"], None],
        [1, ["concept", "nothing", "board", "our"], None],
        [1, None, "it rains"],
        [float("inf"), None, None],
        ["1", None, None],
        [],
    ],
)
def test_a_stored_formula_may_hold_only_the_language(term):
    with pytest.raises(ChessinterpError, match="Cannot read a stored formula"):
        Formula.from_json(json.dumps({"version": 1, "clipped": False, "sums": [[0, term]]}))


@pytest.mark.parametrize("text", ["", "[]", '{"version": 2}', '{"version": 1, "sums": []}'])
def test_other_text_is_refused(text):
    with pytest.raises(ChessinterpError):
        Formula.from_json(text)
