"""The worker: a small interpreter that holds no secret and forks one locked child per request.

It never runs a scorer itself, so nothing that one scorer does is seen by the next.
"""

import gc
import json
import os
import select
import signal
import sys
import time
from typing import NoReturn

from chessinterp.hypotheses.sandbox import protocol
from chessinterp.hypotheses.sandbox.calls import reply_to
from chessinterp.hypotheses.sandbox.locks import lock_down
from chessinterp.hypotheses.sandbox.scope import scorer_globals

_READ_BYTES = 2**16
_FLOAT_BYTES = 8
_MAX_FAILURE_BYTES = 4096
_STANDARD_STREAMS = 3


def serve() -> None:
    """Answer requests until the caller closes the pipe, or dies."""
    scorer_globals()
    os.environ.clear()
    gc.freeze()  # a child's collections would otherwise copy every page of the worker
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    while len(header := requests.read(protocol.REQUEST.size)) == protocol.REQUEST.size:
        head, rows, concepts = map(requests.read, protocol.REQUEST.unpack(header))
        exit_code, written = _run_child(head, rows, concepts)
        replies.write(protocol.REPLY.pack(exit_code, len(written)) + written)
        replies.flush()


def _run_child(head: bytes, rows: bytes, concepts: bytes) -> tuple[int, bytes]:
    calls = len(rows) // protocol.ROW.size
    cpu_seconds = protocol.cpu_seconds(calls)
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reader)
        _be_child(writer, cpu_seconds, head, rows, concepts)
    os.close(writer)
    wall_seconds = cpu_seconds * protocol.WALL_SECONDS_PER_CPU_SECOND
    written = _read_bounded(reader, calls * _FLOAT_BYTES + _MAX_FAILURE_BYTES, wall_seconds)
    os.close(reader)
    os.kill(child, signal.SIGKILL)  # no effect on the exit code of one that is already leaving
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), written


def _be_child(writer: int, cpu_seconds: int, head: bytes, rows: bytes, concepts: bytes) -> NoReturn:
    try:
        os.closerange(0, _STANDARD_STREAMS)
        code, names = json.loads(head)
        lock_down(cpu_seconds)
        unsent = memoryview(reply_to(code, names, rows, concepts))
        while unsent:
            unsent = unsent[os.write(writer, unsent) :]
        os._exit(0)
    finally:
        os._exit(1)


def _read_bounded(reader: int, max_bytes: int, seconds: float) -> bytes:
    deadline = time.monotonic() + seconds
    written = bytearray()
    while len(written) <= max_bytes:
        ready = select.select([reader], [], [], max(0, deadline - time.monotonic()))[0]
        if not ready or not (part := os.read(reader, _READ_BYTES)):
            break
        written += part
    return bytes(written)


if __name__ == "__main__":
    serve()
