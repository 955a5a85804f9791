"""What the readers yield."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b

import numpy as np

from chessinterp.arrays import Array
from chessinterp.boards.batch import Boards
from chessinterp.boards.moves import decode_move
from chessinterp.errors import ChessinterpError

# The tag that marks a game as self-play: how many of its first half-moves were random.
RANDOM_PLIES_TAG = "RandomOpeningPlies"

# A player's link has four more characters than the game's id. Some site pages look like ids.
_LICHESS_GAME = re.compile(
    r"lichess\.org/(?!(?:analysis|training|practice|streamer|tutorial|insights)\b)"
    r"([A-Za-z0-9]{8})(?:[A-Za-z0-9]{4})?(?![\w-])"
)
_MOVE_CODES = 5 * 64 * 64  # no promotion or one of four, by target, by origin
_THOUSANDS_MARK = re.compile(r"(?<=\b\d)[.,\s](?=\d{3}\b)")
_MAX_NUMBER = 99_999


class RecordError(ChessinterpError):
    """A fault in one game or row, which does not stop the others being read."""


@dataclass(slots=True)
class Rejection:
    game_number: int  # from 1; for a row, its line
    reason: str


@dataclass(slots=True)
class Line:
    """A position and legal moves from it."""

    game_id: str
    boards: Boards  # the first position, then the one after each move
    codes: Array  # int16[plies], as in `boards.moves`

    @property
    def moves(self) -> list[str]:
        """The moves in UCI notation."""
        return self.uci.split()

    @property
    def uci(self) -> str:
        """The same, separated by spaces."""
        return _uci_by_code().take(self.codes).tobytes().translate(None, b"\0")[:-1].decode()


@dataclass(slots=True)
class Game(Line):
    game_number: int
    tags: dict[str, str]
    start_fen: str | None  # None for the standard start

    @property
    def random_plies(self) -> int | None:
        """The length of a self-play game's random opening; None for any other game."""
        return whole_number(self.tags.get(RANDOM_PLIES_TAG))

    @property
    def origin(self) -> str:
        if self.start_fen is not None:
            return "setup_game"
        return "selfplay" if RANDOM_PLIES_TAG in self.tags else "game"

    @property
    def ratings(self) -> tuple[int | None, int | None]:
        """White's and Black's. Files write an unknown one as ?, -, 0 or nothing."""
        white, black = self.tags.get("WhiteElo"), self.tags.get("BlackElo")
        return whole_number(white) or None, whole_number(black) or None

    @property
    def players(self) -> tuple[str | None, str | None]:
        white, black = self.tags.get("White"), self.tags.get("Black")
        return None if white in ("", "?") else white, None if black in ("", "?") else black


@dataclass(slots=True)
class Puzzle(Line):
    """The first move is the opponent's: the solver faces `fen`, which is `boards[1]`."""

    puzzle_id: str
    start_fen: str
    fen: str
    ply: int  # half-moves played in the game up to `fen`
    rating: int | None
    themes: tuple[str, ...]


@dataclass(slots=True)
class ListedPosition(Line):
    """A row of a FEN or EPD list. It has no moves."""


Record = Game | Puzzle | ListedPosition | Rejection


def lichess_id(url: str) -> str | None:
    found = _LICHESS_GAME.search(url)
    return found[1] if found else None


def hashed_id(content: bytes) -> str:
    """An id for what has none: 16 characters, so never a Lichess id."""
    return blake2b(content, digest_size=8).hexdigest()


@lru_cache(maxsize=1 << 13)
def whole_number(text: str | None) -> int | None:
    """A rating or a count, even as a spreadsheet wrote it (1,500 or 1500.0); else None."""
    try:
        number = float(_THOUSANDS_MARK.sub("", text or "").replace(",", "."))
    except ValueError:
        return None
    return round(number) if 0 <= number <= _MAX_NUMBER else None


@cache
def _uci_by_code() -> Array:
    """Each move's text and a space, padded with NULs."""
    return np.array([f"{decode_move(code).uci()} " for code in range(_MOVE_CODES)], "S8")
