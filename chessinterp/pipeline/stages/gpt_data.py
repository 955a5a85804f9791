"""The warehouse's games and puzzles, made ready for ChessGPT."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import polars as pl

from chessinterp.corpus.games import read_games
from chessinterp.corpus.records import Game
from chessinterp.corpus.request import CorpusRequest, is_download, source_fingerprints
from chessinterp.errors import ChessinterpError
from chessinterp.gpt.dataset import select_games
from chessinterp.pipeline.run import Run
from chessinterp.settings.core import NO_SOURCE
from chessinterp.settings.gpt import REMEMBERED
from chessinterp.store.gpt_files import GptFiles
from chessinterp.store.lineage import SETTINGS, derive, setting
from chessinterp.store.tables.corpus import GAMES, PUZZLES
from chessinterp.store.tables.gpt import GPT_DATASET, GPT_PUZZLES

VERSION = 1
_REMEMBERED = "remembered for gpt"


def gpt_choices(run: Run) -> dict[str, Any]:
    """The settings that were given, else those that the warehouse remembers, else the defaults."""
    before = run.warehouse.ledger().get(SETTINGS, _REMEMBERED)
    given = run.settings.model_dump(include=set(REMEMBERED), exclude_none=True)
    if "gpt_puzzle_games" in given:
        sources = (name for name in given["gpt_puzzle_games"] if name != NO_SOURCE)
        given["gpt_puzzle_games"] = [
            name if is_download(name) else str(Path(name).expanduser().absolute())
            for name in sources
        ]
    return REMEMBERED | (before.details if before else {}) | given


def remember(run: Run, *names: str) -> None:
    """Called once a stage has succeeded with these settings, so that a mistake is not kept."""
    before, chosen = run.warehouse.ledger().get(SETTINGS, _REMEMBERED), gpt_choices(run)
    kept = (before.details if before else {}) | {name: chosen[name] for name in names}
    now = setting(_REMEMBERED, kept)
    if before is None or before.fingerprint != now.fingerprint:
        run.save([now])


def build_dataset(run: Run) -> bool:
    chosen, (games,) = gpt_choices(run), run.current("games")
    filters = {"min_rating": chosen["gpt_min_rating"], "min_moves": chosen["gpt_min_moves"]}
    wanted = derive("gpt_dataset", [setting("gpt_dataset", {"version": VERSION, **filters}), games])
    if run.is_done(wanted):
        return False
    rows = select_games(run.warehouse.batch(GAMES, games.batch).scan(), **filters)
    run.save([wanted], (GPT_DATASET, rows))
    remember(run, "gpt_min_rating", "gpt_min_moves")
    return True


def build_puzzles(run: Run) -> bool:
    chosen, (games,) = gpt_choices(run), run.current("games")
    sources, limit = tuple(chosen["gpt_puzzle_games"]), chosen["gpt_max_puzzles"]
    try:
        checksums = source_fingerprints(CorpusRequest(games=sources))
    except ChessinterpError as error:
        if run.settings.gpt_puzzle_games or run.warehouse.ledger().get("gpt_puzzles") is None:
            raise
        run.reporter.note(f"Going on with the puzzles that were joined before: {error}")
        return False
    fetch = chosen["gpt_fetch_puzzle_games"]
    recipe = {"version": VERSION, "sources": [*checksums.values()], "fetch": fetch, "limit": limit}
    wanted = derive("gpt_puzzles", [setting("gpt_puzzles", recipe), games])
    computed = not run.is_done(wanted)
    if computed:
        run.save([wanted], (GPT_PUZZLES, _joined(run, games.batch, sources, fetch, limit)))
    remember(run, "gpt_puzzle_games", "gpt_fetch_puzzle_games", "gpt_max_puzzles")
    return computed


def _joined(
    run: Run, batch: str | None, sources: tuple[str, ...], fetch: bool, limit: int
) -> pl.DataFrame:
    from chessinterp.gpt.lichess import fetch_games
    from chessinterp.gpt.puzzles import join_puzzles

    puzzles = run.warehouse.batch(PUZZLES, batch).scan().sort("puzzle_id").collect()
    if puzzles.is_empty():
        return puzzles
    ids = set(puzzles["game_id"])
    own = run.warehouse.batch(GAMES, batch).scan().filter(pl.col("start_fen").is_null())
    own = own.join(puzzles.lazy(), "game_id", "semi").select("game_id", "moves")
    games = dict(own.collect().iter_rows()) | _games_among(run, sources, ids)
    found = pl.col("game_id").is_in(list(games))
    puzzles = pl.concat([puzzles.filter(found), puzzles.filter(~found)]).head(limit)
    if fetch and (missing := set(puzzles["game_id"]) - games.keys()):
        server, cache = run.settings.lichess_api_url, GptFiles(run.warehouse).fetched_games
        with run.reporter.task("Fetching puzzles' games") as progress:
            files = fetch_games(missing, server, cache, progress)
        games |= _games_among(run, map(str, files), missing)
    joined = join_puzzles(puzzles, games)
    if len(joined) < len(puzzles):
        run.reporter.note(
            f"{len(puzzles) - len(joined):,} of {len(puzzles):,} puzzles are left out, since no "
            "game leads to them. --puzzle-games SRC or --fetch-puzzle-games supplies games."
        )
    return joined


def _games_among(run: Run, sources: Iterable[str], ids: Collection[str]) -> dict[str, str]:
    downloads = run.settings.model_dump(include={"lichess_database_url", "download_folder"})
    return {
        game.game_id: " ".join(game.moves)
        for source in sources
        for game in read_games(source, CorpusRequest(**downloads))
        if isinstance(game, Game) and game.start_fen is None and game.game_id in ids
    }
