"""What the probes are asked, in two views of the same positions."""

from dataclasses import dataclass

import chess
import numpy as np
import torch
from torch import Tensor

from chessinterp.arrays import Array, Bools
from chessinterp.boards.batch import (
    CASTLING,
    EN_PASSANT,
    FULLMOVE_NUMBER,
    NO_SQUARE,
    Boards,
)
from chessinterp.gpt.replay import CONTENTS, OTHER_COLOUR, PIECE_TYPES, contents

WHITE_BLACK, MINE_THEIRS = "white_black", "mine_theirs"
SIDES = {WHITE_BLACK: ("white", "black"), MINE_THEIRS: ("my", "their")}
SQUARES = len(chess.SQUARES)
FLIP_RANKS = 56  # XOR with a square

_PIECE_NAMES = [chess.piece_name(piece) for piece in chess.PIECE_TYPES]
_PAWN_VALUES = np.array([1, 3, 3, 5, 9, 0])
_NOT_KINGS = [index for index in range(2 * PIECE_TYPES) if index % PIECE_TYPES != PIECE_TYPES - 1]


def piece_names(view: str) -> list[str]:
    """In the order of a square's contents, after the empty square."""
    return [f"{side}_{piece}" for side in SIDES[view] for piece in _PIECE_NAMES]


def flag_names(view: str) -> list[tuple[str, str]]:
    """The probe and target of each column of `Labels.flags` after the 64 squares."""
    wings = ("kingside", "queenside")
    rights = [("castling", f"{side}_{wing}") for side in SIDES[view] for wing in wings]
    return [*rights, ("en_passant", "available"), ("turn", "white_to_move")]


def amount_names(view: str) -> list[tuple[str, str]]:
    """The probe and target of each column of `Labels.amounts`."""
    counts = [("piece_count", piece_names(view)[index]) for index in _NOT_KINGS]
    return [*counts, ("material", "balance")]


def as_mover_sees(squares: Array, black_to_move: Bools) -> Array:
    """Contents [n, 64] with ranks and colours swapped where Black moves. It is its own inverse."""
    swapped = OTHER_COLOUR[squares[:, np.arange(SQUARES) ^ FLIP_RANKS]]
    return np.where(black_to_move[:, None], swapped, squares)


@dataclass(frozen=True)
class Labels:
    view: str
    squares: Tensor  # int8[n, 64], contents
    flags: Tensor  # int8[n, 64 + flag names]: each square's occupancy, then the named flags
    amounts: Tensor  # float32[n, amount names]
    move_numbers: Tensor  # [n]

    @classmethod
    def of(cls, boards: Boards, view: str) -> "Labels":
        """In mine/theirs the board is seen from the mover's side, whose pieces are "my"."""
        swapped = ~boards.white_to_move & (view == MINE_THEIRS)
        squares = as_mover_sees(contents(boards), swapped)
        rights = np.where(
            swapped, boards.colour_swapped().state[:, CASTLING], boards.state[:, CASTLING]
        )
        flags = [
            squares > 0,
            *(rights >> right & 1 for right in range(4)),
            boards.state[:, EN_PASSANT] != NO_SQUARE,
            boards.white_to_move,
        ]
        counts = np.stack([(squares == piece).sum(1) for piece in range(1, CONTENTS)], 1)
        balance = counts @ np.concatenate([_PAWN_VALUES, -_PAWN_VALUES])
        return cls(
            view,
            torch.from_numpy(squares),
            torch.from_numpy(np.column_stack(flags).astype(np.int8)),
            torch.from_numpy(np.column_stack([counts[:, _NOT_KINGS], balance]).astype(np.float32)),
            torch.from_numpy(boards.state[:, FULLMOVE_NUMBER].astype(np.int64)),
        )

    def shuffled(self) -> "Labels":
        """The same labels, each on some other position."""
        order = torch.randperm(len(self.squares), generator=torch.Generator().manual_seed(0))
        fields = self.squares, self.flags, self.amounts, self.move_numbers
        return Labels(self.view, *(field[order] for field in fields))
