"""The sensor and the nightly schedule."""

import sys
import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
import psutil
import pytest

from chessinterp.nnue.units import SMALL_NET_UNITS
from chessinterp.pipeline import automation
from chessinterp.pipeline.automation import FILL_TAG, explainer_changed, nightly_fill
from chessinterp.pipeline.home import open_instance
from chessinterp.pipeline.runtime import Runtime
from chessinterp_tests.explainers.llm.scripted import serving
from chessinterp_tests.support import wait_until

RANGE = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")
# The real definitions, but a range of 576 partitions would spend a minute on Dagster's events.
FEW_UNITS = """
from chessinterp.definitions import defs
from chessinterp.pipeline import automation

automation.SMALL_NET_UNITS = automation.SMALL_NET_UNITS[:3]
"""


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture
def instance(warehouse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHESSINTERP_WAREHOUSE", str(warehouse.folder))
    monkeypatch.setenv("DAGSTER_HOME", "")  # so that it is put back afterwards
    with open_instance(warehouse, []) as instance:
        yield instance


def configure(folder, text):
    (folder / "chessinterp.toml").write_text(text)


def sense(instance, cursor):
    with dg.build_sensor_context(instance=instance, cursor=cursor) as context:
        return explainer_changed(context, runtime=Runtime())


def tick(instance):
    with dg.build_schedule_context(instance=instance) as context:
        return nightly_fill(context, runtime=Runtime())


def test_the_sensor_asks_for_one_run_per_change(instance, tmp_path, monkeypatch):
    first = sense(instance, None)
    assert (first.run_requests, first.cursor) == ([], "formula")
    configure(tmp_path, 'explainer = "m"')
    with monkeypatch.context() as without_key:
        without_key.delenv("OPENAI_API_KEY")
        without_key.delenv("OPENAI_BASE_URL")
        waiting = sense(instance, "formula")
    assert (waiting.run_requests, waiting.cursor) == ([], None)
    assert "OPENAI_API_KEY" in waiting.skip_reason.skip_message
    changed = sense(instance, "formula")
    (request,) = changed.run_requests
    assert [request.tags[tag] for tag in RANGE] == ["m|factor_a00", "m|s7_fc1_31"]
    assert sense(instance, changed.cursor).run_requests == []


def test_the_schedule_fills_what_is_missing_and_otherwise_skips(instance, tmp_path, monkeypatch):
    assert [tick(instance).tags[tag] for tag in RANGE] == [
        "formula|factor_a01",
        "formula|s7_fc1_31",
    ]
    monkeypatch.setattr(automation, "SMALL_NET_UNITS", SMALL_NET_UNITS[:1])
    assert tick(instance).skip_message == "formula is up to date."
    configure(tmp_path, "explainer = 3")
    assert "explainer in chessinterp.toml" in tick(instance).skip_message


def test_the_schedule_waits_for_a_fill_and_gives_up_after_three_failures(instance, tmp_path):
    configure(tmp_path, 'explainer = "m"')
    for _ in range(automation.MAX_FAILED_RUNS):
        tags = tick(instance).tags
        run = instance.add_run(dg.DagsterRun("fill", tags=tags, status=dg.DagsterRunStatus.STARTED))
        assert "already filling" in tick(instance).skip_message
        instance.report_run_failed(run)
    assert "failed without finishing a unit" in tick(instance).skip_message


def test_the_real_daemon_backfills_a_new_explainer_within_the_cap(
    instance, warehouse, server, tmp_path
):
    configure(tmp_path, 'explainer = "m"\nmax_calls = 5\nconcurrent_calls = 1\nworkers = 1')
    (tmp_path / "few_units.py").write_text(FEW_UNITS)
    formulas = "SELECT * FROM atlas WHERE explainer = 'formula' ORDER BY unit"
    earlier = warehouse.rows(formulas)
    command = [Path(sys.executable).with_name("dagster-daemon"), "run", "-f", "few_units.py"]
    daemon = psutil.Popen(command)
    try:
        fills = dg.RunsFilter(tags={FILL_TAG: "m"})
        wait_until(
            lambda: time.sleep(1) or any(r.is_finished for r in instance.get_runs(fills)), 600
        )
    finally:
        family = [daemon, *daemon.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        daemon.wait()
    (run,) = instance.get_runs(fills)
    assert (run.is_success, len(server.requests)) == (True, 5)
    assert warehouse.rows("SELECT unit FROM audits WHERE explainer = 'm'") == [
        {"unit": "factor_a00"}
    ]
    assert warehouse.rows(formulas) == earlier
    assert "our lead in material" in (warehouse.atlas / "units" / "factor_a00.html").read_text()
    left_over = dg.AssetRecordsFilter(dg.AssetKey("scores"), asset_partitions=["m|factor_a01"])
    (event,) = instance.fetch_materializations(left_over, limit=1).records
    assert event.asset_materialization.metadata["status"].value == "not run"
    checks = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert [
        each.dagster_event.event_specific_data.metadata["calls_checked"].value for each in checks
    ] == [5]
