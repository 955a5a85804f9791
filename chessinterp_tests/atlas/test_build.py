"""The static site, read as files."""

import csv
import html
import io
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote_plus

import polars as pl
import pytest

from chessinterp.atlas import build, registry
from chessinterp.atlas.build import build_atlas
from chessinterp.atlas.links import game_link
from chessinterp.atlas.records import load_records
from chessinterp.nnue.units import SMALL_NET_UNITS
from chessinterp.store.lineage import setting
from chessinterp.store.submissions import dispute
from chessinterp.store.warehouse import Warehouse
from chessinterp_tests.atlas.examples import HOSTILE, OTHER


def text_of(warehouse, name):
    page = (warehouse.atlas / f"{name}.html").read_text()
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.fixture
def built(warehouse):
    build_atlas(warehouse)
    return warehouse


def test_every_unit_has_a_page_and_every_local_link_leads_somewhere(rich_warehouse):
    atlas = rich_warehouse.atlas
    assert {path.stem for path in (atlas / "units").iterdir()} == {u.name for u in SMALL_NET_UNITS}
    links = {
        (path.parent, link)
        for path in atlas.rglob("*.html")
        for link in re.findall(r'(?:href|src)="([^"#]+)', path.read_text())
    }
    outside = {link for _, link in links if ":" in link}
    assert outside <= {"data:,", "http://127.0.0.1:8765/"}
    assert [link for at, link in links if link not in outside and not (at / link).exists()] == []


def test_no_held_out_board_is_shown(rich_warehouse):
    pages = "".join(path.read_text() for path in (rich_warehouse.atlas / "units").iterdir())
    splits = dict(rich_warehouse.query("SELECT fen, split FROM positions").iter_rows())
    fens = set(re.findall(r'class="board"[^>]*>([^<]+)', pages))
    assert {splits[fen] for fen in fens if fen in splits} == {"train", "selection"}
    edited = "".join(
        rich_warehouse.query("SELECT mistakes FROM hypotheses")["mistakes"].drop_nulls()
    )
    assert all(f'"edited_fen": "{fen}"' in edited for fen in fens - splits.keys())
    assert {unquote_plus(fen) for fen in re.findall(r"#fen=([^&]+)", pages)} == fens


def test_a_units_page_shows_its_record(rich_warehouse):
    query = "SELECT * FROM atlas WHERE unit = 'factor_b00'"
    (record,), text = rich_warehouse.rows(query), text_of(rich_warehouse, "units/factor_b00")
    assert record["description"] in text
    assert " ".join(record["code"].split()) in text
    outcome = "passed" if record["fidelity"] >= 0.85 else "missed"
    assert re.search(rf"Fidelity {record['fidelity']:.3f} [\d.]+ to [\d.]+ ≥ 0.85 {outcome}", text)
    assert record["best_concept"] in text
    assert "all games are engine self-play" in text


def test_units_without_a_result_say_why(rich_warehouse):
    (dead, *_) = rich_warehouse.rows("SELECT unit FROM units WHERE dead")
    assert "This unit is dead" in text_of(rich_warehouse, f"units/{dead['unit']}")
    not_run = text_of(rich_warehouse, "units/pair_33")
    assert "not yet run chessinterp run --units pair_33" in not_run


def test_a_dispute_and_a_failed_audit_show_wherever_the_unit_does(rich_warehouse):
    own = text_of(rich_warehouse, "units/pair_00")
    assert f"The audit failed ({OTHER}). {HOSTILE}" in own
    assert f"(formula). {HOSTILE}" in own
    for name in ("index", "units/factor_a00", "units/factor_b00"):
        assert re.search(r"pair_00 \w+ (audit failed )?disputed", text_of(rich_warehouse, name))


def test_behavioural_pages_show_their_figures(rich_warehouse):
    assert "formula −89 −147 to −35" in text_of(rich_warehouse, "matches")
    assert "king safety 3 of the units, p = 0.010 0.617" in text_of(rich_warehouse, "ablation")
    assert "recovers 1 of 1" in text_of(rich_warehouse, "calibration")
    assert "Synthetic positions formula solved here 1" in text_of(rich_warehouse, "controls")
    (lasso,) = rich_warehouse.rows("FROM replacement WHERE method = 'lasso' AND regime = 'all'")
    figure = f"Lasso probes {lasso['variance_retained']:.2f}".replace("-", "−")
    assert figure in text_of(rich_warehouse, "replacement")
    assert figure in text_of(rich_warehouse, "index")


def test_downloads_hold_the_views_and_no_spreadsheet_formula(rich_warehouse):
    folder = rich_warehouse.atlas / "downloads"
    stored = rich_warehouse.query("SELECT * FROM atlas ORDER BY explainer, unit")
    assert pl.read_parquet(folder / "atlas.parquet").equals(stored)
    rows = list(csv.DictReader(io.StringIO((folder / "atlas.csv").read_text())))
    assert [row["unit"] for row in rows] == stored["unit"].to_list()
    assert {row["description"] for row in rows if row["explainer"] == OTHER} == {f"'{HOSTILE}"}
    assert f"'{HOSTILE}" in {row["disputes"] for row in rows}


def test_only_what_changed_is_built_again_and_no_pool_is_loaded(built, monkeypatch):
    monkeypatch.setattr(build, "write_evidence", None)
    assert build_atlas(built) == []
    dispute(built, "formula", "factor_a00", "It is the wrong rook.")
    (built.atlas / "matches.html").unlink()
    # Two at once: they take turns, and the second finds nothing left to do.
    with ThreadPoolExecutor(2) as pool:
        nothing, pages = sorted(pool.map(build_atlas, [built, built]), key=len)
    assert nothing == []
    assert {page.removesuffix(".html") for page in pages} == {
        *("units/factor_a00", "units/pair_00", "index", "controls", "calibration", "matches")
    }
    assert "It is the wrong rook." in text_of(built, "units/factor_a00")


def test_a_stale_result_is_not_shown_even_after_a_broken_build(built, monkeypatch):
    sentence = load_records(built).leading("pair_00").sentence
    recipe = built.ledger().get("settings", "scores")
    built.commit([setting("scores", {"version": "another"})], "none", "test")
    write_pages = build.write_pages

    def killed_after_writing(*arguments):
        write_pages(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(build, "write_pages", killed_after_writing)
        build_atlas(built)
    stale = text_of(built, "units/pair_00")
    assert "The last result is stale" in stale
    assert "Criteria" not in stale

    built.commit([recipe], "none", "test")  # the old keys are right again, and the pages are not
    build_atlas(built)
    assert f"{sentence} {load_records(built).leading('pair_00').verdict}" in text_of(
        built, "units/pair_00"
    )


def test_an_empty_warehouse_has_an_atlas_that_names_the_commands(tmp_path):
    warehouse = Warehouse.open(tmp_path, create=True)
    assert len(build_atlas(warehouse)) == len(SMALL_NET_UNITS) + len(registry.pages())
    commands = {"index": "run", "replacement": "run", "calibration": "calibrate"}
    commands |= dict.fromkeys(("matches", "ablation", "controls"), "behaviour")
    for name, command in commands.items():
        assert f"chessinterp {command} makes it" in text_of(warehouse, name)


def test_a_lichess_game_is_linked_at_its_ply():
    fen = "rnbqkbnr/pp1ppppp/8/2p5/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2"
    assert game_link("AbCd1234", fen, False, "pair_00") == "https://lichess.org/AbCd1234/black#3"
