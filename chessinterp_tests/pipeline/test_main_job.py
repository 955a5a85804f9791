import numpy as np
import polars as pl
import pytest
from dagster import AssetKey

from chessinterp.boards.frames import boards_from_frame
from chessinterp.corpus.request import BUNDLED_GAMES
from chessinterp.errors import ChessinterpError
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.net_file import DEFAULT_NET
from chessinterp.nnue.units import SMALL_NET_UNITS, select_units
from chessinterp.pipeline.home import open_instance
from chessinterp.pipeline.main_job import unit_ranges
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages import checks, shards
from chessinterp.pipeline.stages.ingest import ingest
from chessinterp.settings.model import load_settings
from chessinterp.store.tables.corpus import POSITIONS
from chessinterp.store.tables.net import ACTIVATION_ROWS
from chessinterp_tests.commands import SMALL_UNITS, chessinterp
from chessinterp_tests.pipeline.results import last_commit, made_since, results


def run_on(warehouse, **flags):
    settings = load_settings(warehouse=warehouse.folder, workers=1, **flags)
    return Run(settings, warehouse, "test", SilentReporter())


def assets(warehouse, state):
    query = "SELECT asset FROM lineage WHERE state = ? AND asset NOT IN ('settings', 'source')"
    return set(warehouse.query(query, [state])["asset"]) - {"atlas"}


def test_a_second_run_remembers_its_cap_and_recomputes_nothing(warehouse):
    before = last_commit(warehouse)
    done = chessinterp("run", "--units", SMALL_UNITS, warehouse=warehouse.folder)
    assert made_since(warehouse, before) == set()
    assert "0 of 7 selected units computed" in done.stdout
    assert "self-play" in done.stdout


def test_force_redoes_one_unit_and_no_other(warehouse, monkeypatch):
    before, expected = last_commit(warehouse), results(warehouse)
    chessinterp("run", "--units", "pair_00", "--force", warehouse=warehouse.folder)
    redone = {(asset, "formula|pair_00") for asset in ("hypotheses", "scores", "audits")}
    assert made_since(warehouse, before) == redone
    assert results(warehouse) == expected
    twice = warehouse.rows("SELECT unit FROM atlas WHERE confirmation_visits = 2")
    assert twice == [{"unit": "pair_00"}]

    monkeypatch.setenv("DAGSTER_HOME", "")
    with open_instance(warehouse, []) as instance:
        shown = instance.get_latest_materialization_event(AssetKey("audits")).asset_materialization
    (record,) = warehouse.rows("SELECT * FROM atlas WHERE unit = 'pair_00'")
    assert shown.partition == "formula|pair_00"
    assert shown.metadata["sentence"].value == record["description"]
    assert shown.metadata["r2"].value == record["r2"]


def test_until_selection_leaves_confirmation_unseen(warehouse):
    before = last_commit(warehouse)
    flags = "--units", "pair_01", "--explainer", "formula-2", "--until", "selection"
    done = chessinterp("run", *flags, warehouse=warehouse.folder)
    assert made_since(warehouse, before) == {("hypotheses", "formula-2|pair_01")}
    assert "on the selection split" in done.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--games", "absent.pgn"], "absent.pgn"),
        (["--games", DEFAULT_NET], DEFAULT_NET.name),
        (["--units", "pair_64"], "No unit matches 'pair_64'"),
        (["--net", BUNDLED_GAMES], "not an NNUE file"),
        (["--max-positions", "900"], "too small to judge"),
    ],
)
def test_bad_input_leaves_the_warehouse_as_it_was(warehouse, flags, message):
    files = sorted(warehouse.data.rglob("*"))
    done = chessinterp("run", *flags, warehouse=warehouse.folder, succeeds=False)
    assert message in done.stderr
    assert sorted(warehouse.data.rglob("*")) == files


def test_another_net_makes_exactly_its_results_stale(warehouse, tmp_path):
    weights = bytearray(DEFAULT_NET.read_bytes())
    weights[-1] ^= 1
    (tmp_path / "mine.nnue").write_bytes(weights)
    assert shards.build_activations(run_on(warehouse, net=tmp_path / "mine.nnue"))
    current = {"games", "positions", "splits", "concept_tables", "activations"}
    assert assets(warehouse, "current") == current
    assert warehouse.rows("SELECT * FROM atlas") == []

    (tmp_path / "mine.nnue").unlink()
    assert not shards.build_activations(run_on(warehouse))  # the net is remembered, and kept
    assert shards.build_activations(run_on(warehouse, net=DEFAULT_NET))
    assert assets(warehouse, "stale") == set()


