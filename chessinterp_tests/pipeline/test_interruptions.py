"""Runs that are killed, crowded or starved end with the results of an unbroken one."""

import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import duckdb
import psutil
import pytest

from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.commands import SMALL_RUN, chessinterp, command_line
from chessinterp_tests.pipeline.results import results
from chessinterp_tests.support import wait_until

STAGES = ("games", "activations", "concept_tables", "units", "probes")
STAGES += ("hypotheses", "scores", "audits")

# The worst moment for a stage: its files are written, and its commit is not.
DIE_BEFORE_COMMIT = """
import os, signal, sys
from chessinterp.cli import main
from chessinterp.store.warehouse import Warehouse

stage, commit = sys.argv.pop(1), Warehouse.commit

def dying_commit(self, results, *rest):
    if any(result.asset == stage for result in results):
        os.kill(os.getpid(), signal.SIGKILL)
    commit(self, results, *rest)

Warehouse.commit = dying_commit
main()
"""


def start(command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def current_assets(folder):
    query = "SELECT asset FROM lineage WHERE state = 'current'"
    return set(Warehouse.open(folder).query(query)["asset"]) & set(STAGES)


def survivors(leader):
    """Processes that are still running in the session that a command led."""
    alive = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if os.getsid(process.pid) == leader.pid and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def kill_in(stage, folder):
    arguments = command_line(*SMALL_RUN, warehouse=folder)[3:]
    run = start([sys.executable, "-c", DIE_BEFORE_COMMIT, stage, *arguments])
    run.communicate()
    assert run.returncode == -signal.SIGKILL
    wait_until(lambda: not survivors(run))


def run_on_a_full_disk(folder):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    run = start(command_line(*SMALL_RUN, warehouse=folder), preexec_fn=no_room)
    error = run.communicate()[1]
    assert run.returncode == 1
    assert "Error: Cannot write in" in error
    assert "Traceback" not in error
    assert not list(folder.rglob("*.partial"))


def press_ctrl_c_among_the_probes(folder):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it

    run = start(
        command_line(*SMALL_RUN, "--workers", 2, warehouse=folder), preexec_fn=as_in_a_terminal
    )
    wait_until(lambda: len(list((folder / "data" / "probes").glob("*.parquet"))) > 1)
    os.killpg(run.pid, signal.SIGINT)
    error = run.communicate()[1]
    assert run.returncode == 130, error
    assert "the same command resumes" in error
    assert "Traceback" not in error, error
    wait_until(lambda: not survivors(run))


def test_a_run_broken_in_every_stage_ends_like_an_unbroken_one(finished_warehouse, tmp_path):
    folder = tmp_path / "broken"
    for done, stage in enumerate(STAGES):
        if stage == "activations":
            kill_in(stage, folder)
            for shard in (folder / "data" / "activation_rows").glob("*-000000.parquet"):
                shard.unlink()
            run_on_a_full_disk(folder)
        elif stage == "probes":
            press_ctrl_c_among_the_probes(folder)
            kill_in(stage, folder)
        else:
            kill_in(stage, folder)
        assert current_assets(folder) == set(STAGES[:done])
    chessinterp(*SMALL_RUN, warehouse=folder)
    assert results(Warehouse.open(folder)) == results(finished_warehouse)


@pytest.mark.parametrize("read_only", [True, False])
def test_an_analyst_queries_throughout_two_runs_at_once(warehouse, read_only):
    question = "SELECT unit, status, audit, r2, description FROM atlas ORDER BY unit"
    second = "s5_skip" if read_only else "factor_a00"  # other units, then the same
    expected = results(warehouse)
    with duckdb.connect(warehouse.database, read_only=read_only) as session:
        answer = session.execute(question).fetchall()
        runs = [
            start(command_line("run", "--force", "--units", unit, warehouse=warehouse.folder))
            for unit in ("factor_a00", second)
        ]
        while any(run.poll() is None for run in runs):
            assert session.execute(question).fetchall() == answer
            time.sleep(0.2)
        assert [run.returncode for run in runs] == [0, 0], [run.communicate() for run in runs]
        visits = session.execute("SELECT sum(confirmation_visits) FROM atlas").fetchone()[0]
    assert visits == len([row for row in answer if row[3] is not None]) + 2
    assert results(warehouse) == expected
