"""A file or a download as blocks of text, however it was packed and encoded."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from chessinterp.corpus.compression import DAMAGE, unpacked
from chessinterp.corpus.request import unreadable
from chessinterp.errors import ChessinterpError

BLOCK_BYTES = 1 << 19
MAX_LINE_BYTES = 1 << 16  # in a CSV file or a list of positions
LONG_LINE = f"the line has more than {MAX_LINE_BYTES:,} bytes"
_CODE_FENCE = "```"  # comes along with text that is copied from a chat or a README

# Undoes a word processor's dashes and spaces, and drops marks that joined or padded files hold.
_PLAIN_CHARACTERS = str.maketrans("–—−\xa0\u202f", "---  ", "\ufeff\x1a\0")
_PIECE_BYTES = 1 << 14
_MAX_BLOCK_BYTES = 1 << 22
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x19]")
_MAX_CONTROL_SHARE = 0.02  # of a text file; random bytes have four times as many
_ARCHIVES = {b"PK\x03\x04": "zip archive or spreadsheet", b"7z\xbc\xaf": "7z", b"Rar!": "rar"}
# UTF-32 comes first because its little-endian mark starts like UTF-16's.
_WIDE_ENCODINGS = {
    "utf-32": re.compile(rb"\xff\xfe\0\0|\0\0\xfe\xff"),
    "utf-16": re.compile(rb"\xff\xfe|\xfe\xff"),
    "utf-16-le": re.compile(rb"(?:[^\0]\0){4}"),
    "utf-16-be": re.compile(rb"(?:\0[^\0]){4}"),
}


class Source(io.RawIOBase):
    """Bytes that are read once, in order."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.size = 0  # known by the end of the first read
        self.offset = 0

    def fetch(self, count: int) -> bytes:
        """Up to `count` bytes from `offset`; none at the end."""
        raise NotImplementedError

    def discard(self) -> None:
        """The bytes have proved bad: drop any copy that was kept of them."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.fetch(len(buffer))
        buffer[: len(data)] = data
        self.offset += len(data)
        return len(data)

    def tell(self) -> int:
        return self.offset


class LocalFile(Source):
    """Opened anew for each read, so that thousands of files can be read side by side."""

    def fetch(self, count: int) -> bytes:
        try:
            with open(self.name, "rb", buffering=0) as file:  # noqa: PTH123 (a hot path)
                self.size = self.size or Path(self.name).stat().st_size
                file.seek(self.offset)
                return file.read(count)
        except OSError as error:
            raise unreadable(self.name, error) from None


@dataclass(frozen=True)
class Block:
    text: bytes  # UTF-8, or an 8-bit encoding: see `decode`
    start: float  # the share of the source that lies before this block
    end: float

    def share_at(self, offset: int) -> float:
        return self.start + (self.end - self.start) * max(offset, 0) / max(len(self.text), 1)


class TextLine(NamedTuple):
    number: int  # from 1
    share: float  # of the source, before this line
    text: str | None  # None if it is too long
    has_end: bool  # False for a last line that no line break follows


def decode(text: bytes) -> str:
    """What is not UTF-8 is taken for Windows-1252, which covers PGN's own Latin-1."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def read_blocks(source: Source, block_bytes: int = BLOCK_BYTES) -> Iterator[Block]:
    """At least one block, or an error that names the source."""
    blocks = _unpacked_blocks(source, block_bytes)
    first = next(blocks)
    for encoding, signature in _WIDE_ENCODINGS.items():
        if signature.match(first.text):
            blocks = _transcoded(chain([first], blocks), encoding)
            first = next(blocks)
            break
    first = Block(first.text.removeprefix(codecs.BOM_UTF8), first.start, first.end)
    if not first.text:
        raise ChessinterpError(f"{source.name} is empty")
    if archive := _ARCHIVES.get(first.text[:4]):
        raise ChessinterpError(f"{source.name} is a {archive} file: unpack or export it first")
    head = first.text[:_PIECE_BYTES].rstrip(b"\0")
    if len(_CONTROL_BYTE.findall(head)) > 1 + _MAX_CONTROL_SHARE * len(head) or not head:
        raise ChessinterpError(f"{source.name} is not a text file")
    yield first
    yield from blocks


def read_lines(blocks: Iterable[Block]) -> Iterator[TextLine]:
    """Lines end in LF, CRLF or CR."""
    number, rest = 0, b""
    for block in blocks:
        offset = -len(rest)
        lines = (rest + block.text).splitlines(keepends=True)
        # The last line is unfinished, or may be at the first half of a CRLF.
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        if len(rest) > MAX_LINE_BYTES + 2:
            rest = rest[: MAX_LINE_BYTES + 1] + rest[-1:]
        for line in lines:
            number += 1
            yield _text_line(number, block.share_at(offset), line)
            offset += len(line)
    if rest:
        yield _text_line(number + 1, 1.0, rest)


def _text_line(number: int, share: float, line: bytes) -> TextLine:
    content = line.rstrip(b"\r\n")
    text = decode(content) if len(content) <= MAX_LINE_BYTES else None
    if text and not (text.isascii() and text.isprintable()):
        text = text.translate(_PLAIN_CHARACTERS)
    if text and text.startswith(_CODE_FENCE):
        text = ""
    return TextLine(number, share, text, has_end=len(content) < len(line))


def _unpacked_blocks(source: Source, block_bytes: int) -> Iterator[Block]:
    # Decompressors read ahead and yield in bursts. Ending a block only where they take in more
    # keeps the shares true, and a cap relies on those to take evenly from its sources.
    file = io.BufferedReader(source, _PIECE_BYTES * 4)
    pieces: list[bytes] = []
    size = start = end = 0
    try:
        stream = unpacked(file)
        while piece := stream.read(_PIECE_BYTES):
            if size >= (block_bytes if file.tell() > end else _MAX_BLOCK_BYTES):
                yield Block(b"".join(pieces), start / source.size, end / source.size)
                pieces, size, start = [], 0, end
            pieces.append(piece)
            size, end = size + len(piece), file.tell()
    except (EOFError, *DAMAGE) as error:
        source.discard()
        cut = isinstance(error, EOFError)
        fault = "truncated: it ends in mid-stream" if cut else f"damaged: {error}"
        raise ChessinterpError(f"{source.name} is {fault}") from None
    yield Block(b"".join(pieces), start / max(source.size, 1), 1.0)


def _transcoded(blocks: Iterable[Block], encoding: str) -> Iterator[Block]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for block in blocks:
        yield Block(decoder.decode(block.text).encode(), block.start, block.end)
