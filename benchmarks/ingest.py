"""PGN to stored positions, beside python-chess's replay of the same games. CPU time.

python benchmarks/ingest.py GAMES.pgn.zst... [--max-positions N]
"""

import argparse
import io
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="+")
    parser.add_argument("--max-positions", type=int, default=1_000_000)
    parser.add_argument(
        "--replay-one-in", type=int, default=1, help="replay only this fraction of the games"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store(Path(folder, "warm-up"), games=options.games, max_games=WARM_UP_GAMES)
        seconds, warehouse = store(
            Path(folder, "timed"), games=options.games, max_positions=options.max_positions
        )
        peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        taken = warehouse.query("SELECT source, plies FROM games")
        positions = warehouse.query("SELECT count(*) FROM positions").item()
    counts, plies = Counter(taken["source"]), taken["plies"].sum()
    baseline_seconds, baseline_plies = replay(
        {source: max(count // options.replay_one_in, 1) for source, count in counts.items()}
    )
    ours, baseline = 1e6 * seconds / plies, 1e6 * baseline_seconds / baseline_plies
    print(f"{len(taken):,} games, {plies:,} plies, {positions:,} positions stored")
    print(f"chessinterp   {ours:6.2f} µs a ply ({seconds:.1f} s, peak {peak_megabytes:.0f} MB)")
    print(f"python-chess  {baseline:6.2f} µs a ply ({baseline_plies:,} plies, replay only)")
    print(f"{baseline / ours:.1f} times faster (target: {TARGET})")


if __name__ == "__main__":
    main()
