"""The main job at full size and at a tenth, beside python-chess's replay of the same games.

python benchmarks/main_job.py --games GAMES.pgn.zst... --puzzles PUZZLES.csv.zst

Times are wall-clock, so the machine must be otherwise idle. Memory is the peak, over all processes,
of the proportional set size, which counts a shared library once.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from ingest import replay

from chessinterp.store.warehouse import Warehouse

SECONDS_BETWEEN_SAMPLES = 1.0
QUICK_REPEATS = 5
QUERY = "SELECT status, count(*), avg(r2) FROM atlas GROUP BY ALL"


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "chessinterp", *map(str, arguments)]


def gigabytes(process: psutil.Process) -> float:
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
    return total / 1e9


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds and peak gigabytes."""
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command(*arguments), stdout=sys.stderr) as run:
        while run.poll() is None:
            peak = max(peak, gigabytes(psutil.Process(run.pid)))
            with suppress(subprocess.TimeoutExpired):
                run.wait(SECONDS_BETWEEN_SAMPLES)
    if run.returncode:
        sys.exit(run.returncode)
    return time.perf_counter() - start, peak


def median_seconds(*arguments: object) -> float:
    times = []
    for _ in range(QUICK_REPEATS):
        start = time.perf_counter()
        subprocess.run(command(*arguments), check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", action="append", required=True)
    parser.add_argument("--puzzles", action="append", default=[])
    parser.add_argument("--max-positions", type=int, default=3_200_000)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the warehouses")
    options = parser.parse_args()
    sources = [f"--games={name}" for name in options.games]
    sources += [f"--puzzles={name}" for name in options.puzzles]

    with tempfile.TemporaryDirectory() as temporary:
        root = options.keep or Path(temporary)
        full, tenth = (f"--warehouse={root / name}" for name in ("full", "tenth"))
        seconds, memory = measure("run", *sources, "--max-positions", options.max_positions, full)
        small = measure("run", *sources, "--max-positions", options.max_positions // 10, tenth)
        one_unit = [
            measure("run", "--force", "--units", u, full)[0] for u in ("pair_07", "s5_skip")
        ]
        nothing_to_do = measure("run", full)[0]
        quick = median_seconds("--help"), median_seconds("sql", QUERY, full)
        disk = sum(path.stat().st_size for path in (root / "full").rglob("*")) / 1e9
        games = Warehouse.open(root / "full").query(
            "SELECT source, count(*) FROM games GROUP BY ALL"
        )
    baseline, plies = replay(dict(games.iter_rows()))

    print(f"python-chess replays {plies:,} plies in {baseline:.0f} s")
    print(f"main job: {seconds:.0f} s, {seconds / baseline:.2f} times that (target: 3)")
    print(f"memory: {memory:.2f} GB (target: 4); disk: {disk:.2f} GB")
    print(f"a tenth of the positions: {small[0]:.0f} s and {small[1]:.2f} GB")
    print(f"growth: time {seconds / small[0]:.1f} (target: 10), memory {memory / small[1]:.2f} (2)")
    print("one unit redone: a pair {:.1f} s, a skip {:.1f} s (target: 20)".format(*one_unit))
    print(f"a run with nothing to do: {nothing_to_do:.1f} s (target: 20)")
    print("--help: {:.2f} s; a query on atlas: {:.2f} s (target: 0.5 each)".format(*quick))


if __name__ == "__main__":
    main()
