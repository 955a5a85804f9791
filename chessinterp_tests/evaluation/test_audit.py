from dataclasses import replace

import pytest

from chessinterp.evaluation.assessment import assess
from chessinterp.evaluation.audit import audit_unit
from chessinterp.evaluation.baselines import Probe
from chessinterp.evaluation.judge import Judge
from chessinterp.hypotheses.record import Hypothesis
from chessinterp.nnue.replica import Replica
from chessinterp.store.benches import published_hypotheses

UNIT = "factor_a00"


@pytest.fixture(scope="module")
def audit(stored_bench):
    """Scores one hypothesis with the kernel, then audits another's source with the replica."""
    unit, auditor = stored_bench.net.unit(UNIT), Judge(replace(stored_bench, make_forward=Replica))

    def audit(scored, published=None, **tampered):
        baseline = Probe({"material_difference": 1})
        recorded = assess(Judge(stored_bench), unit, scored, baseline, "confirmation")
        return audit_unit(auditor, unit, published or scored, recorded | tampered)

    return audit


@pytest.fixture(scope="module")
def formula(finished_warehouse):
    return published_hypotheses(finished_warehouse, "formula")[UNIT]


def returning(expression):
    return Hypothesis("Something.", f"def f(board, perspective, c):\n    return {expression}\n")


def test_a_sound_record_holds(audit, formula):
    row = audit(formula)
    assert (row["audit"], row["reproduced"], row["findings"]) == ("holds", True, [])


def test_a_changed_number_is_found(audit, formula):
    row = audit(formula, r2=0.99)
    assert (row["audit"], row["confirmed"]) == ("failed", False)
    assert "r2 was recorded as 0.99" in row["findings"][0]


def test_the_source_is_run_and_not_the_vectorised_form(audit, formula):
    row = audit(replace(formula, code=returning("c['own_material']").code))
    assert (row["audit"], row["reproduced"]) == ("failed", False)


@pytest.mark.parametrize(
    ("expression", "flag"),
    [
        ("1", "constant"),
        ("len(board.pieces(chess.PAWN, chess.WHITE))", "colour-asymmetric"),
        ("1 / (c['own_material'] % 2)", "crashing"),
        ("math.inf", "non-finite"),
    ],
)
def test_a_faulty_scorer_is_flagged(audit, formula, expression, flag):
    row = audit(formula, returning(expression))
    assert flag in row["flags"]
    assert (row["audit"], row["confirmed"]) == ("failed", False)


def test_an_honest_miss_is_not_a_failed_audit(audit):
    assert audit(returning("c['own_material']"))["audit"] == "not solved"
