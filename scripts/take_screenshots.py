"""Takes the README's pictures from a warehouse: python scripts/take_screenshots.py WAREHOUSE"""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from chessinterp.atlas.build import build_atlas
from chessinterp.atlas.records import load_records
from chessinterp.store.warehouse import Warehouse

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"
WIDTH, SHARPNESS, MARGIN = 1240, 1.25, 8
COLOURS = 256  # a palette makes the file a third of the size

# A factor or pair whose sentence alone says much, since the picture is there to be read.
_READABLE_UNIT = """SELECT unit FROM atlas WHERE explainer = ? AND kind IN ('factor', 'pair')
    ORDER BY confirmed DESC, sentence_r2 - best_concept_r2 DESC NULLS LAST, unit LIMIT 1"""


def take(page: Page, source: Path, down_to: str, name: str) -> None:
    page.goto(source.as_uri())
    last = page.locator(down_to).first.bounding_box()
    assert last is not None, f"{source} shows no {down_to}"
    area = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + MARGIN}
    picture = Image.open(io.BytesIO(page.screenshot(clip=area, full_page=True))).convert("RGB")
    path = FOLDER / name
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(path, optimize=True)
    print(f"{path}: {path.stat().st_size // 1000} KB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warehouse", type=Path)
    parser.add_argument("--unit", help="whose page to show; else one is chosen")
    arguments = parser.parse_args()
    warehouse = Warehouse.open(arguments.warehouse)
    build_atlas(warehouse)
    explainer = load_records(warehouse).explainers[0]
    unit = arguments.unit or warehouse.rows(_READABLE_UNIT, [explainer])[0]["unit"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        size = {"width": WIDTH, "height": WIDTH}
        page = browser.new_page(viewport=size, device_scale_factor=SHARPNESS)
        take(page, warehouse.atlas / "index.html", "#map + .legend", "front.png")
        take(page, warehouse.atlas / "units" / f"{unit}.html", ".boards", "unit.png")


if __name__ == "__main__":
    main()
