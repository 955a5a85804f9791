"""One engine process behind a pair of pipes, with a time limit on every wait."""

import os
import selectors
import subprocess
import time
import weakref
from pathlib import Path

_READ_SIZE = 1 << 16
_MAX_REPLY = 1 << 26  # bytes; a program that writes on beyond it counts as hung
# The engine flushes a few lines at a time. Waking for each write costs as much as the evaluation,
# so we let replies gather, for less time than the engine takes to fill the pipe.
_PAUSE = 0.0005


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with process:  # closes the pipes and reaps the process
        process.kill()


class UciProcess:
    """Stopped by `close`, or when the last reference to it goes."""

    def __init__(self, path: Path, patience: float) -> None:
        process = subprocess.Popen(
            [path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        assert process.stdin is not None and process.stdout is not None
        self.pid = process.pid
        self._parent = os.getpid()
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        self._patience = patience
        self.close = weakref.finalize(self, _stop, process)
        os.set_blocking(self._input, False)

    @property
    def usable(self) -> bool:
        """False once closed, and in a forked child, whose parent still reads the same pipes."""
        return self.close.alive and self._parent == os.getpid()

    def ask(self, commands: bytes, last_line: bytes) -> bytes:
        """Send all commands without waiting for replies, and read up to `last_line`.

        If the engine dies, or is silent for longer than our patience, it is stopped, and what it
        had written until then is returned.
        """
        reply = bytearray()
        try:
            self._exchange(memoryview(commands), last_line, reply)
        except (EOFError, TimeoutError):
            self.close()
        except BaseException:
            self.close()  # or the next caller would read the rest of this reply
            raise
        return bytes(reply)

    def _exchange(self, unsent: memoryview, last_line: bytes, reply: bytearray) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._input, selectors.EVENT_WRITE)
            selector.register(self._output, selectors.EVENT_READ)
            while not reply.endswith(last_line):
                ready = [key.fd for key, _ in selector.select(self._patience)]
                if not ready or len(reply) > _MAX_REPLY:
                    raise TimeoutError
                if self._output in ready:
                    if not (data := os.read(self._output, _READ_SIZE)):
                        raise EOFError
                    reply += data
                if self._input in ready and not (unsent := self._send(unsent)):
                    selector.unregister(self._input)
                time.sleep(_PAUSE)

    def _send(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[os.write(self._input, unsent) :]
        except BrokenPipeError:
            return unsent[:0]  # the engine is dead, but its last replies can still be read
