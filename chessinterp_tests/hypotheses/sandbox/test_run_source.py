"""Scorers through `run_source`: ordinary code works, and each guard stops what it should."""

import math
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import chess
import numpy as np
import psutil
import pytest

from chessinterp.boards.batch import Boards
from chessinterp.concepts.catalog import CLASSICAL
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.helpers import HELPERS
from chessinterp.hypotheses.record import ScorerError
from chessinterp.hypotheses.sandbox import pool, run_source, runner
from chessinterp_tests.support import random_positions


@pytest.fixture(scope="module")
def samples():
    boards = Boards.from_chess(random_positions()[::9])
    return Samples(boards, np.arange(len(boards)) % 3 == 0)


def scorer(*body, before=""):
    return f"{before}\ndef f(board, perspective, c):\n" + "".join(f"    {row}\n" for row in body)


def run_plainly(code, samples):
    scope = {"chess": chess, "math": math, **HELPERS}
    exec(code, scope)
    names = samples.available
    rows = zip(samples.boards.to_chess(), samples.perspective, samples.concepts(names), strict=True)
    return [
        float(scope["f"](board, bool(side), dict(zip(names, values.tolist(), strict=True))))
        for board, side, values in rows
    ]


ORDINARY = {
    "moves": scorer("return board.legal_moves.count() + board.is_check() + board.is_valid()"),
    "whole FEN": scorer("return sum(i * ord(x) for i, x in enumerate(board.fen()))"),
    "squares": scorer(
        "king = board.king(perspective)",
        "near = chess.SquareSet(chess.BB_KING_ATTACKS[king])",
        "return math.sqrt(sum(len(board.attackers(not perspective, s)) for s in near))",
        before="import chess\nimport math",
    ),
    "changes its board": scorer(
        "for move in list(board.legal_moves)[:1]:",
        "    board.san(move)",
        "    board.push(move)",
        "copy = board.copy().mirror()",
        "board.clear()",
        "return len(copy.piece_map()) + copy.turn + len(board.move_stack)",
    ),
    "concepts": scorer("return c['own_material'] - 2 * c.get('their_material') + c.get('no', 1)"),
    "computed keys": scorer("return sum(c[f'{side}_material'] for side in ('own', 'their'))"),
    "c as a mapping": scorer("return len(c) + max(v for k, v in c.items() if 'pawn' in k)"),
    "helpers": scorer("return clip(count(board, perspective, 'our pawns', 'a2-h4'), 1, 5)"),
    "boolean": scorer("return board.turn == perspective"),
    "standard library": scorer(
        "kinds: Dict[int, int] = Counter(p.piece_type for p in board.piece_map().values())",
        "print('thinking')",
        "return mean(kinds.values()) + Weights().of(chess.PAWN) + getattr(board, 'kings') % 7",
        before="from __future__ import annotations\nfrom collections import Counter\n"
        "from typing import Dict\nfrom statistics import mean\nfrom chess import *\n"
        "class Weights:\n    def of(self, kind):\n        return kind * QUEEN\n"
        "if __name__ == '__main__':\n    1 / 0",
    ),
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_code_gives_what_plain_python_gives(name, samples):
    assert run_source(ORDINARY[name], samples).tolist() == run_plainly(ORDINARY[name], samples)


def test_the_board_has_every_attribute_of_a_constructed_one(samples):
    code = scorer(f"return all(hasattr(board, name) for name in {list(vars(chess.Board()))})")
    assert run_source(code, samples).all()


def test_any_number_of_samples_keeps_its_order(samples, monkeypatch):
    monkeypatch.setattr(runner, "_CHILD_ROWS", 100)
    code = ORDINARY["whole FEN"]
    for size in (0, 1, 100, 257):
        assert run_source(code, samples[:size]).tolist() == run_plainly(code, samples[:size])


def test_threads_get_their_own_answers(samples):
    with ThreadPoolExecutor(3) as threads:
        outputs = threads.map(lambda n: run_source(scorer(f"return {n}"), samples), range(30))
    assert [set(values) for values in outputs] == [{n} for n in range(30)]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(:", "line 1: SyntaxError"),
        ("x = 1", "does not define a function named f"),
        ("x = '\0'", "null bytes"),
        ("x = " + "-" * 9000 + "1", "nested too deeply"),
        ("#" * 60_000, "longer than 50,000"),
        ("def f(board): return 1", "takes 1 positional argument but 3 were given"),
        (scorer("return 1", before="1 / 0"), "line 1: ZeroDivisionError"),
        (scorer("return None"), "f returned NoneType, not a number"),
        (scorer("return '1'"), "f returned str, not a number"),
        (scorer("return 10 ** 400"), "OverflowError"),
        (scorer("return math.nan"), "non-finite"),
        (scorer("return f(board, perspective, c)"), "RecursionError"),
        (scorer("raise ValueError('a\\x1b[2J\\nb' + 'x' * 9000)"), "ValueError: a [2J bxxx"),
        (scorer("return c['own_materiel']"), "is not a concept (nearest: own_material"),
        (scorer(f"return c[{CLASSICAL[0].name!r}]"), "no Stockfish"),
        (scorer("return 1", before="import os"), "os cannot be imported"),
        (scorer("return 1", before="import socket"), "socket cannot be imported"),
        (scorer("return 1", before="import chess.engine"), "chess.engine cannot be imported"),
        (scorer("return 1", before="from chess import re"), "ImportError"),
        (scorer("return chess.dataclasses"), "AttributeError"),
        (scorer("return open"), "name 'open' is not defined"),
        (scorer("return eval('1')"), "name 'eval' is not defined"),
        (scorer("return __builtins__"), "the name __builtins__ is not allowed"),
        (scorer("return board.__class__"), "the attribute __class__ is not allowed"),
        (scorer("return getattr(board, '__cl' + 'ass__')"), "__class__ is not allowed"),
        (scorer("return (x for x in ()).gi_frame"), "the attribute gi_frame is not allowed"),
        (scorer("match f:", "    case object(__name__=x): pass"), "__name__ is not allowed"),
        ("async def f(): pass", "AsyncFunctionDef is not allowed"),
        (scorer("return len(bytes(2 ** 30))"), "over the memory limit"),
        (scorer("seen.append(1)", "return len(seen)", before="seen = []"), "it keeps state"),
    ],
    ids=lambda value: value[-30:].replace("\0", ""),
)
def test_a_faulty_scorer_is_told_why(code, message, samples):
    with pytest.raises(ScorerError, match=re.escape(message)) as raised:
        run_source(code, samples)
    assert len(str(raised.value)) < 500


