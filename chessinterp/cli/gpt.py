"""`chessinterp gpt run | train | eval | probe | intervene`."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from chessinterp.cli import options
from chessinterp.errors import ChessinterpError

if TYPE_CHECKING:
    from chessinterp.store.warehouse import Warehouse

app = Typer(
    help="ChessGPT: train a model of moves, probe it, and edit what it believes.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_CORPUS = ["games", "positions", "splits"]
_UP_TO_THE_MODEL = [*_CORPUS, "gpt_dataset", "gpt_puzzles", "gpt_model"]
_UNPREFIXED = ("games", "puzzles", "warehouse")


class Preset(StrEnum):
    TINY = "tiny"
    SMALL = "small"
    FULL = "full"
    SHIPPED = "shipped"


def _number(text: str, least: int = 1) -> Any:
    return Option(metavar="N", min=least, help=text)


MinRating = Annotated[int | None, _number("Lowest rating of either player.  [default: 1800]", 0)]
MinMoves = Annotated[int | None, _number("Fewest moves in a game.  [default: 15]", 0)]
MaxTokens = Annotated[int | None, _number("Most moves to train on, in place of the preset's.")]
TestGames = Annotated[int | None, _number("Most test games.  [default: 2000]")]
ProbeGames = Annotated[int | None, _number("Most games to fit probes on.  [default: 1500]")]
PuzzleGames = Annotated[
    list[str] | None, Option(metavar="SRC", help="PGN that holds the games of the puzzles.")
]
Fetch = Annotated[
    bool | None,
    Option("--fetch-puzzle-games/--no-fetch-puzzle-games", help="Ask Lichess for missing ones."),
]
Force = Annotated[bool, Option("--force", help="Redo the work even if it is up to date.")]


@app.command()
def run(
    games: options.Games = None,
    puzzles: options.Puzzles = None,
    puzzle_games: PuzzleGames = None,
    fetch_puzzle_games: Fetch = None,
    preset: Annotated[Preset | None, Option(help="Train a model of this size first.")] = None,
    max_tokens: MaxTokens = None,
    min_rating: MinRating = None,
    min_moves: MinMoves = None,
    test_games: TestGames = None,
    probe_games: ProbeGames = None,
    force: Force = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Evaluate, probe and intervene on the warehouse's model, or else on the shipped one.

    Finished work is skipped. A warehouse without sources uses the bundled self-play games.
    """
    stages = ["gpt_evaluation", "gpt_probes", "gpt_interventions"]
    _say(_launch("run", locals(), _UP_TO_THE_MODEL, stages), stages)


