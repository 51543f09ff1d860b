"""A break before the first command, and a vote that comes too late."""

from playwright.sync_api import expect

from tests.browser.playing import Player
from tests.webapp.visitors import Visitor


def test_after_a_break_the_same_game_opens_by_its_button_or_by_a_command(page, start_server):
    player = Player(page, start_server("--abandon-seconds", "2")).start()
    waiting = page.get_by_text("Your game is waiting", exact=True)
    player.press("I am back")
    expect(waiting).to_be_hidden()
    expect(waiting).to_be_visible()
    player.say("mine")
    assert (player.row.status, player.row.seed, player.row.absences) == ("running", 1, 0)


def test_a_late_vote_in_an_old_tab_is_undone_and_explained(page, server, researcher):
    visitor = Visitor(server, researcher.new_study()).go_to("game")
    cookies = [{"name": c.name, "value": c.value, "url": server.url} for c in visitor.http.cookies]
    page.context.add_cookies(cookies)
    page.goto(visitor.url)
    player = Player(page, server).expect_status("Ready")
    player.say("mine")
    player.press("Followed")
    player.resign()
    visitor.open().take_step()
    player.press("Not followed")
    expect(player.part("unvoted")).to_contain_text("has closed")
    followed = page.get_by_role("button", name="Followed", exact=True)
    expect(followed).to_have_attribute("aria-pressed", "true")
    expect(followed).to_be_disabled()
