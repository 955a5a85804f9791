"""The caller's workers: one for each thread that is scoring, kept for the next request."""

import atexit
import contextlib
import os
import subprocess
import sys
from collections import deque
from pathlib import Path

import chess

import chessinterp
from chessinterp.errors import ChessinterpError
from chessinterp.hypotheses.sandbox import protocol

_LOADER_VARIABLES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")  # some interpreters need them to start


class WorkerLostError(ChessinterpError):
    """The sandbox itself failed, which says nothing about the scorer."""


class _Worker:
    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise WorkerLostError("the sandbox needs Linux or macOS; on Windows, use WSL")
        roots = [str(Path(str(package.__file__)).parents[1]) for package in (chessinterp, chess)]
        environment = {name: os.environ[name] for name in _LOADER_VARIABLES if name in os.environ}
        # A fixed hash seed makes the order of a set of strings, and so a score, reproducible.
        environment |= {"PYTHONPATH": os.pathsep.join(roots), "PYTHONHASHSEED": "0"}
        self.process = subprocess.Popen(
            [sys.executable, "-S", "-P", "-m", "chessinterp.hypotheses.sandbox.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=environment,
            start_new_session=True,  # Ctrl-C is for the caller to handle
        )

    def exchange(self, parts: tuple[bytes, bytes, bytes]) -> tuple[int, bytes]:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        with contextlib.suppress(BrokenPipeError):
            requests.writelines([protocol.REQUEST.pack(*map(len, parts)), *parts])
            requests.flush()
        header = replies.read(protocol.REPLY.size)
        if len(header) < protocol.REPLY.size:
            raise WorkerLostError(f"the sandbox's worker ended with code {self.process.wait()}")
        exit_code, size = protocol.REPLY.unpack(header)
        return exit_code, replies.read(size)

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(BrokenPipeError), self.process:
            pass  # leaving the block closes the pipes and reaps the process


_idle: deque[_Worker] = deque()  # its append and pop are atomic


def exchange(parts: tuple[bytes, bytes, bytes]) -> tuple[int, bytes]:
    """Run one request in a locked child. Returns its exit code and what it wrote."""
    worker = _take_idle() or _Worker()
    try:
        reply = worker.exchange(parts)
    except BaseException:
        worker.close()
        raise
    _idle.append(worker)
    return reply


def _take_idle() -> _Worker | None:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.close()
        return worker
    return None


@atexit.register
def close_workers() -> None:
    while worker := _take_idle():
        worker.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)  # two processes must not share a pipe
