"""Compressed files, known by their first bytes and unpacked as a stream."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from typing import IO, Any, cast

import zstandard

MAGIC_BYTES = 6
DAMAGE = (OSError, zlib.error, lzma.LZMAError, zstandard.ZstdError)  # truncation is an EOFError

# A frame, or a skippable frame such as every Lichess dump starts with.
_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_ZSTD_MAX_WINDOW = 1 << 31  # what `zstd --long=31` writes
# The decompressor returns all that its input yields, and a byte can yield 32,768.
_ZSTD_INPUT_BYTES = 1024


def unpacked(file: "io.BufferedReader[Any]") -> IO[bytes]:
    magic = file.peek(MAGIC_BYTES)
    if _ZSTD_MAGIC.match(magic):
        return io.BufferedReader(_ZstdFrames(file))
    if magic.startswith(b"\x1f\x8b"):
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if magic.startswith(b"BZh"):
        return bz2.BZ2File(file)
    if magic.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(file)
    return file


class _ZstdFrames(io.RawIOBase):
    """Any number of frames. zstandard's own stream reader takes a cut-off frame for the end."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decompressor = zstandard.ZstdDecompressor(max_window_size=_ZSTD_MAX_WINDOW)
        self._frame: zstandard.ZstdDecompressionObj | None = None
        self._input = b""
        self._output = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._output:
            packed = self._input or self._file.read(_ZSTD_INPUT_BYTES)
            if not packed:
                if self._frame is not None:
                    raise EOFError
                return 0
            frame = self._frame or self._decompressor.decompressobj()
            self._output = memoryview(frame.decompress(packed))
            self._frame, self._input = (None, frame.unused_data) if frame.eof else (frame, b"")
        size = min(len(buffer), len(self._output))
        buffer[:size] = self._output[:size]
        self._output = self._output[size:]
        return size
