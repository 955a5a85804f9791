import numpy as np
from hypothesis import Phase, given, settings

from chessinterp.evaluation.claims import read_claims
from chessinterp.hypotheses.formula.model import Formula
from chessinterp.hypotheses.formula.terms import Sum, Term
from chessinterp.hypotheses.formula.things import Thing
from chessinterp.hypotheses.formula.view import View
from chessinterp.hypotheses.record import MAX_SENTENCE_WORDS
from chessinterp_tests.hypotheses.formula.strategies import formulas, some_samples

QUEEN, PAWN = Thing("count", "their queens", "a1-h4"), Thing("count", "our pawns", "g2")


def test_the_main_idea_comes_first_and_small_terms_go_unnamed():
    small = Term(50, Thing("count", "our rooks"), share=0.01, mean=70)
    named = (
        Term(-2, PAWN, share=0.2),
        Term(5, QUEEN, "our king is uncastled", share=0.3),
        Term(9, QUEEN, share=0.4),
    )
    formula = Formula((Sum(1, (small, *named)),))
    assert formula.sentence() == (
        "Rises mainly with their queen in our half (more so when our king is uncastled); "
        "falls with our pawn on g2 [squares as for White, our king on the kingside]."
    )
    assert formula.named_part() == Formula((Sum(71, named),))


def test_a_formula_without_terms_claims_nothing():
    assert read_claims(Formula((Sum(3, ()),)).sentence()) == []


@settings(max_examples=200, phases=[Phase.generate])
@given(formulas)
def test_the_words_say_exactly_what_the_named_terms_do(formula):
    sentence, view = formula.sentence(), View(some_samples())
    assert len(sentence.split()) <= MAX_SENTENCE_WORDS

    def effect(sign, thing, condition):
        return tuple(Term(float(np.sign(sign)), thing, condition).evaluate(view) + 0.0)

    terms = formula.named_part().terms
    said = {effect(c.direction, c.thing, c.condition) for c in read_claims(sentence)}
    assert said <= {effect(t.coefficient, t.thing, t.condition) for t in terms}, sentence
    # A term that only says "more so" is not a claim of its own.
    always = {(term.thing, term.coefficient > 0) for term in terms if term.condition is None}
    for term in terms:
        if term.condition is None or (term.thing, term.coefficient > 0) not in always:
            assert effect(term.coefficient, term.thing, term.condition) in said, sentence
