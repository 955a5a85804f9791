import numpy as np
import polars as pl
import pytest
from scipy.stats import entropy

from chessinterp.corpus.games import read_games
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.evaluation import evaluate, evaluate_baseline, replies_to_e4
from chessinterp.gpt.frequency import MoveFrequencies
from chessinterp.gpt.given_games import evaluate_given, readable_games
from chessinterp.gpt.inference import predictions
from chessinterp.gpt.presets import MAX_PLIES
from chessinterp.gpt.puzzles import Puzzles, join_puzzles, solve_puzzles
from chessinterp.gpt.tokens import MOVES, TOKEN_OF, UCI, Games, encode
from chessinterp_tests.gpt.examples import board_after, boards_of

# White mates with Qxf7 or Bxf7 after the last move.
TWO_MATES = "e2e4 a7a6 f1c4 a6a5 d1f3 a5a4 g1h3 a4a3 h3g5 a8a7"


def test_measures_agree_with_a_plain_loop(shipped, games):
    some, rows = games[:4].cut(45), []
    for index in range(len(some)):
        game = some[index : index + 1]
        ((_, logits),) = predictions(shipped, game)
        for board, p, played in zip(boards_of(game), logits.softmax(1), game.tokens, strict=True):
            legal, top = list(board.legal_moves), int(p.argmax())
            mass = sum(float(p[TOKEN_OF[move.uci()]]) for move in legal)
            measures = (
                top == played,
                MOVES[top] in legal,
                mass,
                entropy(p),
                -np.log(float(p[played])),
            )
            rows.append((board.fullmove_number, *measures))
    rows, table = np.array(rows), evaluate(shipped, some)
    assert table.row(0)[2:] == pytest.approx((len(rows), *rows[:, 1:].mean(0)), abs=1e-4)
    expected = rows[rows[:, 0] == 12, 1:].mean(0)
    assert table.filter(move_number=12).row(0)[3:] == pytest.approx(expected, abs=1e-4)


def test_the_baseline_gives_the_commonest_reply():
    seen = Games.from_uci(["e2e4 c7c5"] * 60 + ["e2e4 e7e5"] * 30 + ["d2d4 d7d5"] * 80)
    baseline, asked = MoveFrequencies(seen), Games.from_uci(["e2e4 c7c5", "a2a3 e7e5"])
    tops = [UCI[token] for token in baseline.logits(asked).argmax(1)]
    assert tops == ["e2e4", "c7c5", "e2e4", "d7d5"]
    assert evaluate_baseline(baseline, asked)["accuracy"][0] == 0.5


def test_the_shipped_model_meets_its_targets_on_unseen_games(shipped, unseen_games):
    measures = evaluate_given(shipped, unseen_games)
    assert measures["top1_legal"] >= 0.90
    assert measures["accuracy"] >= 0.28
    assert measures["frequency_baseline"]["accuracy"] < 0.15


def test_replies_to_e4_stand_beside_their_frequency(shipped):
    played = Games.from_uci(["e2e4 c7c5", "e2e4 e7e5", "e2e4 e7e5", "d2d4 e7e6", "e2e4 a7a5"])
    replies = replies_to_e4(shipped, played)
    assert replies["legal"].all()
    assert dict(replies.head(2).select("move", "share_played").rows()) == {"e5": 0.5, "c5": 0.25}


def test_what_a_model_cannot_read_is_counted(tmp_path):
    long = "g1f3 g8f6 f3g1 f6g8 " * (MAX_PLIES // 4 + 1)
    setup = '[FEN "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"]\n\n1. Ra2 *'
    texts = [f'[Event "a"]\n\n{long} *', '[Event "b"]\n\n1. e4 e4 *', f'[Event "c"]\n{setup}']
    path = tmp_path / "games.pgn"
    path.write_text("\n\n".join(texts))
    games, left_out = readable_games(read_games(str(path)))
    assert games.lengths.tolist() == [MAX_PLIES]
    assert left_out == {"rejected_games": 1, "setup_games": 1, "moves_past_the_limit": 4}
    path.write_text("\n\n".join(texts[1:]))
    with pytest.raises(ChessinterpError, match=r"no game with moves.*game 1"):
        readable_games(read_games(str(path)))


def joined(history, line, game, ply=0):
    puzzle = {"puzzle_id": "p", "game_id": "g", "split": "audit", "themes": "mate", "ply": ply}
    puzzle |= {"start_fen": board_after(history.split()).fen(), "moves": line}
    return join_puzzles(pl.DataFrame([puzzle]), {"g": game})


def test_a_puzzle_is_aligned_by_its_position():
    line, whole = "e7e5 g1f3", "e2e4 e7e5 g1f3"
    for game in ("e2e4 e7e5 d2d4", "e2e4"):  # the game goes another way, or stops there
        assert joined("e2e4", line, game, ply=9).select("ply", "moves").rows() == [(2, whole)]
    assert joined("e2e4", line, "d2d4 e7e5").is_empty()
    repeated = "e2e4 g8f6 g1f3 f6g8 f3g1 e7e5"
    assert [joined("e2e4", line, repeated, ply)["ply"][0] for ply in (2, 6)] == [2, 6]


def test_a_puzzle_needs_every_move_and_accepts_any_mate(shipped):
    history, last = TWO_MATES.rsplit(" ", 1)
    mate = joined(history, f"{last} f3f7", history)
    long = joined("e2e4", "e7e5 g1f3 b8c6 f1b5", "e2e4")
    puzzles = Puzzles(pl.concat([mate, long]))
    assert board_after([*TWO_MATES.split(), "c4f7"]).is_checkmate()
    assert puzzles.solved(encode(["c4f7", "g1f3", "f1b5"])).tolist() == [True, True]
    assert puzzles.solved(encode(["g5f7", "g1f3", "f1c4"])).tolist() == [False, False]
    baseline = MoveFrequencies(Games.from_uci([f"{TWO_MATES} f3f7"] * 100))
    (row,) = solve_puzzles(shipped, Puzzles(mate), baseline).filter(theme="all").to_dicts()
    assert row["frequency"] == 1
    assert row["chance"] == pytest.approx(2 / len(list(board_after(TWO_MATES.split()).legal_moves)))
