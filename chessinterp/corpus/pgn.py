"""Games from PGN text."""

import codecs
import re
from collections.abc import Generator, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import chess
import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.batch import Boards
from chessinterp.boards.fen import FenError, parse_fen
from chessinterp.corpus import pgn_scanner as scanner
from chessinterp.corpus.notation import STANDARD_START, replay
from chessinterp.corpus.pgn_scanner import MAX_NESTING, MAX_PLIES, scan_game
from chessinterp.corpus.records import Game, RecordError, Rejection, hashed_id, lichess_id
from chessinterp.corpus.text import Block, decode
from chessinterp.errors import ChessinterpError

MAX_GAME_BYTES = 1 << 20
MAX_TAG_BYTES = 1 << 14  # all of a game's tags together

_FAULTS = {
    scanner.OPEN_COMMENT: "a comment is never closed",
    scanner.OPEN_VARIATION: "a variation is never closed",
    scanner.TOO_DEEP: f"variations are nested more than {MAX_NESTING} deep",
    scanner.TOO_LONG: f"the game has more than {MAX_PLIES:,} half-moves",
}
_TOO_BIG = f"the game has more than {MAX_GAME_BYTES:,} bytes of text"
_STANDARD_CHESS = ("", "?", "standard", "chess", "classical", "normal", "from position")
_GAME_START = b'[Event "'
_PLAIN_LAYOUT = re.compile(r'(?:\[\w+ "\]\s*)+')
_TAG_LAYOUTS = 512
# Stray quotes, typeset quotes, a last backslash and spaces inside the brackets.
_ODD_TAG = re.compile(
    r'\[\s*(\w[\w+#=:-]*)\s*["“”]([^\r\n]{0,2048}?)["“”]\s*\](?=[ \t]*(?:[\r\n\[]|$))'
)
_ESCAPE = re.compile(r'\\(["\\])')
_ID_TAGS = ("Site", "LichessURL", "Link")
_LICHESS_ID = re.compile(r"[A-Za-z0-9]{8}")


class _Scan(NamedTuple):
    tags_start: int
    tags_end: int
    end: int
    ending: int
    fault: int
    word_count: int