def test_doing_without_the_engine_is_recorded(warehouse):
    assert shards.build_concept_tables(run_on(warehouse, engine="none"))
    assert len(warehouse.rows("SELECT name FROM concept_catalog WHERE available")) == 292
    assert assets(warehouse, "current") >= {"activations", "units"}
    assert assets(warehouse, "stale") >= {"probes", "hypotheses", "scores", "audits"}


def test_sources_are_known_by_their_content(warehouse, tmp_path):
    games = tmp_path / "games.pgn.zst"
    games.write_bytes(BUNDLED_GAMES.read_bytes())
    assert not ingest(run_on(warehouse, games=[str(games)]), to_judge=True)
    games.unlink()
    assert not ingest(run_on(warehouse), to_judge=True)
    assert assets(warehouse, "stale") == set()
    with pytest.raises(ChessinterpError, match=r"games\.pgn\.zst"):
        ingest(run_on(warehouse, max_positions=5_000), to_judge=True)

    games.write_text("1. e4 e5 *")
    assert ingest(run_on(warehouse), to_judge=False)
    assert assets(warehouse, "current") == {"games", "positions", "splits"}


def test_sql_traces_an_audit_back_to_its_source_file(finished_warehouse):
    with finished_warehouse.session() as session:
        files = session.execute(
            """WITH RECURSIVE behind AS (
                SELECT * FROM lineage WHERE asset = 'audits' AND partition = 'formula|pair_00'
                UNION SELECT l.* FROM behind b, lineage l WHERE l.fingerprint IN b.inputs
            ) SELECT partition FROM behind WHERE asset = 'source'"""
        ).fetchall()
    assert files == [(str(BUNDLED_GAMES),)]


@pytest.mark.parametrize("name", ["factor_b07", "pair_20", "s3_fc0_02", "s5_skip", "s6_fc1_03"])
def test_activations_and_statistics_equal_the_net(finished_warehouse, name):
    unit = default_net().unit(name)
    positions = finished_warehouse.query("SELECT * FROM positions ORDER BY position_id")
    values = Kernel(default_net()).trace(boards_from_frame(positions)).values(unit)
    inside = (positions["stack"] == unit.stack).to_numpy() if unit.stack else slice(None)
    stored = finished_warehouse.query(
        f"""SELECT {name} AS value, provenance = 'natural' AND NOT in_check AS tested
        FROM activations JOIN positions USING (position_id)
        WHERE value IS NOT NULL ORDER BY position_id, is_mover DESC"""
    )
    np.testing.assert_array_equal(stored["value"], values[inside].ravel())
    tested = stored.filter("tested")["value"].to_numpy()
    (row,) = finished_warehouse.rows("SELECT * FROM units WHERE unit = ?", [name])
    figures = [row[each] for each in ("samples", "firing_rate", "mean", "std", "maximum")]
    expected = [len(tested), (tested != 0).mean(), tested.mean(), tested.std(), tested.max()]
    assert figures == pytest.approx(expected)


def test_the_checks_can_fail(warehouse):
    run = run_on(warehouse)
    assert not any(checks.leaks_between_splits(warehouse).values())
    assert checks.disagreements_with_replica(run) == 0

    positions, activations = run.current("positions", "activations")
    values = warehouse.batch(ACTIVATION_ROWS, activations.batch)
    wrong = values.scan(0).with_columns(pl.col("factor_a05") + 1).collect()
    values.discard()
    values.write(wrong)
    assert checks.disagreements_with_replica(run) == 2 * checks.CHECKED_POSITIONS

    shard = warehouse.batch(POSITIONS, positions.batch)
    leaked = shard.scan().filter(split="train").head(1).with_columns(split=pl.lit("audit"))
    shard.write(leaked.collect(), part=99)
    assert list(checks.leaks_between_splits(warehouse).values()) == [1, 1]


def test_ranges_cover_the_missing_units_and_only_selected_ones():
    selected = select_units(SMALL_NET_UNITS, "pair_0?,s0_skip,s1_skip")
    missing = select_units(SMALL_NET_UNITS, "pair_02,pair_07,s1_skip")
    ranges = [(first.name, last.name) for first, last in unit_ranges(selected, missing)]
    assert ranges == [("pair_02", "pair_07"), ("s1_skip", "s1_skip")]
