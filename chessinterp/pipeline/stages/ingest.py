"""Sources in; games, positions and splits out, all in one commit."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from chessinterp.boards.frames import boards_from_frame
from chessinterp.corpus.build import build_corpus
from chessinterp.corpus.request import (
    BUNDLED_GAMES,
    CorpusRequest,
    Filters,
    is_download,
    source_fingerprints,
)
from chessinterp.corpus.splits import SPLITS as SPLIT_NAMES
from chessinterp.errors import ChessinterpError
from chessinterp.evaluation.verdicts import MIN_SAMPLES
from chessinterp.nnue.regime import in_regime, simple_eval
from chessinterp.nnue.trace import stacks_of
from chessinterp.pipeline.run import Run
from chessinterp.settings.core import NO_SOURCE, CorpusSettings
from chessinterp.settings.model import Settings
from chessinterp.store.batches import new_batch
from chessinterp.store.lineage import SETTINGS, Ledger, Result, derive, setting, source
from chessinterp.store.tables import corpus

VERSION = 1
MIN_POSITIONS_PER_SPLIT = MIN_SAMPLES // 2  # a factor has two samples per position
_REMEMBERED = "remembered"
_SOURCE_LISTS = ("games", "puzzles")


def choices(settings: Settings, ledger: Ledger) -> dict[str, Any]:
    """Sources, caps and filters: those given, else those that the warehouse remembers."""
    before = ledger.get(SETTINGS, _REMEMBERED)
    chosen = dict.fromkeys(CorpusSettings.model_fields) | (before.details if before else {})
    for name in chosen:
        value = getattr(settings, name)
        if value is not None and name in _SOURCE_LISTS:
            chosen[name] = [_absolute(each) for each in value if each != NO_SOURCE] or None
        elif value is not None:
            chosen[name] = value or None
    return chosen


def _absolute(name: str) -> str:
    return name if is_download(name) or not name else str(Path(name).expanduser().absolute())


def corpus_request(settings: Settings, chosen: dict[str, Any]) -> CorpusRequest:
    try:
        filters = Filters(**{name: chosen[name] for name in Filters.model_fields})
    except ValidationError as error:
        raise ChessinterpError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    return CorpusRequest(
        games=chosen["games"] or (() if chosen["puzzles"] else (str(BUNDLED_GAMES),)),
        puzzles=chosen["puzzles"] or (),
        max_positions=chosen["max_positions"],
        max_games=chosen["max_games"],
        filters=filters,
        lichess_database_url=settings.lichess_database_url,
        download_folder=settings.download_folder,
    )


def ingest(run: Run, to_judge: bool) -> bool:
    """Whether anything was read. With `to_judge`, too small a corpus is refused, not stored."""
    ledger = run.warehouse.ledger()
    chosen = choices(run.settings, ledger)
    remembered, request = setting(_REMEMBERED, chosen), corpus_request(run.settings, chosen)
    known = ledger.get(SETTINGS, _REMEMBERED)
    unchanged = known is not None and known.fingerprint == remembered.fingerprint
    try:
        checksums = source_fingerprints(request)
    except ChessinterpError as error:
        if not unchanged or run.settings.games or run.settings.puzzles:
            raise
        run.reporter.note(f"Going on with the stored positions: {error}")
        return False
    if unchanged and not chosen["games"] and not chosen["puzzles"]:
        return False  # a new release's bundled games must not make a warehouse's results stale

    limits = {name: value for name, value in chosen.items() if name not in _SOURCE_LISTS}
    recipe = setting("games", {"version": VERSION, **limits})
    wanted = derive("games", [recipe, *(source(*entry) for entry in checksums.items())])
    if ledger.has(wanted):
        if not unchanged:
            run.save([remembered])
        return False
    _read(run, request, wanted, remembered, to_judge)
    return True


def _read(
    run: Run, request: CorpusRequest, wanted: Result, remembered: Result, to_judge: bool
) -> None:
    name = new_batch()
    batches = {table.name: run.warehouse.batch(table, name) for table in corpus.TABLES}
    positions = batches["positions"]
    try:
        run.warehouse.scratch.mkdir(exist_ok=True)
        with (
            run.reporter.task("Reading games") as progress,
            tempfile.TemporaryDirectory(dir=run.warehouse.scratch) as scratch,
        ):
            for part, chunk in enumerate(build_corpus(request, Path(scratch), progress)):
                chunk = replace(chunk, positions=_with_regime(chunk.positions))
                for table, frame in vars(chunk).items():
                    if len(frame):
                        batches[table].write(frame, part)
        sizes = _split_sizes(positions.scan())
        if to_judge:
            check_size(sizes)
        elif not len(sizes) and run.warehouse.rows("SELECT * FROM splits"):
            raise ChessinterpError(_nothing_read(batches["rejected_games"].scan()))
        batches["splits"].write(sizes)
    except BaseException:
        for batch in batches.values():
            batch.discard()
        raise
    # A download's name does not fix its content, so the positions are part of the fingerprint.
    content = positions.scan().select(pl.col("position_id").bitwise_xor()).collect().item()
    games = derive("games", wanted.premises, content=content)
    stored = derive("positions", [games])
    run.warehouse.commit([remembered, games, stored, derive("splits", [stored])], name, run.run_id)


def _with_regime(positions: pl.DataFrame) -> pl.DataFrame:
    boards = boards_from_frame(positions)
    return positions.with_columns(
        stack=stacks_of(boards), simple_eval=simple_eval(boards), in_regime=in_regime(boards)
    )


def _split_sizes(positions: pl.LazyFrame) -> pl.DataFrame:
    sizes = positions.group_by("split", "provenance").agg(
        positions=pl.len(),
        not_in_check=(~pl.col("in_check")).sum(),
        in_regime=pl.col("in_regime").sum(),
    )
    return sizes.sort("split", "provenance").collect(engine="streaming")


def _nothing_read(rejected: pl.LazyFrame) -> str:
    first = rejected.head(1).collect().to_dicts()
    if not first:
        return "No game passed the filters and caps, so the warehouse keeps its positions."
    return "No game could be used. In {source}, number {game_number}: {reason}".format(**first[0])


def check_size(sizes: pl.DataFrame) -> None:
    natural = dict(sizes.filter(provenance="natural").select("split", "not_in_check").iter_rows())
    for split in SPLIT_NAMES:
        if natural.get(split, 0) < MIN_POSITIONS_PER_SPLIT:
            raise ChessinterpError(
                f"The corpus is too small to judge any unit: its {split} split has "
                f"{natural.get(split, 0)} natural positions, and needs {MIN_POSITIONS_PER_SPLIT}. "
                "Give more games or a higher cap: about 200,000 positions serve all units."
            )
