"""The guards that the kernel enforces. Each binds the calling process for the rest of its life."""

import ctypes
import errno
import platform
import resource
import signal
import struct
import sys

from chessinterp.hypotheses.sandbox.protocol import MEMORY_BYTES

_LIBC = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None

# From linux/prctl.h, linux/landlock.h, linux/seccomp.h and linux/bpf_common.h.
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_LANDLOCK_CREATE_RULESET, _LANDLOCK_RESTRICT_SELF, _LANDLOCK_ASK_VERSION = 444, 446, 1
_LANDLOCK_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 5: 16}  # from which version, how many there are
_LANDLOCK_TCP_VERSION, _LANDLOCK_SCOPE_VERSION, _LANDLOCK_BOTH = 4, 6, 0b11
_SECCOMP_MODE_FILTER, _SECCOMP_ALLOW, _SECCOMP_REFUSE = 2, 0x7FFF_0000, 0x0005_0000 | errno.EPERM
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_BPF_LOAD, _BPF_JUMP_IF_EQUAL, _BPF_RETURN = 0x20, 0x15, 0x06
_BPF_INSTRUCTION = struct.Struct("=HBBI")  # operation, jump if true, jump if false, operand

# Per machine: its column in _SYSTEM_CALLS and its AUDIT_ARCH value.
_ARCHITECTURES = {"x86_64": (0, 0xC000_003E), "aarch64": (1, 0xC000_00B7)}
# All that computing needs: memory, the timer, the reply, and leaving.
_SYSTEM_CALLS = {
    "brk": (12, 214),
    "mmap": (9, 222),
    "mremap": (25, 216),
    "munmap": (11, 215),
    "setitimer": (38, 103),
    "write": (1, 64),
    "exit_group": (231, 94),
}
_ARCHITECTURE = _ARCHITECTURES.get(platform.machine()) if sys.maxsize > 2**32 else None


def lock_down(cpu_seconds: int) -> list[str]:
    """Apply every guard that this system has, and name those."""
    if _LIBC:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        _prctl(_PR_SET_DUMPABLE, 0)
    # Landlock needs a file descriptor, and seccomp forbids setting up the other two.
    applied = {
        "landlock": forbid_files(),
        "rlimits": limit_resources(cpu_seconds),
        "seccomp": forbid_system_calls(),
    }
    return [name for name, is_applied in applied.items() if is_applied]


def limit_resources(cpu_seconds: int) -> bool:
    """Bound time and memory, and allow no new descriptor, process or byte in a file."""
    limits = {
        resource.RLIMIT_CPU: cpu_seconds,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: 0,
        resource.RLIMIT_NOFILE: 0,
        resource.RLIMIT_NPROC: 0,
    }
    if sys.platform != "darwin":  # macOS refuses this limit
        limits[resource.RLIMIT_AS] = MEMORY_BYTES
    for kind, limit in limits.items():
        inherited = resource.getrlimit(kind)[1]
        lowest = limit if inherited == resource.RLIM_INFINITY else min(limit, inherited)
        resource.setrlimit(kind, (lowest, lowest))
    return True


def forbid_files() -> bool:
    """A Landlock ruleset without rules: no path, and on newer kernels no TCP and no signals."""
    if not _LIBC:
        return False
    version = _system_call(_LANDLOCK_CREATE_RULESET, 0, 0, _LANDLOCK_ASK_VERSION)
    if version < 1:
        return False
    file_rights = max(count for since, count in _LANDLOCK_FILE_RIGHTS.items() if since <= version)
    handled = (ctypes.c_uint64 * 3)(
        2**file_rights - 1,
        _LANDLOCK_BOTH if version >= _LANDLOCK_TCP_VERSION else 0,
        _LANDLOCK_BOTH if version >= _LANDLOCK_SCOPE_VERSION else 0,
    )
    ruleset = _system_call(
        _LANDLOCK_CREATE_RULESET, ctypes.addressof(handled), ctypes.sizeof(handled), 0
    )
    if ruleset < 0:
        return False
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    restricted = _system_call(_LANDLOCK_RESTRICT_SELF, ruleset, 0) == 0
    _LIBC.close(ruleset)
    return restricted


def forbid_system_calls() -> bool:
    """A seccomp filter under which every call outside _SYSTEM_CALLS fails with EPERM."""
    if not _LIBC or _ARCHITECTURE is None:
        return False
    column, architecture = _ARCHITECTURE
    numbers = [row[column] for row in _SYSTEM_CALLS.values()]
    # A jump counts the instructions that it skips.
    program = [
        (_BPF_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
        (_BPF_JUMP_IF_EQUAL, 0, len(numbers) + 1, architecture),
        (_BPF_LOAD, 0, 0, _NUMBER_OFFSET),
        *((_BPF_JUMP_IF_EQUAL, len(numbers) - i, 0, number) for i, number in enumerate(numbers)),
        (_BPF_RETURN, 0, 0, _SECCOMP_REFUSE),
        (_BPF_RETURN, 0, 0, _SECCOMP_ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(_BPF_INSTRUCTION.pack(*step) for step in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    return _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(header)) == 0


def _system_call(*arguments: int) -> int:
    assert _LIBC
    return _LIBC.syscall(*map(ctypes.c_long, arguments))


def _prctl(option: int, second: int, third: int = 0) -> int:
    assert _LIBC
    return _LIBC.prctl(option, *map(ctypes.c_ulong, (second, third, 0, 0)))