def test_a_crash_names_its_line_and_position(samples):
    fen = next(samples.boards[[9]].to_chess()).fen()
    with pytest.raises(ScorerError) as raised:
        run_source(scorer(f"return 1 / (board.fen() != {fen!r})"), samples)
    assert str(raised.value) == (
        f"line 3: ZeroDivisionError: division by zero [position: {fen}, for White]"
    )


def test_an_endless_scorer_is_stopped_and_the_next_one_runs(samples):
    endless = scorer("while True:", "    try: 9 ** 9 ** 8", "    except: pass")
    with pytest.raises(ScorerError, match="over the time limit"):
        run_source(endless, samples)
    assert run_source(scorer("return 1"), samples).all()


def test_one_scorer_leaves_nothing_for_the_next(samples):
    run_source(scorer("return 1", before="chess.PAWN = 99\nchess.Board.king = None"), samples)
    after = run_source(scorer("return chess.PAWN + (board.king(True) is None)"), samples)
    assert set(after) == {chess.PAWN}


def test_the_worker_is_not_given_the_environment_and_is_replaced_if_lost(samples, monkeypatch):
    monkeypatch.setenv("A_TEST_SECRET", "hush")
    pool.close_workers()
    run_source(scorer("return 1"), samples)
    process = pool._idle[-1].process
    assert "PYTHONHASHSEED" in psutil.Process(process.pid).environ()
    assert "A_TEST_SECRET" not in psutil.Process(process.pid).environ()
    process.kill()
    process.wait()
    assert run_source(scorer("return 1"), samples).all()


def test_the_worker_imports_neither_numpy_nor_threads():
    probe = (
        "import sys, chessinterp.hypotheses.sandbox.worker as worker; worker.scorer_globals();"
        "print({'numpy', 'threading'} & set(sys.modules))"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-S", "-c", probe]
    assert subprocess.check_output(command, env=environment, text=True) == "set()\n"
