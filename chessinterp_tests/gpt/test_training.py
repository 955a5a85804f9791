from dataclasses import replace

import pytest
import torch
from safetensors.torch import save_file

from chessinterp.errors import ChessinterpError
from chessinterp.gpt import checkpoint
from chessinterp.gpt.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from chessinterp.gpt.inference import last_moments, predictions
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.optimizer import orthogonalised
from chessinterp.gpt.presets import MAX_PLIES, PRESETS, SHIPPED_CHECKPOINT
from chessinterp.gpt.tokens import MOVE_COUNT, Games
from chessinterp.gpt.training import plan_steps, train


def logits_of(model, game):
    return next(predictions(model, Games.of([game])))[1]


def test_a_prediction_depends_only_on_earlier_moves(random_model, games):
    game = games.game(0)[:20]
    changed = game.copy()
    changed[10] = (changed[10] + 1) % MOVE_COUNT
    first, second = logits_of(random_model, game), logits_of(random_model, changed)
    assert torch.equal(first[:11], second[:11])
    assert not torch.allclose(first[11:], second[11:])


def test_the_training_loss_is_that_of_the_moves_on_the_real_board(random_model, games):
    one = games[:1]
    inputs, played = torch.from_numpy(one.padded([0])[0]), torch.from_numpy(one.tokens).long()
    expected = torch.nn.functional.cross_entropy(logits_of(random_model, one.tokens), played)
    assert random_model(inputs, played[None]) / len(played) == pytest.approx(float(expected))


def test_rereading_one_position_equals_reading_the_game(random_model, games):
    some = Games.of([games.game(index)[: 1 + 7 * index] for index in range(6)])
    for batch, moments in last_moments(random_model, some):
        moments.run(lambda layer, stream: stream + 1)  # must leave nothing behind
        expected = torch.stack([logits_of(random_model, some.game(index))[-1] for index in batch])
        torch.testing.assert_close(moments.run().logits, expected, atol=1e-4, rtol=0)


def test_the_longest_game_can_be_read(shipped):
    shuffle = Games.from_uci(["g1f3 g8f6 f3g1 f6g8 " * (MAX_PLIES // 4)])
    assert logits_of(shipped, shuffle.tokens).isfinite().all()


def test_the_full_preset_has_about_88_million_parameters():
    size = PRESETS["full"].architecture
    counts = [
        sum(map(torch.numel, ChessGPT(replace(size, layers=layers)).parameters()))
        for layers in (0, 1)
    ]
    assert counts[0] + size.layers * (counts[1] - counts[0]) == pytest.approx(88e6, rel=0.02)


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_updates_are_nearly_orthogonal(shape):
    matrices = torch.randn(3, *shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    torch.testing.assert_close(values, torch.eye(16).expand(3, -1, -1), atol=0.35, rtol=0)


def test_training_stops_at_the_first_limit(games, recipe):
    def tokens(**limits):
        steps = plan_steps(games, replace(recipe, **limits))
        return sum(games.lengths[batch].sum() for step in steps for batch in step)

    assert tokens(epochs=2, max_tokens=10**9) == 2 * len(games.tokens)
    assert 5000 <= tokens(max_tokens=5000) < 5000 + 2 * recipe.batch_tokens


def test_a_killed_run_resumes_and_gives_the_same_model(games, recipe, tmp_path):
    def killed(done, total):
        if done == 3:
            raise KeyboardInterrupt

    arguments = games[:100], games[100:110], recipe
    whole = train(*arguments, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(*arguments, tmp_path, killed, save_seconds=0)
    steps = []
    resumed = train(*arguments, tmp_path, lambda done, total: steps.append(done))
    assert steps[0] == 4
    for name, weights in whole.model.state_dict().items():
        assert torch.equal(weights, resumed.model.state_dict()[name]), name
    assert resumed.card["curve"] == whole.card["curve"]
    uniform = torch.tensor(float(MOVE_COUNT)).log()
    assert whole.card["curve"][-1]["validation_loss"] < uniform - 0.2
    assert not list(tmp_path.glob("*.safetensors"))


def test_a_checkpoint_reads_back_or_says_what_is_wrong(random_model, tmp_path, monkeypatch):
    path = tmp_path / "model.safetensors"
    write_checkpoint(Checkpoint(random_model, {"tokens": 5}), path)
    read = read_checkpoint(path)
    assert read.card == {"tokens": 5}
    assert torch.equal(read.model.clock, random_model.clock.half().float())
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "FORMAT_VERSION", 0)
        with pytest.raises(ChessinterpError, match="has format 1"):
            read_checkpoint(path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ChessinterpError, match="cannot read"):
        read_checkpoint(path)
    save_file({"weights": torch.zeros(1)}, path)
    with pytest.raises(ChessinterpError, match="not a ChessGPT checkpoint"):
        read_checkpoint(path)


def test_the_shipped_model_is_the_small_preset_within_ten_megabytes(shipped):
    assert shipped.size == PRESETS["small"].architecture
    assert SHIPPED_CHECKPOINT.stat().st_size <= 10_000_000
