"""`chessinterp run` and `chessinterp ingest`."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from chessinterp.cli import options


class Until(StrEnum):
    SELECTION = "selection"
    AUDIT = "audit"


def run(
    games: options.Games = None,
    puzzles: options.Puzzles = None,
    max_positions: options.MaxPositions = None,
    explainer: options.ExplainerName = None,
    units: Annotated[
        str, Option(metavar="GLOB", help="Such as 'pair_*' or 'factor_a07,s3_*'.")
    ] = "*",
    force: Annotated[
        bool, Option("--force", help="Redo the selected units even if they are up to date.")
    ] = False,
    until: Annotated[
        Until, Option(help="selection leaves the held-out splits unseen by the explainer.")
    ] = Until.AUDIT,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show a language model's prompt and cost; make no call.")
    ] = False,
    text_only: Annotated[
        bool | None, Option("--text-only/--images", help="Whether a model gets images of boards.")
    ] = None,
    max_calls: Annotated[int | None, Option(metavar="N", help="Cap on a model's calls.")] = None,
    max_dollars: Annotated[float | None, Option(metavar="X", help="Cap on their cost.")] = None,
    max_games: options.MaxGames = None,
    min_rating: options.MinRating = None,
    max_rating: options.MaxRating = None,
    min_plies: options.MinPlies = None,
    max_plies: options.MaxPlies = None,
    max_games_per_player: options.MaxGamesPerPlayer = None,
    seed: Annotated[int | None, Option(metavar="N", help="Seed of the test sets.")] = None,
    net: options.NetPath = None,
    engine: options.EnginePath = None,
    workers: options.WorkerCount = None,
    cluster: options.Cluster = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Explain, test and audit the net's units, and build the atlas.

    Finished work is skipped. The warehouse remembers its sources, caps, filters and net; one
    without sources uses the bundled self-play games.
    """
    flags = dict(locals())
    from chessinterp.nnue.units import SMALL_NET_UNITS, select_units
    from chessinterp.settings.model import Settings, load_settings

    settings = load_settings(**{k: v for k, v in flags.items() if k in Settings.model_fields})
    selected = select_units(SMALL_NET_UNITS, units)

    from chessinterp.cli import summary
    from chessinterp.pipeline import main_job
    from chessinterp.pipeline.launch import Launcher
    from chessinterp.store.warehouse import Warehouse

    main_job.check_sources(settings)
    main_job.check_tools(settings, calls=not dry_run)
    if dry_run:
        from chessinterp.cli.dry_run import show_dry_run

        show_dry_run(settings, selected, force)
        return
    launcher = Launcher("run", settings, Warehouse.open(settings.warehouse, create=True))
    audited = until is Until.AUDIT
    computed = main_job.run_main_job(launcher, selected, force, audited)
    left = main_job.left_over(launcher, selected)
    summary.say_run(settings, launcher.warehouse, computed - left, left, len(selected), audited)


def ingest(
    games: options.Games = None,
    puzzles: options.Puzzles = None,
    max_positions: options.MaxPositions = None,
    max_games: options.MaxGames = None,
    min_rating: options.MinRating = None,
    max_rating: options.MaxRating = None,
    min_plies: options.MinPlies = None,
    max_plies: options.MaxPlies = None,
    max_games_per_player: options.MaxGamesPerPlayer = None,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Read games and puzzles into positions and splits, and stop there.

    The sources that are given replace the warehouse's earlier ones of the same kind.
    """
    flags = dict(locals())
    from chessinterp.cli import summary
    from chessinterp.cli.output import say, warehouse_flag
    from chessinterp.pipeline import main_job
    from chessinterp.pipeline.launch import Launcher
    from chessinterp.settings.model import load_settings
    from chessinterp.store.warehouse import Warehouse

    settings = load_settings(**flags)
    main_job.check_sources(settings)
    launcher = Launcher("ingest", settings, Warehouse.open(settings.warehouse, create=True))
    launcher.launch("prepare", ["games", "positions", "splits"])
    main_job.mark_stale_pages(launcher)
    summary.say_corpus(launcher.warehouse)
    say(f"\nNext: chessinterp run{warehouse_flag(settings.warehouse)}")
