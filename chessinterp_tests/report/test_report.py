import pytest

from chessinterp.report.document import write_report
from chessinterp.report.provenance import portable
from chessinterp.report.sections import command, elo_with_interval, table
from chessinterp.store.warehouse import Warehouse


def test_an_empty_warehouse_says_which_commands_to_run(tmp_path):
    text = write_report(Warehouse.open(tmp_path, create=True), "formula-2")
    for name in ("run", "behaviour", "calibrate"):
        assert f"No results yet. `chessinterp {name} --explainer formula-2` makes them." in text
    assert "|" not in text


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("home/project/games/a.pgn", "games/a.pgn"),
        ("home/project/../data/a.pgn", "../data/a.pgn"),
        ("elsewhere/secret/a.pgn", "a.pgn"),
    ],
)
def test_paths_are_relative_or_only_names(tmp_path, monkeypatch, source, shown):
    (tmp_path / "home" / "project").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "home" / "project")
    assert portable(str(tmp_path / source)) == shown
    monkeypatch.chdir(tmp_path.anchor)
    assert portable(str(tmp_path / source)) == "a.pgn"
    assert portable("lichess:2024-01") == "lichess:2024-01"


def test_names_stay_text():
    row = table(["a", "b"], [["<b>x|y\n_z_ king_safety", None]]).splitlines()[-1]
    assert row == r"| \<b\>x\|y \_z\_ king_safety | - |"
    assert command("run", "my model") == "chessinterp run --explainer 'my model'"


def test_an_unbounded_rating_is_shown_as_such():
    lost = {"elo": None, "elo_low": None, "elo_high": -570.2, "score": 0, "score_low": 0}
    assert elo_with_interval(lost) == "-∞ (-∞ to -570)"
