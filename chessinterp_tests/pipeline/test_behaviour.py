import shutil

import chess
import pytest
from scipy.stats import spearmanr

from chessinterp.errors import ChessinterpError
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages import calibration
from chessinterp.pipeline.stages.behaviour import build_ablations, build_matches, build_retests
from chessinterp.pipeline.stages.calibration import build_calibration
from chessinterp.pipeline.stages.replacement import PAIRS, build_replacement
from chessinterp.report.document import write_report
from chessinterp.settings.model import load_settings
from chessinterp.store.lineage import derive
from chessinterp.store.tables.explanations import SCORES
from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.commands import chessinterp
from chessinterp_tests.pipeline.results import last_commit, made_since


def run_on(warehouse, **flags):
    settings = load_settings(warehouse=warehouse.folder, workers=1, **flags)
    return Run(settings, warehouse, "test", SilentReporter())


def score_pairs(run, pairs, content=None):
    """As the explainer `other`: pair_00 gets the formula found for it, and the rest fail."""
    (found,) = run.warehouse.rows("SELECT * FROM scores WHERE unit = 'pair_00' LIMIT 1")
    rows = [found if p.name == "pair_00" else {"unit": p.name, "status": "failed"} for p in pairs]
    probes = run.current("probes")
    results = [derive("scores", probes, f"other|{pair.name}", content) for pair in pairs]
    run.save(results, (SCORES, [row | {"explainer": "other"} for row in rows]))


@pytest.fixture(scope="module")
def tested(finished_warehouse, tmp_path_factory):
    """After `chessinterp behaviour` and a calibration of one unit."""
    folder = shutil.copytree(finished_warehouse.folder, tmp_path_factory.mktemp("tested") / "w")
    done = chessinterp("behaviour", "--openings", "1", "--workers", "1", warehouse=folder)
    assert "only the baselines play" in done.stdout + done.stderr
    assert "Category ablation" in done.stdout
    warehouse = Warehouse.open(folder)
    assert build_calibration(run_on(warehouse, tested_units="factor_a00"))
    return warehouse


def test_an_explainer_is_replaced_once_it_has_all_pairs_and_only_its_part_is_redone(warehouse):
    run = run_on(warehouse)
    build_replacement(run)
    score_pairs(run, PAIRS[:-1])
    assert not build_replacement(run)
    score_pairs(run, PAIRS[-1:])
    before = last_commit(warehouse)
    assert build_replacement(run)
    assert made_since(warehouse, before) == {("replacement", "explainer|other")}

    rows = {(r["method"], r["regime"]): r for r in warehouse.rows("SELECT * FROM replacement")}
    assert len(rows) == 8
    for regime in ("all", "engine"):
        retained = [rows[m, regime]["variance_retained"] for m in ("constants", "lasso")]
        assert retained[0] < 0.1 and retained[1] > 0.3
        assert rows["explainer", regime]["constant_pairs"] == 63
    assert rows["lasso", "engine"]["positions"] < rows["lasso", "all"]["positions"]
    pair = "SELECT * FROM pair_replacement WHERE unit = 'pair_00' AND regime = 'all'"
    by_method = {row["method"]: row for row in warehouse.rows(pair)}
    own, lasso = by_method["explainer"], by_method["lasso"]
    assert own["advantage"] == own["r2"] - lasso["r2"] and own["fidelity"] > 0.5

    score_pairs(run, PAIRS[:1], content="another hypothesis")
    assert not warehouse.rows("SELECT * FROM replacement WHERE explainer = 'other'")


def test_matches_start_from_held_out_games(tested):
    assert set(tested.query("SELECT method FROM matches")["method"]) == {
        *("constants", "best_concept", "lasso")
    }
    games = tested.rows("SELECT g.*, p.split FROM match_games g JOIN positions p USING (fen)")
    assert len(games) == 6
    for game in games:
        board = chess.Board(game["fen"])
        for move in game["moves"].split():
            board.push_uci(move)
        assert game["split"] in ("confirmation", "audit")
        assert board.is_checkmate() == (game["points"] != 0.5)


def test_retests_meet_other_positions(tested):
    r2 = tested.query("SELECT r2 FROM retests WHERE unit = 'factor_a00'")["r2"].drop_nulls()
    (natural,) = tested.query("SELECT r2 FROM scores WHERE unit = 'factor_a00'")["r2"]
    assert len(r2) and natural not in r2 and all(abs(each - natural) < 0.3 for each in r2)


def test_each_control_gives_a_result_of_its_own(tested):
    rows = {
        row["control"]: row
        for row in tested.rows("SELECT * FROM calibration_trials WHERE control <> 'seed_0'")
    }
    assert len({row["r2"] for row in rows.values()}) >= len(rows) - 1 == 5
    assert rows["planted"]["recovered"] and not rows["wrong_unit"]["confirmed"]
    assert rows["shuffled"]["lasso_status"] is not None
    (real,) = tested.rows("SELECT * FROM atlas WHERE unit = 'factor_a00'")
    (seed,) = tested.rows("SELECT * FROM calibration WHERE control = 'seed_1' AND kind = 'all'")
    assert seed["confirmed_flips"] == (rows["seed_1"]["confirmed"] != real["confirmed"])
    assert rows["seed_1"]["fidelity"] != real["fidelity"]


def test_the_search_of_the_seed_controls_is_the_real_one_but_for_the_seed(tested, monkeypatch):
    monkeypatch.setattr(calibration, "SEED_STEPS", (0,))
    build_calibration(run_on(tested, tested_units="factor_a00"))
    columns = "status, confirmed, code, fidelity, edit_rho, r2"
    again = tested.rows(f"SELECT {columns} FROM calibration_trials WHERE control = 'seed_0'")
    assert again == tested.rows(f"SELECT {columns} FROM atlas WHERE unit = 'factor_a00'")


def test_finished_work_is_skipped(tested):
    stages = build_replacement, build_matches, build_ablations, build_retests
    assert not any(stage(run_on(tested, openings=1)) for stage in stages)
    assert not build_calibration(run_on(tested, tested_units="factor_a00"))


@pytest.mark.parametrize(
    "stage", [build_matches, build_ablations, build_retests, build_calibration]
)
def test_an_explainer_that_has_not_run_is_refused(finished_warehouse, stage):
    with pytest.raises(ChessinterpError, match="chessinterp run --explainer formula-3"):
        stage(run_on(finished_warehouse, explainer="formula-3"))


def test_the_relation_of_fidelity_to_r2_is_spearmans(finished_warehouse):
    units = finished_warehouse.query("SELECT * FROM fidelity_units WHERE kind = 'all'")
    (row,) = finished_warehouse.rows("SELECT * FROM fidelity_relation WHERE kind = 'all'")
    for name in ("r2", "advantage"):
        expected = spearmanr(units["fidelity"], units[name]).statistic
        assert row[f"spearman_{name}"] == pytest.approx(expected)


def test_the_report_gives_the_figures_and_commands_and_no_path(tested):
    text = write_report(tested, "formula")
    (total,) = tested.rows("SELECT * FROM verdicts WHERE kind = 'all'")
    assert f"| formula | {total['units'] - total['dead']} | {total['solved']} |" in text
    (lasso,) = tested.rows("SELECT * FROM replacement WHERE method = 'lasso' AND regime = 'all'")
    assert f"| Lasso probe | {lasso['variance_retained']:.3f} (" in text
    assert "No results yet" not in text
    assert "    chessinterp run --max-positions 40000" in text
    assert "    chessinterp behaviour --openings 1\n" in text
    assert "selfplay.pgn.zst" in text and "/selfplay" not in text and "/w" not in text
