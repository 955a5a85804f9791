"""What tests of several packages share."""

import os
import random
import socket
import time
from functools import cache
from pathlib import Path

import chess
import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED_DATA = REPOSITORY.parent / "shared" / "data"


def require(available, reason):
    """Skip for want of something outside the repository, except in CI, which must provide it."""
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI may not skip: {reason}")
    pytest.skip(reason)


def shared_file(relative):
    path = SHARED_DATA / relative
    require(path.exists(), f"needs ../shared/data/{relative}")
    return path


@cache
def random_positions(games=30, seed=0):
    """Every position of some games of random legal moves. Do not modify them."""
    generator = random.Random(seed)
    positions = []
    for _ in range(games):
        board = chess.Board()
        while board.ply() < 200 and (moves := list(board.legal_moves)):
            special = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
            board.push(generator.choice(special if special and generator.random() < 0.5 else moves))
            positions.append(board.copy(stack=False))
    return tuple(positions)


def wait_until(condition, seconds=400):
    """The limit is only there so that a broken test ends."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
