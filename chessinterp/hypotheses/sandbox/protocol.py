"""What passes between the caller, the worker and the locked child, and the child's limits.

A child's reply is raw floats or plain text. Nothing that it writes is unpickled or evaluated.
"""

import struct

MEMORY_BYTES = 512 * 2**20
BLOCK_CALLS = 500
BLOCK_CPU_SECONDS = 2  # for the top-level code, and again for each block of calls
WALL_SECONDS_PER_CPU_SECOND = 30  # only for a child that waits, so a busy machine must fit in it
MAX_MESSAGE_CHARACTERS = 300

# A request is this header, JSON [source, concept names], rows, then float32[rows, names].
REQUEST = struct.Struct("=3Q")  # the bytes in each of the three parts
# Eight bitboards and the castling rooks, then turn, en passant square, two clocks, perspective.
ROW = struct.Struct("=9Q5q")

# A reply is this header and what the child wrote: VALUES and float64[rows], or FAILURE, a row
# number and a message.
REPLY = struct.Struct("=qQ")  # the child's exit code (minus a signal's number), bytes written
VALUES, FAILURE = b"V", b"F"
FAILED_ROW = struct.Struct("=q")
NO_ROW = -1


def cpu_seconds(calls: int) -> int:
    """The most that a child can use while keeping within the limit on each block."""
    return BLOCK_CPU_SECONDS * (2 + calls // BLOCK_CALLS)
