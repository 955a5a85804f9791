"""The baseline for every prediction: how often each move was played, with no idea of a board."""

import numpy as np
import torch
from torch import Tensor

from chessinterp.arrays import Array, Ints
from chessinterp.gpt.tokens import MOVE_COUNT, START, Games

LAST_PLY = 200  # later moves are counted together
SMOOTHING = 50  # the shares at a ply weigh as much as this many replies


class MoveFrequencies:
    """A move's share among the replies to the last move, smoothed by its share at this ply."""

    def __init__(self, games: Games) -> None:
        by_ply = _counts(np.minimum(games.plies, LAST_PLY), games.tokens, LAST_PLY + 1)
        by_ply += 1 / MOVE_COUNT
        self._by_ply = SMOOTHING * by_ply / by_ply.sum(1, keepdims=True)
        self._by_last_move = _counts(_contexts(games), games.tokens, 2 * (START + 1))

    def logits(self, games: Games, rows: Ints | slice = slice(None)) -> Tensor:
        """[rows, MOVE_COUNT]."""
        counts = self._by_last_move[_contexts(games)[rows]]
        counts += self._by_ply[np.minimum(games.plies[rows], LAST_PLY)]
        return torch.from_numpy(counts).log()


def _contexts(games: Games) -> Ints:
    """The last move and the side to move, as one number."""
    last = np.where(games.plies > 0, np.roll(games.tokens, 1), START).astype(np.int64)
    return 2 * last + games.plies % 2


def _counts(contexts: Ints, tokens: Array, size: int) -> Array:
    flat = np.bincount(contexts * MOVE_COUNT + tokens, minlength=size * MOVE_COUNT)
    return flat.reshape(size, MOVE_COUNT).astype(np.float32)
