from pathlib import Path

import pytest

from chessinterp.errors import ChessinterpError
from chessinterp.settings.model import load_settings
from chessinterp.settings.reference import reference
from chessinterp_tests.support import REPOSITORY


@pytest.fixture
def toml(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path("chessinterp.toml")


def test_flags_beat_variables_which_beat_the_file(toml, monkeypatch):
    toml.write_text("max_positions = 1\nmax-games = 1\nseed = 1\n")
    monkeypatch.setenv("CHESSINTERP_MAX_POSITIONS", "2")
    monkeypatch.setenv("CHESSINTERP_MAX_GAMES", "2")
    monkeypatch.setenv("CHESSINTERP_GAMES", "a.pgn, lichess:2013-01")
    settings = load_settings(max_positions=3, max_games=None, games=[])
    assert (settings.max_positions, settings.max_games, settings.seed) == (3, 2, 1)
    assert settings.games == ("a.pgn", "lichess:2013-01")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_file_as_editors_save_it(toml, encoding, newline):
    toml.write_bytes(f'games = ["Réti.pgn"]{newline}seed = 4'.encode(encoding))
    assert (load_settings().games, load_settings().seed) == (("Réti.pgn",), 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_position = 5", "Did you mean max_positions"),
        ("seed = ", "not valid TOML.*"),
        ("seed = -1", "seed in chessinterp.toml: .*greater than or equal to 0"),
        ("explainer = 'a|b'", "explainer in chessinterp.toml"),
        ("# " + "x" * 2_000_000, "larger than 1 MB"),
    ],
    ids=["typo", "syntax", "range", "name", "size"],
)
def test_a_bad_file_names_the_cause(toml, text, message):
    toml.write_text(text)
    with pytest.raises(ChessinterpError, match=message):
        load_settings()


def test_a_bad_value_names_where_it_came_from(toml, monkeypatch):
    with pytest.raises(ChessinterpError, match="--workers"):
        load_settings(workers=0)
    monkeypatch.setenv("CHESSINTERP_SEED", "one")
    with pytest.raises(ChessinterpError, match="CHESSINTERP_SEED"):
        load_settings()


def test_the_manual_lists_every_setting():
    assert (REPOSITORY / "docs" / "settings.md").read_text() == reference(), "run `make docs`"
