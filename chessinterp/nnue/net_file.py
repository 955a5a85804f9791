"""The header of a Stockfish NNUE file, which is enough to name a net's units."""

import hashlib
import struct
from dataclasses import dataclass
from pathlib import Path

from chessinterp.errors import ChessinterpError
from chessinterp.nnue.units import FC0_WIDTH, FC1_WIDTH, Unit, units_of_width

DEFAULT_NET = Path(__file__).parent / "data" / "nn-37f18f62d772.nnue"
FILE_VERSION = 0x7AF32F20
MAX_FILE_BYTES = 256 << 20
MAX_WIDTH = 4096
_TRANSFORMER_HASH = 0x7F234CB8
_WORD = 0xFFFF_FFFF


class NetFileError(ChessinterpError):
    """A file that is not a whole net of the supported architecture."""

    def __init__(self, path: Path, reason: str):
        super().__init__(f"Cannot use {path} as a net: {reason}.")
        self.path, self.reason = path, reason

    def __reduce__(self) -> tuple[type, tuple[Path, str]]:
        return NetFileError, (self.path, self.reason)


def stack_hash(width: int) -> int:
    """The value with which the file describes the shape of a layer stack."""
    value = 0xEC42E90D ^ (2 * width)
    for outputs, activation in ((FC0_WIDTH, 0x538D24C7), (FC1_WIDTH, 0x538D24C7), (1, 0)):
        rotated = (value >> 1 | value << 31) & _WORD
        value = (((0xCC03DAE4 + outputs) ^ rotated) + activation) & _WORD
    return value


@dataclass(frozen=True)
class NetFile:
    path: Path
    sha256: str
    width: int
    body: bytes  # all that follows the feature transformer's hash

    @property
    def units(self) -> tuple[Unit, ...]:
        return units_of_width(self.width)


def open_net_file(path: Path) -> NetFile:
    try:
        with path.open("rb") as file:
            content = file.read(12)
            if len(content) < 12 or struct.unpack_from("<I", content)[0] != FILE_VERSION:
                raise NetFileError(path, "it is not an NNUE file of Stockfish 16.1 to 18")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise NetFileError(path, f"it is larger than {MAX_FILE_BYTES >> 20} MB")
            content += file.read()
    except OSError as error:
        raise NetFileError(path, str(error.strerror).lower()) from None
    _, architecture, description_length = struct.unpack_from("<III", content)
    body_start = 12 + description_length + 4
    if len(content) < body_start:
        raise NetFileError(path, "it is cut short")
    (transformer,) = struct.unpack_from("<I", content, body_start - 4)
    width = (transformer ^ _TRANSFORMER_HASH) // 2
    if not 0 < width <= MAX_WIDTH or width % 128 or architecture != transformer ^ stack_hash(width):
        raise NetFileError(path, "its architecture is not HalfKAv2_hm with 16 and 32 dense units")
    digest = hashlib.sha256(content).hexdigest()
    # Stockfish names a net after its checksum, which is the only guard on the weights.
    named = path.stem.removeprefix("nn-")
    if path.stem.startswith("nn-") and len(named) == 12 and not digest.startswith(named):
        raise NetFileError(path, f"it is damaged: its checksum starts {digest[:12]}, not {named}")
    return NetFile(path, digest, width, content[body_start:])
