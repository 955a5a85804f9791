"""Which games ChessGPT learns from, and which it is judged on."""

from dataclasses import dataclass

import polars as pl

from chessinterp.errors import ChessinterpError
from chessinterp.gpt.presets import MAX_PLIES
from chessinterp.gpt.tokens import Games

ROLE_OF_SPLIT = {
    "train": "train",
    "selection": "validation",
    "confirmation": "test",
    "audit": "test",
}


def select_games(games: pl.LazyFrame, min_rating: int, min_moves: int) -> pl.DataFrame:
    """`game_id`, `role`, `plies` and `moves` of the rows of the corpus's games that qualify.

    Self-play has no ratings and passes; any other game with an unknown rating counts as 0.
    Ids are random, so in their order any first part of a role is a fair sample of it.
    """
    rating = pl.min_horizontal(pl.col("white_elo", "black_elo").fill_null(0))
    selected = (
        games.filter(
            pl.col("start_fen").is_null(),
            (pl.col("origin") == "selfplay") | (rating >= min_rating),
            pl.col("plies") >= max(1, 2 * min_moves),
        )
        .select("game_id", pl.col("split").replace(ROLE_OF_SPLIT).alias("role"), "plies", "moves")
        .sort("game_id")
        .collect()
    )
    if selected.is_empty():
        raise ChessinterpError(
            f"no game starts from the standard position, has both players rated {min_rating}+ "
            f"and lasts {min_moves} moves: lower --min-rating or --min-moves, or add games"
        )
    return selected


@dataclass(frozen=True)
class Dataset:
    frame: pl.DataFrame  # as `select_games` returns it

    def sample(self, role: str, limit: int | None = None) -> Games:
        """Up to `limit` games of a role; perhaps none."""
        moves = self.frame.filter(pl.col("role") == role)["moves"][:limit]
        return Games.from_uci(moves).cut(MAX_PLIES)

    def games(self, role: str, limit: int | None = None) -> Games:
        """The same, for work that cannot do without them."""
        games = self.sample(role, limit)
        if not len(games):
            raise ChessinterpError(
                f"none of the {len(self.frame):,} selected games falls in the {role} split: "
                "ChessGPT needs more games"
            )
        return games
