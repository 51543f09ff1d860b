"""Free play in a browser: the paces, the controls, and coming back to a game."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.playing import Player


@pytest.fixture
def player(new_page, calm_server):
    return Player(new_page(reduced_motion="reduce"), calm_server)


def test_typing_build_a_barrack_makes_one_appear(page, calm_server):
    player = Player(page, calm_server).start()
    barracks = page.locator('[data-stock="barrack"] [data-count]')
    expect(barracks).to_have_text("0")
    player.say("build a barrack")
    expect(player.entries.first).to_contain_text("a peasant builds a barrack")
    expect(barracks).to_have_text(re.compile("^[1-9]"))

    page.keyboard.press("Escape")
    player.expect_status("Paused")
    assert "Your barrack" in player.name_units()


def test_the_default_pace_pauses_while_the_box_has_text(player):
    player.start().say("mine")
    player.expect_status("Running")
    player.page.keyboard.type("sc")
    expect(player.part("banner")).to_have_text("Paused while you type")
    paused_at = player.tick
    player.page.wait_for_timeout(400)  # time in which a running game would move
    player.page.keyboard.type("out")
    player.page.keyboard.press("Enter")
    player.wait_for_tick(paused_at + 1)
    player.expect_in_force("scout")
    assert player.commands[1].tick == paused_at


def test_real_time_runs_on_while_the_player_types(player):
    player.start(pace="Real time").say("mine")
    player.page.keyboard.type("sc")
    player.wait_for_tick(player.tick + 100)
    player.expect_status("Running")


def test_step_by_step_plays_one_decision_for_each_enter(player):
    player.start(pace="Step by step").say("mine")
    for tick in (50, 100):
        player.wait_for_tick(tick)
        player.expect_status("Your turn")
        assert player.tick == tick
        player.page.keyboard.press("Enter")
    assert len(player.commands) == 1


def test_autopilot_pause_and_resign_leave_the_focus_in_the_box(player, check_accessibility):
    player.start().say("mine")
    player.press("Autopilot")
    player.expect_in_force("Autopilot")
    player.press("Pause")
    player.expect_status("Paused")
    expect(player.box).to_be_focused()
    expect(player.entries.first).to_contain_text(re.compile(r"replaced at \d:\d\d"))
    expect(player.part("announcer")).to_contain_text(re.compile("Autopilot is on.*Paused"))
    check_accessibility(player.page)
    player.press("Resume")
    player.expect_status("Running")
    player.press("Resign")
    player.press("Keep playing")
    expect(player.box).to_be_focused()
    player.resign()
    expect(player.part("result")).to_contain_text("You resigned.")
    check_accessibility(player.page)

    first = player.row
    player.press("Play again")
    player.expect_status("Ready")
    assert (player.row.id != first.id, player.row.opponent) == (True, "idle")


def test_a_reload_returns_to_the_running_game_and_a_second_tab_takes_it_over(player):
    player.start().say("scout")
    player.page.keyboard.press("Alt+ArrowUp")
    expect(player.page.locator('[data-saved="true"]')).to_be_visible()
    player.wait_for_tick(20)
    player.page.reload()
    player.expect_status("Running").expect_in_force("scout")
    followed = player.page.get_by_role("button", name="Followed", exact=True)
    expect(followed).to_have_attribute("aria-pressed", "true")
    assert player.tick >= 20

    second = Player(player.page.context.new_page(), player.server)
    second.page.goto(player.server.url)
    second.page.get_by_role("link", name="Return to it").click()
    second.expect_status("Running")
    player.expect_status("In another tab").press("Play here")
    second.expect_status("In another tab")
    player.say("retreat")


def test_a_hidden_tab_pauses_its_game_and_the_time_is_logged(player):
    # A headless browser never hides a tab, so the test does what a browser would.
    hide = """(hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    player.start().say("mine")
    player.page.evaluate(hide, True)
    expect(player.part("banner")).to_contain_text("Paused while this tab is hidden")
    paused_at = player.tick
    player.page.evaluate(hide, False)
    player.wait_for_tick(paused_at + 1)
    player.resign()
    assert player.row.absences >= 1
    assert player.row.absent_seconds > 0


def test_a_lost_game_announces_the_enemy_and_says_why_it_was_lost(new_page, server):
    player = Player(new_page(reduced_motion="reduce"), server)
    player.page.add_init_script("""
      window.heard = [];
      new MutationObserver((changes) => {
        for (const { target, addedNodes } of changes) {
          if (target.role === "log") heard.push(...[...addedNodes].map((n) => n.textContent));
        }
      }).observe(document, { childList: true, subtree: true });
    """)
    player.start(executor="BC", opponent="Medium").say("do not build anything")
    expect(player.page.get_by_role("heading", name="Defeat")).to_be_visible()
    expect(player.part("result")).to_contain_text(re.compile("town hall|no units left"))
    expect(player.part("tips")).to_contain_text("beat them")
    heard = player.page.evaluate("heard")
    assert "Base under attack" in heard
    assert any(line.startswith("Enemy spotted: ") for line in heard)
