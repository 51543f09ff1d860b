"""The command box. These games go step by step, so they wait for the test."""

import pytest
from playwright.sync_api import expect

from tests.browser.playing import Player


@pytest.fixture
def player(new_page, server):
    return Player(new_page(reduced_motion="reduce"), server).start(pace="Step by step")


def test_examples_are_completed_or_clicked_and_recorded_as_picked(player):
    keys = player.page.keyboard
    keys.type("Build a w")
    keys.press("Tab")
    expect(player.box).to_have_value("build a workshop")
    keys.press("Enter")
    player.press("scout the map")
    expect(player.box).to_be_focused()
    keys.type("att")
    keys.press("Tab")
    keys.type(" now")
    keys.press("Enter")
    player.expect_in_force("attack now")
    assert [(command.text, command.source) for command in player.commands] == [
        ("build a workshop", "picked"),
        ("scout the map", "picked"),
        ("attack now", "typed"),
    ]
    keys.type("attack")
    keys.press("Tab")
    expect(player.part("send")).to_be_focused()


def test_up_recalls_down_returns_to_the_draft_and_alt_with_an_arrow_votes(player):
    keys = player.page.keyboard
    player.say("mine")
    keys.press("Alt+ArrowDown")
    player.say("go north-east")
    keys.press("Alt+ArrowUp")
    expect(player.page.locator('[data-saved="true"]')).to_have_count(2)
    assert player.votes == {1: False, 2: True}

    player.page.get_by_role("heading", level=1).click()
    keys.type("draft")
    up, down = "ArrowUp", "ArrowDown"
    for key, text in [(up, "go north-east"), (up, "mine"), (up, "mine"), (down, "go north-east")]:
        keys.press(key)
        expect(player.box).to_have_value(text)
    keys.press(down)
    expect(player.box).to_have_value("draft")


def test_typing_never_votes_and_a_vote_can_be_withdrawn(player):
    keys, saved = player.page.keyboard, player.page.locator('[data-saved="true"]')
    player.say("mine")
    player.say("+2 archers")
    player.page.get_by_role("heading", level=1).click()  # the focus leaves the box
    keys.type("-1 peasant")
    keys.press("Alt+ArrowUp")  # which on a Mac moves the caret
    keys.press("Enter")
    player.expect_in_force("-1 peasant")
    player.say("=")
    assert player.votes == {}

    thumb = player.entries.first.get_by_role("button", name="Followed", exact=True)
    thumb.dblclick()
    keys.press("Alt+ArrowDown")
    expect(saved).to_have_count(2)
    assert player.votes == {1: True, 4: False}
    player.page.wait_for_timeout(600)  # so that this is no double click
    thumb.click()
    keys.press("Alt+ArrowDown")
    expect(player.page.locator("[data-saved]")).to_have_count(0)
    expect(thumb).to_have_attribute("aria-pressed", "false")
    assert player.votes == {}


def test_a_translated_page_sends_the_examples_own_words_and_stays_translated(player):
    # As Chrome does it, but heedless of translate="no", as some extensions are.
    player.page.evaluate("""() => {
      const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
      const nodes = [];
      while (walker.nextNode()) if (walker.currentNode.data.trim()) nodes.push(walker.currentNode);
      for (const node of nodes) {
        const font = document.createElement("font");
        font.textContent = `¿${node.data}?`;
        node.replaceWith(font);
      }
    }""")
    player.press("¿scout the map?")
    player.expect_in_force("scout the map")
    player.wait_for_tick(50)
    assert [(each.text, each.source) for each in player.commands] == [("scout the map", "picked")]
    expect(player.part("gold")).to_have_text("¿500?")
    player.page.keyboard.type("ret")
    player.page.keyboard.press("Tab")
    expect(player.box).to_have_value("retreat")


def test_the_log_follows_the_newest_command_unless_the_player_scrolls_up(player):
    for number in range(9):
        player.say(f"train {number}")
    expect(player.entries.last).to_be_in_viewport(ratio=0.9)
    player.page.set_viewport_size({"width": 1280, "height": 600})
    expect(player.entries.last).to_be_in_viewport(ratio=0.9)
    player.part("log").hover()
    player.page.mouse.wheel(0, -5000)
    expect(player.entries.first).to_be_in_viewport(ratio=0.9)
    player.page.set_viewport_size({"width": 1280, "height": 620})
    expect(player.entries.last).not_to_be_in_viewport()


def test_the_enter_that_ends_an_ime_composition_sends_nothing(player):
    devtools = player.page.context.new_cdp_session(player.page)
    composing = {"text": "こうげき", "selectionStart": 4, "selectionEnd": 4}
    devtools.send("Input.imeSetComposition", composing)
    player.page.keyboard.press("Enter")
    devtools.send("Input.insertText", {"text": "攻撃"})
    expect(player.box).to_have_value("攻撃")
    player.page.keyboard.press("Enter")
    player.expect_in_force("攻撃")
    assert [command.text for command in player.commands] == ["攻撃"]
    expect(player.entries.first).to_contain_text("knows none of these words")


def test_markup_stays_text_and_a_huge_paste_is_refused_but_kept(player):
    markup = '<img src=x onerror="alert(1)">'
    player.say(markup)
    expect(player.page.locator(".play-entry-text")).to_have_text(markup)
    expect(player.part("log").locator("img")).to_have_count(0)
    player.box.fill("x" * 20_000)
    player.page.keyboard.press("Enter")
    expect(player.page.get_by_role("alert")).to_contain_text("This one has 20,000.")
    assert len(player.box.input_value()) == 20_000
    player.page.keyboard.press("Escape")
    player.say("mine")
    expect(player.part("refusal")).to_be_empty()


def test_the_log_says_why_a_command_waits_until_another_replaces_it(player):
    player.say("train a dragon when we have 900 gold")
    expect(player.entries.last).to_contain_text("Waiting until you have 900 gold")
    expect(player.part("announcer")).to_contain_text("Waiting until you have 900 gold")
    player.say("send the cavalry north")
    expect(player.entries.last).to_contain_text("You have no cavalry")
    expect(player.entries.first).not_to_contain_text("Waiting")
