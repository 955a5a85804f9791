"""`Boards`: many positions as two arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import chess
import numpy as np

from chessinterp.arrays import Array, Bools, Ints

# Columns of `Boards.bitboards`, in python-chess's own layout.
BITBOARD_NAMES = ("pawns", "knights", "bishops", "rooks", "queens", "kings", "white", "black")
PAWNS, KNIGHTS, BISHOPS, ROOKS, QUEENS, KINGS, WHITE, BLACK = range(8)

# Columns of `Boards.state`. TURN is 1 for White; EN_PASSANT is a square or NO_SQUARE; bit i of
# CASTLING stands for the rook on CASTLING_ROOKS[i], which is FEN's order, KQkq.
STATE_NAMES = ("turn", "castling", "en_passant", "halfmove_clock", "fullmove_number")
TURN, CASTLING, EN_PASSANT, HALFMOVE_CLOCK, FULLMOVE_NUMBER = range(5)
NO_SQUARE = -1
CASTLING_ROOKS = (chess.H1, chess.A1, chess.H8, chess.A8)
MAX_COUNTER = np.iinfo(np.int16).max

_CASTLING_MASKS = [
    sum(1 << rook for index, rook in enumerate(CASTLING_ROOKS) if rights >> index & 1)
    for rights in range(16)
]


@dataclass(frozen=True)
class Boards:
    bitboards: Array  # uint64[n, 8], C order
    state: Array  # int16[n, 5], C order

    @classmethod
    def empty(cls, size: int = 0) -> "Boards":
        return cls(np.zeros((size, 8), np.uint64), np.zeros((size, 5), np.int16))

    @classmethod
    def from_chess(cls, boards: Iterable[chess.Board]) -> "Boards":
        bitboards, state = [], []
        for board in boards:
            pieces = [getattr(board, name) for name in BITBOARD_NAMES[:WHITE]]
            bitboards.append(
                [*pieces, board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK]]
            )
            state.append(
                [
                    board.turn,
                    _CASTLING_MASKS.index(board.clean_castling_rights() & chess.BB_CORNERS),
                    board.ep_square if board.has_legal_en_passant() else NO_SQUARE,
                    min(board.halfmove_clock, MAX_COUNTER),
                    min(board.fullmove_number, MAX_COUNTER),
                ]
            )
        return cls(
            np.array(bitboards, np.uint64).reshape(-1, 8), np.array(state, np.int16).reshape(-1, 5)
        )

    @classmethod
    def concatenate(cls, batches: Sequence["Boards"]) -> "Boards":
        if not batches:
            return cls.empty()
        return cls(
            np.concatenate([batch.bitboards for batch in batches]),
            np.concatenate([batch.state for batch in batches]),
        )

    def __len__(self) -> int:
        return len(self.bitboards)

    def __getitem__(self, rows: slice | Ints | Bools | list[int]) -> "Boards":
        return Boards(
            np.ascontiguousarray(self.bitboards[rows]), np.ascontiguousarray(self.state[rows])
        )

    @property
    def white_to_move(self) -> Bools:
        return self.state[:, TURN] == 1

    @property
    def piece_counts(self) -> Ints:
        return np.bitwise_count(self.bitboards[:, WHITE] | self.bitboards[:, BLACK]).astype(np.int8)

    def colour_swapped(self) -> "Boards":
        """Ranks, colours and the turn all flipped, like `chess.Board.mirror`."""
        bitboards = self.bitboards.byteswap()
        bitboards[:, [WHITE, BLACK]] = bitboards[:, [BLACK, WHITE]]
        state = self.state.copy()
        state[:, TURN] ^= 1
        state[:, CASTLING] = (state[:, CASTLING] >> 2) | ((state[:, CASTLING] & 3) << 2)
        state[state[:, EN_PASSANT] != NO_SQUARE, EN_PASSANT] ^= 56
        return Boards(bitboards, state)

    def to_chess(self) -> Iterator[chess.Board]:
        for bitboards, state in zip(self.bitboards.tolist(), self.state.tolist(), strict=True):
            board = chess.Board(None)
            for name, bitboard in zip(BITBOARD_NAMES[:WHITE], bitboards, strict=False):
                setattr(board, name, bitboard)
            board.occupied_co = [bitboards[BLACK], bitboards[WHITE]]
            board.occupied = bitboards[WHITE] | bitboards[BLACK]
            board.turn = bool(state[TURN])
            board.castling_rights = _CASTLING_MASKS[state[CASTLING]]
            board.ep_square = None if state[EN_PASSANT] == NO_SQUARE else state[EN_PASSANT]
            board.halfmove_clock = state[HALFMOVE_CLOCK]
            board.fullmove_number = state[FULLMOVE_NUMBER]
            yield board
