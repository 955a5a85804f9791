"""The sandbox's overhead under the audit's load: 576 scorers on 12,000 samples, from 2 threads.

CPU time of the caller, the workers and their children. The baseline calls the same scorers in
this process, on boards and concept values that are made beforehand and not timed.
"""

import argparse
import random
import resource
import time
from concurrent.futures import ThreadPoolExecutor

import chess
import numpy as np

from chessinterp.boards.batch import Boards
from chessinterp.concepts.samples import Samples
from chessinterp.hypotheses.sandbox import pool, run_source

TARGET_MICROSECONDS = 5
NAMES = ("own_material", "their_material")
SOURCE = """
def f(board, perspective, c):
    pawns = board.pawns & board.occupied_co[perspective]
    return {} * pawns.bit_count() + c["own_material"] - c["their_material"]
"""


def random_samples(size: int) -> Samples:
    generator, board, boards = random.Random(0), chess.Board(), []
    while len(boards) < size:
        if board.ply() < 120 and (moves := list(board.legal_moves)):
            board.push(generator.choice(moves))
            boards.append(board.copy(stack=False))
        else:
            board.reset()
    return Samples(Boards.from_chess(boards), np.arange(size) % 2 == 0)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_sandbox(sources: list[str], samples: Samples) -> tuple[float, list[float]]:
    start = cpu_seconds()
    with ThreadPoolExecutor(2) as threads:
        sums = list(threads.map(lambda code: float(run_source(code, samples).sum()), sources))
    pool.close_workers()  # only a process that has ended is counted
    return cpu_seconds() - start, sums


def time_plain(sources: list[str], samples: Samples) -> tuple[float, list[float]]:
    values = [dict(zip(NAMES, row, strict=True)) for row in samples.concepts(NAMES).tolist()]
    rows = list(zip(samples.boards.to_chess(), samples.perspective.tolist(), values, strict=True))
    start, sums = cpu_seconds(), []
    for code in sources:
        scope: dict = {}
        exec(code, scope)
        f = scope["f"]
        sums.append(sum([f(board, side, c) for board, side, c in rows]))
    return cpu_seconds() - start, sums


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scorers", type=int, default=576)
    parser.add_argument("--samples", type=int, default=12_000)
    arguments = parser.parse_args()
    samples = random_samples(arguments.samples)
    sources = [SOURCE.format(weight) for weight in range(arguments.scorers)]
    plain, expected = time_plain(sources, samples)
    boxed, sums = time_sandbox(sources, samples)
    assert np.allclose(sums, expected)
    fixed, _ = time_sandbox(sources, samples[:1])
    scale = 1e6 / (len(sources) * len(samples))
    print(f"in this process  {plain:6.1f} CPU-s  {plain * scale:5.2f} µs a call")
    print(f"in the sandbox   {boxed:6.1f} CPU-s  {boxed * scale:5.2f} µs a call")
    print(f"overhead {(boxed - plain) * scale:.2f} µs a call (target {TARGET_MICROSECONDS}),")
    print(f"of which {1e3 * fixed / len(sources):.1f} ms a scorer to check, fork and lock")


if __name__ == "__main__":
    main()
