import chess
import numpy as np
import pytest
import torch

from chessinterp.errors import ChessinterpError
from chessinterp.gpt.inference import last_moments
from chessinterp.gpt.inspection import Inspection, read_moves
from chessinterp.gpt.interventions import board as board_experiment
from chessinterp.gpt.interventions.cases import draw_cases
from chessinterp.gpt.interventions.edits import BoardEdit, Dose, TacticEdit, controls
from chessinterp.gpt.presets import MAX_PLIES

SPANISH = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6"


@pytest.fixture(scope="module")
def cases(shipped, games):
    return draw_cases(shipped, games[:16].cut(40))


@pytest.mark.parametrize(
    ("edit", "squares", "pieces"), [("remove", 1, -1), ("add", 1, 1), ("move", 2, 0)]
)
def test_each_case_forbids_the_models_own_move(shipped, cases, edit, squares, pieces):
    own = cases[edit]
    assert len(own.games) >= 5
    assert ((own.true != own.edited).sum(1) == squares).all()
    assert ((own.edited > 0).sum(1) - (own.true > 0).sum(1) == pieces).all()
    assert own.legal.any(1).all()
    assert own.newly_legal.any() and (own.newly_legal <= own.legal).all()
    for rows, moments in last_moments(shipped, own.games):
        assert not own.legal[rows, moments.run().logits.argmax(1).numpy()].any()


@pytest.mark.parametrize("direction", ["weights", "pattern"])
def test_an_edit_reaches_its_strength_and_controls_match_its_size(
    shipped, shipped_kit, cases, direction
):
    rows, moments = next(last_moments(shipped, cases["move"].games))
    changes, stream = cases["move"].changes(rows), moments.run().streams[3]
    edit = BoardEdit(shipped_kit, changes, Dose(direction, 30, last_layer=3))
    edited = edit(3, stream)
    scores, each = shipped_kit.boards[3].scores(edited), torch.arange(len(rows))[:, None]
    margins = scores[each, changes.after, changes.squares]
    margins -= scores[each, changes.before, changes.squares]
    np.testing.assert_allclose(margins, 30, atol=0.1)
    assert edit(0, stream) is stream and edit(4, stream) is stream
    for name, control in controls(edit.sizes, shipped_kit, torch.Generator()).items():
        size = 0 if name == "none" else (edited - stream).norm(dim=1)
        np.testing.assert_allclose((control(3, stream) - stream).norm(dim=1), size, rtol=1e-3)


def test_steering_shifts_one_layer(shipped_kit):
    tactic, stream = shipped_kit.tactics["fork"], torch.zeros(2, 256)
    edit = TacticEdit(tactic, 2)
    assert torch.equal(edit(tactic.layer, stream)[1], 2 * tactic.step)
    assert edit(tactic.layer - 1, stream) is stream


def test_the_shipped_model_plays_by_its_edited_board(
    shipped, shipped_kit, unseen_games, monkeypatch
):
    monkeypatch.setattr(board_experiment, "STRENGTHS", (16.0,))
    validation, test = unseen_games[:10].cut(60), unseen_games[10:].cut(60)
    table = board_experiment.edit_boards(shipped, shipped_kit, validation, test)
    tried = table.filter(role="validation", target="all")
    assert tried.filter("chosen")["success"].item() == tried["success"].max()
    rows = table.filter("chosen", role="test", target="all")
    success = dict(rows.select("method", "success").rows())
    assert success["none"] == 0
    assert success["probe"] >= max(0.7, success["random"] + 0.3, success["random_shaped"] + 0.3)
    assert rows.filter(method="none")["damaged_squares"].item() == 0


def test_without_its_rook_the_model_no_longer_castles(shipped, shipped_kit):
    inspection = Inspection(shipped, shipped_kit, read_moves(SPANISH))
    before = inspection.report()
    assert (before["movetext"], before["reply"]) == (SPANISH, "e1g1")
    board = chess.Board(before["fen"])
    board.remove_piece_at(chess.H1)
    inspection.believe(board.board_fen(), 16)
    after = inspection.report()
    (castling,) = [move for move in after["candidates"] if move["uci"] == "e1g1"]
    assert castling["legal"] and not castling["legal_as_edited"]
    assert castling["probability"] < castling["unedited"] / 4
    assert after["candidates"][0]["legal_as_edited"]
    assert "h1" in after["layers"][0]["wrong"] and "h1" not in after["layers"][-1]["wrong"]


@pytest.mark.parametrize("pieces", ["8/8/8/8/8/8/8/8", "/".join(["QQQQpppp"] * 8)])
def test_any_belief_gets_an_answer(shipped, shipped_kit, pieces):
    inspection = Inspection(shipped, shipped_kit, read_moves("e2e4"))
    inspection.believe(pieces, 32)
    assert all(0 <= move["probability"] <= 1 for move in inspection.report()["candidates"])


def test_a_finished_game_and_a_model_without_probes(shipped):
    inspection = Inspection(shipped, None, read_moves("1. f3 e5 2. g4 Qh4#"))
    report = inspection.report()
    assert (report["ending"], report["reply"], report["layers"]) == ("checkmate", None, [])
    with pytest.raises(ChessinterpError, match="gpt probe"):
        inspection.steer("fork", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 e5 2. Ke3", "illegal move 2. Ke3"),
        ("Nf3 Nf6 Ng1 Ng8 " * (MAX_PLIES // 4), "at most 599 half-moves, and this game has 600"),
        ('[FEN "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"]\n\n1. Ra2', "standard start"),
    ],
    ids=["illegal", "long", "set-up"],
)
def test_a_bad_move_list_is_explained(text, message):
    with pytest.raises(ChessinterpError, match=message):
        read_moves(text)
