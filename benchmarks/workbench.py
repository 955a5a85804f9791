"""How long the workbench takes to answer, from a wholly new position to the redrawn page.

It starts `chessinterp serve` on a warehouse and drives Chromium. The target is a wait that a person
feels, so this is wall time: run it on an idle machine. The baseline fetches a small file from the
same server, in the same page.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from chessinterp.store.warehouse import Warehouse

TARGET_MILLISECONDS = 100
POSITIONS = 100

_TIMED = """async ({ fens, changes }) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const timed = async (work) => {
    const start = performance.now();
    await work();
    await painted();
    return performance.now() - start;
  };
  const times = { workbench: [], baseline: [] };
  for (const fen of fens) {
    times.workbench.push(await timed(() => update({ fen, ...changes })));
    if (view.answer.fen !== fen) throw new Error(`no answer for ${fen}`);
    times.baseline.push(await timed(() => fetch("static/live.js", { cache: "no-store" })));
  }
  return times;
}"""
_CASES = {
    "a new position": {},
    "with a unit marked and three at zero": {
        "unit": "pair_07",
        "zeroed": ["factor_a03", "pair_42", "s5_fc0_02"],
    },
}


@contextmanager
def serving(warehouse: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "chessinterp", "serve", "--port", "0", "--warehouse"]
    with subprocess.Popen([*command, warehouse], stdout=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"http\S+", line) for line in process.stdout or ())
            yield next(filter(None, found))[0], psutil.Process(process.pid)
        finally:
            process.terminate()


def cpu_seconds(server: psutil.Process) -> np.ndarray:
    """The server's, and that of all this script's processes: the server's and the browser's."""
    everyone = psutil.Process().children(recursive=True)
    return np.array([sum(server.cpu_times()[:2]), sum(sum(p.cpu_times()[:4]) for p in everyone)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warehouse", type=Path, default=Path("warehouse"))
    folder = parser.parse_args().warehouse
    query = (
        f"SELECT fen FROM positions WHERE split = 'train' ORDER BY position_id LIMIT {POSITIONS}"
    )
    fens = Warehouse.open(folder).query(query)["fen"].to_list()
    with serving(folder) as (address, server), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}workbench.html")
        page.wait_for_selector("#movers li")
        print(f"{len(fens)} positions; milliseconds; the target is {TARGET_MILLISECONDS}")
        for name, changes in _CASES.items():
            before = cpu_seconds(server)
            times = page.evaluate(_TIMED, {"fens": fens, "changes": changes})
            served, total = 1000 * (cpu_seconds(server) - before) / len(fens)
            print(
                f"{name}\n  CPU for both: {served:.0f} in the server, {total:.0f} with the browser"
            )
            for what, values in times.items():
                median, late = np.percentile(values, (50, 95))
                print(f"  {what}: median {median:.0f}, 95% {late:.0f}, worst {max(values):.0f}")


if __name__ == "__main__":
    main()
