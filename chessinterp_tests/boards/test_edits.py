from collections import Counter

import chess
import numpy as np

from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import Boards
from chessinterp.boards.edits import describe_edit, random_edits
from chessinterp_tests.support import random_positions


def quiet_boards():
    boards = Boards.from_chess(random_positions()[::7])
    return boards[~in_check(boards)]


def test_edits_are_valid_and_touch_one_piece():
    boards = quiet_boards()
    edited, origins = random_edits(boards, np.random.default_rng(0))
    assert len(edited) > 3.95 * len(boards)
    kinds = Counter()
    for before, after in zip(boards[origins].to_chess(), edited.to_chess(), strict=True):
        assert after.is_valid(), after.fen()
        assert not after.is_check()
        assert after.turn == before.turn
        old, new = set(before.piece_map().items()), set(after.piece_map().items())
        assert (len(old - new), len(new - old)) in {(1, 0), (0, 1), (1, 1)}
        words = describe_edit(before, after).split()
        kinds.update({"removed", "moved", "added", "changed"}.intersection(words))
    assert len(kinds) == 4
    assert min(kinds.values()) > 0.5 * len(boards)


def test_edits_stay_within_the_stack():
    boards = quiet_boards()
    boards = boards[np.isin(boards.piece_counts, [21, 24])]
    edited, _ = random_edits(boards, np.random.default_rng(1), (21, 24))
    assert len(edited) == 4 * len(boards)
    assert set(edited.piece_counts.tolist()) == {21, 22, 23, 24}


def test_an_edit_in_words():
    before, after = chess.Board(), chess.Board()
    after.push_uci("g1f3")
    assert describe_edit(before, after) == "white knight moved from g1 to f3"
