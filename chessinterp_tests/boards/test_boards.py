import chess
import numpy as np
import pytest

from chessinterp.boards.attacks import in_check
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import FenError, boards_from_fens, parse_fen, to_fens
from chessinterp.boards.frames import boards_from_frame, boards_to_frame
from chessinterp.boards.identity import position_ids
from chessinterp.boards.moves import MAX_MOVES, decode_move, encode_move, legal_moves, play
from chessinterp_tests.support import random_positions

AWKWARD = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 b kq - 0 1",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1",  # e4 allows only a pinned en passant
]


@pytest.fixture(scope="module")
def positions():
    return [*random_positions(), *map(chess.Board, AWKWARD)]


def test_fens_and_frames_round_trip(positions):
    boards = boards_from_frame(boards_to_frame(Boards.from_chess(positions)))
    fens = [position.fen() for position in positions]
    assert to_fens(boards) == fens
    assert [board.fen() for board in boards.to_chess()] == fens


def test_checks_and_colour_swaps_match_python_chess(positions):
    boards = Boards.from_chess(positions)
    assert in_check(boards).tolist() == [position.is_check() for position in positions]
    assert to_fens(boards.colour_swapped()) == [position.mirror().fen() for position in positions]


def test_moves_match_python_chess(positions):
    moves = np.empty(MAX_MOVES, np.int16)
    for position in positions[::-7] + positions[-3:]:
        before = Boards.from_chess([position])
        count = legal_moves(before.bitboards[0], before.state[0], moves)
        assert sorted(moves[:count]) == sorted(map(encode_move, position.legal_moves))
        for move in moves[:count]:
            after, expected = before[[0]], position.copy()
            play(after.bitboards[0], after.state[0], move)
            expected.push(decode_move(move))
            assert to_fens(after) == [expected.fen()]


def test_twins_share_an_id_and_others_do_not(positions):
    boards = Boards.from_chess(positions)
    mirrored = Boards.from_chess(p.transform(chess.flip_horizontal) for p in positions)
    ids = position_ids(boards)
    assert (position_ids(boards.colour_swapped()) == ids).all()
    assert (position_ids(mirrored) == ids).all()
    assert len(set(ids)) == len({(p.board_fen(), p.turn) for p in positions})


@pytest.mark.parametrize(
    ("fen", "reason"),
    [
        ("hello", "not a FEN"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "a side has no king"),
        ("k7/8/8/8/8/8/8/R6K w - - 0 1", "not to move is in check"),
        ("k7/8/8/8/8/8/8/P6K w - - 0 1", "first or last rank"),
        ("rnbqkbnr/pppppppp/8/8/8/P7/PPPPPPPP/RNBQKBNR w - - 0 1", "more than 32"),
        ("8/" * 1000, "at most 100"),
    ],
)
def test_a_bad_fen_is_refused_with_its_reason(fen, reason):
    with pytest.raises(FenError, match=reason):
        parse_fen(fen)


def test_impossible_castling_and_en_passant_fields_are_dropped():
    boards = boards_from_fens(["4k3/8/8/8/8/8/8/4K2R w KQkq e6 0 1"])
    assert to_fens(boards) == ["4k3/8/8/8/8/8/8/4K2R w K - 0 1"]
