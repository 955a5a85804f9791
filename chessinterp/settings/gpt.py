"""The settings of ChessGPT."""

from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from chessinterp.gpt.presets import PresetName
from chessinterp.settings.core import Sources

# A warehouse remembers these. They have these values until one is given.
REMEMBERED = {
    "gpt_min_rating": 1800,
    "gpt_min_moves": 15,
    "gpt_puzzle_games": (),
    "gpt_fetch_puzzle_games": False,
    "gpt_max_puzzles": 6000,
    "gpt_test_games": 2000,
    "gpt_probe_games": 1500,
}


class GptSettings(BaseModel):
    gpt_preset: PresetName | Literal["shipped"] | None = Field(
        None,
        description="Train tiny, small or full, or use the shipped model; else the warehouse's "
        "model is kept, and the shipped one used if it has none.",
    )
    gpt_max_tokens: PositiveInt | None = Field(
        None, description="Most moves to train on; else the preset's own limit."
    )
    gpt_min_rating: NonNegativeInt | None = Field(
        None, description="Lowest rating of either player (1800); self-play always passes."
    )
    gpt_min_moves: NonNegativeInt | None = Field(None, description="Fewest moves in a game (15).")
    gpt_puzzle_games: Sources = Field(
        None, description="PGN files that hold the puzzles' games, beside the warehouse's own."
    )
    gpt_fetch_puzzle_games: bool | None = Field(
        None, description="Whether to ask Lichess for the puzzles' missing games (no)."
    )
    gpt_max_puzzles: PositiveInt | None = Field(None, description="Most puzzles to use (6000).")
    gpt_test_games: PositiveInt | None = Field(
        None, description="Most test games for evaluation and interventions (2000)."
    )
    gpt_probe_games: PositiveInt | None = Field(
        None, description="Most games to fit probes on (1500); 40% as many test them."
    )
    lichess_api_url: str = Field("https://lichess.org", description="Where games are asked for.")
