"""Training speed of a ChessGPT preset on one CPU thread, and how long its whole budget would take.

python benchmarks/chessgpt.py [small | full | tiny] [--games GAMES.pgn.zst] [--steps N]

The steps are real ones, optimiser included. The first and last are not timed.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

os.environ["CUDA_VISIBLE_DEVICES"] = ""

import numpy as np
import torch

from chessinterp.corpus.games import read_games
from chessinterp.corpus.request import BUNDLED_GAMES
from chessinterp.gpt.given_games import readable_games
from chessinterp.gpt.presets import PRESETS, TRAINING_PLIES
from chessinterp.gpt.training import plan_steps, train

GAMES = 3000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", nargs="?", choices=PRESETS, default="small")
    parser.add_argument("--games", default=str(BUNDLED_GAMES))
    parser.add_argument("--steps", type=int, default=10)
    parser.add_argument("--batch-tokens", type=int, help="in place of the preset's")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    preset = PRESETS[arguments.preset]
    batch = arguments.batch_tokens or preset.batch_tokens
    budget = int((arguments.steps + 1.5) * batch * preset.batches_per_step)
    recipe = replace(preset, batch_tokens=batch, max_tokens=budget)
    games = readable_games(islice(read_games(arguments.games), GAMES))[0].cut(TRAINING_PLIES)
    clock = []
    with tempfile.TemporaryDirectory() as folder:
        card = train(
            games, games[:0], recipe, Path(folder), lambda *_: clock.append(time.process_time())
        ).card
    tokens = [games.lengths[np.concatenate(step)].sum() for step in plan_steps(games, recipe)]
    rate = sum(tokens[1:-1]) / (clock[-2] - clock[0])
    print(f"{arguments.preset}: {card['parameters']:,} parameters, {card['steps']} steps")
    print(f"loss {card['curve'][-1]['train_loss']:.2f} nats; guessing gives 7.58")
    print(f"{rate:,.0f} moves per CPU-second")
    print(
        f"{preset.max_tokens:,} moves would take {preset.max_tokens / rate / 60:,.0f} CPU-minutes"
    )


if __name__ == "__main__":
    main()
