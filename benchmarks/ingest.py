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

from chessinterp.corpus.build import build_corpus
from chessinterp.corpus.compression import unpacked
from chessinterp.corpus.request import CorpusRequest
from chessinterp.corpus.schema import FRAMES

WARM_UP_GAMES = 20


def ingest(request: CorpusRequest, folder: Path) -> tuple[float, int, int, Counter[str]]:
    """Seconds, plies read, positions stored, and the games taken from each source."""
    plies, positions, games = 0, 0, Counter[str]()
    start = time.process_time()
    for number, chunk in enumerate(build_corpus(request, folder)):
        for name in FRAMES:
            if len(frame := getattr(chunk, name)):
                frame.write_parquet(folder / f"{name}-{number}.parquet")
        plies += chunk.games["plies"].sum()
        positions += len(chunk.positions)
        games.update(dict(chunk.sources.select("source", "accepted").rows()))
    return time.process_time() - start, plies, positions, games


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
    request = CorpusRequest(games=options.games, max_positions=options.max_positions)
    with tempfile.TemporaryDirectory() as folder:
        ingest(request.model_copy(update={"max_games": WARM_UP_GAMES}), Path(folder))
        seconds, plies, positions, games = ingest(request, Path(folder))
    peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    baseline_seconds, baseline_plies = replay(
        {source: max(count // options.replay_one_in, 1) for source, count in games.items()}
    )
    ours, baseline = 1e6 * seconds / plies, 1e6 * baseline_seconds / baseline_plies
    print(f"{games.total():,} games, {plies:,} plies, {positions:,} positions stored")
    print(f"chessinterp   {ours:6.2f} µs a ply ({seconds:.1f} s, peak {peak_megabytes:.0f} MB)")
    print(f"python-chess  {baseline:6.2f} µs a ply ({baseline_plies:,} plies, replay only)")
    print(f"{baseline / ours:.1f} times faster")


if __name__ == "__main__":
    main()
