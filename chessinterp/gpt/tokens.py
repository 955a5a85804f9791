"""One token per UCI move, and games as arrays of tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import chess
import numpy as np

from chessinterp.arrays import Array, Bools, Ints
from chessinterp.errors import ChessinterpError

PROMOTIONS = (chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN)


def _possible_moves() -> Iterable[chess.Move]:
    for origin in chess.SQUARES:
        for target in chess.SQUARES:
            files = abs(chess.square_file(origin) - chess.square_file(target))
            ranks = chess.square_rank(origin), chess.square_rank(target)
            if chess.BB_RAYS[origin][target] or chess.BB_KNIGHT_ATTACKS[origin] >> target & 1:
                yield chess.Move(origin, target)
            if files <= 1 and ranks in ((6, 7), (1, 0)):
                yield from (chess.Move(origin, target, piece) for piece in PROMOTIONS)


# Every move that some position allows. The order is part of the checkpoint format.
MOVES = tuple(_possible_moves())
MOVE_COUNT = len(MOVES)
START = MOVE_COUNT  # opens every game; it is read but never predicted
UCI = tuple(move.uci() for move in MOVES)
TOKEN_OF = {uci: token for token, uci in enumerate(UCI)}
ORIGIN = np.array([move.from_square for move in MOVES])
TARGET = np.array([move.to_square for move in MOVES])


def reflected(mask: int) -> Ints:
    """For each token, the one whose squares are XORed with `mask` (56 flips ranks, 7 files)."""
    moves = (chess.Move(m.from_square ^ mask, m.to_square ^ mask, m.promotion) for m in MOVES)
    return np.array([*(TOKEN_OF[move.uci()] for move in moves), START])


def encode(moves: Iterable[str]) -> Array:
    try:
        return np.array([TOKEN_OF[move] for move in moves], np.int16)
    except KeyError as error:
        raise ChessinterpError(f"{error.args[0]!r} is not a move in UCI notation") from None


@dataclass(frozen=True)
class Games:
    """Legal games from the standard start, end to end.

    Whatever is computed per position has one row per token: the position *before* that move.
    """

    tokens: Array  # int16[moves]
    lengths: Ints  # [games]

    @classmethod
    def of(cls, games: Sequence[Array]) -> "Games":
        tokens = np.concatenate([np.zeros(0, np.int16), *games], dtype=np.int16)
        return cls(tokens, np.array([len(game) for game in games], np.int64))

    @classmethod
    def from_uci(cls, games: Iterable[str]) -> "Games":
        """Each game is its UCI moves with spaces between them."""
        return cls.of([encode(game.split()) for game in games])

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, games: slice | Ints | Bools) -> "Games":
        return Games.of([self.game(index) for index in np.arange(len(self))[games].tolist()])

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def plies(self) -> Ints:
        """For each row, the number of moves played before it."""
        return np.arange(len(self.tokens)) - np.repeat(self.starts, self.lengths)

    def game(self, index: int) -> Array:
        return self.tokens[self.starts[index] : self.starts[index] + self.lengths[index]]

    def cut(self, plies: int) -> "Games":
        return Games(self.tokens[self.plies < plies], np.minimum(self.lengths, plies))

    def padded(self, games: Ints) -> tuple[Ints, Ints, Bools]:
        """The model's input, the row that each place predicts, and which places are not padding.

        All three are [games, longest]. The input is START and then every move but the last.
        """
        places = np.arange(self.lengths[games].max())
        real = places < self.lengths[games, None]
        rows = np.where(real, self.starts[games, None] + places, 0)
        inputs = np.where(real & (places > 0), self.tokens[rows - 1], START)
        return inputs.astype(np.int64), rows, real

    def batches(self, tokens: int, order: Ints | None = None) -> list[Ints]:
        """Groups of games of like length, each padding to about `tokens`. `order` breaks ties."""
        order = np.arange(len(self)) if order is None else order
        order = order[np.argsort(-self.lengths[order], kind="stable")]
        order = order[self.lengths[order] > 0]
        groups, start = [], 0
        while start < len(order):
            size = max(1, round(tokens / self.lengths[order[start]]))
            groups.append(order[start : start + size])
            start += size
        return groups
