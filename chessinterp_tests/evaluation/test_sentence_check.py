from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.evaluation.claims import read_claims
from chessinterp.evaluation.sentence_check import check_sentence
from chessinterp.explainers.calibration.planted import planted_bench
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import Thing
from chessinterp.hypotheses.record import Hypothesis

PLANTED = Formula(
    (
        Sum(
            0,
            (
                Term(90, Thing("count", "their rooks", "a1-h4")),
                Term(-30, Thing("count", "our pawns", "within 2 of king")),
            ),
        ),
    )
)


@pytest.fixture(scope="module")
def check(stored_bench):
    unit = stored_bench.net.unit("factor_a05")
    bench = planted_bench(stored_bench, unit, PLANTED)
    return lambda hypothesis: check_sentence(hypothesis, unit, bench)


@pytest.mark.parametrize(
    ("sentence", "outcome"),
    [
        (PLANTED.sentence(), "agrees"),
        ("High when enemy rooks are on our half of the board.", "agrees"),
        ("The unit increases with fewer friendly pawns near our king.", "agrees"),
        ("Rises with our rooks in our half.", "contradicted"),  # the wrong side
        ("Rises with their knights in our half.", "contradicted"),  # the wrong piece
        ("Rises with their rooks in their half.", "contradicted"),  # the wrong place
        ("Falls with their rooks in our half.", "contradicted"),  # the wrong direction
        ("Rises with their rooks in our half and with our pawns near our king.", "contradicted"),
        ("Fires when their bishops rake the board.", "contradicted"),  # f reads no bishop
        ("Fires when their rooks wreak havoc.", "undecided"),
        ("It does not rise with our knights, and is not high when their queen is.", "undecided"),
        ("A general sense of danger.", "undecided"),
        ("", "undecided"),
    ],
)
@pytest.mark.parametrize("is_formula", [True, False])
def test_a_sentence_is_judged_by_its_own_words(check, sentence, outcome, is_formula):
    stored = PLANTED.to_json() if is_formula else None
    assert check(Hypothesis(sentence, PLANTED.source(), stored)).outcome == outcome


def test_a_sentence_true_of_the_code_must_be_true_of_the_unit_too(check):
    (part,) = PLANTED.sums
    reversed_terms = tuple(replace(term, coefficient=-term.coefficient) for term in part.terms)
    result = check(Formula((Sum(0, reversed_terms),)).hypothesis())
    assert result.outcome == "contradicted"
    assert 'The unit rises with "their rooks in our half"' in result.detail


def test_a_crashing_scorer_decides_nothing(check):
    crashing = Hypothesis(PLANTED.sentence(), "def f(board, perspective, c):\n    return 1 / 0")
    assert check(crashing).outcome == "undecided"


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        (
            "Counts our passed pawns minus their knights.",
            [("own_passed_pawns", 1), ("their knights", -1)],
        ),
        ("High when their rooks and queen are near our king.", [("their rooks", 0)]),
        ("Our pawns raise it and their pawns lower it.", []),
        ("Rises with our rooks rather than with their rooks, or their queen.", []),
        ("Rises with our knights when the centre is shut.", [("our knights", 0)]),
        ("Rises with our pawn on g2.", [("our pawns", 0)]),  # g2 as seen by whom?
        ("Rises with our knights, regardless of their bishops.", [("our knights", 0)]),
    ],
)
def test_words_that_are_not_understood_leave_the_direction_open(sentence, claims):
    assert [(claim.thing.subject, claim.direction) for claim in read_claims(sentence)] == claims


_WORDS = "rises falls with when our their either side's pawns king material advanced near on g2 no"


@given(st.lists(st.sampled_from([*_WORDS.split(), "and", "or", ",", "(", ")", ";"]), max_size=25))
def test_any_string_of_chess_words_can_be_read(words):
    for claim in read_claims(" ".join(["Rises with", *words])):
        assert claim.direction in (-1, 0, 1)
        assert claim.thing or claim.condition
