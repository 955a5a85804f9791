"""Damaged files must give legal records, named rejections or a plain error: never a crash."""

import gzip
import os
import random

import chess
import pytest
import zstandard

from chessinterp.boards.fen import parse_fen, to_fens
from chessinterp.corpus.games import game_records
from chessinterp.corpus.puzzles import puzzle_records
from chessinterp.corpus.records import Rejection
from chessinterp.errors import ChessinterpError
from chessinterp_tests.corpus.helpers import CASES, FENS, PUZZLES, pgn, save

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 300))
ANNOTATED = (CASES / "from_position.pgn").read_text() + pgn("1. e4 {x} e5 $1 (1... c5) 2. Nf3!")
SAMPLES = {
    "pgn": (ANNOTATED.encode(), game_records),
    "utf-16": (ANNOTATED.encode("utf-16"), game_records),
    "zstd": (zstandard.compress(ANNOTATED.encode()), game_records),
    "gzip": (gzip.compress(ANNOTATED.encode(), mtime=0), game_records),
    "fens": ("\n".join(FENS).encode(), game_records),
    "puzzles": (PUZZLES.encode(), puzzle_records),
}
TELLING_BYTES = b'{}()[]";%$*\\\r\n ,.-/=xOKQqbw0189\0\xff\xef\xc2'


def mutated(data, generator):
    data = bytearray(data)
    for _ in range(generator.randint(1, 4)):
        at, other = generator.randrange(len(data)), generator.randrange(len(data))
        choices = [b"", generator.randbytes(1), data[other : other + generator.randint(1, 40)]]
        choices += [bytes([generator.choice(TELLING_BYTES)])] * 3
        data[at : at + generator.choice([0, 1, 1, 7])] = generator.choice(choices)
    return data[: generator.randrange(len(data))] if generator.random() < 0.1 else data


def assert_legal(record):
    fens = to_fens(record.boards)
    board = parse_fen(fens[0])
    for move in record.moves:
        assert board.is_legal(chess.Move.from_uci(move))
        board.push_uci(move)
    assert board.fen() == fens[-1]


@pytest.mark.parametrize("kind", SAMPLES)
def test_mutated_files(tmp_path, kind):
    (sample, read), generator, faults = SAMPLES[kind], random.Random(kind), 0
    for _ in range(ROUNDS):
        path = save(tmp_path, mutated(sample, generator))
        try:
            records = [record for _, record in read(path)]
        except ChessinterpError as error:
            assert path in str(error)
            faults += 1
            continue
        for record in records:
            if isinstance(record, Rejection):
                faults += 1
            else:
                assert_legal(record)
    assert faults > ROUNDS / 4
