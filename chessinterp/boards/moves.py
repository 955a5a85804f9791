"""Legal moves and their effect, in compiled code.

A move is an int16: from + 64 × to + 4096 × promotion, where promotion is 0 or the column of the
new piece in `Boards.bitboards` (KNIGHTS to QUEENS). Castling is the king's two-square step.
"""

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.attacks import PAWN_ATTACKS, attackers, king_is_attacked, piece_attacks
from chessinterp.boards.batch import (
    BLACK,
    CASTLING,
    CASTLING_ROOKS,
    EN_PASSANT,
    FULLMOVE_NUMBER,
    HALFMOVE_CLOCK,
    KINGS,
    KNIGHTS,
    MAX_COUNTER,
    NO_SQUARE,
    PAWNS,
    QUEENS,
    ROOKS,
    TURN,
    WHITE,
)
from chessinterp.boards.bits import BACK_RANKS, EMPTY, Bitboard, bit, lowest_square, without_lowest
from chessinterp.compiled import compiled

MAX_MOVES = 512  # legal chess stays within 218; set-up positions full of queens go higher

# The castling rights that survive a move from or to each square.
_RIGHTS_KEPT = np.full(64, 15, np.int16)
_RIGHTS_KEPT[[*CASTLING_ROOKS, chess.E1, chess.E8]] = 14, 13, 11, 7, 12, 3


def encode_move(move: chess.Move) -> int:
    return move.from_square + 64 * move.to_square + 4096 * ((move.promotion or 1) - 1)


def decode_move(move: int) -> chess.Move:
    move = int(move)
    return chess.Move(move & 63, move >> 6 & 63, (move >> 12) + 1 if move >> 12 else None)


@compiled
def piece_at(position: Array, square: int) -> int:
    """The column of the piece on a square, or -1."""
    for piece in range(WHITE):
        if position[piece] & bit(square):
            return piece
    return -1


@compiled
def _move_pieces(position: Array, white: bool, move: int) -> None:
    origin, target, promotion = move & 63, move >> 6 & 63, move >> 12
    piece = piece_at(position, origin)
    side = WHITE if white else BLACK
    cleared = bit(origin) | bit(target)
    if piece == PAWNS and (origin ^ target) & 7 and piece_at(position, target) < 0:
        cleared |= bit(target ^ 8)  # en passant
    for column in range(8):
        position[column] &= ~cleared
    position[promotion if promotion else piece] |= bit(target)
    position[side] |= bit(target)
    if piece == KINGS and abs(target - origin) == 2:
        rook = bit(origin + 3 if target > origin else origin - 4) | bit((origin + target) // 2)
        position[ROOKS] ^= rook
        position[side] ^= rook


@compiled
def _keeps_king_safe(position: Array, white: bool, move: int, scratch: Array) -> bool:
    for column in range(8):
        scratch[column] = position[column]
    _move_pieces(scratch, white, move)
    return not king_is_attacked(scratch, white)


@compiled
def play(position: Array, state: Array, move: int) -> None:
    """Play a legal move in place. The en passant square is set only if a capture is legal."""
    move = move + 0  # widens an int16, so that the callees compile once
    origin, target = move & 63, move >> 6 & 63
    white = state[TURN] == 1
    pawn_move = (position[PAWNS] & bit(origin)) != EMPTY
    capture = ((position[WHITE] | position[BLACK]) & bit(target)) != EMPTY
    _move_pieces(position, white, move)
    state[TURN] = 0 if white else 1
    state[CASTLING] &= _RIGHTS_KEPT[origin] & _RIGHTS_KEPT[target]
    clock = 0 if pawn_move or capture else state[HALFMOVE_CLOCK] + 1
    state[HALFMOVE_CLOCK] = min(clock, MAX_COUNTER)
    state[FULLMOVE_NUMBER] = min(state[FULLMOVE_NUMBER] + (0 if white else 1), MAX_COUNTER)
    state[EN_PASSANT] = NO_SQUARE
    if pawn_move and abs(target - origin) == 16:
        passed = (origin + target) // 2
        captors = PAWN_ATTACKS[1 if white else 0, passed] & position[PAWNS]
        captors &= position[BLACK if white else WHITE]
        while captors:
            reply = lowest_square(captors) + 64 * passed
            if _keeps_king_safe(position, not white, reply, np.empty(8, np.uint64)):
                state[EN_PASSANT] = passed
            captors = without_lowest(captors)


@compiled
def _pawn_targets(position: Array, state: Array, square: int) -> Bitboard:
    white = state[TURN] == 1
    occupied = position[WHITE] | position[BLACK]
    prey = position[BLACK if white else WHITE]
    if state[EN_PASSANT] != NO_SQUARE:
        prey |= bit(state[EN_PASSANT] + 0)
    step = 8 if white else -8
    pushes = bit(square + step) & ~occupied
    if pushes and square >> 3 == (1 if white else 6):
        pushes |= bit(square + 2 * step) & ~occupied
    return pushes | (PAWN_ATTACKS[1 if white else 0, square] & prey)


@compiled
def _castling_targets(position: Array, state: Array, king: int) -> Bitboard:
    white = state[TURN] == 1
    occupied = position[WHITE] | position[BLACK]
    rights = state[CASTLING] >> (0 if white else 2) & 3
    targets = EMPTY
    if rights == 0 or attackers(position, king, not white, occupied):
        return targets
    for right, step in ((1, 1), (2, -1)):
        if rights & right:
            path = bit(king + step) | bit(king + 2 * step) | (bit(king - 3) if step < 0 else EMPTY)
            if not (occupied & path or attackers(position, king + step, not white, occupied)):
                targets |= bit(king + 2 * step)
    return targets


@compiled
def legal_moves(position: Array, state: Array, moves: Array) -> int:
    """Fill `moves` (int16[MAX_MOVES]) with the legal moves, and return their number."""
    white = state[TURN] == 1
    own = position[WHITE if white else BLACK]
    occupied = position[WHITE] | position[BLACK]
    scratch = np.empty(8, np.uint64)
    count = 0
    movers = own
    while movers:
        origin = lowest_square(movers)
        movers = without_lowest(movers)
        piece = piece_at(position, origin)
        if piece == PAWNS:
            targets = _pawn_targets(position, state, origin)
        else:
            targets = piece_attacks(piece, origin, occupied) & ~own
        if piece == KINGS:
            targets |= _castling_targets(position, state, origin)
        while targets:
            target = lowest_square(targets)
            targets = without_lowest(targets)
            move = origin + 64 * target
            if not _keeps_king_safe(position, white, move, scratch):
                continue
            promotes = piece == PAWNS and (bit(target) & BACK_RANKS) != EMPTY
            for promotion in range(KNIGHTS, QUEENS + 1) if promotes else range(0, 1):
                moves[count] = move + 4096 * promotion
                count += 1
    return count
