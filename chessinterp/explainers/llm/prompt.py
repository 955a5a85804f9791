"""A prompt as it is stored: text, and for each image only the board that it is drawn from."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import chess

from chessinterp.explainers.llm.images import png_data_url

_IMAGE = re.compile(r"^<image: ([\w/]{15,71}), (White|Black) below>$", re.MULTILINE)

# For estimates only. Squares, FENs and diagrams take about twice the tokens of prose.
_CHARACTERS_PER_TOKEN = 2
_TOKENS_PER_IMAGE = 300


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    boards: tuple[str, ...] = ()  # the FEN of every position shown, in whatever form
    neighbours: tuple[str, ...] = ()  # the units whose hypotheses it quotes
    images: tuple[str, ...] = ()  # the image lines that are ours, not echoed from a reply

    @cached_property
    def json(self) -> str:
        return json.dumps([message._asdict() for message in self.messages])

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.json.encode()).hexdigest()

    @property
    def estimated_tokens(self) -> int:
        characters = sum(len(message.content) for message in self.messages)
        return characters // _CHARACTERS_PER_TOKEN + len(self.images) * _TOKENS_PER_IMAGE

    def for_sending(self) -> list[Any]:
        return [{"role": role, "content": self._parts(text)} for role, text in self.messages]

    def _parts(self, text: str) -> str | list[dict[str, Any]]:
        parts: list[dict[str, Any]] = []
        start = 0
        for found in _IMAGE.finditer(text):
            if found[0] in self.images:
                url = png_data_url(found[1], found[2] == "White")
                parts.append({"type": "text", "text": text[start : found.start()]})
                parts.append({"type": "image_url", "image_url": {"url": url}})
                start = found.end()
        return [*parts, {"type": "text", "text": text[start:]}] if parts else text


def image_line(board: chess.Board, perspective: chess.Color) -> str:
    """On a line of its own in a message, this is sent as a PNG."""
    return f"<image: {board.board_fen()}, {'White' if perspective else 'Black'} below>"
