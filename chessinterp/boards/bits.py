"""Bitboards in compiled code. Bit 0 is a1, bit 7 is h1 and bit 63 is h8.

numba turns `uint64 op int64` into a float or a signed integer, so every constant that meets a
bitboard must be a `np.uint64`.
"""

from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.extending import intrinsic

from chessinterp.compiled import compiled

# A uint64 inside compiled code, where NumPy's scalar stubs do not describe the operators.
Bitboard: TypeAlias = Any

EMPTY = np.uint64(0)
ONE = np.uint64(1)
FULL = np.uint64(0xFFFF_FFFF_FFFF_FFFF)
FILES = np.array([0x0101_0101_0101_0101 << file for file in range(8)], dtype=np.uint64)
RANKS = np.array([0xFF << (8 * rank) for rank in range(8)], dtype=np.uint64)
FILE_A, FILE_H = FILES[0], FILES[7]
BACK_RANKS = RANKS[0] | RANKS[7]


def _llvm_operation(method: str, result: Any, *flags: bool) -> Any:
    """One LLVM instruction on a uint64, callable from compiled code only."""

    def typed(_context: Any, _bitboard: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            constants = [context.get_constant(types.boolean, flag) for flag in flags]
            return getattr(builder, method)(arguments[0], *constants)

        return result(types.uint64), generate

    return intrinsic(typed)


popcount = _llvm_operation("ctpop", types.int64)
lowest_square = _llvm_operation("cttz", types.int64, False)  # 64 for an empty bitboard
flip_ranks = _llvm_operation("bswap", types.uint64)
_leading_zeros = _llvm_operation("ctlz", types.int64, False)
_rotate_half_turn = _llvm_operation("bitreverse", types.uint64)


@compiled
def highest_square(bitboard: Bitboard) -> int:
    return 63 - _leading_zeros(bitboard)


@compiled
def flip_files(bitboard: Bitboard) -> Bitboard:
    return flip_ranks(_rotate_half_turn(bitboard))


@compiled
def bit(square: int) -> Bitboard:
    return ONE << np.uint64(square)


@compiled
def without_lowest(bitboard: Bitboard) -> Bitboard:
    return bitboard & (bitboard - ONE)


@compiled
def nth_square(bitboard: Bitboard, index: int) -> int:
    for _ in range(index):
        bitboard = without_lowest(bitboard)
    return lowest_square(bitboard)
