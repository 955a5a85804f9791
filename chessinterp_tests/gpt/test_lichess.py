import pytest

from chessinterp.corpus.games import read_games
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.lichess import fetch_games
from chessinterp_tests.support import free_port

IDS = [f"game{number:04}" for number in range(650)]


@pytest.fixture
def server(lichess):
    lichess.games = {each: f'[Site "https://lichess.org/{each}"]\n\n1. e4 *' for each in IDS[:500]}
    return lichess


def test_games_come_300_at_a_time_and_a_429_is_waited_out(server, tmp_path):
    server.replies, pauses = [(429, "")], []
    files = fetch_games([*IDS, *IDS, "not,an id"], server.url, tmp_path, sleep=pauses.append)
    assert pauses == [60]
    assert {path for path, _ in server.requests} == {"/api/games/export/_ids"}
    assert [len(ids) for _, ids in server.requests] == [300, 300, 300, 50]
    assert sorted(game.game_id for file in files for game in read_games(str(file))) == IDS[:500]


def test_a_failed_fetch_resumes(server, tmp_path):
    server.replies = [(200, None), (503, "")]
    with pytest.raises(ChessinterpError, match="answered 503"):
        fetch_games(IDS, server.url, tmp_path)
    server.requests.clear()
    fetch_games(IDS, server.url, tmp_path)
    assert [ids[0] for _, ids in server.requests] == [IDS[300], IDS[600]]


@pytest.mark.parametrize(
    ("replies", "message"), [([(429, "")] * 3, "answered 429"), ([(200, "<html>")], "not PGN")]
)
def test_a_bad_answer_is_not_kept(server, tmp_path, replies, message):
    server.replies = replies
    with pytest.raises(ChessinterpError, match=message):
        fetch_games(IDS, server.url, tmp_path, sleep=lambda _: None)
    assert not list(tmp_path.iterdir())


def test_a_server_that_is_down_is_named(tmp_path):
    with pytest.raises(ChessinterpError, match=r"Could not fetch games from http://127\.0\.0\.1"):
        fetch_games(IDS, f"http://127.0.0.1:{free_port()}", tmp_path)