@app.command()
def train(
    games: options.Games = None,
    preset: Annotated[Preset, Option(help="shipped goes back to that model.")] = Preset.SMALL,
    max_tokens: MaxTokens = None,
    min_rating: MinRating = None,
    min_moves: MinMoves = None,
    force: Force = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Train a model on the warehouse's games, on a GPU if there is one. A killed run resumes."""
    _say(_launch("train", locals(), [*_CORPUS, "gpt_dataset"], ["gpt_model"]), ["gpt_model"])


@app.command("eval")
def evaluate(
    games: Annotated[
        list[str] | None,
        Option(metavar="SRC", help="Measure every move of these games, and store nothing."),
    ] = None,
    test_games: TestGames = None,
    as_json: options.AsJson = False,
    force: Force = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Measure next-move prediction, on the warehouse's test games or on all the games given."""
    flags = dict(locals())
    from chessinterp.cli import gpt_summary

    if games:
        measures = _evaluate_given(flags)
    else:
        store = _launch("eval", flags, _UP_TO_THE_MODEL, ["gpt_evaluation"])
        if not as_json:
            _say(store, ["gpt_evaluation"])
            return
        measures = gpt_summary.stored_measures(store)
    if as_json:
        print(json.dumps(measures, indent=2))
    else:
        gpt_summary.say_measures(measures)


@app.command()
def probe(
    games: options.Games = None,
    puzzles: options.Puzzles = None,
    puzzle_games: PuzzleGames = None,
    fetch_puzzle_games: Fetch = None,
    probe_games: ProbeGames = None,
    force: Force = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Read the board and tactics from every layer with linear probes, beside three controls."""
    _say(_launch("probe", locals(), _UP_TO_THE_MODEL, ["gpt_probes"]), ["gpt_probes"])


@app.command()
def intervene(
    games: options.Games = None,
    puzzles: options.Puzzles = None,
    puzzle_games: PuzzleGames = None,
    fetch_puzzle_games: Fetch = None,
    test_games: TestGames = None,
    probe_games: ProbeGames = None,
    force: Force = False,
    warehouse: options.WarehouseDir = None,
) -> None:
    """Edit the model's internal board and steer it towards tactics. Probes it first if need be."""
    stages = ["gpt_interventions"]
    _say(_launch("intervene", locals(), [*_UP_TO_THE_MODEL, "gpt_probes"], stages), stages)


def _launch(
    command: str, flags: dict[str, Any], upstream: list[str], stages: list[str]
) -> "Warehouse":
    """--force redoes `stages` alone."""
    from chessinterp.corpus.request import game_files
    from chessinterp.settings.core import NO_SOURCE
    from chessinterp.settings.model import Settings, load_settings

    named = {(k if k in _UNPREFIXED else f"gpt_{k}"): value for k, value in flags.items()}
    settings = load_settings(**{k: v for k, v in named.items() if k in Settings.model_fields})
    if flags.get("max_tokens") and settings.gpt_preset is None:
        raise ChessinterpError("--max-tokens limits training, so it needs --preset.")
    game_files(tuple(name for name in settings.gpt_puzzle_games or () if name != NO_SOURCE))

    from chessinterp.pipeline.launch import Launcher
    from chessinterp.pipeline.main_job import check_sources
    from chessinterp.store.warehouse import Warehouse

    check_sources(settings)
    warehouse = Warehouse.open(settings.warehouse, create=True)
    launcher = Launcher(f"gpt {command}", settings, warehouse)
    if flags["force"]:
        launcher.launch("gpt", upstream)
        launcher.launch("gpt", stages, force=True)
    else:
        launcher.launch("gpt", upstream + stages)
    launcher.launch("publish", ["atlas"])
    return warehouse


def _say(warehouse: "Warehouse", stages: list[str]) -> None:
    from chessinterp.cli.gpt_summary import say_stages

    say_stages(warehouse, stages)


def _evaluate_given(flags: dict[str, Any]) -> dict[str, Any]:
    from chessinterp.corpus.request import CorpusRequest, game_files
    from chessinterp.settings.model import load_settings

    settings = load_settings(warehouse=flags["warehouse"])
    sources = game_files(tuple(flags["games"]))
    downloads = settings.model_dump(include={"lichess_database_url", "download_folder"})

    from chessinterp.corpus.games import read_games
    from chessinterp.gpt.checkpoint import read_checkpoint
    from chessinterp.gpt.given_games import evaluate_given, readable_games
    from chessinterp.gpt.presets import SHIPPED_CHECKPOINT
    from chessinterp.pipeline.reporters import terminal_reporter
    from chessinterp.store.gpt_files import GptFiles
    from chessinterp.store.warehouse import Warehouse

    path = SHIPPED_CHECKPOINT
    if Warehouse.exists(settings.warehouse):
        warehouse = Warehouse.open(settings.warehouse)
        path = GptFiles(warehouse).checkpoint(warehouse.ledger())
    request = CorpusRequest(**downloads)
    games, left_out = readable_games(game for name in sources for game in read_games(name, request))
    with terminal_reporter().task("Predicting moves") as progress:
        measures = evaluate_given(read_checkpoint(path).model, games, progress)
    model = "shipped" if path == SHIPPED_CHECKPOINT else "trained"
    return measures | {"model": model, "left_out": left_out}
