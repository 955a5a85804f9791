import pytest

from chessinterp.concepts.engine import find_engine
from chessinterp_tests.support import require


@pytest.fixture(scope="package")
def engine():
    found = find_engine(None)
    require(found, "needs Stockfish 15.1")
    yield found
    found.close()
