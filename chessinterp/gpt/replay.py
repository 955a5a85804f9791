"""The true boards behind games of tokens. They are labels for measuring, never for training."""

import chess
import numpy as np

from chessinterp.arrays import Array, Bools
from chessinterp.boards.batch import BLACK, WHITE, Boards
from chessinterp.boards.moves import MAX_MOVES, encode_move, legal_moves, play
from chessinterp.compiled import compiled
from chessinterp.gpt.tokens import MOVE_COUNT, MOVES, Games

# A square's content: 0 is empty, 1 to 6 are White's PNBRQK and 7 to 12 are Black's.
EMPTY = 0
PIECE_TYPES = 6
CONTENTS = 1 + 2 * PIECE_TYPES
SYMBOLS = ".PNBRQKpnbrqk"
OTHER_COLOUR = np.array([SYMBOLS.index(symbol) for symbol in SYMBOLS.swapcase()], np.int8)

_MOVE_CODES = np.array([encode_move(move) for move in MOVES], np.int16)
_TOKEN_OF_CODE = np.zeros(_MOVE_CODES.max() + 1, np.int16)
_TOKEN_OF_CODE[_MOVE_CODES] = np.arange(MOVE_COUNT)


@compiled
def _replay(codes: Array, plies: Array, bitboards: Array, states: Array) -> None:
    """Every row starts as the opening position; each later one follows from the row before."""
    for row in range(1, len(codes)):
        if plies[row]:
            for column in range(bitboards.shape[1]):
                bitboards[row, column] = bitboards[row - 1, column]
            for column in range(states.shape[1]):
                states[row, column] = states[row - 1, column]
            play(bitboards[row], states[row], codes[row - 1])


@compiled
def _mark_legal(bitboards: Array, states: Array, token_of_code: Array, legal: Array) -> None:
    moves = np.empty(MAX_MOVES, np.int16)
    for row in range(len(bitboards)):
        for index in range(legal_moves(bitboards[row], states[row], moves)):
            legal[row, token_of_code[moves[index]]] = True


def replay(games: Games) -> Boards:
    """The position before each move."""
    boards = Boards.from_chess([chess.Board()])[np.zeros(len(games.tokens), np.int64)]
    _replay(_MOVE_CODES[games.tokens], games.plies, boards.bitboards, boards.state)
    return boards


def legal_tokens(boards: Boards) -> Bools:
    """bool[positions, MOVE_COUNT]."""
    legal = np.zeros((len(boards), MOVE_COUNT), np.bool_)
    _mark_legal(boards.bitboards, boards.state, _TOKEN_OF_CODE, legal)
    return legal


def contents(boards: Boards) -> Array:
    """int8[positions, 64]: what stands on each square."""
    as_bytes = boards.bitboards.view(np.uint8).reshape(len(boards), 8, 8)
    planes = np.unpackbits(as_bytes, axis=2, bitorder="little").view(np.int8)  # [n, column, 64]
    squares = planes[:, BLACK] * np.int8(PIECE_TYPES)
    for piece in range(WHITE):
        squares += planes[:, piece] * np.int8(piece + 1)
    return squares


def placement(squares: Array) -> str:
    """The first field of a FEN, for the contents of 64 squares. They need not be a position."""
    board = chess.BaseBoard(None)
    for square in np.flatnonzero(squares).tolist():
        board.set_piece_at(square, chess.Piece.from_symbol(SYMBOLS[squares[square]]))
    return board.board_fen()
