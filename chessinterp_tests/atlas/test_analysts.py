"""The data dictionary, the database's comments and the example queries."""

import chess
import duckdb
import pytest

from chessinterp.boards.fen import boards_from_fens
from chessinterp.evaluation.verdicts import CONFIRMED_CRITERIA, SOLVED_CRITERIA
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.store import dictionary
from chessinterp.store.schema import relations
from chessinterp_tests.support import REPOSITORY

QUERIES = {path.stem: path.read_text() for path in (REPOSITORY / "warehouse/queries").glob("*.sql")}


@pytest.fixture(scope="module")
def ask(finished_warehouse):
    with duckdb.connect(finished_warehouse.database, read_only=True) as connection:
        yield lambda sql: connection.sql(sql).pl().to_dicts()


def test_the_dictionary_is_current():
    page = (REPOSITORY / dictionary.PAGE).read_text(encoding="utf-8")
    assert page == dictionary.dictionary(), "run `python -m chessinterp.store.dictionary`"
    assert "`factor_a00` … `factor_b63` (128 columns)" in page


def test_every_view_and_column_has_a_comment(ask):
    views = ask("SELECT view_name, comment FROM duckdb_views() WHERE NOT internal")
    columns = ask(
        "SELECT table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal"
    )
    public = {name for name, relation in relations().items() if relation.public}
    assert {view["view_name"] for view in views} == {c["table_name"] for c in columns} == public
    assert [each for each in views + columns if not each["comment"]] == []


@pytest.mark.parametrize("name", sorted(QUERIES))
def test_a_query_is_listed_and_finds_rows(ask, name):
    question = QUERIES[name].removeprefix("/* ").partition("?")[0]
    assert f"(queries/{name}.sql) | {question}?" in (REPOSITORY / "warehouse/README.md").read_text()
    assert ask(QUERIES[name])


def test_missed_criteria_uses_the_methods_thresholds():
    for criterion in SOLVED_CRITERIA + CONFIRMED_CRITERIA:
        opposite = {"≥": "<", "≤": ">", ">": "<="}[criterion.relation]
        assert f"{criterion.measure} {opposite} {criterion.threshold}" in QUERIES["missed_criteria"]


def test_counts_agree_with_the_verdicts(ask):
    (total,) = ask("SELECT * FROM verdicts WHERE kind = 'all'")
    assert sum(row["solved"] for row in ask(QUERIES["against_baselines"])) == total["solved"]
    assert sum(row["confirmed"] for row in ask(QUERIES["missed_criteria"])) == total["confirmed"]


def test_top_positions_names_the_right_perspective(ask):
    rows = ask(QUERIES["top_positions"])
    pairs = Kernel(default_net()).trace(boards_from_fens(row["fen"] for row in rows)).pairs
    for row, values in zip(rows, pairs[:, :, 7], strict=True):
        is_mover = chess.Board(row["fen"]).turn == (row["perspective"] == "White")
        assert values[0 if is_mover else 1] == row["activation"]
    assert len({row["game_id"] for row in rows}) == len(rows)


def test_an_audit_is_traced_to_its_source_file(ask):
    steps = {(row["asset"], row["partition"]) for row in ask(QUERIES["trace_an_audit"])}
    assert {("scores", "formula|pair_00"), ("positions", ""), ("settings", "net")} <= steps
    assert any(asset == "source" and "selfplay" in name for asset, name in steps)
    assert ("scores", "formula|factor_a00") not in steps
