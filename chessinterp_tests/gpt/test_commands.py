import json
import shutil

import polars as pl
import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import SHIPPED_CHECKPOINT, Architecture
from chessinterp.gpt.probes.tactics import probe_tactics
from chessinterp.gpt.puzzles import Puzzles
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages import gpt, gpt_data
from chessinterp.settings.model import load_settings
from chessinterp.store.gpt_files import GptFiles
from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.commands import chessinterp
from chessinterp_tests.gpt.examples import write_puzzles

STAGES = (
    *(gpt_data.build_dataset, gpt_data.build_puzzles, gpt.build_model),
    *(gpt.build_evaluation, gpt.build_gpt_probes, gpt.build_interventions),
)


@pytest.fixture(scope="module")
def folder(selfplay, tmp_path_factory):
    """After `gpt run` with a tiny model: sources, `warehouse` and what was printed."""
    folder = tmp_path_factory.mktemp("gpt")
    puzzles, puzzle_games = write_puzzles(selfplay, folder)
    tags = '[WhiteElo "1900"]\n[BlackElo "1900"]'
    rated = (f"{tags}\n\n{' '.join(game.moves[:40])} *\n" for game in selfplay)
    (folder / "games.pgn").write_text("\n".join(rated))
    done = chessinterp(
        *("gpt", "run", "--preset", "tiny", "--games", folder / "games.pgn"),
        *("--puzzles", puzzles, "--puzzle-games", puzzle_games),
        *("--probe-games", 20, "--test-games", 30),
        warehouse=folder / "warehouse",
    )
    (folder / "printed").write_text(done.stdout)
    return folder


@pytest.fixture
def store(folder, tmp_path):
    return Warehouse.open(shutil.copytree(folder / "warehouse", tmp_path / "warehouse"))


def run_in(store, **settings):
    return Run(load_settings(warehouse=store.folder, **settings), store, "test", SilentReporter())


def count(store, view):
    return store.rows(f"SELECT count(*) AS n FROM {view}")[0]["n"]


def test_one_command_fills_every_view_and_page(folder, store):
    printed = (folder / "printed").read_text()
    for heading in ("Model: tiny", "frequency baseline", "white/black", "edited board", "steered"):
        assert heading in printed
    probes = store.query("SELECT * FROM gpt_probes")
    assert set(probes["probe"]) >= {
        *("turn", "occupancy", "piece_location", "piece_count", "material", "castling"),
        *("board", "tactic"),
    }
    assert set(probes["layer"]) == {0, 1, 2}
    board = probes.filter("chosen", probe="board", measure="accuracy", view="mine_theirs")
    assert board["value"].item() > board["shuffled"].item()
    edits = store.query("SELECT * FROM gpt_interventions WHERE role = 'test'")
    assert set(edits["method"]) == {"probe", "none", "random", "random_shaped"}
    assert set(edits["target"]) >= {"all", "fork"}
    for page in ("gpt", "gpt_probes", "gpt_interventions"):
        html = (store.atlas / f"{page}.html").read_text()
        assert "<table" in html and "no current result" not in html


def test_a_planted_tactic_is_found_only_where_it_can_be_known(store):
    model = ChessGPT(Architecture(layers=0, width=256, heads=1, hidden=1))  # knows the last move
    table, tactics = probe_tactics(
        {"model": model}, Puzzles(store.query("SELECT * FROM gpt_puzzles"))
    )
    rows = table.filter(pl.col("solution_moves").is_null()).sort("moves_ahead").to_dicts()
    assert [row["moves_ahead"] for row in rows] == [0, 1, 2, 3]
    assert rows[0]["value"] > 0.8 > max(rows[0]["shuffled"], rows[3]["value"])
    assert list(tactics) == ["fork"]


def test_finished_work_is_skipped_and_settings_are_remembered(store):
    assert not any(stage(run_in(store)) for stage in STAGES)
    assert not gpt.build_model(run_in(store, gpt_preset="tiny"))


def test_other_games_hide_the_model_and_its_results(store):
    trained = GptFiles(store).checkpoint(store.ledger())
    written = trained.stat().st_mtime_ns
    assert gpt_data.build_dataset(run_in(store, gpt_min_moves=14))
    assert count(store, "gpt_probes") == count(store, "gpt_evaluation") == 0
    assert GptFiles(store).checkpoint(store.ledger()) == SHIPPED_CHECKPOINT
    gpt.build_model(run_in(store))
    assert store.rows("SELECT preset FROM gpt_model") == [{"preset": "shipped"}]
    gpt_data.build_dataset(run_in(store, gpt_min_moves=15))
    gpt.build_model(run_in(store, gpt_preset="tiny"))
    assert GptFiles(store).checkpoint(store.ledger()).stat().st_mtime_ns == written
    assert count(store, "gpt_probes") > 0


def test_a_filter_that_leaves_no_game_changes_nothing(store):
    with pytest.raises(ChessinterpError, match="rated 3000"):
        gpt_data.build_dataset(run_in(store, gpt_min_rating=3000))
    assert not gpt_data.build_dataset(run_in(store))


def test_puzzles_get_their_games_from_lichess(folder, store, lichess):
    given = store.rows("SELECT * FROM gpt_puzzles ORDER BY puzzle_id")
    texts = (folder / "puzzle_games.pgn").read_text().split("[Site")[1:]
    lichess.games = {f"game{number:04}": f"[Site{text}" for number, text in enumerate(texts)}
    gpt_data.build_puzzles(run_in(store, gpt_puzzle_games=["none"], lichess_api_url=lichess.url))
    assert count(store, "gpt_puzzles") == 0 and not lichess.requests
    gpt_data.build_puzzles(run_in(store, gpt_fetch_puzzle_games=True, lichess_api_url=lichess.url))
    assert store.rows("SELECT * FROM gpt_puzzles ORDER BY puzzle_id") == given


def test_eval_measures_all_given_games_without_a_warehouse(tmp_path):
    (tmp_path / "games.pgn").write_text("1. e4 e5 2. Nf3 Nc6 1-0\n\n1. d4 d5 0-1\n")
    done = chessinterp("gpt", "eval", "--games", "games.pgn", "--json", cwd=tmp_path)
    measures = json.loads(done.stdout)
    assert (measures["model"], measures["positions"], measures["top1_legal"]) == ("shipped", 6, 1)
    assert 0.5 <= measures["accuracy"] < 1 and measures["legal_mass"] > 0.99 < measures["entropy"]
    assert [path.name for path in tmp_path.iterdir()] == ["games.pgn"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("eval", "--games", "absent.pgn"), "absent.pgn"),
        (("probe", "--puzzle-games", "absent.pgn"), "absent.pgn"),
        (("run", "--max-tokens", 5), "needs --preset"),
    ],
)
def test_a_mistake_is_refused_before_a_warehouse_is_made(tmp_path, arguments, message):
    assert message in chessinterp("gpt", *arguments, succeeds=False, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())
