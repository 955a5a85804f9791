"""Finds one game in PGN text, in compiled code: its tags, and the words of its main line.

A game ends at its result, at the next game's tags, or where "1." follows an empty line.
"""

import numpy as np

from chessinterp.arrays import Array
from chessinterp.compiled import compiled

MAX_PLIES = 4_000
MAX_NESTING = 100

# How a game ended: at a result, at the start of another, at the end of the text, or there in
# mid-tag.
RESULT, NEXT_GAME, END_OF_TEXT, CUT_TAG = range(4)
NO_FAULT, OPEN_COMMENT, OPEN_VARIATION, TOO_DEEP, TOO_LONG = range(5)

_LF, _CR, _QUOTE, _BACKSLASH, _SPACE, _DOT, _STAR, _ZERO, _ONE = b'\n\r"\\ .*01'
_TAG, _TAG_END, _COMMENT, _COMMENT_END, _VARIATION, _VARIATION_END = b"[]{}()"
_SEMICOLON, _PERCENT, _BACKTICK, _DOLLAR = b";%`$"
_HALF = 0xBD  # the last byte of the sign for one half, in UTF-8 and in Latin-1
_EVENT = np.frombuffer(b'[Event "', np.uint8).copy()


def _byte_class(members: bytes) -> Array:
    return np.isin(np.arange(256), list(members))


_DIGITS = _byte_class(b"0123456789")
_LETTERS = _byte_class(bytes(range(65, 91)) + bytes(range(97, 123)))
_WORD_ENDS = _byte_class(bytes(range(33)) + b"[{}();$*")


@compiled
def _line_end(text: Array, at: int) -> int:
    while at < len(text) and text[at] != _LF and text[at] != _CR:
        at += 1
    return at


@compiled
def _skip_blanks(text: Array, at: int) -> tuple[int, bool]:
    """Past white space and comment lines. Was there an empty line?"""
    breaks = 0
    while at < len(text):
        byte = text[at]
        if byte <= _SPACE:
            breaks += byte == _LF or (byte == _CR and at + 1 < len(text) and text[at + 1] != _LF)
            at += 1
        elif byte in (_SEMICOLON, _PERCENT, _BACKTICK):  # the last is a code fence, from a chat
            at, breaks = _line_end(text, at), 0
        else:
            break
    return at, breaks > 1


@compiled
def _is_event_tag(text: Array, at: int) -> bool:
    matched = 0
    while matched < min(len(_EVENT), len(text) - at) and text[at + matched] == _EVENT[matched]:
        matched += 1
    return matched == len(_EVENT)


@compiled
def _same_tag_name(text: Array, first: int, second: int) -> bool:
    while second < len(text) and text[first] == text[second]:
        if text[first] <= _SPACE:
            return True
        first, second = first + 1, second + 1
    return False


@compiled
def _tag_end(text: Array, at: int) -> int:
    """Just past `"]`, or else the end of the line: values hold stray quotes and brackets."""
    while at < len(text) and text[at] != _LF and text[at] != _CR:
        if text[at] == _TAG_END and text[at - 1] == _QUOTE and text[at - 2] != _BACKSLASH:
            return at + 1
        at += 1
    return at


@compiled
def _is_result(text: Array, start: int, end: int) -> bool:
    """1-0, 0-1, 1/2-1/2 and their typeset forms, but not 0-0."""
    for at in range(start, end):
        if _LETTERS[text[at]]:
            return False
    first, last = text[start], text[end - 1]
    return last == _HALF or (_DIGITS[first] and _DIGITS[last] and first != last)


@compiled
def _scan_tags(text: Array, at: int) -> tuple[int, int, int]:
    """Where the tags start and end, and how the game ended if it has no more than tags, or -1."""
    at, _ = _skip_blanks(text, at)
    start = end = at
    after_gap = False
    while at < len(text) and text[at] == _TAG:
        if at > start and (
            _same_tag_name(text, start, at) or (after_gap and _is_event_tag(text, at))
        ):
            return start, end, NEXT_GAME
        end = _tag_end(text, at + 1)
        if end == len(text) and text[end - 1] != _TAG_END:
            return start, end, CUT_TAG
        at, after_gap = _skip_blanks(text, end)
    return start, end, -1


@compiled
def scan_game(text: Array, at: int, words: Array) -> tuple[int, int, int, int, int, int]:
    """Scan the game at `at`, filling `words` (int64[n, 2]) with each word's start and end.

    Returns the tags' start and end, the game's end, how it ended, its fault and its word count.
    """
    tags_start, tags_end, ending = _scan_tags(text, at)
    at, fault, count, depth = tags_end, NO_FAULT, 0, 0
    while ending < 0:
        at, after_gap = _skip_blanks(text, at)
        if at == len(text):
            ending = END_OF_TEXT
            break
        start, byte = at, text[at]
        at += 1
        if byte == _COMMENT:
            while at < len(text) and text[at] != _COMMENT_END:
                if text[at] == _TAG and text[at - 1] < _SPACE and _is_event_tag(text, at):
                    break
                at += 1
            if at < len(text) and text[at] == _COMMENT_END:
                at += 1
            else:
                fault = OPEN_COMMENT
        elif byte == _VARIATION:
            depth += 1
            fault = TOO_DEEP if depth > MAX_NESTING else fault
        elif byte == _VARIATION_END:
            depth = max(depth - 1, 0)
        elif byte == _TAG and at < len(text) and _LETTERS[text[at]]:
            at, ending = start, NEXT_GAME
        elif byte == _STAR:
            ending = RESULT if depth == 0 else ending
        elif byte not in (_DOT, _COMMENT_END):
            while at < len(text) and _DIGITS[text[at]] and (_DIGITS[byte] or byte == _DOLLAR):
                at += 1
            if byte == _DOLLAR:
                continue
            if _DIGITS[byte] and (at == len(text) or text[at] == _DOT or _WORD_ENDS[text[at]]):
                if after_gap and count and not depth and byte == _ONE and at == start + 1:
                    black_continues = count == 1
                    at, ending = (at, ending) if black_continues else (start, NEXT_GAME)
                continue
            while at < len(text) and not _WORD_ENDS[text[at]]:
                at += 1
            if depth:
                continue
            if _is_result(text, start, at):
                ending = RESULT
            elif count == len(words):
                fault = TOO_LONG
            else:
                words[count, 0], words[count, 1] = start, at
                count += 1
    if depth and fault == NO_FAULT:
        fault = OPEN_VARIATION
    return tags_start, tags_end, at, ending, fault, count
