"""Next-move training that can be killed at any moment and resumed."""

import hashlib
import math
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from chessinterp.arrays import Ints
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.checkpoint import Checkpoint, read_checkpoint, write_checkpoint
from chessinterp.gpt.model import IGNORED, ChessGPT
from chessinterp.gpt.optimizer import Optimizer
from chessinterp.gpt.presets import TRAINING_PLIES, Recipe
from chessinterp.gpt.tokens import Games
from chessinterp.progress import Progress, no_progress

WARMUP_STEPS = 50
WARMUP_SHARE = 0.1  # of a run too short for WARMUP_STEPS
DECAY_SHARE = 0.7  # the rates fall to zero over this last part of the run
SAVE_SECONDS = 60.0
CURVE_POINTS = 40
MIN_CURVE_STEPS = 25  # between points, so that measuring stays a small part of a short run
CURVE_GAMES = 100  # validation games behind each point of the loss curve
_ZERO_AT_START = ("attention_out.weight", "mlp_out.weight", "moves_out.own", "moves_out.parts")


def train(
    games: Games,
    validation: Games,
    recipe: Recipe,
    folder: Path,
    progress: Progress = no_progress,
    save_seconds: float = SAVE_SECONDS,
) -> Checkpoint:
    """Train on a GPU, in mixed precision, if there is one.

    The unfinished state is kept in `folder` under a name that depends on the games and the
    recipe, so the same call carries on from it and no other call does.
    """
    games, validation = games.cut(TRAINING_PLIES), validation[:CURVE_GAMES].cut(TRAINING_PLIES)
    if not len(games.tokens):
        raise ChessinterpError("there are no training games")
    steps = plan_steps(games, recipe)
    state_file = folder / f"unfinished-{run_name(games, recipe)}.safetensors"
    state = read_checkpoint(state_file) if state_file.exists() else _fresh(games, recipe)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    model, card = state.model.to(device).requires_grad_(True), state.card
    card["device"] = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    optimizer = Optimizer(model, recipe)
    optimizer.restore(state.optimizer)
    saved = time.monotonic()
    for step in range(card["steps"], len(steps)):
        started = time.monotonic()
        tokens = sum(int(games.lengths[batch].sum()) for batch in steps[step])
        model.zero_grad()
        for batch in steps[step]:
            torch.autograd.backward(_summed_loss(model, games, batch) / tokens)
        optimizer.step(_schedule(step, len(steps)))
        card.update(steps=step + 1, tokens=card["tokens"] + tokens)
        if (len(steps) - 1 - step) % max(MIN_CURVE_STEPS, len(steps) // CURVE_POINTS) == 0:
            card["curve"].append(_curve_point(model, card["tokens"], games, validation, recipe))
        card["seconds"] += time.monotonic() - started
        if time.monotonic() - saved >= save_seconds:
            write_checkpoint(Checkpoint(model, card, optimizer.state()), state_file)
            saved = time.monotonic()
        progress(step + 1, len(steps))
    state_file.unlink(missing_ok=True)
    return Checkpoint(model.cpu().requires_grad_(False), card)


def plan_steps(games: Games, recipe: Recipe) -> list[list[Ints]]:
    """For each step, its batches of games. The plan depends on nothing but the arguments."""
    generator = np.random.default_rng(recipe.seed)
    batches: list[Ints] = []
    for _ in range(min(recipe.epochs, math.ceil(recipe.max_tokens / len(games.tokens)))):
        epoch = games.batches(recipe.batch_tokens, generator.permutation(len(games)))
        batches += [epoch[index] for index in generator.permutation(len(epoch))]
    seen = np.cumsum([games.lengths[batch].sum() for batch in batches])
    batches = batches[: np.searchsorted(seen, recipe.max_tokens) + 1]
    size = recipe.batches_per_step
    return [batches[start : start + size] for start in range(0, len(batches), size)]


def run_name(games: Games, recipe: Recipe) -> str:
    """Equal for runs that give the same model."""
    digest = hashlib.sha256(repr(recipe).encode())
    digest.update(games.tokens.tobytes())
    digest.update(games.lengths.tobytes())
    return digest.hexdigest()[:16]


def _fresh(games: Games, recipe: Recipe) -> Checkpoint:
    model = ChessGPT(recipe.architecture, recipe.seed).requires_grad_(False)
    for name, parameter in model.named_parameters():
        if name.endswith(_ZERO_AT_START):  # blocks start as the identity, and all moves as equal
            parameter.zero_()
    card: dict[str, Any] = {"recipe": asdict(recipe), "games": len(games), "curve": []}
    card["parameters"] = sum(parameter.numel() for parameter in model.parameters())
    return Checkpoint(model, card | {"steps": 0, "tokens": 0, "seconds": 0.0})


def _schedule(step: int, steps: int) -> float:
    warmup = min(WARMUP_STEPS, WARMUP_SHARE * steps)
    return min(1.0, (step + 1) / warmup, (1 - step / steps) / DECAY_SHARE)


def _summed_loss(model: ChessGPT, games: Games, batch: Ints) -> torch.Tensor:
    inputs, rows, real = games.padded(batch)
    targets = np.where(real, games.tokens[rows], IGNORED).astype(np.int64)
    device = model.turn.device
    with torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda"):
        return model(torch.from_numpy(inputs).to(device), torch.from_numpy(targets).to(device))


@torch.no_grad()
def _curve_point(
    model: ChessGPT, tokens: int, games: Games, validation: Games, recipe: Recipe
) -> dict[str, float | None]:
    def mean_loss(sample: Games) -> float:
        batches = sample.batches(recipe.batch_tokens)
        return sum(float(_summed_loss(model, sample, b)) for b in batches) / len(sample.tokens)

    train_loss = mean_loss(games[:CURVE_GAMES])
    if not math.isfinite(train_loss):
        raise ChessinterpError(f"training diverged within {tokens:,} moves")
    validation_loss = mean_loss(validation) if len(validation.tokens) else None
    return {"tokens": tokens, "train_loss": train_loss, "validation_loss": validation_loss}
