import chess
import numpy as np
import polars as pl
import pytest
import torch
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score

from chessinterp.gpt.inference import streams_at
from chessinterp.gpt.probes.kit import read_kit, write_kit
from chessinterp.gpt.probes.labels import SIDES, Labels, amount_names, flag_names
from chessinterp.gpt.probes.linear import Whitened
from chessinterp.gpt.probes.scoring import score_board, score_flags, side_by_side
from chessinterp.gpt.replay import contents, placement, replay
from chessinterp_tests.gpt.examples import boards_of, random_games


@pytest.fixture(scope="module")
def features():
    """Far from the origin and of very different scales, like a residual stream."""
    generator = torch.Generator().manual_seed(0)
    hidden = torch.randn(4000, 6, generator=generator)
    mixing = torch.randn(6, 6, generator=generator) * torch.logspace(0, 1, 6)
    return hidden + 0.3 * torch.randn(4000, 6, generator=generator), hidden @ mixing + 50


def test_classifiers_do_as_well_as_scikit_learn(features):
    hidden, stream = features
    labels = torch.stack([hidden[:, :3].argmax(1), (hidden[:, 3] > 1).long()], 1)
    said = Whitened(stream[:3000]).classifier(labels[:3000], 3).predict(stream[3000:])
    for column in range(2):
        reference = LogisticRegression(solver="newton-cholesky")
        reference.fit(stream[:3000].double(), labels[:3000, column])
        accuracy = (said[:, column] == labels[3000:, column]).float().mean()
        assert accuracy > reference.score(stream[3000:], labels[3000:, column]) - 0.02


def test_ridge_equals_scikit_learn(features):
    hidden, stream = features
    said = Whitened(stream, floor=0.3).ridge(hidden).scores(stream)[:, 0]
    penalty = 0.3 * float(stream.var(0).mean()) * len(stream)
    expected = Ridge(penalty).fit(stream.double(), hidden).predict(stream)
    np.testing.assert_allclose(said, expected, atol=2e-3)


@pytest.mark.parametrize("view", SIDES)
def test_labels_agree_with_python_chess(view):
    games = random_games()
    labels, (first, second) = Labels.of(replay(games), view), SIDES[view]
    for row, real in list(enumerate(boards_of(games)))[::3]:
        board = real.mirror() if view == "mine_theirs" and not real.turn else real
        assert placement(labels.squares[row].numpy()) == board.board_fen()
        assert labels.flags[row, :64].tolist() == chess.SquareSet(board.occupied).tolist()
        flags = dict(zip(flag_names(view), labels.flags[row, 64:].tolist(), strict=True))
        assert flags["turn", "white_to_move"] == real.turn
        assert flags["en_passant", "available"] == board.has_legal_en_passant()
        assert flags["castling", f"{first}_kingside"] == board.has_kingside_castling_rights(True)
        assert flags["castling", f"{second}_queenside"] == board.has_queenside_castling_rights(
            False
        )
        amounts = dict(zip(amount_names(view), labels.amounts[row].tolist(), strict=True))
        assert amounts["piece_count", f"{second}_rook"] == len(board.pieces(chess.ROOK, False))
        values = dict(zip("PNBRQpnbrq", [1, 3, 3, 5, 9, -1, -3, -3, -5, -9], strict=True))
        assert amounts["material", "balance"] == sum(values.get(c, 0) for c in board.board_fen())


def test_scores_agree_with_scikit_learn(games):
    labels, generator = Labels.of(replay(games[:5]), "white_black"), np.random.default_rng(0)
    truth, flags = labels.squares.numpy(), labels.flags.numpy()
    said = np.where(generator.random(truth.shape) < 0.02, 0, truth)
    margins = flags - 0.5 + generator.normal(size=flags.shape)
    results = [*score_board(said, labels), *score_flags(margins, labels)]
    scores = {result[:3]: result.score for result in results}
    assert scores["board", "all", "whole_board"] == np.mean((said == truth).all(1))
    expected = f1_score(truth.ravel() == 7, said.ravel() == 7)
    assert scores["piece_location", "black_pawn", "f1"] == pytest.approx(expected)
    expected = balanced_accuracy_score(flags[:, chess.E4], margins[:, chess.E4] > 0)
    assert scores["occupancy", "e4", "balanced_accuracy"] == pytest.approx(expected)
    expected = roc_auc_score(flags[:, -1], margins[:, -1])
    assert scores["turn", "white_to_move", "auc"] == pytest.approx(expected)


def test_layers_are_chosen_on_validation_games():
    scores = {
        ("model", "validation"): [0.1, 0.9, np.nan],
        ("model", "test"): [0.5, 0.6, 0.7],
        ("untrained", "validation"): [0.4, 0.1, 0.1],
        ("untrained", "test"): [0.2, 0.3, 0.4],
    }
    rows = [("p", *key, 9, *each) for key, own in scores.items() for each in enumerate(own)]
    columns = "probe", "subject", "role", "samples", "layer", "score"
    table = side_by_side(pl.DataFrame(rows, columns, orient="row"), ["probe"]).filter("chosen")
    assert table.select("layer", "value", "untrained", "untrained_best").rows() == [
        (1, 0.6, 0.3, 0.2)
    ]


def test_the_shipped_probes_read_unseen_boards(shipped, shipped_kit, unseen_games, tmp_path):
    games = unseen_games[:20]
    write_kit(shipped_kit, tmp_path / "kit")
    kit, boards = read_kit(tmp_path / "kit"), replay(games)
    stream = streams_at(shipped, games, np.arange(len(boards)))[kit.best_layer]
    believed = kit.believed(kit.best_layer, stream, ~boards.white_to_move)
    assert (believed == contents(boards)).mean() >= 0.88
    assert kit.tactics.keys() >= {"fork", "pin", "skewer"}
