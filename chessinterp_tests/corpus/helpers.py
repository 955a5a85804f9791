"""Small corpora for the tests."""

import random
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import chess
import chess.pgn
import polars as pl

from chessinterp.corpus.build import build_corpus
from chessinterp.corpus.request import CorpusRequest
from chessinterp.corpus.schema import FRAMES

CASES = Path(__file__).parent / "cases"
CLEAN = (CASES / "clean.pgn").read_text()
PUZZLES = (CASES / "puzzles.csv").read_text()
FENS = [row.split(",")[1] for row in PUZZLES.splitlines()[1:]]


def build(scratch, *games, puzzles=(), **options):
    request = CorpusRequest(games=map(str, games), puzzles=map(str, puzzles), **options)
    chunks = list(build_corpus(request, scratch))
    return SimpleNamespace(
        **{name: pl.concat(getattr(chunk, name) for chunk in chunks) for name in FRAMES}
    )


def save(folder, content, name="input"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


@cache
def random_game(seed, plies=60):
    """A board with its moves. Rare kinds of move are favoured. Do not modify it."""
    generator, board = random.Random(seed), chess.Board()
    while board.ply() < plies and (moves := list(board.legal_moves)):
        special = [m for m in moves if board.is_castling(m) or board.is_en_passant(m)]
        board.push(generator.choice(special if special and generator.random() < 0.5 else moves))
    return board


def pgn(moves, **tags):
    header = "".join(f'[{tag} "{value}"]\n' for tag, value in {"Event": "test", **tags}.items())
    return f"{header}\n{moves} *\n\n"


@cache
def random_pgn(first, count, plies=60):
    seeds = range(first, first + count)
    lines = (chess.Board().variation_san(random_game(seed, plies).move_stack) for seed in seeds)
    return "".join(map(pgn, lines))
