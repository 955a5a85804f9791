import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice

import pytest
import torch

from chessinterp.corpus.games import read_games
from chessinterp.corpus.request import BUNDLED_GAMES
from chessinterp.corpus.splits import split_of
from chessinterp.gpt.checkpoint import read_checkpoint
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import PRESETS, SHIPPED_CHECKPOINT, SHIPPED_PROBES
from chessinterp.gpt.probes.kit import read_kit
from chessinterp.gpt.tokens import Games
from chessinterp_tests.support import shared_file


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Test processes share the cores, and idle threads of torch would spin on them."""
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def selfplay():
    return list(islice(read_games(str(BUNDLED_GAMES)), 150))


@pytest.fixture(scope="session")
def games(selfplay):
    return Games.from_uci(" ".join(game.moves) for game in selfplay)


@pytest.fixture(scope="session")
def unseen_games():
    """Rated games that neither trained the shipped model nor chose its design."""
    records = read_games(str(shared_file("games/lichess_rated_1800.pgn.zst")))
    held_out = (game for game in records if split_of(game.game_id) == "audit")
    return Games.from_uci(" ".join(game.moves) for game in islice(held_out, 60))


@pytest.fixture(scope="session")
def recipe():
    return replace(PRESETS["tiny"], max_tokens=8000)


@pytest.fixture(scope="session")
def random_model(recipe):
    return ChessGPT(recipe.architecture).requires_grad_(False)


@pytest.fixture(scope="session")
def shipped():
    return read_checkpoint(SHIPPED_CHECKPOINT).model


@pytest.fixture(scope="session")
def shipped_kit():
    return read_kit(SHIPPED_PROBES)


@pytest.fixture
def lichess():
    """A loopback server with `games` (id -> PGN), `replies` to give first, and its `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            ids = self.rfile.read(int(self.headers["Content-Length"])).decode().split(",")
            server.requests.append((self.path, ids))
            known = "\n\n".join(server.games[each] for each in ids[::-1] if each in server.games)
            status, text = server.replies.pop(0) if server.replies else (200, None)
            self.send_response(status)
            self.end_headers()
            self.wfile.write((known if text is None else text).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.games, server.replies, server.requests = {}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
