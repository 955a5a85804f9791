from itertools import islice
from pathlib import Path

import pytest

from chessinterp.boards.frames import boards_from_frame
from chessinterp.cli import selfplay as command
from chessinterp.concepts.engine import find_engine
from chessinterp.corpus import selfplay
from chessinterp.corpus.games import read_games
from chessinterp.corpus.request import BUNDLED_GAMES
from chessinterp.corpus.selfplay import write_selfplay
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import build, save
from chessinterp_tests.support import require


@pytest.fixture
def engine():
    found = find_engine(None)
    require(found, "needs Stockfish 15.1")
    return found.path


def games_of(path, count=None):
    return [(game.tags, game.moves) for game in islice(read_games(str(path)), count)]


def test_a_broken_off_run_resumes_and_reproduces_the_bundled_games(tmp_path, engine):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    output, reports = tmp_path / "games.pgn.zst", []
    with pytest.raises(KeyboardInterrupt):
        write_selfplay(engine, output, 4, progress=interrupt)
    (journal,) = tmp_path.iterdir()
    journal.write_bytes(journal.read_bytes() + b'"[Event half a game')
    write_selfplay(engine, output, 4, progress=lambda done, total: reports.append(done))
    assert reports == [3, 4]
    assert games_of(output) == games_of(BUNDLED_GAMES, 4)
    assert list(tmp_path.iterdir()) == [output]


def test_another_seed_gives_other_games_whose_openings_are_not_natural(tmp_path, engine):
    output = tmp_path / "games.pgn"
    write_selfplay(engine, output, 1, seed=1)
    (game,) = read_games(str(output))
    assert game.moves != games_of(BUNDLED_GAMES, 1)[0][1]
    positions = build(tmp_path, output).positions
    opening = positions.filter(origin="random_opening")
    assert opening["ply", "provenance"].rows() == [(game.random_plies, "synthetic")]
    assert positions.filter(provenance="natural")["ply"].min() == game.random_plies + 1


def test_the_command_replaces_a_file_only_when_forced(tmp_path, engine):
    output = Path(save(tmp_path, "my games"))
    with pytest.raises(ChessinterpError, match="--force"):
        command.selfplay(output, count=1, engine=str(engine))
    assert output.read_text() == "my games"
    command.selfplay(output, count=1, force=True, engine=str(engine))
    assert games_of(output) == games_of(BUNDLED_GAMES, 1)


@pytest.mark.parametrize("script", ["exit 1", "exec sleep 60"])
def test_an_engine_that_dies_or_hangs_is_a_plain_error(tmp_path, monkeypatch, script):
    monkeypatch.setattr(selfplay, "GAME_SECONDS", 0.2)
    broken = Path(save(tmp_path, f"#!/bin/sh\n{script}\n"))
    broken.chmod(0o700)
    with pytest.raises(ChessinterpError, match="died or hung"):
        write_selfplay(broken, tmp_path / "games.pgn", 1)
    assert not (tmp_path / "games.pgn").exists()


def test_the_bundled_games_are_enough_to_judge_every_stack(tmp_path):
    assert BUNDLED_GAMES.stat().st_size <= 3_000_000
    corpus = build(tmp_path, BUNDLED_GAMES)
    assert corpus.rejected_games.is_empty()
    assert corpus.games["game_number"].max() == command.BUNDLED_COUNT
    assert corpus.games["tags"].str.contains("self-play").all()
    usable = corpus.positions.filter(provenance="natural", in_check=False)
    stacks = (boards_from_frame(usable).piece_counts - 1) // 4
    cells = usable.with_columns(stack=stacks).group_by("stack", "split").len()
    assert len(cells) == 8 * 4
    assert cells["len"].min() > 600