class PgnReader:
    """Yields each game or rejection, after the share of the source that lies before it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._words = np.empty((MAX_PLIES, 2), np.int64)
        self._count = 0
        self._had_result = False
        self.found_tags = False

    def read(self, blocks: Iterable[Block]) -> Iterator[tuple[float, Game | Rejection]]:
        rest, skipping, block = b"", False, Block(b"", 0.0, 0.0)
        for block in blocks:
            text = _without_invisible_marks(rest + block.text)
            if skipping:
                found = text.find(_GAME_START)
                text, skipping = text[found if found >= 0 else -len(_GAME_START) :], found < 0
            used = 0 if skipping else (yield from self._games(text, block, is_last=False))
            rest = text[used:]
            if len(rest) > MAX_GAME_BYTES:
                self._count += 1
                yield block.end, Rejection(self._count, _TOO_BIG)
                rest, skipping = rest[-len(_GAME_START) :], True
        if not skipping:
            yield from self._games(rest, block, is_last=True)

    def read_movetext(self, tags: dict[str, str], movetext: bytes) -> Game | Rejection:
        """The next game, where its tags are known already."""
        self._count += 1
        array = np.frombuffer(movetext, np.uint8)
        return self._record(tags, array, _Scan(*scan_game(array, 0, self._words)))

    def _games(
        self, text: bytes, block: Block, is_last: bool
    ) -> Generator[tuple[float, Game | Rejection], None, int]:
        """The whole games in `text`, which ends where `block` does. Returns the bytes used."""
        array, at = np.frombuffer(text, np.uint8), 0
        while at < len(text):
            scan = _Scan(*scan_game(array, at, self._words))
            if scan.end == len(text) and not is_last:
                break
            share, at = block.share_at(at - len(text) + len(block.text)), scan.end
            has_tags = scan.tags_end > scan.tags_start
            if at == len(text):
                self._check_ending(text, scan, has_tags)
            if has_tags or scan.word_count or scan.fault:
                self._count += 1
                self._had_result = scan.ending == scanner.RESULT
                tags_end = min(scan.tags_end, scan.tags_start + MAX_TAG_BYTES)
                tags = _parse_tags(decode(text[scan.tags_start : tags_end]))
                self.found_tags |= bool(tags)
                yield share, self._record(tags, array, scan)
        return at

    def _check_ending(self, text: bytes, scan: _Scan, has_tags: bool) -> None:
        """A last game may lack its result, but not in mid-line when the one before it had one."""
        if scan.ending == scanner.RESULT or text.endswith((b"\n", b"\r")):
            return
        is_open = scan.fault in (scanner.OPEN_COMMENT, scanner.OPEN_VARIATION)
        if is_open or scan.ending == scanner.CUT_TAG or (has_tags and self._had_result):
            raise ChessinterpError(f"{self._name} is truncated: it ends in game {self._count + 1}")

    def _record(self, tags: dict[str, str], array: Array, scan: _Scan) -> Game | Rejection:
        if scan.end - scan.tags_start > MAX_GAME_BYTES:
            return Rejection(self._count, _TOO_BIG)
        if scan.tags_end - scan.tags_start > MAX_TAG_BYTES:
            return Rejection(self._count, f"the tags have more than {MAX_TAG_BYTES:,} bytes")
        try:
            if scan.fault:
                raise RecordError(_FAULTS[scan.fault])
            start, start_fen = _start(tags)
            boards, codes = replay(start, array, self._words[: scan.word_count])
            if not tags and not len(codes):
                raise RecordError("text that has neither tags nor moves")
        except RecordError as error:
            return Rejection(self._count, str(error))
        return Game(_game_id(tags, start_fen, codes), boards, codes, self._count, tags, start_fen)


def _game_id(tags: dict[str, str], start_fen: str | None, codes: Array) -> str:
    for tag in _ID_TAGS:
        if found := lichess_id(tags.get(tag, "")):
            return found
    if _LICHESS_ID.fullmatch(tags.get("GameId", "")) and not tags["GameId"].isdigit():
        return tags["GameId"]
    # Games without moves would all be one game, so their tags tell them apart.
    moves = codes.astype("<i2").tobytes() or repr(sorted(tags.items())).encode()
    return hashed_id((start_fen or "").encode() + moves)


def _without_invisible_marks(text: bytes) -> bytes:
    """Web pages bring no-break spaces, and joined files a byte order mark before each part."""
    for mark in ("\xa0".encode(), codecs.BOM_UTF8):
        if mark[0] in text:  # a single byte is found much faster
            text = text.replace(mark, b" ")
    return text


def _parse_tags(text: str) -> dict[str, str]:
    pieces = text.split('"')
    if "\\" not in text and (names := _plain_tag_names('"'.join(pieces[::2]))):
        return dict(zip(names, pieces[1::2], strict=False))
    return {name: _ESCAPE.sub(r"\1", value) for name, value in _ODD_TAG.findall(text)}


@lru_cache(maxsize=_TAG_LAYOUTS)
def _plain_tag_names(layout: str) -> list[str]:
    """The names in well-formed tags whose values were cut out. A file has few such layouts."""
    return re.findall(r"\w+", layout) if _PLAIN_LAYOUT.fullmatch(layout) else []


def _start(tags: dict[str, str]) -> tuple[Boards, str | None]:
    if tags.get("Variant", "").strip().lower() not in _STANDARD_CHESS:
        raise RecordError(f"the variant {tags['Variant'][:40]} is not standard chess")
    if not tags.get("FEN", "").strip():
        return STANDARD_START, None
    try:
        board = parse_fen(tags["FEN"])
    except FenError as error:
        raise RecordError(f"bad FEN tag: {error}") from None
    if board.epd() == chess.Board().epd():
        return STANDARD_START, None
    return Boards.from_chess([board]), board.fen()
