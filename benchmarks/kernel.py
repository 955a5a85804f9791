"""The compiled kernel beside the PyTorch replica, and on one thread beside two.

python benchmarks/kernel.py [GAMES.pgn.zst]
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from chessinterp.boards.batch import Boards
from chessinterp.boards.frames import boards_from_frame
from chessinterp.corpus.build import build_corpus
from chessinterp.corpus.request import BUNDLED_GAMES, CorpusRequest
from chessinterp.nnue.kernel import Kernel
from chessinterp.nnue.net import default_net
from chessinterp.nnue.replica import Replica
from chessinterp.nnue.trace import Forward

POSITIONS = 200_000
REPEATS = 7


def microseconds(forward: Forward, boards: Boards, clock: Callable[[], float]) -> float:
    """A position's share of the median of several passes, after one to warm up."""
    times = []
    for _ in range(REPEATS + 1):
        start = clock()
        forward.trace(boards)
        times.append(clock() - start)
    return 1e6 * float(np.median(times[1:])) / len(boards)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="?", default=str(BUNDLED_GAMES))
    request = CorpusRequest(games=(parser.parse_args().games,), max_positions=POSITIONS)
    with tempfile.TemporaryDirectory() as scratch:
        chunks = build_corpus(request, Path(scratch))
        boards = Boards.concatenate([boards_from_frame(chunk.positions) for chunk in chunks])
    shuffled = boards[np.random.default_rng(0).permutation(len(boards))]
    torch.set_num_threads(1)

    net = default_net()
    kernel = microseconds(Kernel(net), boards, time.process_time)
    scattered = microseconds(Kernel(net), shuffled, time.process_time)
    replica = microseconds(Replica(net), boards, time.process_time)
    one, two = (microseconds(Kernel(net, n), boards, time.perf_counter) for n in (1, 2))
    print(f"{len(boards):,} positions, every unit's value; microseconds a position")
    print(f"kernel, CPU:  {kernel:.2f} in game order, {scattered:.2f} shuffled (target: 1)")
    print(f"replica, CPU: {replica:.2f}, which is {replica / kernel:.1f} times as much (target: 5)")
    print(f"kernel, wall: {one:.2f} on one thread, {two:.2f} on two: {one / two:.2f} (target: 1.7)")


if __name__ == "__main__":
    main()
