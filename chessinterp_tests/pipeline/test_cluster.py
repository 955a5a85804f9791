import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from distributed import Client

from chessinterp.errors import ChessinterpError
from chessinterp.pipeline import workers
from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.commands import SMALL_RUN, command_line
from chessinterp_tests.pipeline.results import results
from chessinterp_tests.support import free_port, wait_until


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two worker processes, on loopback. Yields a client of it."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", *loopback]
    with ExitStack() as stack:
        for arguments in (["scheduler", "--port", str(port), *loopback], worker, worker):
            command = [sys.executable, "-m", "dask", *arguments]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
        with Client(address, set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client


def test_a_cluster_that_loses_a_worker_gives_the_local_results(
    cluster, finished_warehouse, tmp_path
):
    folder, process_ids = tmp_path / "remote", cluster.run(os.getpid)
    command = command_line(*SMALL_RUN, "--cluster", cluster.scheduler.address, warehouse=folder)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        wait_until(lambda: len(list((folder / "data" / "probes").glob("*.parquet"))) > 1)
        busy = [worker for worker, tasks in cluster.processing().items() if tasks]
        os.kill(process_ids[busy[0]], 9)
        error = run.communicate()[1]
    assert run.returncode == 0, error
    assert len(cluster.nthreads()) == 1
    assert results(Warehouse.open(folder)) == results(finished_warehouse)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CLUSTER_PATIENCE", 1)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so that nothing else answers
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(ChessinterpError, match=f"cluster at {address}"):
            workers.Workers(1, address).map(abs, [1])


def test_a_killed_local_worker_is_a_plain_error_and_the_pool_recovers():
    with pytest.raises(ChessinterpError, match="worker process was killed"):
        list(workers.Workers(2).map(os._exit, [1, 2]))
    assert dict(workers.Workers(2).map(abs, [-1, -2])) == {-1: 1, -2: 2}
