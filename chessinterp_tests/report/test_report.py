import chess
import pytest

from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages.ingest import ingest
from chessinterp.report.document import write_report
from chessinterp.report.provenance import data_and_limits, portable
from chessinterp.report.sections import command, elo_with_interval, table
from chessinterp.settings.model import load_settings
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


def test_the_limits_name_busy_accounts_and_bullet_games(tmp_path):
    games = [
        f'[White "{"busy" if n < 8 else n}"]\n[Black "b{n}"]\n'
        f'[TimeControl "{"120+1" if n < 5 else "120+2"}"]\n\n1. {chess.Board().san(move)} *\n'
        for n, move in enumerate(chess.Board().legal_moves)
    ]
    (tmp_path / "club.pgn").write_text("\n".join(games))
    warehouse = Warehouse.open(tmp_path / "warehouse", create=True)
    settings = load_settings(warehouse=warehouse.folder, games=[str(tmp_path / "club.pgn")])
    ingest(Run(settings, warehouse, "test", SilentReporter()), to_judge=False)
    text = data_and_limits(warehouse, "formula")
    assert "In club.pgn, the busiest accounts play 40% of the games." in text
    assert "In club.pgn, 25% of the games are bullet." in text
