"""The atlas's size, and the CPU time of building it in one process. It works on a copy."""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

from chessinterp.atlas.build import build_atlas
from chessinterp.store.submissions import dispute
from chessinterp.store.warehouse import Warehouse

TARGET_SECONDS, TARGET_MEGABYTES = 60, 60


def timed_build(title: str, warehouse: Warehouse) -> None:
    start = time.process_time()
    pages = build_atlas(warehouse)
    print(f"{title}: {len(pages)} pages in {time.process_time() - start:.1f} CPU-seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warehouse", type=Path, default=Path("warehouse"))
    original = Warehouse.open(parser.parse_args().warehouse)
    with tempfile.TemporaryDirectory() as scratch:
        unread = shutil.ignore_patterns("atlas", "dagster", "scratch")
        copy = shutil.copytree(original.folder, Path(scratch) / "warehouse", ignore=unread)
        warehouse = Warehouse.open(copy)
        print(f"Targets: {TARGET_SECONDS} seconds and {TARGET_MEGABYTES} MB")
        timed_build("From nothing", warehouse)
        timed_build("With nothing to do", warehouse)
        (record,) = warehouse.rows("SELECT explainer, unit FROM atlas ORDER BY unit LIMIT 1")
        dispute(warehouse, record["explainer"], record["unit"], "A change to one record.")
        timed_build("After one record changed", warehouse)
        size = sum(path.stat().st_size for path in warehouse.atlas.rglob("*") if path.is_file())
        print(f"Size: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
