"""PGN to stored positions, beside python-chess's replay of the same games. CPU time.

python benchmarks/ingest.py GAMES.pgn.zst... [--max-positions N]
"""

import argparse
import io
import math
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import chess.pgn

from chessinterp.corpus.compression import unpacked
from chessinterp.pipeline.run import Run, SilentReporter
from chessinterp.pipeline.stages.ingest import ingest
from chessinterp.settings.model import load_settings
from chessinterp.store.warehouse import Warehouse

TARGET = 15
WARM_UP_GAMES = 20  # compiles and imports


def store(folder: Path, **flags: object) -> tuple[float, Warehouse]:
    """Seconds for the pipeline's own stage: checksums, parsing, FENs, duplicates and Parquet."""
    settings = load_settings(warehouse=folder, **flags)
    run = Run(settings, Warehouse.open(folder, create=True), "benchmark", SilentReporter())
    start = time.process_time()
    ingest(run, to_judge=False)
    return time.process_time() - start, run.warehouse


def replay(games: dict[str, int]) -> tuple[float, int]:
    """Seconds and plies for python-chess to read each file's first games and play their moves."""
    plies, start = 0, time.process_time()
    for source, count in games.items():
        with Path(source).open("rb") as file, io.TextIOWrapper(unpacked(file), "utf-8") as text:
            for _ in range(count):
                game = chess.pgn.read_game(text)
                board = game.board()
                for move in game.mainline_moves():
                    board.push(move)
                    plies += 1
    return time.process_time() - start, plies


def measure(games: list[str], max_positions: int, replayed_share: float) -> float:
    """One round of both, printed. Returns how many times faster ingestion is, per ply."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, warehouse = store(Path(folder), games=games, max_positions=max_positions)
        taken = warehouse.query("SELECT source, plies FROM games")
    counts, plies = Counter(taken["source"]), taken["plies"].sum()
    baseline_seconds, baseline_plies = replay(
        {source: math.ceil(count * replayed_share) for source, count in counts.items()}
    )
    ours, baseline = 1e6 * seconds / plies, 1e6 * baseline_seconds / baseline_plies
    print(
        f"chessinterp {ours:.2f} µs a ply ({plies:,} plies stored), "
        f"python-chess {baseline:.1f} ({baseline_plies:,} replayed): {baseline / ours:.1f} times"
    )
    return baseline / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    parser.add_argument("--max-positions", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--replayed-share", type=float, default=0.1, help="of the games taken")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store(Path(folder), games=options.games, max_games=WARM_UP_GAMES)
    ratios = [
        measure(options.games, options.max_positions, options.replayed_share)
        for _ in range(options.rounds)
    ]
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Median: {median(ratios):.1f} times (target {TARGET}); peak {peak_megabytes:.0f} MB")


if __name__ == "__main__":
    main()
