"""Where a raid's briefing is to be found."""

from playwright.sync_api import expect

from tests.browser.playing import Player
from tests.browser.test_study import open_as
from tests.webapp.visitors import Visitor

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}


def test_a_briefing_shows_before_the_first_command_and_then_in_the_guide_and_the_replay(
    new_page, server, researcher, tmp_path
):
    slug = researcher.new_study(opponents=["raid:cavalry"], pace="step", language="es")
    visitor, page = Visitor(server, slug).go_to("game"), new_page(viewport=PHONE)
    player = Player(open_as(visitor, page), server)
    opening, kept = player.part("briefing"), player.part("kept-briefing")
    expect(player.part("resign")).to_be_enabled()
    expect(opening).to_contain_text("12 cavalry enemigos")
    expect(opening).to_contain_text("Los vences con Spearmen, del edificio barrack.")
    for name, size in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(size)
        expect(opening).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#command")).to_be_in_viewport()
        expect(kept).to_be_hidden()
        page.screenshot(path=tmp_path / f"{name}.png")

    page.locator("#command").fill("build a barrack")
    page.keyboard.press("Enter")
    expect(opening).to_be_hidden()
    page.reload()
    expect(kept).to_be_in_viewport(ratio=0.99)
    page.screenshot(path=tmp_path / "begun.png")
    page.set_viewport_size(PHONE)
    page.locator('[data-opens="guide"]').click()
    expect(kept).to_be_in_viewport(ratio=0.99)
    page.screenshot(path=tmp_path / "guide.png")

    game_id = player.game_id
    player.part("resign").click()
    page.locator('dialog [value="resign"]').click()
    expect(page.locator("#result-headline")).not_to_be_empty()
    page.set_viewport_size(DESKTOP)
    page.goto(f"{server.url}/replay/{game_id}")
    expect(kept).to_be_in_viewport(ratio=0.99)
    expect(kept).to_contain_text("12 cavalry enemigos")
