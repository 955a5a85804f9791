"""A person's own scorer and disputes, through the commands, in this process."""

import json

import pytest
from typer.testing import CliRunner

from chessinterp.cli.app import app
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.verdicts import MEASURES
from chessinterp.hypotheses.scorer_file import read_scorer

PAWNS = (
    'def f(board, perspective, c):\n    """Rises with our pawns."""\n    return c["own_pawns"]\n'
)


@pytest.fixture
def command(warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHESSINTERP_WORKERS", "1")

    def run(*arguments, code=PAWNS):
        (tmp_path / "s.py").write_text(code)
        arguments = [*arguments, "--warehouse", str(warehouse.folder)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    return run


def test_a_formulas_source_scores_as_it_did_on_selection(command, warehouse):
    (chosen,) = warehouse.rows("SELECT * FROM hypotheses WHERE unit = 'factor_a00' AND chosen")
    before = warehouse.rows("SELECT count(*) FROM lineage")
    record = json.loads(command("score", "factor_a00", "s.py", "--json", code=chosen["code"]))
    assert [record[name] for name in MEASURES] == pytest.approx([chosen[name] for name in MEASURES])
    assert record["baselines"]["best_concept"]["r2"] == record["best_concept_r2"]
    text = command("score", "factor_a00", "s.py", code=chosen["code"])
    assert "lasso" in text and record["counterexamples"]["too_low"][0]["fen"] in text
    assert warehouse.rows("SELECT count(*) FROM lineage") == before


def test_a_submission_is_confirmed_audited_and_replaced_by_the_next(command, warehouse):
    def submit(code):
        arguments = ("score", "factor_a00", "s.py", "--submit", "Ann O", "--json")
        return json.loads(command(*arguments, code=code))

    first = submit(PAWNS)
    assert (first["explainer"], first["description"]) == ("Ann O", "Rises with our pawns.")
    assert first["audit"] and first["fidelity"] != first["selection"]["fidelity"]
    assert "Ann O" in (warehouse.atlas / "units" / "factor_a00.html").read_text()
    assert submit(PAWNS)["confirmation_visits"] == 1
    second = submit(PAWNS.replace("pawns", "rooks"))
    assert ("rooks" in second["code"], second["confirmation_visits"]) == (True, 2)
    assert len(warehouse.rows("SELECT * FROM atlas WHERE unit = 'factor_a00'")) == 2


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], "def f(board, perspective, c):\n    return 1 / 0", "s.py: line 2: ZeroDivisionError"),
        (["--submit", "ann"], "import os", "s.py: line 1: os cannot be imported"),
        ([], "", "is empty"),
        ([], "#" * 300_000, "longer than"),
        (["--submit", "formula"], PAWNS, "another explainer's name"),
        (["--submit", "a|b"], PAWNS, "a name starts with"),
        (["--submit", "ann", "--description", "word " * 61], PAWNS, "61 words"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_scorer_or_name_is_refused_and_stores_nothing(
    command, warehouse, arguments, code, message
):
    with pytest.raises(ChessinterpError, match=message):
        command("score", "factor_a00", "s.py", *arguments, code=code)
    assert not warehouse.rows("SELECT * FROM submissions")


def test_a_scorer_reads_alike_however_it_was_saved(tmp_path):
    code = PAWNS.replace("pawns.", "pawns, naïvely.")
    pasted = "```python\n" + code.replace("    ", "\xa0" * 4) + "```\n"
    saved = [code.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "latin-1")]
    for content in (*saved, code.replace("\n", "\r\n").encode(), pasted.encode()):
        (tmp_path / "s.py").write_bytes(content)
        scorer = read_scorer(tmp_path / "s.py")
        assert scorer.code.strip() == code.strip()
        assert scorer.description == "Rises with our pawns, naïvely."


def test_a_dispute_shows_with_its_unit_once(command, warehouse):
    reason = "It's <b>vague</b>'; --"
    for _ in range(2):
        command("flag", "pair_00", "--reason", reason)
    disputed = warehouse.rows("SELECT unit, disputes FROM atlas WHERE len(disputes) > 0")
    assert disputed == [{"unit": "pair_00", "disputes": [reason]}]
    assert "&lt;b&gt;vague" in (warehouse.atlas / "units" / "pair_00.html").read_text()
    assert f"Disputed: {reason}" in command("show", "pair_00")
    with pytest.raises(ChessinterpError, match="A reason has"):
        command("flag", "pair_00", "--reason", " ")
    with pytest.raises(ChessinterpError, match="no current record"):
        command("flag", "pair_01", "--reason", "Not run.")
