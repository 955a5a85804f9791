import hashlib
import random
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import zstandard

from chessinterp.corpus import downloads
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import PUZZLES, build, random_pgn, save

MONTH = "lichess:2013-01"
DUMP = "lichess_db_standard_rated_2013-01.pgn.zst"
GAMES = 100


def dump(seed=0):
    """About 2 MB: comments that do not compress make the file longer than any read-ahead."""
    generator, games = random.Random(seed), random_pgn(0, GAMES).split(" *\n")[:-1]
    text = "".join(f"{game} {{{generator.randbytes(20_000).hex()}}} *\n" for game in games)
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(text.encode())


class Database(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.removeprefix("/standard").lstrip("/")
        wanted = self.headers.get("Range", "")
        server.requests.append((name, wanted))
        if name not in server.files or server.failures:
            self.send_error(server.failures.pop() if server.failures else 404)
            return
        data = server.files[name]
        start = int(wanted[len("bytes=") : -1]) if wanted and server.honours_ranges else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(data) - start)
        self.send_header("ETag", server.version)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        self.wfile.write(data[start : server.breaks.pop() if server.breaks else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "RETRY_SECONDS", (0, 0))
    monkeypatch.setenv("no_proxy", "*")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Database)
    server.handle_error = lambda *_: None  # clients hang up on purpose
    server.requests, server.failures, server.breaks = [], [], []
    server.honours_ranges, server.version = True, '"1"'
    digest = hashlib.sha256(data := dump()).hexdigest()
    server.files = {
        DUMP: data,
        "sha256sums.txt": f"{'0' * 64}  other\n{digest}  {DUMP}\n".encode(),
        "lichess_db_puzzle.csv.zst": zstandard.compress(PUZZLES.encode()),
    }
    server.kept = tmp_path / "downloads" / DUMP
    server.build = lambda *games, **options: build(
        tmp_path,
        *games,
        lichess_database_url=f"http://127.0.0.1:{server.server_port}",
        download_folder=server.kept.parent,
        **options,
    )
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_whole_download_is_checked_and_then_needs_no_server(server, tmp_path):
    corpus = server.build(MONTH)
    assert corpus.positions.equals(build(tmp_path, save(tmp_path, server.files[DUMP])).positions)
    assert server.build(MONTH).games.equals(corpus.games)
    assert server.requests == [(DUMP, ""), ("sha256sums.txt", "")]


def test_puzzles_download(server):
    assert server.build(puzzles=["lichess"]).puzzles["source"].to_list() == ["lichess"] * 3


@pytest.mark.parametrize("honours_ranges", [True, False])
@pytest.mark.parametrize("cap", [{"max_games": 3}, {"max_positions": 230}])
def test_a_cap_stops_the_download_and_a_later_run_resumes_it(server, cap, honours_ranges):
    server.honours_ranges = honours_ranges
    assert len(server.build(MONTH, **cap).games) == 3
    kept = server.kept.stat().st_size
    assert 0 < kept < len(server.files[DUMP]) / 2
    assert len(server.build(MONTH).games) == GAMES
    assert server.requests[:2] == [(DUMP, ""), (DUMP, f"bytes={kept}-")]
    assert server.kept.read_bytes() == server.files[DUMP]


def test_broken_connections_and_busy_servers_are_tried_again(server):
    server.failures, server.breaks = [503, 429], [1_500_000, 900_000, 500_000, 100_000]
    assert len(server.build(MONTH).games) == GAMES
    assert (DUMP, "bytes=900000-") in server.requests


def test_a_download_that_fails_for_good_keeps_what_arrived(server):
    server.breaks = [100_000] * 3
    with pytest.raises(ChessinterpError, match=f"cannot download {MONTH}.*resume"):
        server.build(MONTH)
    assert len(server.build(MONTH).games) == GAMES
    assert server.requests[-2] == (DUMP, "bytes=100000-")


def test_a_wrong_checksum_is_an_error_and_the_file_is_dropped(server):
    right, server.files[DUMP] = server.files[DUMP], dump(seed=1)
    with pytest.raises(ChessinterpError, match="published checksum"):
        server.build(MONTH)
    server.files[DUMP] = right
    assert len(server.build(MONTH).games) == GAMES


def test_a_missing_checksum_is_reported(server, caplog):
    del server.files["sha256sums.txt"]
    assert len(server.build(MONTH).games) == GAMES
    assert "was not checked" in caplog.text


def test_a_damaged_copy_is_dropped(server):
    server.build(MONTH, max_games=1)
    server.kept.write_bytes(server.kept.read_bytes()[:6] + b"\xff" * 5000)
    with pytest.raises(ChessinterpError, match="damaged"):
        server.build(MONTH, max_games=1)
    assert len(server.build(MONTH, max_games=1).games) == 1


def test_two_versions_of_a_file_are_never_joined(server):
    server.build(MONTH, max_games=1)
    server.version = '"2"'
    with pytest.raises(ChessinterpError, match="changed on the server"):
        server.build(MONTH)
    assert len(server.build(MONTH).games) == GAMES


def test_a_month_that_does_not_exist_is_named_at_once(server):
    with pytest.raises(ChessinterpError, match=r"lichess:2012-01.*404"):
        server.build("lichess:2012-01")
    assert len(server.requests) == 1
