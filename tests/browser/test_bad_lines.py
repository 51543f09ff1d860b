"""Lost connections, reloads and blocked WebSockets: what a player does arrives, once."""

import pytest
from playwright.sync_api import expect

from tests.browser.line import ERRORS, Line
from tests.browser.playing import Player
from tests.conftest import wait_until
from tests.webapp.visitors import rows
from webapp.storage.models import Order


@pytest.fixture
def line(calm_server, expected_errors):
    expected_errors.extend(ERRORS)
    with Line(calm_server) as opened:
        yield opened


@pytest.fixture
def player(new_page, calm_server, line):
    return Player(new_page(reduced_motion="reduce"), calm_server, line.url)


@pytest.mark.parametrize("websockets", ["pass", "refuse"])
def test_a_draft_commands_and_votes_outlast_an_outage_and_a_reload(player, line, websockets):
    line.websockets = websockets
    player.start().say("mine")
    player.wait_for_tick(10)
    line.replies = False
    player.press("attack")
    wait_until(lambda: len(player.commands) == 2)  # saved, but the answer is lost
    line.cut()
    expect(player.part("banner")).to_contain_text("Connection lost")
    wait_until(lambda: player.row.absences >= 1)
    paused_at = player.row.ticks
    player.press("retreat")
    player.press("Followed")
    player.page.keyboard.type("half a thou")

    player.page.reload()
    expect(player.box).to_have_value("half a thou")
    expect(player.entries).to_contain_text(["Sending…"] * 2)
    line.mend()
    player.expect_status("Paused").expect_in_force("retreat")  # since the box has text
    expect(player.page.locator('[data-saved="true"]')).to_be_visible()
    player.page.keyboard.type("ght\n")
    player.expect_status("Running").expect_in_force("half a thought")
    said = ["mine", "attack", "retreat", "half a thought"]
    expect(player.page.locator(".play-entry-text")).to_have_text(said)
    assert [command.text for command in player.commands] == said
    assert player.commands[2].tick >= paused_at > 0
    assert player.votes == {1: True}
    assert player.page.evaluate("Object.keys(sessionStorage).filter((k) => /^play/.test(k))") == []
    assert player.row.long_polling or websockets == "pass"


def test_a_websocket_that_is_never_answered_gives_way_to_polling(player, line):
    line.websockets = "ignore"
    player.start(pace="Step by step").say("mine")
    player.wait_for_tick(50)
    assert player.row.long_polling

    line.cut()
    player.expect_status("Offline")
    for number in range(20):  # more than Engine.IO takes in one request by default
        player.page.keyboard.type(f"{number}\n")
    line.mend()
    player.expect_in_force("19")
    assert [each.text for each in player.commands] == ["mine", *map(str, range(20))]


def test_an_executors_orders_outlast_them_too_and_a_double_done_counts_once(player, line):
    player.start_by("Be the executor", seed=1, status="Your turn")
    done = player.page.get_by_role("button", name="Done, next command")
    expect(player.entries).to_have_count(1)
    done.hover()
    for count in (1, 2):  # the second half of the double click lands on the next command
        player.page.mouse.down(click_count=count)
        player.page.mouse.up(click_count=count)
        expect(player.entries).to_have_count(2)
    player.press("Peasants")
    player.press("To the north")
    expect(player.part("log")).to_contain_text("3 peasants move")
    assert len(player.commands) == 2
    assert not player.row.long_polling

    line.replies = False
    player.press("To the south")
    wait_until(lambda: len(rows(player.server, Order, Order.game_id == player.game_id)) == 2)
    line.cut()
    player.expect_status("Offline")
    player.press("To the east")
    player.page.wait_for_timeout(600)  # so that this is no double click
    done.click()
    player.page.reload()
    line.mend()
    expect(player.entries).to_have_count(3)
    orders = rows(player.server, Order, Order.game_id == player.game_id)
    assert [(order.description.split()[-1], order.command_number) for order in orders] == [
        (side, 2) for side in ("north", "south", "east")
    ]
