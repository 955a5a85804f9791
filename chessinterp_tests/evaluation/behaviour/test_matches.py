import chess
import numpy as np
import pytest
from scipy.stats import binomtest

from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import boards_from_fens
from chessinterp.boards.moves import decode_move
from chessinterp.evaluation.behaviour.elo import elo, score_interval
from chessinterp.evaluation.behaviour.matches import Game, match_result, net_evaluator, play_games
from chessinterp.evaluation.behaviour.rules import Ending, endings, repetition_keys
from chessinterp.evaluation.behaviour.search import MATE, Player, choose_moves
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.regime import simple_eval
from chessinterp_tests.support import random_positions

NET = net_evaluator(Kernel(default_net()).trace)
SHUFFLE = ["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6", "Ng1", "Ng8"]


def after(fen, moves=()):
    board = chess.Board(fen)
    for move in moves:
        board.push_san(move)
    return board


def plain_ending(board):
    reasons = {
        Ending.CHECKMATE: board.is_checkmate,
        Ending.STALEMATE: board.is_stalemate,
        Ending.MATERIAL: board.is_insufficient_material,
        Ending.FIFTY_MOVES: board.is_fifty_moves,
        Ending.REPETITION: board.is_repetition,
    }
    return next((ending for ending, applies in reasons.items() if applies()), Ending.NONE)


def alpha_beta(board, evaluate, depth, alpha=-2 * MATE, beta=2 * MATE):
    if ending := plain_ending(board):
        return (-MATE if ending == Ending.CHECKMATE else 0), None
    if not depth:
        return int(evaluate(Boards.from_chess([board]))[0]), None
    best = None
    for move in sorted(board.legal_moves, key=lambda m: (m.from_square, m.to_square, m.promotion)):
        board.push(move)
        value = -alpha_beta(board, evaluate, depth - 1, -beta, -alpha)[0]
        board.pop()
        if value > alpha:
            alpha, best = value, move
        if alpha >= beta:
            break
    return alpha, best


def histories(boards, with_last):
    history = np.zeros((len(boards), 1 + max(len(b.move_stack) for b in boards)), np.uint64)
    for row, board in zip(history, boards, strict=True):
        replay, seen = board.root(), []
        for move in board.move_stack:
            seen.append(replay.copy())
            replay.push(move)
        seen += [replay] * with_last
        row[: len(seen)] = repetition_keys(Boards.from_chess(seen))
    return history


def test_endings_are_those_of_python_chess():
    boards = [
        *random_positions()[::7],
        after(chess.STARTING_FEN, SHUFFLE),
        after(chess.STARTING_FEN, SHUFFLE[:7]),
        after("r3k3/8/8/8/8/8/8/4K2R w Kq - 20 30", ["Rh2", "Ra7", "Rh1", "Ra8"] * 2),
        after("7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"),
        after("7k/6Q1/6K1/8/8/8/8/8 b - - 100 90"),
        after("7k/8/6K1/8/8/8/8/R7 b - - 100 90"),
        *(after(f"7k/8/{row}/8/8/8/8/K7 w - - 0 1") for row in ("N7", "Nn6", "Bb6", "B1b5", "Nb6")),
    ]
    found = endings(Boards.from_chess(boards), histories(boards, False), np.arange(len(boards)))
    assert found.tolist() == [plain_ending(board) for board in boards]
    assert set(found) == set(Ending)


@pytest.mark.parametrize("player", [Player(NET, simple_eval), Player(simple_eval, NET)])
def test_the_batched_search_chooses_as_plain_alpha_beta_does(player):
    boards = (
        [board.copy() for board in random_positions()[::230] if not plain_ending(board)]
        + [
            after("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"),  # mate in one
            after("r5k1/8/8/8/8/8/5PPP/6K1 w - - 0 1"),  # mate to be parried
            after("7k/8/6K1/8/8/8/5Q2/8 w - - 98 80"),
            after("k7/2P5/1K6/8/8/8/8/8 w - - 0 1"),  # stalemates and promotions
            *(after(chess.STARTING_FEN.replace("rnbq", "rnb1"), SHUFFLE[:n]) for n in (6, 7)),
        ]
    )
    moves, _ = choose_moves(player, Boards.from_chess(boards), histories(boards, True))
    assert [decode_move(move) for move in moves] == [
        alpha_beta(board, player.evaluate, 2)[1] for board in boards
    ]


def test_games_are_legal_and_scored_by_the_rules():
    openings = boards_from_fens([chess.STARTING_FEN, after(chess.STARTING_FEN, ["e4"]).fen()])
    self_harming = Player(lambda boards: -NET(boards), simple_eval)
    games = play_games(self_harming, Player(NET, simple_eval), openings, ply_limit=120)
    assert [(g.opening, g.plays_white) for g in games] == [(0, 1), (0, 0), (1, 1), (1, 0)]
    for game in games:
        board = chess.Board(game.fen)
        for move in game.moves.split():
            assert not plain_ending(board)
            board.push_uci(move)
        assert game.ending == (plain_ending(board).name.lower().replace("_", " "))
        expected = float(board.turn != game.plays_white) if board.is_checkmate() else 0.5
        assert game.points == expected
    assert match_result(games)["losses"] >= 3


def test_a_player_scores_a_half_against_itself_and_the_ply_limit_is_a_draw():
    player = Player(NET, simple_eval)
    games = play_games(player, player, boards_from_fens([chess.STARTING_FEN]), ply_limit=9)
    assert games[0].moves == games[1].moves and len(games[0].moves.split()) == 9
    result = match_result(games)
    assert (result["score"], result["elo"], result["unfinished"]) == (0.5, 0, 2)


def test_a_match_lost_outright_keeps_an_honest_interval():
    games = [Game(n // 2, "", bool(n % 2), 0.0, "checkmate", "") for n in range(200)]
    result = match_result(games)
    assert result["elo"] is result["elo_low"] is None
    assert result["score_high"] == pytest.approx(1 - 0.025 ** (1 / 100), rel=0.05)
    assert elo(10 / 11) == pytest.approx(400)


@pytest.mark.parametrize("wins", [0, 3, 20, 40])
def test_the_interval_of_decisive_openings_is_clopper_and_pearsons(wins):
    expected = binomtest(wins, 40).proportion_ci()
    assert score_interval((np.arange(40) < wins) * 1.0) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("chances", [(0.96, 0.02, 0, 0, 0.02), (0.2, 0.3, 0.3, 0.1, 0.1)])
def test_the_interval_covers_the_true_score(chances):
    values, generator = np.linspace(0, 1, 5), np.random.default_rng(0)
    intervals = [score_interval(generator.choice(values, 40, p=chances)) for _ in range(100)]
    assert sum(low <= values @ chances <= high for low, high in intervals) >= 93
