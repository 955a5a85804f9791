import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from chessinterp.boards.batch import CASTLING, Boards
from chessinterp.boards.fen import boards_from_fens
from chessinterp.concepts import engine as engine_module
from chessinterp.concepts.classical import SKIPPED
from chessinterp.concepts.engine import Engine, EngineError, find_engine
from chessinterp_tests.support import REPOSITORY, random_positions

BOARDS = Boards.from_chess(random_positions()[:400])

# Passes on the real engine's first bytes, which end in the middle of a table, and then fails.
FAULTY = """
import os, subprocess, time
with open({log!r}, "a") as log:
    log.write("start ")
engine = subprocess.Popen([{engine!r}], stdout=subprocess.PIPE)
left = {size}
while left and (data := os.read(engine.stdout.fileno(), left)):
    left -= os.write(1, data)
engine.kill()
engine.wait()
time.sleep({linger})
"""


def program(path, code):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!{sys.executable}\n{code}")
    path.chmod(0o755)
    return path


def impostor(folder, name):
    return program(folder / "stockfish", f"input(); print('id name {name}\\nuciok', flush=True)")


def faulty(folder, engine, size, linger=0):
    code = FAULTY.format(log=str(folder / "log"), engine=str(engine.path), size=size, linger=linger)
    return program(folder / "faulty", code)


@pytest.fixture
def search_only(monkeypatch, tmp_path):
    def restrict(*folders):
        monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
        monkeypatch.setattr(engine_module, "GAMES_FOLDERS", [str(tmp_path / "games")])
        monkeypatch.setattr(sys, "executable", str(tmp_path / "bin" / "python"))

    return restrict


@pytest.mark.parametrize(("size", "linger"), [(200_000, 0), (400_000, 60)], ids=["dies", "hangs"])
def test_a_failing_engine_is_restarted_and_no_row_is_lost(engine, tmp_path, size, linger):
    flaky = Engine(faulty(tmp_path, engine, size, linger), patience=3)
    np.testing.assert_array_equal(flaky.evaluate(BOARDS), engine.evaluate(BOARDS))
    flaky.close()
    assert (tmp_path / "log").read_text().count("start") > 1


def test_an_engine_that_never_answers_is_an_error_naming_the_position(tmp_path):
    fen = "4k3/8/8/8/8/8/P7/4K3 w - - 0 1"
    with pytest.raises(EngineError, match=f"3 times in a row on {fen}"):
        Engine(program(tmp_path / "crash", "")).evaluate(boards_from_fens([fen]))


def test_another_table_is_an_error(tmp_path):
    other = program(tmp_path / "other", "print('+--- 0.50\\nFinal evaluation +0.50\\nreadyok')")
    with pytest.raises(EngineError, match="does not print the `eval` table"):
        Engine(other).evaluate(BOARDS[:1])


def test_odd_positions_are_answered(engine):
    boards = boards_from_fens(
        [
            "7k/6pp/QQQQQ3/QQQQQQ2/QQQQQQ2/QQQQQQ2/8/K7 w - - 0 1",
            "k7/pppppppp/pppppppp/8/8/PPPPPPP1/PPPPPPP1/K7 b - - 32767 32767",
            "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
            "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2",
            "4k3/p7/8/8/8/8/PP6/4K3 w - - 0 1",
        ]
    )
    printout = engine.evaluate(boards)
    assert (printout[:, -1] != SKIPPED).all()
    assert abs(printout[0, -1]) > 1000  # two digits before the point
    boards.state[:, CASTLING] = 15  # rights without rooks, as an edit may leave them
    np.testing.assert_array_equal(engine.evaluate(boards), printout)


def test_each_thread_has_a_process_and_close_stops_them_all(engine):
    copy = pickle.loads(pickle.dumps(engine))
    expected = engine.evaluate(BOARDS)
    before = set(psutil.Process().children())
    with ThreadPoolExecutor(2) as threads:
        parts = threads.map(copy.evaluate, [BOARDS[at : at + 50] for at in range(0, 400, 50)])
        np.testing.assert_array_equal(np.concatenate(list(parts)), expected)
        assert len(set(psutil.Process().children()) - before) == 2
        copy.close()
        assert not set(psutil.Process().children()) - before
        np.testing.assert_array_equal(threads.submit(copy.evaluate, BOARDS).result(), expected)


@pytest.mark.parametrize("name", ["Stockfish 17.1", "Stockfish 15", "Stockfish 15.10", "Ethereal"])
def test_a_setting_that_names_another_engine_is_refused_by_name(tmp_path, name):
    with pytest.raises(EngineError, match=rf"is {name}, but .* need Stockfish 15\.1"):
        find_engine(str(impostor(tmp_path, name)))


@pytest.mark.parametrize("code", ["print('hello')", "while True: print('y' * 999_999)"])
def test_a_setting_that_names_no_engine_is_refused(tmp_path, code):
    with pytest.raises(EngineError, match="not a UCI chess engine"):
        find_engine(str(program(tmp_path / "other", code)))


def test_a_setting_that_names_no_program_is_refused(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(EngineError, match="does not exist or is not executable"):
            find_engine(str(path))


@pytest.mark.parametrize("folder", ["path", "bin", "games"])
def test_the_search_passes_over_other_versions(tmp_path, search_only, folder):
    impostor(tmp_path / "newer", "Stockfish 17")
    right = impostor(tmp_path / folder, "Stockfish 15.1")
    search_only(tmp_path / "newer", tmp_path / "path")
    assert find_engine(None).path == right


def test_a_fruitless_search_names_what_it_met(tmp_path, search_only, caplog):
    search_only(impostor(tmp_path / "newer", "Stockfish 17").parent)
    assert find_engine(None) is None
    assert "is Stockfish 17" in caplog.text


def fetch(*arguments, first_on_path):
    environment = os.environ | {"PATH": f"{first_on_path}{os.pathsep}{os.environ['PATH']}"}
    command = [REPOSITORY / "scripts" / "fetch-stockfish.sh", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_the_fetch_script_fetches_nothing_needlessly_and_gives_up_gently(tmp_path):
    tools = impostor(tmp_path / "tools", "Stockfish 15.1").parent
    program(tools / "apt-get", "")
    program(tools / "dpkg-deb", "")
    program(tools / "apt-cache", "print(' stockfish | 17-1 | mirror')")
    assert fetch(tmp_path / "out", first_on_path=tools).stderr == ""
    assert "could not download" in fetch("--force", tmp_path / "out", first_on_path=tools).stderr
    assert not list((tmp_path / "out").iterdir())
