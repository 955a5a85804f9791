import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.commands import SMALL_RUN, chessinterp

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_personal_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("CHESSINTERP_", "OPENAI_", "DAGSTER_")):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def finished_warehouse(tmp_path_factory):
    """The warehouse of SMALL_RUN, made once for all test processes. Do not change it.

    TEST_WAREHOUSE names a folder in which to keep it from one pytest run to the next.
    """
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    folder = Path(os.environ.get("TEST_WAREHOUSE", root / "finished"))
    with FileLock(f"{folder}.lock"):
        if not (folder / "finished").exists():
            chessinterp(*SMALL_RUN, warehouse=folder)
            (folder / "finished").touch()
    return Warehouse.open(folder)


@pytest.fixture
def warehouse(finished_warehouse, tmp_path):
    """A copy of it, to change at will."""
    return Warehouse.open(shutil.copytree(finished_warehouse.folder, tmp_path / "warehouse"))


@pytest.fixture(scope="session")
def stored_bench(finished_warehouse):
    """A bench over its positions."""
    from chessinterp.store.benches import open_bench, plan_bench

    return open_bench(plan_bench(finished_warehouse, None))
