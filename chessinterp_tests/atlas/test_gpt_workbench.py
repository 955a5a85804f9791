from playwright.sync_api import expect


def test_playing_editing_and_steering_the_shipped_model(server, page):
    page.goto(f"{server}/gpt_workbench.html#moves=1. e4 e5 2. Nf3 Nc6 3. Bb5 a6")
    expect(page.locator("#layers figure")).to_have_count(7)
    page.click("#game [data-square=b5]")
    page.click("#game [data-square=b7]")
    expect(page.locator("#message")).to_have_text("There is no legal move from b5 to b7.")
    page.click("#game [data-square=b5]")
    page.click("#game [data-square=a4]")
    expect(page.locator("#source")).to_have_value("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6")
    favourite = page.locator("#candidates button").first
    expect(favourite).to_have_text("O-O")

    page.click("#belief [data-square=h1]")
    page.click('#palette [data-piece=""]')
    expect(page.locator("#candidates tr", has_text="O-O")).to_contain_text("now illegal")
    page.reload()  # the address holds the edit
    expect(page.locator("#candidates tr", has_text="O-O")).to_contain_text("now illegal")
    expect(favourite).not_to_have_text("O-O")
    page.click("#restore")
    expect(page.locator("#candidates")).not_to_contain_text("was")
    page.locator("#push").fill("4")
    expect(page.locator("#candidates")).to_contain_text("was")

    page.fill("#source", "1. e4 e5 2. Ke3")
    page.click("#load button")
    expect(page.locator("#message")).to_contain_text("illegal move 2. Ke3")
    expect(page.locator("#game [data-square=a4]")).to_have_attribute("data-piece", "B")
