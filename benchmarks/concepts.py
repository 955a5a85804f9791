"""The 292 coded concepts beside their plain python-chess version, and the engine. CPU time.

python benchmarks/concepts.py [GAMES.pgn.zst] [--positions N]

The plain version's boards are made beforehand and not timed. Both versions must agree.
"""

import argparse
import resource
import sys
import time
from pathlib import Path

import numpy as np

from chessinterp.boards.batch import Boards
from chessinterp.concepts.engine import Engine, find_engine
from chessinterp.concepts.samples import Samples
from chessinterp.corpus.games import read_games
from chessinterp.corpus.records import Game
from chessinterp.corpus.request import BUNDLED_GAMES

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from chessinterp_tests.concepts.plain import plain_concepts

TARGET_SPEEDUP = 100
PLAIN_POSITIONS = 2000
REPEATS = 3


def read_boards(source: str, size: int) -> Boards:
    games, count = [], 0
    for game in read_games(source):
        if isinstance(game, Game):
            games.append(game.boards)
            if (count := count + len(games[-1])) >= size:
                break
    return Boards.concatenate(games)[:size]


def time_compiled(boards: Boards) -> tuple[float, np.ndarray]:
    samples = Samples(boards, boards.white_to_move)  # new, so that nothing is cached
    start = time.process_time()
    values = samples.concepts(samples.available)
    return (time.process_time() - start) / len(boards), values


def time_plain(boards: Boards) -> tuple[float, np.ndarray]:
    positions = list(boards.to_chess())
    start = time.process_time()
    values = [plain_concepts(board, board.turn) for board in positions]
    return (time.process_time() - start) / len(boards), np.array(values)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_engine(engine: Engine, boards: Boards) -> float:
    engine.evaluate(boards[:1])
    engine.close()
    start = cpu_seconds()
    engine.evaluate(boards)
    engine.close()  # only a process that has ended is counted
    return (cpu_seconds() - start) / len(boards)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="?", default=str(BUNDLED_GAMES))
    parser.add_argument("--positions", type=int, default=100_000)
    arguments = parser.parse_args()
    boards = read_boards(arguments.games, arguments.positions)
    subset = slice(None, None, max(1, len(boards) // PLAIN_POSITIONS))

    _, values = time_compiled(boards)  # compiles
    compiled = np.median([time_compiled(boards)[0] for _ in range(REPEATS)])
    plain, expected = time_plain(boards[subset])
    if not np.array_equal(values[subset], expected):
        sys.exit("The two versions disagree.")
    print(f"compiled      {compiled * 1e6:7.2f} µs a position ({len(boards):,} positions)")
    print(f"python-chess  {plain * 1e6:7.2f} µs a position ({len(expected):,} of them)")
    print(f"speed-up      {plain / compiled:7.0f} times (target: {TARGET_SPEEDUP})")
    if engine := find_engine(None):
        classical = time_engine(engine, boards)
        print(f"classical     {classical * 1e6:7.2f} µs a position, the engine's time included")


if __name__ == "__main__":
    main()
