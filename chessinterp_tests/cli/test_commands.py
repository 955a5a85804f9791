import json

import chess
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from chessinterp.boards.fen import boards_from_fens
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.sandbox import run_source
from chessinterp.store.tables.explanations import DISPUTES
from chessinterp_tests.commands import chessinterp
from chessinterp_tests.support import random_positions, shared_file


def test_trace_writes_the_reference_file(tmp_path):
    reference = pl.read_parquet(shared_file("reference/sf17_1_small_net.parquet"))
    (tmp_path / "in.fen").write_text("\n".join(reference["fen"]))
    chessinterp("trace", "in.fen", "-o", "out.parquet", cwd=tmp_path)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert_frame_equal(written, reference.drop("source"), check_column_order=False)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.fen", "out.parquet"]


def test_a_bad_fen_names_its_line_and_spares_the_earlier_output(tmp_path):
    (tmp_path / "in.fen").write_text(f"{chess.STARTING_FEN}\n8/8/8/8/8/8/8/8 w - - 0 1\n")
    (tmp_path / "out.parquet").write_text("earlier")
    done = chessinterp("trace", "in.fen", "-o", "out.parquet", cwd=tmp_path, succeeds=False)
    assert "line 2" in done.stderr
    assert (tmp_path / "out.parquet").read_text() == "earlier"


def test_predict_gives_the_published_source_for_the_mover(finished_warehouse, tmp_path):
    fens = [board.fen() for board in random_positions()[::9]] * 2
    (tmp_path / "in.fen").write_text("\n".join(fens))
    folder = finished_warehouse.folder
    chessinterp("predict", "in.fen", "-o", "out.parquet", cwd=tmp_path, warehouse=folder)
    written = pl.read_parquet(tmp_path / "out.parquet")
    assert (written["fen"].to_list(), written.width) == (fens, 577)

    boards = boards_from_fens(fens)
    code = dict(finished_warehouse.query("SELECT unit, code FROM atlas").iter_rows())
    for unit, fewest, most in (("pair_00", 2, 32), ("s5_skip", 21, 24)):
        outputs = run_source(code[unit], Samples(boards, boards.white_to_move))
        inside = (fewest <= boards.piece_counts) & (boards.piece_counts <= most)
        expected = [value if ok else None for value, ok in zip(outputs, inside, strict=True)]
        assert written[unit].to_list() == expected


def test_show_and_sql_keep_text_as_text(warehouse):
    reason = "=1+1 [bold]\x1b[2J'; --"
    warehouse.append(DISPUTES, [{"explainer": "formula", "unit": "pair_00", "reason": reason}])
    (record,) = warehouse.rows("SELECT * FROM atlas WHERE unit = 'pair_00'")
    shown = chessinterp("show", "pair_00", warehouse=warehouse.folder).stdout
    assert r"Disputed: =1+1 [bold]\x1b[2J'; --" in shown
    assert record["description"] in " ".join(shown.split())
    assert f"{record['fidelity']:.3f}" in shown

    def sql(*flags):
        query = "SELECT reason FROM disputes"
        return chessinterp("sql", query, *flags, warehouse=warehouse.folder).stdout

    assert json.loads(sql("--json")) == [{"reason": reason}]
    assert sql("--csv").startswith("reason\n'=1+1")
    assert "[bold]" in sql()
    assert "\x1b" not in sql()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sql", "SELECT * FROM atlass"], "atlass"),
        (["sql", "DROP VIEW atlas"], "read-only"),
        (["show", "pair_7"], "Did you mean"),
        (["show", "pair_63"], "has not been run"),
        (["predict", "in.fen", "-o", "out.parquet", "--explainer", "nobody"], "no current scorers"),
    ],
)
def test_mistakes_get_plain_messages(finished_warehouse, arguments, message):
    done = chessinterp(*arguments, warehouse=finished_warehouse.folder, succeeds=False)
    assert message in done.stderr
