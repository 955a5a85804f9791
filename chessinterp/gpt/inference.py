"""Running a model over many games, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from chessinterp.arrays import Ints
from chessinterp.gpt.model import ChessGPT, Edit, Reading
from chessinterp.gpt.tokens import Games

BATCH_TOKENS = 2048


def no_edit(layer: int, stream: Tensor) -> Tensor:
    return stream


def predictions(model: ChessGPT, games: Games) -> Iterator[tuple[Games, Tensor]]:
    """Some of the games, and the logits of each of their moves, until all have been given."""
    for batch in games.batches(BATCH_TOKENS):
        inputs, _, real = games.padded(batch)
        with torch.no_grad():
            stream = model.read(torch.from_numpy(inputs)).streams[-1][torch.from_numpy(real)]
            logits = model.logits(stream, torch.from_numpy(real.nonzero()[1]))
        yield games[batch], logits


@torch.no_grad()
def streams_at(model: ChessGPT, games: Games, rows: Ints) -> Tensor:
    """Every layer's residual stream at some distinct rows: float16[layers + 1, rows, width]."""
    slots = np.full(len(games.tokens), -1)
    slots[rows] = np.arange(len(rows))
    streams = torch.empty(model.size.layers + 1, len(rows), model.size.width, dtype=torch.float16)
    for batch in games.batches(BATCH_TOKENS):
        inputs, batch_rows, real = games.padded(batch)
        wanted = real & (slots[batch_rows] >= 0)
        for layer, stream in enumerate(model.read(torch.from_numpy(inputs)).streams):
            streams[layer, slots[batch_rows[wanted]]] = stream[torch.from_numpy(wanted)].half()
    return streams


@dataclass(frozen=True)
class Outcome:
    streams: list[Tensor]  # per layer, [n, width]
    logits: Tensor  # [n, MOVE_COUNT]


@dataclass(frozen=True)
class Moments:
    """One position in each of some games, read once and ready to be run again under any edit."""

    model: ChessGPT
    reading: Reading
    places: Tensor

    @torch.no_grad()
    def run(self, edit: Edit = no_edit) -> Outcome:
        streams = self.model.reread(self.reading, self.places, edit)
        return Outcome(streams, self.model.logits(streams[-1], self.places))


def last_moments(model: ChessGPT, games: Games) -> Iterator[tuple[Ints, Moments]]:
    """The position before each game's last move, which the model is not shown."""
    for batch in games.batches(2 * BATCH_TOKENS):
        with torch.no_grad():
            reading = model.read(torch.from_numpy(games.padded(batch)[0]))
        yield batch, Moments(model, reading, torch.from_numpy(games.lengths[batch] - 1))
