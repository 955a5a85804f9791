"""ChessGPT's model, and what is measured on it."""

import hashlib
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from chessinterp.errors import ChessinterpError
from chessinterp.gpt.checkpoint import read_checkpoint, write_checkpoint
from chessinterp.gpt.dataset import Dataset
from chessinterp.gpt.evaluation import evaluate, evaluate_baseline, replies_to_e4
from chessinterp.gpt.frequency import MoveFrequencies
from chessinterp.gpt.interventions.board import edit_boards
from chessinterp.gpt.interventions.steering import steer_tactics
from chessinterp.gpt.model import ChessGPT
from chessinterp.gpt.presets import PRESETS, SHIPPED_CHECKPOINT, PresetName
from chessinterp.gpt.probes.kit import read_kit, write_kit
from chessinterp.gpt.probes.suite import run_probes
from chessinterp.gpt.puzzles import Puzzles, solve_puzzles
from chessinterp.gpt.training import run_name, train
from chessinterp.pipeline.run import Run
from chessinterp.pipeline.stages.gpt_data import gpt_choices, remember
from chessinterp.store.gpt_files import GptFiles
from chessinterp.store.lineage import Result, derive, setting
from chessinterp.store.tables import gpt as tables

VERSION = 1
BASELINE_GAMES = 100_000
VALIDATION_GAMES_PER_TEST_GAME = 0.15  # for choosing the dose of an edit


def build_model(run: Run) -> bool:
    preset, current = run.settings.gpt_preset, run.warehouse.ledger().get("gpt_model")
    if preset is not None and preset != "shipped":
        return _train(run, preset)
    if preset is None and current is not None and "run_name" in current.details:
        return False
    checksum = hashlib.sha256(SHIPPED_CHECKPOINT.read_bytes()).hexdigest()
    wanted = derive("gpt_model", [setting("gpt_model", {"shipped": checksum})])
    if run.is_done(wanted):
        return False
    if preset is None and any(GptFiles(run.warehouse).folder.glob("model-*")):
        run.reporter.note(
            "No model was trained on the current games and filters, so the shipped one is used."
        )
    _save_model(run, wanted, "shipped", SHIPPED_CHECKPOINT)
    return True


def _train(run: Run, preset: PresetName) -> bool:
    recipe, files = PRESETS[preset], GptFiles(run.warehouse)
    recipe = replace(recipe, max_tokens=run.settings.gpt_max_tokens or recipe.max_tokens)
    inputs = [setting("gpt_model", {"version": VERSION, **asdict(recipe)})]
    inputs += run.current("gpt_dataset")
    done = run.is_done(derive("gpt_model", inputs))
    if done and not run.force and files.checkpoint(run.warehouse.ledger()).exists():
        return False
    dataset = _dataset(run)
    games = dataset.games("train")
    name = run_name(games, recipe)
    # The file is named by what it was trained on: going back to a model does not train it again.
    if run.force or not files.trained(name).exists():
        with run.reporter.task(f"Training {preset}") as progress:
            checkpoint = train(games, dataset.sample("validation"), recipe, files.folder, progress)
        write_checkpoint(checkpoint, files.trained(name))
    content = hashlib.sha256(files.trained(name).read_bytes()).hexdigest()
    model = derive("gpt_model", inputs, content=content, detail={"run_name": name})
    _save_model(run, model, preset, files.trained(name))
    return True


def _save_model(run: Run, result: Result, preset: str, path: Path) -> None:
    checkpoint = read_checkpoint(path)
    facts = checkpoint.card | asdict(checkpoint.model.size) | {"preset": preset}
    row = {name: facts[name] for name in tables.GPT_MODEL.columns}
    run.save([result], (tables.GPT_MODEL, [row]), (tables.GPT_TRAINING, checkpoint.card["curve"]))


def build_evaluation(run: Run) -> bool:
    wanted, limit = _plan(run, "gpt_evaluation", "gpt_test_games")
    if run.is_done(wanted) and not run.force:
        return False
    model, dataset = _model(run), _dataset(run)
    games = dataset.games("test", limit)
    baseline = MoveFrequencies(dataset.games("train", BASELINE_GAMES))
    with run.reporter.task("Predicting moves") as progress:
        measures = pl.concat([evaluate(model, games, progress), evaluate_baseline(baseline, games)])
        solved = solve_puzzles(model, _puzzles(run).of_role("test"), baseline)
    run.save(
        [wanted],
        (tables.GPT_EVALUATION, measures),
        (tables.GPT_REPLIES, replies_to_e4(model, games)),
        (tables.GPT_PUZZLES_SOLVED, solved),
    )
    remember(run, "gpt_test_games")
    return True


def build_gpt_probes(run: Run) -> bool:
    wanted, limit = _plan(run, "gpt_probes", "gpt_probe_games")
    path = GptFiles(run.warehouse).probes_of(wanted)
    if run.is_done(wanted) and not run.force and path.exists():
        return False
    with run.reporter.task("Probing every layer") as progress:
        found = run_probes(_model(run), _dataset(run), _puzzles(run), limit, progress)
    write_kit(found.kit, path)
    run.save([wanted], (tables.GPT_PROBES, found.scores), (tables.GPT_BOARDS, found.examples))
    remember(run, "gpt_probe_games")
    return True


def build_interventions(run: Run) -> bool:
    wanted, limit = _plan(run, "gpt_interventions", "gpt_test_games", "gpt_probes")
    if run.is_done(wanted) and not run.force:
        return False
    model, dataset = _model(run), _dataset(run)
    kit = read_kit(GptFiles(run.warehouse).probes_of(*run.current("gpt_probes")))
    validation = dataset.games("validation", 1 + int(VALIDATION_GAMES_PER_TEST_GAME * limit))
    with run.reporter.task("Editing the board") as progress:
        edits = edit_boards(model, kit, validation, dataset.games("test", limit), progress)
    results = [edits]
    if kit.tactics:
        with run.reporter.task("Steering tactics") as progress:
            results.append(steer_tactics(model, kit, _puzzles(run), progress))
    run.save([wanted], (tables.GPT_INTERVENTIONS, pl.concat(results, how="diagonal_relaxed")))
    remember(run, "gpt_test_games")
    return True


def _plan(run: Run, asset: str, size: str, *upstream: str) -> tuple[Result, int]:
    """The result wanted of a measurement, and the number of games that it may use."""
    games = gpt_choices(run)[size]
    inputs = run.current("gpt_dataset", "gpt_puzzles", "gpt_model", *upstream)
    return derive(asset, [setting(asset, {"version": VERSION, "games": games}), *inputs]), games


def _model(run: Run) -> ChessGPT:
    path = GptFiles(run.warehouse).checkpoint(run.warehouse.ledger())
    if not path.exists():
        raise ChessinterpError(f"{path} is gone: train again, or give --preset shipped.")
    return read_checkpoint(path).model


def _dataset(run: Run) -> Dataset:
    (result,) = run.current("gpt_dataset")
    return Dataset(run.warehouse.batch(tables.GPT_DATASET, result.batch).scan().collect())


def _puzzles(run: Run) -> Puzzles:
    (result,) = run.current("gpt_puzzles")
    return Puzzles(run.warehouse.batch(tables.GPT_PUZZLES, result.batch).scan().collect())
