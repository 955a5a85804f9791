"""The main paths, in Chromium: the atlas from disk, and the workbench from its server."""

import re

import chess
import pytest
from playwright.sync_api import expect

from chessinterp.atlas import registry
from chessinterp.nnue.features import factor_weights, king_bucket
from chessinterp.nnue.net import default_net
from chessinterp_tests.atlas.examples import HOSTILE, OTHER

SHOWN_ROWS = "#units tbody tr:not([hidden])"


@pytest.fixture
def from_disk(page, rich_warehouse):
    return lambda name, after="": page.goto((rich_warehouse.atlas / name).as_uri() + after)


def square(page, name):
    return page.locator(f"#board [data-square={name}]")


def expect_placement(page, placement):
    expect(page).to_have_url(re.compile(f"fen={placement}"))


def test_search_filter_sort_and_follow(page, from_disk, rich_warehouse):
    from_disk("index.html")
    expect(page.locator(SHOWN_ROWS)).to_have_count(576)
    page.select_option("[name=kind]", "factor")
    page.fill("[name=search]", "00")
    expect(page.locator(SHOWN_ROWS)).to_have_count(2)
    expect(page.locator("#map a:not(.faded)")).to_have_count(2)
    page.reload()
    expect(page.locator("#count")).to_have_text("2 units")

    from_disk("index.html", "#verdict=disputed")
    expect(page.locator(f"{SHOWN_ROWS} .unit")).to_have_text(["pair_00"])
    page.select_option("[name=verdict]", "")
    page.get_by_role("button", name="r²", exact=True).click()
    (best,) = rich_warehouse.rows(
        "SELECT arg_max(unit, r2) AS u FROM atlas WHERE explainer = 'formula'"
    )
    page.locator(f"{SHOWN_ROWS} a").first.click()
    expect(page.locator("h1")).to_have_text(best["u"])


def test_the_map_works_by_keyboard(page, from_disk):
    from_disk("index.html")
    page.focus("[name=category]")
    for key in ("Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#pointed")).to_contain_text(re.compile("pair_00 .*disputed"))
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("pair_01")


def test_text_from_a_model_stays_text(page, from_disk, server):
    from_disk("index.html")
    page.select_option("[name=explainer]", OTHER)
    page.hover("#map [data-unit=pair_00]")
    expect(page.locator("#pointed")).to_contain_text(HOSTILE)
    page.click("#map [data-unit=pair_00]")
    expect(page.locator(".sentence:visible")).to_have_text(HOSTILE)
    expect(page.locator(".record pre:visible")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0
    page.get_by_role("button", name="formula").click()
    expect(page.locator(".sentence:visible")).not_to_have_text(HOSTILE)

    page.goto(f"{server}/workbench.html#unit=pair_00&explainer=a+model%2Bblind")
    expect(page.locator("#movers [data-unit=pair_00]")).to_contain_text(["audit failed"])
    expect(page.locator("#movers [data-unit=pair_00] p")).to_have_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_boards_and_weights_are_drawn_as_they_are(page, from_disk):
    from_disk("units/factor_a00.html")
    boards = page.locator(".turnable .board").evaluate_all(
        """boards => boards.map(board => [
            board.dataset.fen,
            "flipped" in board.dataset,
            [...board.children].map(cell => cell.dataset.piece || "."),
        ])"""
    )
    assert len(boards) >= 18
    for fen, we_are_black, letters in boards:
        seen = chess.Board(fen).mirror() if we_are_black else chess.Board(fen)
        if chess.square_file(seen.king(chess.WHITE)) < 4:
            seen = seen.transform(chess.flip_horizontal)
        assert letters == str(seen).split()

    net = default_net()
    from_disk("units/factor_a15.html")
    page.select_option("#king", label="g1")
    weights = factor_weights(net, net.unit("factor_a15"))[king_bucket(chess.G1)]
    assert weights[0, chess.F3] > 127  # too large for a byte
    for piece, plane, squares in (("our pawn", 0, 48), ("their rook", 7, 63)):
        titles = page.locator(f"[title^='{piece} on']").evaluate_all("all => all.map(i => i.title)")
        shown = re.findall(r"on (\w\d): ([-+]?\d+)", " ".join(titles).replace("−", "-"))
        assert len(shown) == squares
        assert all(int(text) == weights[plane, chess.parse_square(at)] for at, text in shown)


def test_every_page_fits_a_phone_and_follows_dark_mode(page, from_disk):
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    for name in ("units/pair_00", "units/s5_skip", *(each.name for each in registry.pages())):
        from_disk(f"{name}.html")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 28)")


