import chess
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chessinterp.boards.fen import to_fens
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.dataset import Dataset, select_games
from chessinterp.gpt.replay import contents, legal_tokens, placement, replay
from chessinterp.gpt.tokens import MOVE_COUNT, START, UCI, Games, encode, reflected
from chessinterp_tests.gpt.examples import boards_of, random_games


def test_there_is_one_token_for_each_possible_move():
    assert MOVE_COUNT == len(set(UCI)) == 1968
    flipped = reflected(56)
    assert [UCI[flipped[token]] for token in encode(["e2e4", "b7a8n"])] == ["e7e5", "b2a1n"]
    assert flipped[START] == START
    with pytest.raises(ChessinterpError, match="'a1b4' is not a move"):
        encode(["a1b4"])


def test_boards_and_legal_moves_agree_with_python_chess():
    games = random_games()
    boards, expected = replay(games), list(boards_of(games))
    assert any(len(UCI[token]) == 5 for token in games.tokens)
    assert any(map(chess.Board.has_legal_en_passant, expected))
    assert to_fens(boards) == [board.fen() for board in expected]
    for board, squares, legal in zip(expected, contents(boards), legal_tokens(boards), strict=True):
        assert placement(squares) == board.board_fen()
        assert {UCI[token] for token in np.flatnonzero(legal)} == set(map(str, board.legal_moves))


@given(st.lists(st.integers(0, 40), min_size=1, max_size=20), st.integers(1, 100))
def test_batches_predict_each_move_once_from_the_moves_before_it(lengths, tokens):
    games = Games(np.arange(sum(lengths), dtype=np.int16), np.array(lengths))
    seen = []
    for batch in games.batches(tokens):
        inputs, rows, real = games.padded(batch)
        seen += rows[real].tolist()
        expected = np.where(games.plies[rows] == 0, START, rows - 1)
        assert (inputs[real] == expected[real]).all()
    assert sorted(seen) == list(range(sum(lengths)))


def test_games_are_selected_by_rating_and_length_and_keep_their_split():
    columns = "game_id", "split", "origin", "white_elo", "black_elo", "plies", "start_fen"
    rows = [
        ("rated", "train", "game", 1800, 2400, 30, None),
        ("weak", "train", "game", 1799, 2400, 30, None),
        ("unknown", "train", "game", None, 2400, 30, None),
        ("short", "train", "game", 2000, 2000, 29, None),
        ("set up", "train", "setup_game", 2000, 2000, 30, "a FEN"),
        ("engine", "audit", "selfplay", None, None, 30, None),
    ]
    games = pl.LazyFrame(rows, columns, orient="row").with_columns(moves=pl.lit("e2e4"))
    selected = select_games(games, 1800, 15)
    assert selected.select("game_id", "role").rows() == [("engine", "test"), ("rated", "train")]
    assert len(select_games(games, 0, 0)) == 5
    with pytest.raises(ChessinterpError, match="--min-moves"):
        select_games(games, 0, 16)
    with pytest.raises(ChessinterpError, match="validation split"):
        Dataset(selected).games("validation")
