"""A position with the chess taken out of it, for the blind control."""

import chess

EMPTY_TOKEN = "."
# For pawn to king: the perspective's own pieces, then the opponent's. The letters avoid chess's
# initials, and their order says nothing of side or worth.
OWN_TOKENS = "WDYHTM"
THEIR_TOKENS = "JVGXLS"


def net_flip(board: chess.Board, perspective: chess.Color) -> int:
    """What to xor a square with so that the perspective is White, with its king on files e to h."""
    queenside = chess.square_file(board.king(perspective) or 0) < chess.square_file(chess.E1)
    return (0 if perspective else chess.A8) ^ (chess.H1 if queenside else 0)


def token_grid(board: chess.Board, perspective: chess.Color) -> list[list[str]]:
    """`grid[row][column]`, as the net sees the board: a8 is [0][0] and h1 is [7][7]."""
    grid = [[EMPTY_TOKEN] * 8 for _ in range(8)]
    flip = net_flip(board, perspective) ^ chess.A8
    for colour, tokens in ((perspective, OWN_TOKENS), (not perspective, THEIR_TOKENS)):
        for piece_type, token in zip(chess.PIECE_TYPES, tokens, strict=True):
            for square in chess.scan_forward(board.pieces_mask(piece_type, colour)):
                row, column = divmod(square ^ flip, 8)
                grid[row][column] = token
    return grid
