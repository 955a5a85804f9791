"""What to put in a corpus. This module loads quickly: no numba, no polars."""

import hashlib
import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from chessinterp.errors import ChessinterpError

BUNDLED_GAMES = Path(__file__).parent / "data" / "selfplay.pgn.zst"
LICHESS_DATABASE = "https://database.lichess.org"

# What a folder is searched for. A file that is named directly is known by its content instead.
GAME_SUFFIXES = (".pgn", ".parquet", ".fen", ".epd")
PUZZLE_SUFFIXES = (".csv",)
_COMPRESSED_SUFFIX = re.compile(r"\.(zst|zstd|gz|bz2|xz)$")
_MONTHLY_DUMP = re.compile(r"lichess:(\d{4}-(?:0[1-9]|1[0-2]))")


class Filters(BaseModel):
    """Which games to take. Puzzles and lists of positions are never filtered."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    min_rating: NonNegativeInt | None = Field(None, description="Lowest rating of either player.")
    max_rating: NonNegativeInt | None = Field(None, description="Highest rating of either player.")
    min_plies: NonNegativeInt | None = Field(None, description="Fewest half-moves in a game.")
    max_plies: NonNegativeInt | None = Field(None, description="Most half-moves in a game.")
    max_games_per_player: PositiveInt | None = Field(None, description="Most games of one player.")

    @model_validator(mode="after")
    def _ranges_are_not_empty(self) -> "Filters":
        for name in ("rating", "plies"):
            low, high = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if low is not None and high is not None and low > high:
                raise ValueError(f"min_{name} ({low}) is above max_{name} ({high})")
        return self


class CorpusRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    games: tuple[str, ...] = Field((), description="Files, folders or lichess:YYYY-MM.")
    puzzles: tuple[str, ...] = Field((), description="Files, folders or lichess.")
    max_positions: PositiveInt | None = Field(None, description="Cap on distinct positions.")
    max_games: PositiveInt | None = Field(
        None, description="Cap on games. A puzzle or a listed position counts as one."
    )
    filters: Filters = Filters()
    lichess_database_url: str = Field(LICHESS_DATABASE, description="Where downloads come from.")
    download_folder: Path | None = Field(
        None, description="Where downloads are kept. By default, the user's cache folder."
    )


def is_download(source: str) -> bool:
    return source == "lichess" or source.startswith("lichess:")


def download_path(source: str) -> str:
    """Where a download lies under the Lichess database's address."""
    if source == "lichess":
        return "lichess_db_puzzle.csv.zst"
    if month := _MONTHLY_DUMP.fullmatch(source):
        return f"standard/lichess_db_standard_rated_{month[1]}.pgn.zst"
    raise ChessinterpError(f"{source}: a month of Lichess games is written like lichess:2013-01")


def game_files(sources: tuple[str, ...]) -> list[str]:
    if "lichess" in sources:
        raise ChessinterpError("lichess: name a month of games, like lichess:2013-01")
    return _expand(sources, GAME_SUFFIXES)


def puzzle_files(sources: tuple[str, ...]) -> list[str]:
    for source in sources:
        if source.startswith("lichess:"):
            raise ChessinterpError(f"{source}: the Lichess puzzles are one file, named lichess")
    return _expand(sources, PUZZLE_SUFFIXES)


def source_fingerprints(request: CorpusRequest) -> dict[str, str]:
    """The SHA-256 of every local file that the request reads, and the path of every download."""
    files = game_files(request.games) + puzzle_files(request.puzzles)
    return {name: download_path(name) if is_download(name) else _sha256(name) for name in files}


def unreadable(source: str, error: OSError) -> ChessinterpError:
    return ChessinterpError(f"cannot read {source}: {error.strerror or error}")


def _sha256(source: str) -> str:
    try:
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise unreadable(source, error) from None


def _expand(sources: tuple[str, ...], suffixes: tuple[str, ...]) -> list[str]:
    """Folders replaced by their files, and each file once, under the name it first had."""
    files: dict[Path | str, str] = {}
    for source in sources:
        if is_download(source):
            files.setdefault(download_path(source), source)
            continue
        try:
            for path in _members(source, suffixes):
                files.setdefault(path.resolve(), str(path))
        except OSError as error:
            raise unreadable(source, error) from None
    return list(files.values())


def _members(source: str, suffixes: tuple[str, ...]) -> list[Path]:
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise ChessinterpError(f"cannot read {source or 'an empty path'}: no such file or folder")
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise ChessinterpError(f"cannot read {source}: a source must be a file or a folder")
    members = [
        member
        for member in sorted(path.rglob("*"))
        if _COMPRESSED_SUFFIX.sub("", member.name.lower()).endswith(suffixes)
        and not any(part.startswith(".") for part in member.relative_to(path).parts)
        and not member.is_dir()
    ]
    if not members:
        raise ChessinterpError(f"{source} holds no {' or '.join(suffixes)} file")
    return members