def test_from_disk_the_workbench_says_how_to_start_it(page, from_disk):
    from_disk("workbench.html", "#unit=pair_00")
    expect(page.locator("#needs-server")).to_contain_text("chessinterp serve")
    link = page.locator("#needs-server a")
    expect(link).to_have_attribute("href", "http://127.0.0.1:8765/workbench.html#unit=pair_00")


def test_edit_a_position_zero_a_unit_and_share_it(page, server):
    page.goto(f"{server}/workbench.html")
    expect(page.locator("#engine")).to_contain_text("would not use")
    square(page, "e2").drag_to(square(page, "e4"))
    square(page, "d8").drag_to(page.locator(".brand"))
    page.get_by_title("Add a white knight").click()
    square(page, "d5").click()
    for key in ("ArrowUp", "ArrowUp", "Delete", "ArrowLeft", "Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("b")
    expect_placement(page, "rnb1kbnr/pp2pppp/1bp5/3N4/4P3/8/PPPP1PPP/RNBQKBNR")
    expect(page.locator("#engine")).to_contain_text("would use")

    before = page.inner_text("#evaluation")
    page.locator("[data-action=zero]").first.click()
    expect(page.locator("#without")).to_contain_text(f"at zero; else {before}")
    after = page.inner_text("#evaluation")
    assert after != before
    page.reload()
    expect(page.locator("#evaluation")).to_have_text(after)


def test_a_bad_fen_gets_a_message_and_a_game_can_be_stepped_through(page, server):
    page.goto(f"{server}/workbench.html")
    expect(page.locator("#source")).to_have_value(chess.STARTING_FEN)
    page.fill("#source", "8/8/8/<b>/8 w")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("Not a FEN")
    expect(square(page, "e1")).to_have_attribute("data-piece", "K")

    page.fill("#source", '[Event "?"]\n\n1. e4 e5 2. Nf3 1/2-1/2')
    page.get_by_role("button", name="Load").click()
    expect(page.locator("#move")).to_have_text("2. Nf3")
    expect(page.locator("#message")).to_be_hidden()
    page.keyboard.press("ArrowLeft")
    expect_placement(page, "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR")


def test_from_a_units_page_to_a_game_and_to_its_scorer(page, server, rich_warehouse):
    page.goto(f"{server}/units/pair_00.html")
    fen = page.locator(".board").first.get_attribute("data-fen")
    marks = page.locator(".board").first.get_attribute("data-marks")
    strongest = marks.partition(":")[0]
    page.get_by_role("link", name="game", exact=True).first.click()
    expect(page.locator("#stepper")).to_be_visible()
    expect(page.locator("#source")).to_have_value(fen)
    expect_placement(page, fen.split()[0])
    expect(square(page, strongest)).to_have_attribute("data-label", re.compile(r"\d"))

    page.goto(f"{server}/units/pair_00.html")
    page.get_by_role("link", name="edit it in the workbench").click()
    (chosen,) = rich_warehouse.rows(
        "SELECT * FROM hypotheses WHERE unit = 'pair_00' AND explainer = 'formula' AND chosen"
    )
    expect(page.locator("#code")).to_have_value(chosen["code"])
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.locator("#scores")).to_contain_text(f"{chosen['status']}{chosen['fidelity']:.3f}")
