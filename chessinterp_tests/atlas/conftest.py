import shutil
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from chessinterp.atlas.build import build_atlas
from chessinterp.atlas.workbench.app import create_app, prepare
from chessinterp.settings.model import load_settings
from chessinterp.store.submissions import dispute
from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.atlas.examples import HOSTILE, add_behaviour, add_hostile_explainer
from chessinterp_tests.support import free_port, require, wait_until

PATIENCE = 120_000  # milliseconds; only so that a broken test ends


@pytest.fixture(scope="session")
def rich_warehouse(finished_warehouse, tmp_path_factory):
    """The small run, a dispute, a second explainer and behavioural results. Do not change it."""
    folder = shutil.copytree(finished_warehouse.folder, tmp_path_factory.mktemp("rich") / "a b#c")
    warehouse = Warehouse.open(folder)
    dispute(warehouse, "formula", "pair_00", HOSTILE)
    add_hostile_explainer(warehouse)
    add_behaviour(warehouse)
    build_atlas(warehouse)
    return warehouse


@pytest.fixture(scope="session")
def server(rich_warehouse):
    """The address of a workbench."""
    settings, port = load_settings(warehouse=rich_warehouse.folder), free_port()
    prepare(settings, rich_warehouse)
    config = uvicorn.Config(create_app(settings, rich_warehouse), port=port, log_level="warning")
    running = uvicorn.Server(config)
    thread = threading.Thread(target=running.run, daemon=True)
    thread.start()
    wait_until(lambda: running.started)
    yield f"http://127.0.0.1:{port}"
    running.should_exit = True
    thread.join()


@pytest.fixture(scope="module")
def browser():
    """Per module, since Playwright keeps an event loop running in the test's thread."""
    chromium = shutil.which("chromium")
    require(chromium, "needs Debian's chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """It fails its test on any script error, and on any request beyond this machine."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    local = ("file:", "data:", "http://127.0.0.1:")
    page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []
