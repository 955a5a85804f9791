"""A position with the chess taken out of it, for the blind control."""

import chess

EMPTY_TOKEN = "."
# For pawn to king: the perspective's own pieces, then the opponent's. The letters avoid chess's
# initials, and their order says nothing of side or worth.
OWN_TOKENS = "WDYHTM"
THEIR_TOKENS = "JVGXLS"


def token_grid(board: chess.Board, perspective: chess.Color) -> list[list[str]]:
    """`grid[row][column]`, with the perspective's first rank as row 7 and file a as column 0."""
    grid = [[EMPTY_TOKEN] * 8 for _ in range(8)]
    flip = 7 if perspective == chess.WHITE else 0
    for colour, tokens in ((perspective, OWN_TOKENS), (not perspective, THEIR_TOKENS)):
        for piece_type, token in zip(chess.PIECE_TYPES, tokens, strict=True):
            for square in chess.scan_forward(board.pieces_mask(piece_type, colour)):
                grid[square >> 3 ^ flip][square & 7] = token
    return grid
