import polars as pl
import pytest

from chessinterp.corpus.build import build_corpus
from chessinterp.corpus.request import BUNDLED_GAMES, CorpusRequest
from chessinterp.evaluation.bench import Bench
from chessinterp.explainers.llm import caller
from chessinterp.nnue.net import default_net
from chessinterp.progress import no_progress
from chessinterp_tests.explainers.llm.scripted import serving


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """In every test, so that none can reach a hosted model through the user's environment."""
    monkeypatch.setattr(caller, "FIRST_WAIT_SECONDS", 0.001)
    with serving(monkeypatch) as server:
        yield server


@pytest.fixture(scope="session")
def positions(tmp_path_factory):
    request = CorpusRequest(games=(str(BUNDLED_GAMES),), max_positions=50_000)
    chunks = build_corpus(request, tmp_path_factory.mktemp("corpus"), no_progress)
    return pl.concat(chunk.positions for chunk in chunks)


@pytest.fixture(scope="session")
def bench(positions):
    return Bench.from_positions(positions, default_net())
