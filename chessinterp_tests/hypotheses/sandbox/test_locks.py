"""Each kernel guard alone, against code that the syntax check would never have let through."""

import json
import signal
import socket
import subprocess
import sys

import pytest

from chessinterp_tests.support import require

# Tries harmless things on the test's own folder and its own loopback listener.
PROBE = """
import json, os, socket, sys
from chessinterp.hypotheses.sandbox import locks
folder, port = sys.argv[1], int(sys.argv[2])
"x".encode("idna")
attempts = {
    "read": lambda: open(folder + "/readable", "rb").close(),
    "write": lambda: open(folder + "/new", "wb").close(),
    "delete": lambda: os.unlink(folder + "/deletable"),
    "list": lambda: os.listdir(folder),
    "tcp": lambda: socket.socket().connect(("127.0.0.1", port)),
    "udp": lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"", ("127.0.0.1", port)),
    "fork": lambda: os.fork() or os._exit(0),
    "signal": lambda: os.kill(os.getpid(), 0),
    "memory": lambda: bytes(2**30),
}
def stopped(attempt):
    try:
        attempt()
    except (OSError, MemoryError):
        return True
    return False
applied = GUARD
os.write(1, json.dumps([applied, [n for n in attempts if stopped(attempts[n])]]).encode())
os._exit(0)
"""
FILES = {"read", "write", "delete", "list"}
EVERY_CALL = FILES | {"tcp", "udp", "fork", "signal"}


def probe(guard, folder):
    (folder / "readable").touch()
    (folder / "deletable").touch()
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        port = tcp.getsockname()[1]
        udp.bind(("127.0.0.1", port))
        command = [sys.executable, "-c", PROBE.replace("GUARD", guard), str(folder), str(port)]
        applied, stopped = json.loads(subprocess.check_output(command))
    return applied, set(stopped)


def test_without_a_guard_every_attempt_succeeds(tmp_path):
    assert probe("None", tmp_path) == (None, set())


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("locks.limit_resources(5)", {"read", "write", "list", "tcp", "udp", "memory"}),
        ("locks.forbid_files()", FILES),
        ("locks.forbid_system_calls()", EVERY_CALL),
        ("'seccomp' in locks.lock_down(5)", EVERY_CALL | {"memory"}),
    ],
)
def test_a_guard_stops_its_share(guard, expected, tmp_path):
    require(sys.platform == "linux", "needs Linux")
    applied, stopped = probe(guard, tmp_path)
    require(applied, f"the kernel does not offer {guard}")
    assert stopped >= expected


def test_the_cpu_limit_holds_without_the_timer():
    spin = "from chessinterp.hypotheses.sandbox import locks\nlocks.lock_down(1)\nwhile True: pass"
    ended = subprocess.run([sys.executable, "-c", spin], timeout=120)
    assert ended.returncode in (-signal.SIGKILL, -signal.SIGXCPU)
