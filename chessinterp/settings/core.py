"""The settings of the main job."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, PositiveInt
from pydantic_settings import NoDecode

from chessinterp.corpus.request import LICHESS_DATABASE

NO_SOURCE = "none"
_EXPLAINER_NAME = r"^[A-Za-z0-9][A-Za-z0-9_.:/@+ -]*$"


def _as_list(value: Any) -> Any:
    """A variable holds several sources with commas between them."""
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _not_blank(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        raise ValueError("it names no folder")
    return value


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Sources = Annotated[tuple[str, ...] | None, NoDecode, BeforeValidator(_as_list)]


class CorpusSettings(BaseModel):
    """A warehouse remembers these. One that is not given keeps its value; 0 or `none` clears it."""

    games: Sources = Field(None, description="Game or FEN files, folders, or lichess:YYYY-MM.")
    puzzles: Sources = Field(None, description="Puzzle files, folders, or lichess.")
    max_positions: NonNegativeInt | None = Field(None, description="Cap on distinct positions.")
    max_games: NonNegativeInt | None = Field(None, description="Cap on games and puzzles.")
    min_rating: NonNegativeInt | None = Field(None, description="Lowest rating of either player.")
    max_rating: NonNegativeInt | None = Field(None, description="Highest rating of either player.")
    min_plies: NonNegativeInt | None = Field(None, description="Fewest half-moves in a game.")
    max_plies: NonNegativeInt | None = Field(None, description="Most half-moves in a game.")
    max_games_per_player: NonNegativeInt | None = Field(
        None, description="Most games of any one player."
    )


class CoreSettings(CorpusSettings):
    warehouse: Annotated[Path, BeforeValidator(_not_blank)] = Field(
        Path("warehouse"), description="The warehouse's folder."
    )
    net: Path | None = Field(
        None, description="An .nnue file; else the last one used, or the packaged net."
    )
    explainer: str = Field(
        "formula",
        pattern=_EXPLAINER_NAME,
        max_length=100,
        description="formula, formula-N for at most N terms, published, or a language model.",
    )
    seed: NonNegativeInt | None = Field(
        None, description="Seed of the test sets; else the last one used, or 0."
    )
    engine: str | None = Field(
        None, description="Stockfish 15.1, or `none`; else it is looked for on the PATH."
    )
    workers: PositiveInt = Field(
        default_factory=_usable_cores, description="Local processes; by default one per core."
    )
    cluster: str | None = Field(
        None, description="Address of a dask.distributed scheduler to use in their place."
    )
    lichess_database_url: str = Field(LICHESS_DATABASE, description="Where downloads come from.")
    download_folder: Path | None = Field(
        None, description="Where downloads are kept; else in the user's cache folder."
    )
    atlas_url: str = Field(
        "http://127.0.0.1:8765", description="Where the Dagster UI's links find the atlas."
    )
